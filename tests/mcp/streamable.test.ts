import { expect, test } from 'vitest';
import { BEARER, CONNECTIONS, connect, connectTo, startServer, textOf } from '../support/mcp.js';
import { until } from '../support/waiting.js';
import { api, bearer, heldRequest, modernCall, SAMPLE, toolCall } from './sample.js';

const OTHER = 'another-callers-token';
const server = await startServer(SAMPLE, {
  BASE_URL: api.origin,
  MCP_BEARER_TOKEN: `${BEARER},${OTHER} access=read`,
});
const legacyCall = (...call) => [toolCall(...call), {}];
const cancel = (requestId, token) =>
  server.post(
    '/mcp',
    { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } },
    bearer(token),
  );

async function hold(id, text, token, signal = undefined) {
  const answer = server
    .post('/mcp', toolCall(id, 'desk_note_list', { text }), bearer(token), signal)
    .then((response) => response.json());
  return { answer, ...(await heldRequest(text)) };
}

test.each([legacyCall, modernCall])(
  'callers that use the same id at once each get their own answer (%#)',
  async (makeCall) => {
    const [body, headers] = makeCall(7, 'desk_caller_get');
    const tokens = Array.from({ length: 60 }, (_, index) => (index % 2 ? OTHER : BEARER));
    const answers = await Promise.all(
      tokens.map(async (token) =>
        (await server.post('/mcp', body, { ...headers, ...bearer(token) })).json(),
      ),
    );
    expect(answers.map(({ id, result }) => [id, JSON.parse(textOf(result))])).toEqual(
      tokens.map((token) => [
        7,
        token === OTHER
          ? { name: 'token-2', access: 'read' }
          : { name: 'token-1', access: 'write' },
      ]),
    );
  },
);

test("a cancellation reaches only its sender's call", async () => {
  const [mine, theirs] = [await hold(1, 'hold mine', BEARER), await hold(1, 'hold theirs', OTHER)];
  expect((await cancel(1, BEARER)).status).toBe(202);
  expect(textOf((await mine.answer).result)).toContain('cancelled');
  await until(() => expect(mine.isAborted()).toBe(true));
  theirs.release();
  expect(textOf((await theirs.answer).result)).toBe('{"text":"hold theirs"}');
});

test('a cancellation that fits two calls cancels neither', async () => {
  const calls = [await hold(1, 'hold one', BEARER), await hold(1, 'hold two', BEARER)];
  await cancel(1, BEARER);
  for (const call of calls) call.release();
  expect(await Promise.all(calls.map(async ({ answer }) => textOf((await answer).result)))).toEqual(
    ['{"text":"hold one"}', '{"text":"hold two"}'],
  );
});

test("older clients that share a token cannot cancel each other's writes", async () => {
  const [mine, theirs] = await Promise.all(
    [1, 2].map(() => connectTo(server.url, { client: 'v1' })),
  );
  const controller = new AbortController();
  const cancelled = mine.call(
    'desk_note_create',
    { text: 'hold mine' },
    { signal: controller.signal },
  );
  const kept = theirs.call('desk_note_create', { text: 'hold theirs' });
  const held = await Promise.all(['hold mine', 'hold theirs'].map(heldRequest));
  // Both calls have the id 1. One with no session id fits neither.
  await cancel(1, BEARER);
  controller.abort();
  await expect(cancelled).rejects.toThrow();
  await until(() => expect(held[0].isAborted()).toBe(true));
  held[1].release();
  expect(textOf(await kept)).toBe('{"text":"hold theirs"}');
});

test('with no session id, a write is never cancelled by its id', async () => {
  const answer = server.post('/mcp', toolCall(1, 'desk_note_create', { text: 'hold it' }));
  const { release } = await heldRequest('hold it');
  await cancel(1, BEARER);
  release();
  expect(textOf((await (await answer).json()).result)).toBe('{"text":"hold it"}');
});

test.each(CONNECTIONS)(
  "a handler's progress reaches the $client client over $transport",
  async (connection) => {
    const app = await connect(SAMPLE, connection);
    const reports = [];
    const result = await app.call(
      'desk_report_get',
      {},
      { onprogress: (report) => reports.push(report) },
    );
    expect([textOf(result), reports]).toMatchObject([
      '"done"',
      [1, 2].map((step) => ({ progress: step, total: 2, message: `step ${step}` })),
    ]);
    await app.close();
  },
);

