// A small stand-in for an ERP, with made-up data in memory. `npm run erp` starts it. It has the
// services that the NotERP app calls with the values of .env.example, and under /legacy the old
// PHP pages of the legacy API in docs/manifests.md.
import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json, text } from 'node:stream/consumers';

type Answer = [status: number, body: unknown];

const TOKEN = 'stand-in-site-token';
const SUBSCRIPTION_TOKEN = 'stand-in-subscription';

const employees = [
  { id: 1, nombre: 'Empleado 1', departamento: 'Almacén' },
  { id: 2, nombre: 'Empleado 2', departamento: 'Contabilidad' },
];
const users = [
  { id: 1, usuario: 'almacen', activo: true },
  { id: 2, usuario: 'contabilidad', activo: true },
  { id: 3, usuario: 'temporal', activo: false },
];

async function addUser(request: IncomingMessage): Promise<Answer> {
  const { usuario } = Object(await json(request).catch(() => undefined)) as { usuario?: unknown };
  if (typeof usuario !== 'string')
    return [400, { response: 'NOK', error: 'Send {"usuario": NAME} as JSON.' }];
  users.push({ id: users.length + 1, usuario, activo: true });
  return [201, users.at(-1)];
}

async function answer(request: IncomingMessage): Promise<Answer> {
  const [path = '', query] = (request.url ?? '').split('?');
  const token = path.slice(path.lastIndexOf('/') + 1);
  const active = new URLSearchParams(query).get('activo');
  switch (`${request.method} ${path}`) {
    case `GET /service/servicePoliza.php/validaTokenPoliza/${token}`:
      return [
        200,
        token === SUBSCRIPTION_TOKEN
          ? { response: 'OK', vigente: true }
          : { response: 'NOK', vigente: false },
      ];
    case `GET /service/serviceListaEmpleados.php/listaEmpleados/${token}`:
      return token === TOKEN
        ? [200, employees]
        : [401, { response: 'NOK', error: `Unknown token ${token}` }];
    case 'GET /api/usuarios':
      return [200, users.filter(({ activo }) => active === null || `${activo}` === active)];
    case 'POST /api/usuarios':
      return addUser(request);
    default:
      return [404, { response: 'NOK', error: `No such path: ${path}` }];
  }
}

/**
 * What an old page answers. It is sent in Latin-1, and labelled as HTML unless it says otherwise.
 */
interface Page {
  status?: number;
  headers?: Record<string, string>;
  body: string;
}
type Fields = Record<string, string | undefined>;

const ACCOUNT = { usuario: 'almacen', clave: 'stand-in-contraseña' };
const REQUESTS_PER_SESSION = 5;
const PAGE_SIZE = 2;
const POLLS_UNTIL_READY = 2;

/** How many requests each session has left. */
const sessions = new Map<string, number>();
const customers = ['Almacenes Ñandú', 'Bodegas León', 'Cerámicas Ávila'].map((nombre, index) => ({
  codigo: `00${index + 1}`,
  nombre,
  iban: `ES00 0000 0000 000${index + 1}`,
}));
const INVOICES = [
  'número;cliente;importe',
  '0071;Almacenes Ñandú;1.250,50',
  '0072;Bodegas León;99,00',
];
const reports: { year: string; polls: number }[] = [];

const ok = (fields: object): Page => ({ body: JSON.stringify({ response: 'OK', ...fields }) });
const nok = (mensaje: string): Page => ({ body: JSON.stringify({ response: 'NOK', mensaje }) });

/** Each escape is one character of Latin-1, so a client that sends UTF-8 is misread. */
function fieldsIn(encoded: string): Fields {
  const decode = (part: string): string =>
    part
      .replaceAll('+', ' ')
      .replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Object.fromEntries(encoded.split('&').map((pair) => pair.split('=').map(decode)));
}

