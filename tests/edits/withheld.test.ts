// From a manifest to an API that replaces what it is sent: no withheld value is lost or shown.
import { devNull } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { getData } from '../../runtime/core/result.js';
import { Runtime } from '../../runtime/runtime.js';
import { json, object, projectOf, reply } from '../import/documents.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';

const W = '[withheld]';
const text = { type: 'string' };
const employee = object({
  name: text,
  salario: { type: 'number' },
  apiKey: text,
  login: object({ password: text }),
  accounts: { type: 'array', items: object({ id: { type: 'integer' }, iban: text }) },
});
const parameters = [{ name: 'id', in: 'path', required: true, schema: text }];
const write = {
  parameters,
  summary: 'Update an employee',
  requestBody: json(employee),
  ...reply(employee),
};
const read = { parameters, ...reply(employee) };
const ann = () => ({
  name: 'Ann',
  salario: 52000,
  apiKey: 'k-123',
  login: { password: 'p-123' },
  accounts: [
    { id: 1, iban: 'ES-1' },
    { id: 2, iban: 'ES-2' },
  ],
});

async function staff({
  manifest = '  withhold: [salario, accounts.iban]\n',
  readable = true,
  wrap = (data) => data,
  answer = () => undefined,
} = {}) {
  const operations = {
    ...(readable && { 'GET /employees/{id}': read }),
    'PUT /employees/{id}': write,
    'PATCH /employees/{id}': write,
  };
  const model = await loadApp(projectOf(operations, manifest), 'shop');
  const state = { stored: ann() };
  const { origin, requests } = await mockApi((request) => {
    const given = request.body.length > 0 && JSON.parse(request.body);
    const own = answer(request, given);
    if (own) return own;
    if (given) state.stored = request.method === 'PUT' ? given : { ...state.stored, ...given };
    return { json: wrap(state.stored) };
  });
  const env = { BASE_URL: origin, AUDIT_LOG: devNull, MCP_ACCESS: 'high' };
  const runtime = new Runtime(declareApp(model), env);
  onTestFinished(() => runtime.close());
  const capabilities = model.domains.flatMap((domain) => domain.capabilities);
  const call = (method, values = {}, more = {}) => {
    const { id } = capabilities.find(({ http }) => http.method === method);
    const caller = runtime.localCaller;
    return runtime
      .call({ id, arguments: { id: '7', ...values }, caller, surface: 'mcp', ...more })
      .then(getData);
  };
  return { call, state, requests };
}

test.each(['PUT', 'PATCH'])('what was read can be written back by %s', async (method) => {
  const { call, state } = await staff();
  const seen = await call('GET');
  expect(JSON.stringify(seen)).not.toMatch(/52000|k-123|ES-/);
  const answer = await call(method, { ...seen, name: 'Anna' });
  expect(state.stored).toEqual({ ...ann(), name: 'Anna' });
  expect(answer).toEqual({ ...seen, name: 'Anna' });
});

test.each([
  ['bare', (data) => data],
  ['in an envelope', (data) => ({ ok: true, data })],
])('fields that are left out are kept, when the read is %s', async (_, wrap) => {
  const { call, state } = await staff({ wrap });
  await call('PUT', {
    name: 'Anna',
    accounts: [{ id: 2 }, { id: 3, iban: 'new' }],
    allowErase: ['accounts[1]'],
  });
  const accounts = [
    { id: 2, iban: 'ES-2' },
    { id: 3, iban: 'new' },
  ];
  expect(state.stored).toEqual({ ...ann(), name: 'Anna', accounts });
});

test('a PATCH of most of the object is completed, since some APIs clear the rest', async () => {
  const { call, requests } = await staff();
  await call('PATCH', { name: 'Anna', accounts: ann().accounts });
  expect(JSON.parse(requests.at(-1).body)).toEqual({ ...ann(), name: 'Anna' });
});

test('a command that touches no withheld field reads nothing first', async () => {
  const { call, requests } = await staff();
  await call('PATCH', { name: 'Anna' }, { surface: 'cli' });
  await call('PUT', ann(), { surface: 'cli' });
  expect(requests.map(({ method }) => method)).toEqual(['PATCH', 'PUT']);
});

