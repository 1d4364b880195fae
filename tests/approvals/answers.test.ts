// The answer of a 2026 client, which comes in a request of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { api, bearer, modernCall, SAMPLE } from '../mcp/sample.js';
import { BEARER, connect, connectTo, startServer, textOf } from '../support/mcp.js';

const env = { BASE_URL: api.origin, MCP_BEARER_TOKEN: `${BEARER},another-callers-token` };
const [one, other] = await Promise.all([startServer(SAMPLE, env), startServer(SAMPLE, env)]);
const YES = { confirmation: { action: 'accept', content: { confirm: true } } };
const INPUT = { text: 'go', count: 1 };

async function send(
  server,
  { input = INPUT, token = BEARER, name = 'desk_script_execute', ...more } = {},
) {
  const [body, headers] = modernCall(1, name, input, more);
  const { result, error } = await (
    await server.post('/mcp', body, { ...headers, ...bearer(token) })
  ).json();
  return result ?? error;
}

test('one replica asks and another runs the call, whatever the order of its arguments', async () => {
  const { resultType, requestState } = await send(one);
  expect([resultType, api.requests]).toEqual(['input_required', []]);
  const result = await send(other, {
    requestState,
    inputResponses: YES,
    input: { count: 1, text: 'go' },
  });
  expect(result.isError).toBeFalsy();
  expect(api.requests).toHaveLength(1);
});

test('a confirmation runs one call, even when it is sent to several replicas at once', async () => {
  const { requestState } = await send(one);
  const results = await Promise.all(
    [one, one, other].map((server) => send(server, { requestState, inputResponses: YES })),
  );
  expect(results.filter(({ message }) => message?.includes('was used before'))).toHaveLength(2);
  expect(api.requests).toHaveLength(1);
});

test.each([
  ['other arguments', { input: { ...INPUT, text: 'worse' } }],
  ['another caller', { token: 'another-callers-token' }],
  ['another tool', { name: 'desk_note_create' }],
  ['a made-up state', { requestState: 'v1.e30.AAAA' }],
])('a confirmation is no good for %s', async (_, change) => {
  const { requestState } = await send(one);
  const result = await send(one, { requestState, inputResponses: YES, ...change });
  expect([result, api.requests]).toEqual([
    { code: -32602, message: expect.stringContaining('another call or caller') },
    [],
  ]);
});

test('a replica with another store asks again, and one with none still takes its own answers', async () => {
  const alone = await startServer(SAMPLE, { ...env, STORE_URL: 'file:/dev/null/store' });
  const foreign = { requestState: (await send(one)).requestState, inputResponses: YES };
  const { resultType, requestState } = await send(alone, foreign);
  expect([resultType, api.requests]).toEqual(['input_required', []]);
  const answer = { requestState, inputResponses: YES };
  expect((await send(one, answer)).resultType).toBe('input_required');
  expect((await send(alone, answer)).isError).toBeFalsy();
  expect((await send(alone, answer)).message).toContain('was used before');
  expect(api.requests).toHaveLength(1);
});

test('a request that brings no answer is asked again, and its question stays open', async () => {
  const { requestState } = await send(one);
  expect((await send(one, { requestState })).resultType).toBe('input_required');
  expect((await send(one, { requestState, inputResponses: YES })).isError).toBeFalsy();
  expect(api.requests).toHaveLength(1);
});

test('an answer to a question that was never asked confirms nothing', async () => {
  expect((await send(one, { inputResponses: YES })).resultType).toBe('input_required');
  expect(api.requests).toEqual([]);
});

test('a confirmation expires', async () => {
  const server = await startServer(SAMPLE, { ...env, MCP_CONFIRMATION_SECONDS: '1' });
  const { requestState } = await send(server);
  await sleep(2100);
  expect((await send(server, { requestState, inputResponses: YES })).message).toContain(
    'has expired',
  );
  expect(api.requests).toEqual([]);
});

test('no argument confirms a call, and a client that cannot ask is told that it waits', async () => {
  const app = await connectTo(one.url);
  for (const input of [{ confirm: true }, { confirmed: true }, { inputResponses: YES }])
    expect(textOf(await app.call('desk_script_execute', input))).toContain('is not an argument');
  expect(textOf(await app.call('desk_script_execute', { data: YES }))).toContain(
    'waits for a person',
  );
  expect(api.requests).toEqual([]);
});

test('in search mode the person is asked about the capability, and warned of text that is not shown', async () => {
  let question: string;
  const onQuestion = ({ message }) => {
    question = message;
    return YES.confirmation;
  };
  const app = await connect(SAMPLE, { env: { ...env, MCP_TOOLS: 'search' }, onQuestion });
  await app.call('catalog_capability_execute', {
    id: 'desk.script.execute',
    arguments: { data: ' '.repeat(10_098), text: 'go' },
  });
  expect(question).toMatch(
    /^sample is about to run desk\.script\.execute.*WARNING: 100 more characters are not shown\.\ntext: "go"$/s,
  );
  expect(api.requests).toHaveLength(1);
});

test('a big integer inside JSON text is shown with every digit', async () => {
  const server = await startServer(SAMPLE, { ...env, MCP_TOOLS: 'search' });
  const input = { id: 'desk.script.execute', arguments: '{"text":"go","count":9007199254740993}' };
  const { inputRequests } = await send(server, { name: 'catalog_capability_execute', input });
  expect(inputRequests.confirmation.params.message).toContain('count: 9007199254740993');
});

test('with MCP_ACCESS=high nobody is asked', async () => {
  const app = await connect(SAMPLE, { env: { ...env, MCP_ACCESS: 'high' } });
  expect((await app.call('desk_script_execute')).isError).toBeFalsy();
});

test('a handler whose own inner call needs confirming is not run again', async () => {
  expect(textOf(await send(one, { name: 'desk_errand_create', input: {} }))).toContain(
    'waits for a person',
  );
});
