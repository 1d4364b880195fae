import { expect, test } from 'vitest';
import { BEARER, startServer } from '../support/mcp.js';
import { until } from '../support/waiting.js';
import { api, auditOf, bearer, heldRequest, SAMPLE, toolCall } from './sample.js';

const OTHER = 'another-callers-token';
const env = { TRANSPORT: 'sse', BASE_URL: api.origin, MCP_BEARER_TOKEN: `${BEARER},${OTHER}` };
const server = await startServer(SAMPLE, { ...env, MAX_SSE_SESSIONS: '2' });

async function openSession({ url } = server) {
  const reader = (await fetch(url, { headers: bearer(BEARER) })).body.getReader();
  const first = Buffer.from((await reader.read()).value).toString();
  return { path: /^data: (.+)$/m.exec(first)?.[1], close: () => reader.cancel() };
}

test('a session belongs to the caller that opened it', async () => {
  const session = await openSession();
  const foreign = await server.post(session.path, toolCall(1, 'desk_note_create'), bearer(OTHER));
  const unknown = await server.post(
    '/messages?sessionId=none',
    toolCall(1, 'desk_note_create'),
    bearer(OTHER),
  );
  expect([foreign.status, await foreign.text()]).toEqual([404, await unknown.text()]);
  expect(api.requests).toEqual([]);
  await until(() =>
    expect(auditOf(server.stderr())).toMatchObject([{ caller: 'token-2', outcome: 'forbidden' }]),
  );
  expect((await server.post(session.path, { hello: 1 })).status).toBe(400);
  await session.close();
});

test('closing the stream aborts its calls', async () => {
  const session = await openSession();
  expect(
    (await server.post(session.path, toolCall(1, 'desk_note_list', { text: 'hold' }))).status,
  ).toBe(202);
  const request = await heldRequest('hold');
  await session.close();
  await until(() => expect(request.isAborted()).toBe(true));
});

test('a session past the limit is refused until one closes', async () => {
  const [first] = [await openSession(), await openSession()];
  const refused = await fetch(server.url, { headers: bearer(BEARER) });
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  expect(await refused.text()).toContain('MAX_SSE_SESSIONS');
  await first.close();
  await until(async () => expect((await openSession()).path).toMatch(/^\/messages\?sessionId=/));
});

test("behind a balancer's path, messages are posted beside the public address", async () => {
  const behind = await startServer(SAMPLE, {
    ...env,
    MCP_PUBLIC_URL: 'https://tools.example.com/desk/sse',
  });
  expect((await openSession(behind)).path).toMatch(/^\/desk\/messages\?sessionId=/);
});

test('a session that leaves its answers unread takes no more requests', async () => {
  const roomy = await startServer(SAMPLE, { ...env, MAX_RESULT_CHARACTERS: '100000000' });
  const { path } = await openSession(roomy);
  await roomy.post(path, toolCall(1, 'desk_echo_get', { text: 'A'.repeat(70_000_000) }));
  await until(async () =>
    expect(await (await roomy.post(path, toolCall(2, 'desk_echo_get'))).text()).toContain(
      'still unread',
    ),
  );
});
