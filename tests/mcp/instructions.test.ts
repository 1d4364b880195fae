import { afterAll, expect, test } from 'vitest';
import { detectLanguage } from '../../generator/declare/language.js';
import { createAppTools } from '../../runtime/embed/tools.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { Runtime } from '../../runtime/runtime.js';
import { startApi } from '../support/api.js';
import { declareApp } from '../support/app.js';
import { connect, startServer } from '../support/mcp.js';
import { buildApp, runNode, scratchProject } from '../support/project.js';

const api = await startApi(({ url }) =>
  url.startsWith('/busy')
    ? { status: 429, headers: { 'retry-after': '900' }, json: { why: 'quota' } }
    : { json: {} },
);
afterAll(api.close);
const read = (description, endpoint) => ({ description, endpoint });
const entry = await buildApp(
  scratchProject({
    'manifests/loja/app.yaml': {
      name: 'loja',
      version: '1.0.0',
      instructions: 'Amounts are in cents.',
    },
    'manifests/loja/app.policy.yaml': { deny: ['venda.pedido.count', 'conta.saldo.get'] },
    'manifests/loja/venda.yaml': {
      domain: 'venda',
      capabilities: {
        'venda.pedido.list': read('Lista os pedidos de venda.', 'GET /pedidos'),
        'venda.pedido.count': read('Retorna o total dos pedidos.', 'GET /total'),
      },
    },
    'manifests/loja/conta.yaml': {
      domain: 'conta',
      capabilities: { 'conta.saldo.get': read('Obtém o saldo da conta.', 'GET /saldo') },
    },
  }),
  'loja',
);

test.each(['v1', 'v2'])(
  "the %s client is told the team's words, the language and that some are off",
  async (client) => {
    const app = await connect(entry, { client });
    expect(app.client.getInstructions()).toMatch(
      /in Portuguese.*\nSome operations are switched off.*\nAmounts are in cents\./,
    );
    await expect(app.call('venda_pedido_cont')).rejects.not.toThrow('venda_pedido_count');
  },
);

test('nothing is said to be switched off where nothing is', async () => {
  const write = (overrides, env = {}) => {
    const runtime = new Runtime(declareApp([{ id: 'a.b.get' }], overrides), env);
    return new Toolset(runtime).writeInstructions(runtime.localCaller);
  };
  expect(await write({})).toBe('An app for tests.');
  expect(await write({ hasSwitchedOff: true })).toContain('switched off');
  expect(await write({}, { MCP_ACCESS: 'read' })).toContain('switched off');
  const tools = await createAppTools(declareApp([], { instructions: 'Be brief.' }), { env: {} });
  expect(tools.instructions).toContain('Be brief.');
});

test("the action API hints at nothing that is denied, and passes on an API's Retry-After", async () => {
  const server = await startServer(entry, { BASE_URL: `${api.origin}/busy` });
  const unknown = await server.post('/api', { action: 'venda.pedido.cont' });
  expect([unknown.status, await unknown.text()]).toEqual([
    404,
    expect.not.stringContaining('count'),
  ]);
  const busy = await server.post('/api', { action: 'venda.pedido.list' });
  expect([busy.status, busy.headers.get('retry-after')]).toEqual([429, '900']);
  expect((await busy.json()).error.code).toBe('api_error');
});

test('the CLI shows nothing that the policy denies', async () => {
  for (const words of [
    ['help'],
    ['venda', '--help'],
    ['venda', 'pedido', 'cont'],
    ['__complete', ''],
    ['__complete', 'venda', 'pedido', ''],
    ['skill'],
  ]) {
    const { stdout, stderr } = await runNode([entry, ...words]);
    expect(stdout + stderr).toMatch(/venda|list/);
    expect(stdout + stderr).not.toMatch(/pedido count|^count|\bconta\b/m);
  }
  expect((await runNode([entry, 'venda', 'pedido', 'count', '--help'])).stdout).toBe('');
});

test.each([
  '{TOKEN:-}',
  '{TOKEN}',
  '{env:TOKEN}',
  '{user_config.token}',
  '{TOKEN:?unset}',
  '{{ secrets.TOKEN }}',
  'TOKEN',
])('the placeholder $%s is never sent', async (rest) => {
  const env = {
    BASE_URL: api.origin,
    TOKEN: `$${rest}`,
    MAX_REPLY_BYTES: `$${rest.replace('TOKEN', 'MAX_REPLY_BYTES')}`,
  };
  expect((await runNode([entry, 'venda', 'pedido', 'list'], { env })).code).toBe(0);
  expect(api.requests.at(-1).headers.authorization).toBeUndefined();
});

test('a placeholder for MCP_ACCESS stops the app, since its default would allow writes', async () => {
  const { code, stderr } = await runNode([entry, 'help'], { env: { MCP_ACCESS: `$\{ACCESS}` } });
  expect([code, stderr]).toEqual([1, expect.stringContaining('MCP_ACCESS')]);
});

test.each([
  [undefined, 'List pets', 'Create pet', 'Get the 東京 office', 'Die roll', 'Update DAS of a user'],
  [undefined, 'Ping'],
  [undefined],
  ['Spanish', 'Lista los empleados', 'Crea un empleado'],
  ['German', 'Kunden auflisten', 'Eine Rechnung löschen'],
  ['French', 'Liste des clients', 'Créer une facture'],
  ['Japanese', '請求書の一覧', '請求書作成'],
  ['Chinese', '获取用户列表', '创建 API token'],
  ['Russian', 'Список заказов', 'Создать заказ'],
])('a catalogue in %s is known by its descriptions (%#)', (language, ...texts) => {
  expect(detectLanguage(texts.map((description) => ({ description })))).toBe(language);
});
