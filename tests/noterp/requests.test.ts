import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { startApi } from '../support/api.js';
import { connect, textOf } from '../support/mcp.js';
import { ROOT, runNode, scratchProject } from '../support/project.js';
import { ENTRY, formsOf, GATE, startSite, TOKEN } from './site.js';

async function connectWith(env, options = {}) {
  const connection = await connect(ENTRY, { env, ...options });
  onTestFinished(connection.close);
  return connection;
}

test('without TOKEN only a path that needs it fails, and the error names it', async () => {
  const site = await startSite();
  const { call } = await connectWith({ ...site.env, TOKEN: '' });
  for (const result of [
    await call('noterp_employee_list'),
    await call('noterp_request_read', { path: '/x/{TOKEN}' }),
  ])
    expect([result.isError, textOf(result)]).toEqual([
      true,
      expect.stringMatching(/\bTOKEN is not set/),
    ]);
  await call('noterp_user_list');
  await call('noterp_request_read', { path: '/x' });
  expect(site.calls().map(({ url }) => url)).toEqual(['/api/usuarios?activo=true', '/x']);
});

test('neither raw request can leave BASE_URL', async () => {
  const site = await startSite();
  const elsewhere = await startApi();
  onTestFinished(elsewhere.close);
  const { host } = new URL(elsewhere.origin);
  const { BASE_URL } = site.env;
  const { call } = await connectWith({
    ...site.env,
    BASE_URL: `${BASE_URL}/erp`,
    SUBSCRIPTION_URL: BASE_URL + GATE,
    MCP_ACCESS: 'high',
  });
  const both = async (path) => [
    await call('noterp_request_read', { path }),
    await call('noterp_request_execute', { method: 'POST', path }),
  ];

  for (const path of [
    `${elsewhere.origin}/{TOKEN}`,
    `//${host}/x`,
    `/\\${host}`,
    '/../admin',
    '/a/%2e%2e/%2E%2E/admin',
    '/a/..%2f..%2fadmin',
    '..',
  ])
    for (const result of await both(path)) expect(result.isError, path).toBe(true);
  expect(site.calls()).toEqual([]);

  for (const path of [`@${host}/x`, '-other/x', 'x?y=1']) await both(path);
  site.respond = () => ({
    status: 307,
    headers: { location: `${elsewhere.origin}/${encodeURIComponent(TOKEN)}` },
  });
  await both('/moved/{TOKEN}');
  expect(site.calls().filter(({ url }) => !url.startsWith('/erp/'))).toEqual([]);
  expect(site.calls().length).toBeGreaterThan(0);
  expect(elsewhere.requests).toEqual([]);
});

test('a high-risk request runs with MCP_ACCESS=high, --yes or a confirmation, and not otherwise', async () => {
  const site = await startSite();
  const input = { method: 'PUT', path: '/u/{TOKEN}', query: { a: 'b c' }, body: { name: 'ñ' } };
  const command = [
    'noterp',
    'request',
    'execute',
    'PUT',
    input.path,
    '--query',
    JSON.stringify(input.query),
    '--body',
    JSON.stringify(input.body),
  ];
  expect(await site.cli(command)).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('--yes'),
  });
  expect(site.calls()).toEqual([]);

  expect((await site.cli([...command, '--yes'])).code).toBe(0);
  await (await connectWith({ ...site.env, MCP_ACCESS: 'high' })).call(
    'noterp_request_execute',
    input,
  );
  await (
    await connectWith(site.env, {
      onQuestion: () => ({ action: 'accept', content: { confirm: true } }),
    })
  ).call('noterp_request_execute', input);
  expect(site.calls().map(({ method, url, body }) => `${method} ${url} ${body}`)).toEqual(
    Array(3).fill(`PUT /u/${encodeURIComponent(TOKEN)}?a=b%20c {"name":"ñ"}`),
  );
});

test('a read-only caller has neither raw request', async () => {
  const site = await startSite();
  const { tools, call } = await connectWith({ ...site.env, MCP_ACCESS: 'read' });
  expect((await tools()).map(({ name }) => name)).toEqual([
    'noterp_employee_list',
    'noterp_user_list',
  ]);
  expect((await call('noterp_request_read', { path: '/x' })).isError).toBe(true);
  expect(site.calls()).toEqual([]);
});

test('no secret is in a dry run, a network error or an audit line with arguments', async () => {
  const site = await startSite();
  site.respond = (_, response) => void response.destroy();
  const audited = { AUDIT_LOG: 'stderr', AUDIT_ARGUMENTS: 'true' };
  const dryRun = await site.cli(['noterp', 'employee', 'list', '--dry-run']);
  const failed = await site.cli(
    ['noterp', 'request', 'read', '/x/{TOKEN}', '--query', JSON.stringify({ key: TOKEN })],
    audited,
  );
  expect(dryRun.stdout).toContain('listaEmpleados/[masked]');
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('"key":"[masked]"') });
  for (const form of formsOf(TOKEN)) expect(dryRun.stdout + failed.stderr).not.toContain(form);
});

test('.env.example and the stand-in ERP work together', async () => {
  const outfile = join(scratchProject(), 'erp.mjs');
  buildSync({ entryPoints: [join(ROOT, 'examples/stand-in-erp.ts')], format: 'esm', outfile });
  const erp = spawn(process.execPath, [outfile], { env: { ERP_PORT: '0' } });
  onTestFinished(() => erp.kill());
  const [BASE_URL] = /http:\S+/.exec(await once(erp.stderr, 'data'));
  const run = (args, env = {}) =>
    runNode([ENTRY, 'noterp', ...args], {
      env: { ENV_FILE: join(ROOT, '.env.example'), BASE_URL, ...env },
    });
  const dataOf = async (...args) => JSON.parse((await run(args)).stdout);

  expect(await dataOf('employee', 'list')).toHaveLength(2);
  expect(
    await dataOf(
      'request',
      'execute',
      'POST',
      '/api/usuarios',
      '--body',
      '{"usuario":"ventas"}',
      '--yes',
    ),
  ).toMatchObject({ id: 4 });
  expect((await dataOf('user', 'list')).map(({ usuario }) => usuario)).toEqual([
    'almacen',
    'contabilidad',
    'ventas',
  ]);
  expect((await run(['employee', 'list'], { TOKEN: 'a-mistyped-token' })).stderr).toContain(
    'Unknown token [masked]',
  );
  expect((await run(['user', 'list'], { SUBSCRIPTION_TOKEN: 'an-expired-one' })).stderr).toContain(
    'subscription',
  );
});

test('a raw read cannot override its method', async () => {
  const site = await startSite();
  const { stderr } = await runNode(
    [ENTRY, 'noterp', 'request', 'read', '/api/usuarios/7?_method=DELETE'],
    { env: site.env },
  );
  expect(stderr).toContain("would override the request's method");
  expect(site.calls()).toEqual([]);
});
