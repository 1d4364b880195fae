import { expect, test } from 'vitest';
import { CapsmithError } from '../../runtime/core/error.js';
import { StateKey } from '../../runtime/core/keys.js';
import { getData, replaceData } from '../../runtime/core/result.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/app.js';

const TOKEN = 'horse-battery-9';

async function shop(interceptors, env = {}) {
  const api = await mockApi();
  const properties = {
    tenant: { type: 'string' },
    line: { type: 'object', properties: { amount: { type: 'integer' } } },
  };
  const app = declareApp([
    {
      id: 'shop.order.create',
      mutates: true,
      input: { type: 'object', properties, required: ['tenant'] },
      endpoint: {
        api: 'main',
        method: 'POST',
        path: '/orders',
        parameters: Object.keys(properties).map((name) => ({ in: 'body', name, argument: name })),
      },
    },
  ]);
  const runtime = new Runtime(app, { BASE_URL: api.origin, TOKEN, ...env }, { interceptors });
  const call = (input = { tenant: 'north' }) =>
    runtime
      .call({
        id: 'shop.order.create',
        arguments: input,
        caller: runtime.localCaller,
        surface: 'mcp',
      })
      .then(getData, (error) => error);
  return { call, requests: api.requests };
}

test('an interceptor may supply a required argument', async () => {
  const addTenant = (next) => (call) =>
    next({ ...call, arguments: { ...call.arguments, tenant: call.caller.name } });
  const { call, requests } = await shop([addTenant]);
  await call({});
  expect(`${requests[0].body}`).toBe('{"tenant":"local"}');
});

test('it sees arguments as the API will, however they were spelt', async () => {
  const { call } = await shop([() => (call) => call.arguments]);
  expect(await call({ tenant: 'north', line: '{"amount":500}' })).toEqual({
    tenant: 'north',
    line: { amount: 500 },
  });
});

test('what it changes is validated, even in place', async () => {
  const spoil = (next) => (call) => {
    call.arguments.line.amount = 'many';
    return next(call);
  };
  const { call, requests } = await shop([spoil]);
  const { code } = await call({ tenant: 'north', line: { amount: 1 } });
  expect([code, requests]).toEqual(['invalid_arguments', []]);
});

test('what it returns is masked, and it never sees a call beyond the access', async () => {
  const leak = () => () => ({ token: TOKEN });
  expect(await (await shop([leak])).call()).toEqual({ token: '[masked]' });
  expect((await (await shop([leak], { MCP_ACCESS: 'read' })).call()).code).toBe('forbidden');
});

test('several change the outgoing request, in order', async () => {
  const hook = (onRequest) => (next) => (call) => next({ ...call, onRequest });
  const { call, requests } = await shop([
    hook(({ url, headers }) => {
      url.searchParams.set('v', '2');
      headers.set('X-Trace', 'first');
    }),
    hook((request) => {
      request.headers.append('X-Trace', 'second');
      request.body = `[${request.body}]`;
    }),
  ]);
  await call();
  expect({ ...requests[0], body: `${requests[0].body}` }).toMatchObject({
    url: '/orders?v=2',
    headers: { 'x-trace': 'first, second', authorization: `Bearer ${TOKEN}` },
    body: '[{"tenant":"north"}]',
  });
});

test.each([
  [
    'moves the request elsewhere',
    (next) => (call) =>
      next({ ...call, onRequest: ({ url }) => Object.assign(url, { hostname: 'localhost' }) }),
    'credentials must not go',
  ],
  [
    'calls another capability',
    (next) => (call) => next({ ...call, id: 'shop.order.delete' }),
    'same id',
  ],
  ['returns nothing', () => () => {}, 'returned nothing'],
])('one that %s fails, and nothing is sent', async (_, interceptor, message) => {
  const { call, requests } = await shop([interceptor]);
  expect([(await call()).message, requests]).toEqual([expect.stringContaining(message), []]);
});

test('data that looks like a result is given as data', async () => {
  const data = { kind: 'text', text: 'hello', id: 7 };
  expect(await (await shop([() => () => data])).call()).toEqual(data);
});

test('a copy of a result, and one with other data, are still results', async () => {
  const copy = (next) => async (call) => ({ ...(await next(call)) });
  const replace = (next) => async (call) => replaceData(await next(call), { id: 7 });
  expect(await (await shop([copy, replace, copy])).call()).toEqual({ id: 7 });
});

test('an error keeps its fields and state, and its details are masked', async () => {
  const STATE = new StateKey('state');
  const fields = { retryAfterSeconds: 3, details: { old: `is ${TOKEN}` } };
  const refuse = () => () => {
    throw STATE.set(new CapsmithError('conflict', 'No.').with(fields).afterWrite('done'), 1);
  };
  const error = await (await shop([refuse])).call();
  expect(error).toMatchObject({ retryAfterSeconds: 3, writeOutcome: 'done' });
  expect([error.details, STATE.get(error)]).toEqual([{ old: 'is [masked]' }, 1]);
});