test('a dropped request aborts its call', async () => {
  const controller = new AbortController();
  const call = await hold(1, 'hold', BEARER, controller.signal);
  controller.abort();
  await expect(call.answer).rejects.toThrow();
  await until(() => expect(call.isAborted()).toBe(true));
});

test('an older client gets a session id, and no stream', async () => {
  const params = {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'tests', version: '1' },
  };
  const response = await server.post('/mcp', {
    jsonrpc: '2.0',
    id: 1,
    method: 'initialize',
    params,
  });
  expect(response.headers.get('mcp-session-id')).toMatch(/^[\da-f-]{36}$/);
  expect(await response.text()).toContain('"protocolVersion":"2025-06-18"');
  const stream = await fetch(server.url, { headers: bearer(BEARER) });
  expect([stream.status, stream.headers.get('allow')]).toEqual([405, 'POST']);
});

test.each(['*/*', 'application/json', 'application/*, text/*'])(
  'Accept: %s is served',
  async (accept) => {
    for (const body of [{ jsonrpc: '2.0', id: 1, method: 'ping' }, toolCall(1, 'desk_echo_get')])
      expect(await (await server.post('/mcp', body, { accept })).json()).toHaveProperty('result');
  },
);

test('a long call of any revision sends its headers and a keep-alive, and then its result', async () => {
  const texts = await Promise.all(
    [legacyCall, modernCall].map(async (makeCall, index) => {
      const response = await server.post(
        '/mcp',
        ...makeCall(1, 'desk_note_list', { text: `hold ${index}` }),
      );
      (await heldRequest(`hold ${index}`)).release();
      return [response.headers.get('content-type'), await response.text()];
    }),
  );
  const events = /^(?::\n\n)+event: message\ndata: .*hold \d.*\n\n$/;
  expect(texts).toEqual(Array(2).fill(['text/event-stream', expect.stringMatching(events)]));
});

test("a batch of 2025-03-26 runs with its sender's access", async () => {
  const response = await server.post(
    '/mcp',
    [toolCall(1, 'desk_caller_get'), toolCall(2, 'desk_note_create')],
    bearer(OTHER),
  );
  expect(await response.text()).toMatch(/^(?=.*token-2)(?=.*may only read)/s);
  expect(api.requests).toEqual([]);
});

test.each([
  ['a name that is not the tool', { 'mcp-name': 'desk_echo_get' }, 400],
  ['another method', { 'mcp-method': 'tools/list' }, 400],
  ['another revision', { 'mcp-protocol-version': '2025-11-25' }, 400],
  ['the name in base64', { 'mcp-name': `=?base64?${btoa('desk_note_create')}?=` }, 200],
])('a 2026 call whose headers give %s', async (_, change, status) => {
  const [body, headers] = modernCall(1, 'desk_note_create');
  expect((await server.post('/mcp', body, { ...headers, ...change })).status).toBe(status);
  expect(api.requests).toHaveLength(status === 200 ? 1 : 0);
});

test.each([
  [{ 'mcp-protocol-version': '2020-01-01' }, toolCall(1, 'desk_note_create'), 400],
  [{ accept: 'text/html' }, toolCall(1, 'desk_note_create'), 406],
  [{}, { ...toolCall(1, 'desk_note_create'), id: null }, 400],
  [{}, { ...toolCall(1, 'desk_note_create'), result: {} }, 400],
  [{}, { ...toolCall(1, 'desk_note_create'), params: {} }, 200],
  [modernCall(1, 'desk_note_create')[1], toolCall(1, 'desk_note_create'), 400],
  [
    modernCall(1, 'desk_note_create')[1],
    toolCall(
      1,
      'desk_note_create',
      {},
      { _meta: { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' } },
    ),
    400,
  ],
  [{}, modernCall(1, 'desk_note_create')[0], 400],
  [{}, '{"jsonrpc":', 400],
  [{}, 'null', 400],
])('a malformed request gets a JSON-RPC error (%#)', async (headers, body, status) => {
  const response = await server.post('/mcp', body, headers);
  expect([response.status, api.requests]).toEqual([status, []]);
  const answer = JSON.parse((await response.text()).replace(/^event: message\ndata: /, ''));
  expect(answer).toMatchObject({ jsonrpc: '2.0', error: { code: expect.any(Number) } });
  expect(answer.id).not.toBeNull();
});
