import { once } from 'node:events';
import { request } from 'node:http';
import { connect as connectSocket } from 'node:net';
import { describe, expect, test } from 'vitest';
import { api, bearer, heldRequest, SAMPLE } from '../mcp/sample.js';
import { BEARER, CONNECTIONS, connect, startServer, textOf } from '../support/mcp.js';
import { until } from '../support/waiting.js';

const env = { BASE_URL: api.origin };
const [usual, small] = await Promise.all([
  startServer(SAMPLE, env),
  startServer(SAMPLE, { ...env, MAX_REQUEST_BYTES: '1000', MAX_CALLS_IN_FLIGHT: '5' }),
]);
const failureOf = async (response) => [response.status, (await response.json()).error.message];

async function holdCalls(count, data) {
  const texts = Array.from({ length: count }, (_, index) => `hold ${index}`);
  const calls = texts.map((text) => small.post('/api', { action: 'desk.note.list', text, data }));
  const requests = await Promise.all(texts.map(heldRequest));
  return async () => {
    for (const { release } of requests) release();
    expect((await Promise.all(calls)).map(({ status }) => status)).toEqual(texts.map(() => 200));
  };
}

describe('bad callers', () => {
  test.each([
    ['declared', { 'content-length': 5000 }, ' '],
    ['found', {}, ' '.repeat(1001)],
  ])('a body that is %s to be too large is refused before it ends', async (_, headers, start) => {
    const sending = request(`${small.origin}/api`, {
      method: 'POST',
      headers: { ...bearer(BEARER), 'content-type': 'application/json', ...headers },
    });
    sending.write(start);
    const [response] = await once(sending, 'response');
    expect([response.statusCode, String(await response.toArray())]).toEqual([
      413,
      expect.stringContaining('MAX_REQUEST_BYTES'),
    ]);
    sending.destroy();
  });

  test.each(['/api', '/mcp'])('%s refuses deep nesting and millions of values', async (path) => {
    expect(await failureOf(await usual.post(path, '['.repeat(1_000_000)))).toEqual([
      413,
      expect.stringContaining('128 levels'),
    ]);
    expect(await failureOf(await usual.post(path, `[${'0,'.repeat(5_000_000)}0]`))).toEqual([
      413,
      expect.stringContaining('5000000 values'),
    ]);
  });

  test('brackets inside strings are not nesting', async () => {
    const input = { text: '\\', data: `"${'[{'.repeat(200)}` };
    expect(
      (await (await usual.post('/api', { action: 'desk.echo.get', ...input })).json()).data,
    ).toEqual(input);
  });

  test.each([
    ['calls', 4, '', '4 calls in flight, which is its share'],
    ['bytes', 4, 'x'.repeat(900), 'Too many large requests'],
  ])(
    'too many %s in flight are refused, and accepted again later',
    async (_, count, data, message) => {
      const finish = await holdCalls(count, data);
      const refused = await small.post('/api', { action: 'desk.echo.get', data });
      expect([refused.headers.get('retry-after'), ...(await failureOf(refused))]).toEqual([
        '1',
        429,
        expect.stringContaining(message),
      ]);
      await finish();
      expect((await small.post('/api', { action: 'desk.echo.get', data })).status).toBe(200);
    },
  );

  test('a request that never ends is cut off, and a slow call is not', async () => {
    const server = await startServer(SAMPLE, { ...env, MAX_RECEIVE_MS: '2500' });
    const slow = server.post('/api', { action: 'desk.note.list', text: 'hold' });
    const { release } = await heldRequest('hold');
    const head = `POST /api HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${BEARER}\r\nContent-Type: application/json\r\n`;
    const replies = [head, `${head}Content-Length: 9\r\n\r\n{`].map(async (start) => {
      const socket = connectSocket(Number(new URL(server.origin).port), '127.0.0.1');
      socket.write(start);
      return String(await socket.toArray()).slice(0, 12);
    });
    expect(await Promise.all(replies)).toEqual(['HTTP/1.1 408', 'HTTP/1.1 408']);
    release();
    expect((await slow).status).toBe(200);
  });
});

describe.concurrent('SIGTERM', () => {
  test.for(CONNECTIONS.filter(({ transport }) => transport !== 'stdio'))(
    'finishes the call of the $client client over $transport, takes no new connection, and exits 0',
    async (connection, { expect }) => {
      const text = `hold ${connection.client} ${connection.transport}`;
      const { call, server } = await connect(SAMPLE, { ...connection, env });
      const result = call('desk_note_create', { text });
      const { release } = await heldRequest(text);
      const exited = server.stop();
      await until(() => expect(fetch(`${server.origin}/healthz`)).rejects.toThrow());
      release();
      expect(JSON.parse(textOf(await result))).toEqual({ text });
      expect(await exited).toBe(0);
    },
  );

  test('gives up after SHUTDOWN_TIMEOUT_MS, and says so', async ({ expect }) => {
    const server = await startServer(SAMPLE, { ...env, SHUTDOWN_TIMEOUT_MS: '100' });
    const call = server
      .post('/api', { action: 'desk.note.list', text: 'hold for ever' })
      .catch(() => 'cut off');
    await heldRequest('hold for ever');
    expect([await server.stop(), await call]).toEqual([1, 'cut off']);
    expect(server.stderr()).toContain('SHUTDOWN_TIMEOUT_MS');
  });
});

test("a handler's stray error is logged masked, and the server answers its other calls before it exits 1", async () => {
  const server = await startServer(SAMPLE, { ...env, TOKEN: 'the-api-secret' });
  const other = server.post('/api', { action: 'desk.note.list', text: 'hold' });
  const { release } = await heldRequest('hold');
  await server.post('/api', { action: 'desk.fault.get' });
  await until(() => expect(server.stderr()).toContain('stray [masked]'));
  release();
  expect([(await other).status, await server.exited]).toEqual([200, 1]);
});