test.each([
  ['in another field', { name: W }],
  ['in an item that does not exist', { accounts: [{ id: 9, iban: W }] }],
])('a mark %s is refused', async (_, values) => {
  const { call, state } = await staff();
  await expect(call('PUT', values)).rejects.toThrow('nothing was sent');
  expect(state.stored).toEqual(ann());
});

test('an item that has lost its id and its withheld field is refused', async () => {
  const { call, state } = await staff();
  await expect(call('PUT', { accounts: [{ id: 1 }, {}] }, { surface: 'cli' })).rejects.toThrow(
    'matches no stored item',
  );
  expect(state.stored).toEqual(ann());
});

test('with no read, a PUT that would erase is refused, and a PATCH of other fields is sent', async () => {
  const { call, state } = await staff({ readable: false });
  await expect(call('PUT', { name: 'Anna' })).rejects.toThrow('leaves out salario');
  await expect(call('PUT', { ...ann(), salario: W })).rejects.toThrow('nothing was sent');
  await expect(call('PATCH', { accounts: [{ id: 1 }] })).rejects.toThrow(
    'leaves out accounts.iban',
  );
  await expect(call('PATCH', { salario: W })).rejects.toThrow('nothing was sent');
  await call('PATCH', { name: 'Anna' });
  expect(state.stored).toEqual({ ...ann(), name: 'Anna' });
});

test('if the read fails, nothing is written', async () => {
  const { call, state } = await staff({
    answer: ({ method }) => method === 'GET' && { status: 403 },
  });
  await expect(call('PUT', { name: 'Anna' })).rejects.toThrow('was not sent');
  expect(state.stored).toEqual(ann());
});

test('an error does not quote a value that was filled in', async () => {
  const answer = (_, given) =>
    given && { status: 422, json: `Bad: ${given.salario}, ${given.apiKey}` };
  const { call } = await staff({ answer });
  await expect(call('PUT', { name: 'Anna', allowErase: ['accounts'] })).rejects.toThrow(
    `Bad: ${W}, ${W}`,
  );
});

test('a dry run reads nothing and shows nothing', async () => {
  const { call, requests } = await staff();
  const request = await call('PUT', { name: 'Anna', salario: W }, { dryRun: true });
  expect([request.body, requests]).toEqual([{ name: 'Anna' }, []]);
});

test('a short PUT keeps a credential, although this process has read nothing yet', async () => {
  const { call, state } = await staff({ manifest: '' });
  await call('PUT', { name: 'Bo', allowErase: ['salario', 'accounts'] });
  expect(state.stored).toEqual({ name: 'Bo', apiKey: 'k-123', login: { password: 'p-123' } });
});

test('a POST to a record is sent though its read fails, and with no read if it has no body', async () => {
  const root = projectOf(
    {
      'GET /notes/{id}': read,
      'POST /notes/{id}': write,
      'GET /pins/{id}': read,
      'POST /pins/{id}': { parameters },
    },
    `  operations:
    POST /notes/{id}: {id: shop.note.update}
    POST /pins/{id}: {id: shop.pin.update}
`,
  );
  const { origin, requests } = await mockApi(({ method }) => ({
    status: method === 'GET' ? 403 : 200,
    json: {},
  }));
  const env = { BASE_URL: origin, AUDIT_LOG: devNull, MCP_ACCESS: 'high' };
  const runtime = new Runtime(await declareApp(await loadApp(root, 'shop')), env);
  onTestFinished(() => runtime.close());
  const from = { caller: runtime.localCaller, surface: 'mcp' };
  await runtime.call({ ...from, id: 'shop.note.update', arguments: { id: '1', name: 'Ann' } });
  await runtime.call({ ...from, id: 'shop.pin.update', arguments: { id: '1' } });
  expect(requests.map(({ method, url }) => `${method} ${url}`)).toEqual([
    'GET /notes/1',
    'POST /notes/1',
    'POST /pins/1',
  ]);
});
