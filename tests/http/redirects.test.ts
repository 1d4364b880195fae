import { expect, test } from 'vitest';
import { createRequest } from '../../runtime/client/request/request.js';
import { followRedirect } from '../../runtime/client/transport/redirect.js';
import { createReply } from '../../runtime/client/transport/reply.js';
import { mockApi } from '../support/api.js';
import { inTurn, keyIn, rig } from './rig.js';

const env = { TOKEN: 's3cr3t/T0k+en=' };
const to = (location, status = 302) => ({ status, headers: { location } });
const withBody = { parameters: [{ in: 'body', name: 'a', fixed: { value: 1 } }] };

test('on the same origin, credentials stay', async () => {
  const { sent } = await rig('GET /a/x', { env, respond: inTurn(to('../b c'), {}) });
  expect(await sent()).toMatchObject({
    url: '/b%20c',
    headers: { authorization: `Bearer ${env.TOKEN}` },
  });
});

test.each([
  ['header', 'X-Key'],
  ['header', 'Authorization'],
  ['cookie', 'sid'],
  ['query', 'key'],
])('a credential in a %s is left behind, and does not come back', async (location, name) => {
  const other = await mockApi(() => to(`${api.origin}/back`));
  const respond = ({ url }) => (url === '/back' ? {} : to(other.origin + url, 307));
  const api = await rig('GET /x?signature=1', {
    env,
    respond,
    api: { ...keyIn(location, name), headers: { 'X-Tenant': { value: 'north' } } },
  });
  await api.call();
  expect(other.requests[0].url).toBe('/x?signature=1');
  expect(JSON.stringify([other.requests, api.requests[1]])).not.toMatch(/s3cr3t|north/);
});

test.each([
  ['in the path', 'GET /x/{TOKEN}', { api: keyIn('path', 'TOKEN') }, {}],
  [
    'of the caller',
    'GET /x/{TOKEN}',
    { api: keyIn('path', 'TOKEN') },
    { caller: { name: 'guest', access: 'read', credentials: { main: 'own' } } },
  ],
  [
    'in the body',
    'POST /x',
    {
      api: keyIn('body', 'token'),
      body: { contentType: 'application/json', encoding: 'json' },
      capability: { mutates: false },
    },
    {},
  ],
])('a redirect that needs a credential %s stops', async (_, route, options, more) => {
  const other = await mockApi();
  const { failure } = await rig(route, {
    env,
    respond: ({ url }) => to(other.origin + url, 307),
    ...options,
  });
  expect((await failure({}, more)).message).toMatch(/not followed.*another origin/);
  expect(other.requests).toEqual([]);
});

test.each([301, 302])('a write is not sent again after %i', async (status) => {
  const { failure, requests } = await rig('POST /x', {
    ...withBody,
    respond: inTurn(to('/y', status), {}),
  });
  const { message } = await failure();
  expect([message.includes('/y'), message.includes('unknown'), requests.length]).toEqual([
    true,
    true,
    1,
  ]);
});

test.each([307, 308])('%i carries a write on the same origin, once', async (status) => {
  const { call, requests } = await rig('POST /x', {
    ...withBody,
    respond: inTurn(to('/x/', status), {}),
  });
  await call();
  expect(requests.map(({ method, url }) => `${method} ${url}`)).toEqual(['POST /x', 'POST /x/']);
  expect(requests[1].body).toEqual(requests[0].body);
});

test.each([
  ['/v1/items/purge', 1],
  ['/V1/items/%70urge/', 1],
  ['/v1/accounts/7', 1],
  ['/v1/items/8', 2],
])('a write that is redirected to %s is sent %i times', async (location, times) => {
  const { runtime, call, requests } = await rig('POST /items/{id}', {
    basePath: '/v1',
    parameters: [{ in: 'path', name: 'id' }],
    respond: inTurn(to(location, 307), {}),
  });
  runtime.app.routes = async () =>
    ['/items/purge', '/accounts/{id}'].map((path) => ({
      api: 'main',
      method: 'POST',
      path,
    }));
  await call({ id: 7 }).catch(({ message }) => expect(message).toContain('another operation'));
  expect(requests).toHaveLength(times);
});

test('an idempotent write keeps its method and body', async () => {
  const { sent } = await rig('PUT /x', {
    ...withBody,
    capability: { idempotent: true },
    respond: inTurn(to('/y', 308), {}),
  });
  expect(await sent()).toMatchObject({ method: 'PUT', url: '/y', body: Buffer.from('{"a":1}') });
});

test('after 303 the result is fetched, and the write stands if that fails', async () => {
  const { failure, requests } = await rig('POST /x', {
    ...withBody,
    respond: inTurn(to('/y', 303), { status: 404 }),
  });
  expect((await failure()).message).toContain('write was done');
  expect(requests[1]).toMatchObject({ method: 'GET', url: '/y', body: Buffer.alloc(0) });
});

test.each([
  [{}, 6],
  [{ mutates: true }, 1],
])('a loop ends', async (capability, count) => {
  const { failure, requests } = await rig('GET /x', { capability, respond: () => to('/x') });
  expect([(await failure()).code, requests.length]).toEqual(['api_error', count]);
});

// These are decided before any connection, so no server is needed.
test.each([
  ['https://api.test', 'http://api.test/x', 'leaves HTTPS'],
  ['http://api.test', 'http://127.0.0.1/x', 'local address'],
  ['http://api.test', 'http://[::ffff:7f00:1]/x', 'local address'],
  ['http://api.test', 'file:///x', 'not an http'],
])('from %s to %s is refused', async (from, location, why) => {
  const reply = { ...createReply(createRequest('GET', new URL(from), '*/*')), ...to(location) };
  expect(await followRedirect(reply, { repeatable: true, holdsSecret: () => false })).toContain(
    why,
  );
});