/** A valid PDF of one page and one line. */
function pdfOf(line: string): string {
  const drawing = `BT /F1 18 Tf 72 760 Td (${line}) Tj ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${drawing.length} >>\nstream\n${drawing}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>',
  ];
  let body = '%PDF-1.4\n';
  let index = 'xref\n0 6\n0000000000 65535 f \n';
  for (const [position, object] of objects.entries()) {
    index += `${`${body.length}`.padStart(10, '0')} 00000 n \n`;
    body += `${position + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${body}${index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
}

const PAGES: Record<string, (fields: Fields) => Page> = {
  'GET clientes.php': ({ buscar = '', pagina = '1' }) => {
    const found = customers.filter(({ nombre }) => nombre.includes(buscar));
    const start = (Number(pagina) - 1) * PAGE_SIZE;
    return ok({ total: found.length, datos: found.slice(start, start + PAGE_SIZE) });
  },
  'POST clientes.php': ({ nombre }) => {
    if (!nombre) return nok('Falta el nombre');
    if (customers.some((each) => each.nombre === nombre)) return nok(`Ya existe ${nombre}`);
    const codigo = `${customers.length + 1}`.padStart(3, '0');
    customers.push({ codigo, nombre, iban: '' });
    return ok({ codigo });
  },
  'GET facturas.php': () => ({
    headers: { 'content-type': 'text/csv' },
    body: `${INVOICES.join('\r\n')}\r\n`,
  }),
  'POST informes.php': ({ ejercicio = '' }) => {
    if (!/^\d{4}$/.test(ejercicio)) return nok('Ejercicio no válido');
    const id = reports.push({ year: ejercicio, polls: 0 });
    return { ...ok({ id }), status: 202, headers: { location: `estado.php?id=${id}` } };
  },
  'GET estado.php': ({ id }) => {
    const report = reports[Number(id) - 1];
    if (!report) return nok('No existe el informe');
    if (++report.polls < POLLS_UNTIL_READY) return ok({ estado: 'pendiente' });
    return ok({ estado: 'listo', url: `/legacy/descarga.php?id=${id}` });
  },
  'GET descarga.php': ({ id }) => {
    const report = reports[Number(id) - 1];
    if (!report || report.polls < POLLS_UNTIL_READY) return nok('El informe no está listo');
    return {
      headers: {
        'content-type': 'application/pdf',
        'content-disposition': `attachment; filename="ventas-${report.year}.pdf"`,
      },
      body: pdfOf(`Ventas del año ${report.year}`),
    };
  },
};

function logIn({ usuario, clave }: Fields): Page {
  if (usuario !== ACCOUNT.usuario || clave !== ACCOUNT.clave)
    return nok('Usuario o clave no válidos');
  const session = randomUUID();
  sessions.set(session, REQUESTS_PER_SESSION);
  return { ...ok({}), headers: { 'set-cookie': `PHPSESSID=${session}; Path=/legacy; HttpOnly` } };
}

async function legacyPage(request: IncomingMessage): Promise<Page> {
  const [path = '', query = ''] = (request.url ?? '').split('?');
  const route = `${request.method} ${path.slice('/legacy/'.length)}`;
  const fields = { ...fieldsIn(query), ...fieldsIn(await text(request)) };
  if (route === 'POST login.php') return logIn(fields);
  const session = /PHPSESSID=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1] ?? '';
  const left = sessions.get(session);
  if (!left) return nok('Sesión caducada');
  sessions.set(session, left - 1);
  return PAGES[route]?.(fields) ?? { status: 404, body: '<h1>Página no encontrada</h1>' };
}

const server = createServer(async (request, response) => {
  if (request.url?.startsWith('/legacy/')) {
    const { status = 200, headers, body } = await legacyPage(request);
    response.writeHead(status, { 'content-type': 'text/html', ...headers });
    response.end(Buffer.from(body, 'latin1'));
    return;
  }
  const [status, body] = await answer(request);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});
server.on('error', ({ message }) => {
  console.error(
    `The stand-in ERP cannot listen (${message}). Set ERP_PORT to a free port, and BASE_URL to match.`,
  );
  process.exitCode = 1;
});
server.listen(Number(process.env.ERP_PORT ?? 8090), '127.0.0.1', () => {
  console.error(
    `The stand-in ERP is at http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  );
});
