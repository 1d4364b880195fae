// A small stand-in for a NotERP site, with made-up data in memory. `npm run erp` starts it with the values of .env.example.
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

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

const server = createServer(async (request, response) => {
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
