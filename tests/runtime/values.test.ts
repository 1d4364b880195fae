// One built app, to see that numbers keep their digits and `validate: false` holds on each surface.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { decimal } from '../../runtime/index.js';
import { startApi } from '../support/api.js';
import { startServer } from '../support/mcp.js';
import { buildApp, runNode, scratchProject } from '../support/project.js';
import { bodyOf, INTEGER, listOf, objectOf, parameter, TEXT } from '../wire/case.js';

const LONG = '1.000000000000000001';
const NUMBER = { type: 'number' };
const replying = (schema) => ({ 200: { description: 'OK', content: bodyOf(schema).content } });
const ID = parameter('path', 'id', INTEGER, { required: true });
const paths = {
  '/rates': {
    get: {
      operationId: 'listRates',
      parameters: [parameter('query', 'page', INTEGER)],
      responses: replying(listOf(objectOf({ value: NUMBER }))),
    },
    post: {
      operationId: 'createRate',
      parameters: [parameter('query', 'floor', NUMBER)],
      requestBody: bodyOf(objectOf({ value: NUMBER, serial: INTEGER, extra: { type: 'object' } })),
      responses: replying({}),
    },
  },
  '/notes/{id}': {
    put: {
      operationId: 'updateNote',
      parameters: [ID],
      requestBody: bodyOf(objectOf({ size: INTEGER, title: TEXT }, { required: ['title'] })),
      responses: replying({}),
    },
  },
};
for (const operation of Object.values(paths).flatMap(Object.values)) operation.tags = ['bank'];

const api = await startApi(({ method, url, body }) => {
  if (method !== 'GET') return { body };
  return { body: /page=[2-9]/.test(url) ? '[]' : `[{"value":${LONG},"fee":19.989999999999998}]` };
});
afterAll(api.close);
const env = { BASE_URL: api.origin, MCP_ACCESS: 'high' };
const sent = () => `${api.requests.at(-1).url} ${api.requests.at(-1).body}`;

let main = '';
let server: Awaited<ReturnType<typeof startServer>>;
const run = (words) => runNode([main, ...words.split(' ')], { env });
beforeAll(async () => {
  const project = scratchProject({
    'manifests/bank/openapi.json': { openapi: '3.0.3', info: { title: 'B', version: '1' }, paths },
    'manifests/bank/app.yaml': `
name: bank
version: 1.0.0
api:
  openapi: openapi.json
  rules: [{ match: { path: "/notes/*" }, validate: false }]
`,
    'manifests/bank/desk.yaml': `
domain: desk
capabilities:
  desk.rate.create: { description: Copy the first rate., handler: true }
`,
    'domains/desk/index.ts': `
export default (domain) => ({ handlers: { async deskRateCreate(_, { caller }) {
  const [{ value }] = await domain.call('bank.rate.list', {}, caller);
  return domain.call('bank.rate.create', { value }, caller);
} } });`,
  });
  main = await buildApp(project, 'bank');
  server = await startServer(main, env);
}, 60_000);

const ARGUMENTS = `"floor":${LONG},"value":${LONG},"serial":9007199254740993`;
const WANTED = `/rates?floor=${LONG} {"value":${LONG},"serial":9007199254740993}`;
const toolCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"bank_rate_create","arguments":{${ARGUMENTS}}}}`;

async function withService(work) {
  const { createService } = await import(pathToFileURL(join(main, '../service.mjs')).href);
  const service = createService({ env });
  return work(service).finally(() => service.close());
}

test.each(
  Object.entries({
    'MCP over stdio': () => runNode([main, 'mcp'], { env, input: `${toolCall}\n` }),
    'MCP over HTTP': async () => (await server.post('/mcp', toolCall)).text(),
    'the action API': () => server.post('/api', `{"action":"bank.rate.create",${ARGUMENTS}}`),
    'the CLI': () =>
      run(`bank rate create --floor ${LONG} --value +${LONG} --serial 9007199254740993`),
    'the service': () =>
      withService((service) =>
        service.bankRateCreate({ floor: LONG, value: decimal(LONG), serial: 9007199254740993n }),
      ),
  }),
)('every digit goes out from %s', async (_, call) => {
  api.requests.length = 0;
  await call();
  expect(sent()).toBe(WANTED);
});

test('a handler passes on every digit that it read', async () => {
  await server.post('/api', { action: 'desk.rate.create' });
  expect(sent()).toBe(`/rates {"value":${LONG}}`);
});

test('the service gives a long decimal whole, and a double as a number', async () => {
  const [{ value, fee }] = await withService((service) => service.bankRateList());
  expect([String(value), fee]).toEqual([LONG, 19.99]);
});

test('an integer that a client may have rounded is still refused', async () => {
  const reply = await server.post('/api', { action: 'bank.rate.create', serial: 2 ** 60 });
  expect(await reply.text()).toContain('string of digits');
});

test.each(['--all', '--all -o yaml', '-o table', '--jmespath max([].value)'])(
  'every digit is printed with %s',
  async (flags) => {
    expect((await run(`bank rate list ${flags}`)).stdout).toMatch(/(?<!")1\.000000000000000001\b/);
  },
);

test('a bare object takes any value in the CLI too', async () => {
  await run('bank rate create --extra word');
  expect(sent()).toBe('/rates {"extra":"word"}');
});

test('validate: false sends values as they are given', async () => {
  await server.post('/api', { action: 'bank.note.update', id: 'a b', size: '58', title: null });
  expect(sent()).toBe('/notes/a%20b {"size":"58","title":null}');
  await run('bank note update x --size large');
  expect(sent()).toBe('/notes/x {"size":"large"}');
});

test.each([
  [{ id: '..' }, 'id'],
  [{ size: 1 }, 'id is required'],
  [{ id: 1, sise: 1 }, 'is not an argument'],
])('validate: false still refuses %j', async (given, want) => {
  api.requests.length = 0;
  const reply = await server.post('/api', { action: 'bank.note.update', ...given });
  expect((await reply.json()).error).toMatchObject({
    code: 'invalid_arguments',
    message: expect.stringContaining(want),
  });
  expect(api.requests).toEqual([]);
});
