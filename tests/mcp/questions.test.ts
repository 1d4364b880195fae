// How an older client is asked over Streamable HTTP.
import { expect, test } from 'vitest';
import { BEARER, connectTo, startServer, textOf } from '../support/mcp.js';
import { api, bearer, SAMPLE, toolCall } from './sample.js';

const OTHER = 'another-callers-token';
const env = { BASE_URL: api.origin, MCP_BEARER_TOKEN: `${BEARER},${OTHER}` };
const [one, other] = await Promise.all([startServer(SAMPLE, env), startServer(SAMPLE, env)]);
const YES = { action: 'accept', content: { confirm: true } };

async function openSession(server) {
  const params = {
    protocolVersion: '2025-06-18',
    capabilities: { elicitation: { form: {}, url: {} } },
    clientInfo: { name: 'tests', version: '1' },
  };
  const { headers } = await server.post('/mcp', {
    jsonrpc: '2.0',
    id: 0,
    method: 'initialize',
    params,
  });
  return { 'mcp-session-id': headers.get('mcp-session-id'), 'mcp-protocol-version': '2025-06-18' };
}

async function* readEvents(response) {
  let rest = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const events = (rest + text).split('\n\n');
    rest = events.pop();
    for (const event of events) if (event !== ':') yield JSON.parse(event.split('data: ')[1]);
  }
}

/** The handshake goes to `other`, so the replica that asks has never seen it. */
async function startAsking(server) {
  const session = await openSession(other);
  const events = readEvents(await server.post('/mcp', toolCall(1, 'desk_script_execute'), session));
  const { id, method } = (await events.next()).value;
  expect(method).toBe('elicitation/create');
  return {
    session,
    answer: async (to, body, headers = session) =>
      (await to.post('/mcp', { jsonrpc: '2.0', id, ...body }, headers)).status,
    async finish() {
      for await (const { id, result } of events) if (id === 1) return result;
    },
  };
}

test('the official 1.x client is asked on the stream of its call', async () => {
  const app = await connectTo(one.url, { client: 'v1', onQuestion: () => YES });
  expect((await app.call('desk_script_execute')).isError).toBeFalsy();
  expect(api.requests).toHaveLength(1);
});

test.each([
  ['the replica that asked', one],
  ['another replica', other],
])('%s takes one answer, from the same caller and session only', async (_, replica) => {
  const { session, answer, finish } = await startAsking(one);
  for (const headers of [{ ...session, ...bearer(OTHER) }, await openSession(one), {}])
    expect(await answer(replica, { result: YES }, headers)).toBe(400);
  expect(api.requests).toEqual([]);
  expect(await answer(replica, { result: YES })).toBe(202);
  expect((await finish()).isError).toBeFalsy();
  expect(await answer(replica, { result: YES })).toBe(400);
  expect(api.requests).toHaveLength(1);
});

test.each([{ result: { action: 'decline' } }, { error: { code: -32601, message: 'No forms.' } }])(
  'the answer %j runs nothing',
  async (body) => {
    const { answer, finish } = await startAsking(one);
    expect(await answer(other, body)).toBe(202);
    expect([textOf(await finish()), api.requests]).toEqual([
      expect.stringContaining('not run'),
      [],
    ]);
  },
);

test('a cancellation that reaches another replica withdraws the question', async () => {
  const { session, answer, finish } = await startAsking(one);
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
  await other.post('/mcp', cancel, session);
  expect((await finish()).isError).toBe(true);
  await answer(one, { result: YES });
  expect(api.requests).toEqual([]);
});

test('a replica whose store is down still takes the answers that reach it', async () => {
  const alone = await startServer(SAMPLE, { ...env, STORE_URL: 'file:/dev/null/store' });
  const { answer, finish } = await startAsking(alone);
  expect(await answer(other, { result: YES })).toBe(400);
  expect(await answer(alone, { result: YES })).toBe(202);
  expect((await finish()).isError).toBeFalsy();
});
