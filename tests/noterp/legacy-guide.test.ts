// The legacy API of docs/manifests.md, step by step against the stand-in ERP.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, expect, test } from 'vitest';
import { blocksOf, filesOf, readPage, runLines } from '../support/manual.js';
import { connect, textOf } from '../support/mcp.js';
import { ROOT, runNode, scratchProject, writeFiles } from '../support/project.js';

const page = readPage('docs/manifests.md').split('## A legacy API')[1];
const files = Object.fromEntries(filesOf(page));
files['manifests/erp/sale.yaml'] += `  sale.customer.create:
    description: Add a customer.
    endpoint: POST /clientes.php
    contentType: application/x-www-form-urlencoded
    input: { name: { type: string, required: true, wire: nombre } }
`;
const cwd = scratchProject(files);
// What a reader would do next, beyond the page's commands.
const FURTHER_STEPS = `$ erp sale customer create --name Peña
{"response":"OK","codigo":"004"}
$ erp sale customer list --all --jmespath '[].nombre'
["Almacenes Ñandú","Bodegas León","Cerámicas Ávila","Peña"]
$ erp sale customer create --name Peña
erp: The API reported a failure: Ya existe Peña
$ erp sale report-status get --id 1 --jmespath estado
"pendiente"
$ erp sale report-status get --id 1 --jmespath estado
"listo"
$ erp sale report get --id 1 --output-file sales.pdf
`;
const outfile = join(cwd, 'erp.mjs');
buildSync({ entryPoints: [join(ROOT, 'examples/stand-in-erp.ts')], format: 'esm', outfile });
const erp = spawn(process.execPath, [outfile], { env: { ERP_PORT: '0' } });
afterAll(() => erp.kill());
const [origin] = /http:\S+/.exec(await once(erp.stderr, 'data'));
const settings = page.match(/(?<=`)[A-Z_]+=[^`]+/g).join('\n');
writeFiles(cwd, { '.env': settings.replace('http://127.0.0.1:8090', origin) });
await runLines(/npx capsmith [^`]+/.exec(page)[0], cwd);
const entry = join(cwd, 'build/erp/main.mjs');
const pdfAt = (path) => readFileSync(join(cwd, path), 'latin1');

test('each command prints what the page shows', async () => {
  const steps = [...blocksOf(page, 'console'), FURTHER_STEPS].flatMap((block) =>
    block.split('$ erp ').slice(1),
  );
  expect(steps).toHaveLength(10);
  for (const step of steps) {
    const [command, shown = ''] = step.trim().split('\n');
    expect(existsSync(join(cwd, 'sales.pdf'))).toBe(false);
    const words = command.replaceAll("'", '').split(' ');
    const { code, stdout, stderr } = await runNode([entry, ...words], { cwd });
    const printed = code === 0 ? stdout.trim() : stderr.split('\n')[0];
    expect([printed, code], `${command}\n${stderr}`).toEqual([
      shown,
      shown.startsWith('erp:') ? 1 : 0,
    ]);
  }
  expect(pdfAt('sales.pdf')).toMatch(/^%PDF.*Ventas del año 2025.*%%EOF\n$/s);
}, 60_000);

test('an agent gets a report, across several sessions', async () => {
  const { call } = await connect(entry, { cwd });
  const started = await call('sale_report_create', { year: 2024 });
  expect(JSON.parse(started.content[1].text)).toEqual({
    status: 202,
    headers: { location: 'estado.php?id=2' },
    followUp: { id: 'sale.report_status.get', arguments: { id: 2 } },
  });
  for (const name of ['Uno', 'Dos', 'Tres', 'Cuatro', 'Cinco', 'Seis'])
    expect(textOf(await call('sale_customer_create', { name }))).toContain('"OK"');
  expect(textOf(await call('sale_customer_create', { name: '東京' }))).toContain('ISO-8859-1');

  const script = await call('catalog_script_execute', { code: blocksOf(page, 'js')[0] });
  const id = JSON.parse(script.content[0].text);
  const { content } = await call('sale_report_get', { id });
  expect(content[0]).toMatchObject({ type: 'resource_link', name: 'ventas-2026.pdf' });
  expect(pdfAt('shared/ventas-2026.pdf')).toContain('Ventas del año 2026');

  const { url } = JSON.parse(textOf(await call('sale_report_status_get', { id })));
  await call('catalog_file_download', { url });
  expect(pdfAt('shared/ventas-2026-2.pdf')).toBe(pdfAt('shared/ventas-2026.pdf'));
}, 60_000);
