import { get } from 'node:http';
import { describe, expect, test } from 'vitest';
import { api, auditOf, bearer, SAMPLE } from '../mcp/sample.js';
import { BEARER, connectTo, startServer, textOf } from '../support/mcp.js';
import { runNode } from '../support/project.js';
import { until } from '../support/waiting.js';

const ODD = 'read:a=b+c/d==';
const env = {
  BASE_URL: api.origin,
  TOKEN: 'the-api-secret',
  MCP_BEARER_TOKEN: ` ${BEARER}, the-readers-token access=read name=reports,${ODD},the-eager-token access=high,`,
};
const [server, sse] = await Promise.all([
  startServer(SAMPLE, env),
  startServer(SAMPLE, {
    ...env,
    TRANSPORT: 'sse',
    MCP_ALLOWED_HOSTS: 'Tools.Example.com',
    MCP_ALLOWED_ORIGINS: 'https://app.example.com',
  }),
]);
const callerOf = async (token) =>
  (await (await server.post('/api', { action: 'desk.caller.get' }, bearer(token))).json()).data;

describe('bearer tokens', () => {
  test('every route but /healthz answers 401 without a good token', async () => {
    const wrong = [
      {},
      bearer('wrong'),
      bearer(`${BEARER}x`),
      bearer(BEARER.slice(1)),
      { authorization: BEARER },
      { authorization: `Basic ${BEARER}` },
    ];
    for (const { origin } of [server, sse]) {
      expect((await fetch(`${origin}/healthz`)).status).toBe(200);
      for (const route of [
        'POST /mcp',
        'GET /mcp',
        'GET /sse',
        'POST /messages',
        'POST /api',
        'OPTIONS /api',
        'GET /',
        `GET /sse?access_token=${BEARER}`,
      ]) {
        const [method, path] = route.split(' ');
        for (const headers of wrong) {
          const response = await fetch(origin + path, { method, headers });
          expect([route, response.status, response.headers.get('www-authenticate')]).toEqual([
            route,
            401,
            expect.stringMatching(/^Bearer /),
          ]);
        }
      }
    }
    await until(() => expect(auditOf(server.stderr())).toHaveLength(48));
    expect(auditOf(server.stderr())[0]).toMatchObject({
      caller: 'anonymous',
      outcome: 'unauthenticated',
    });
    expect(server.stderr()).not.toContain(BEARER.slice(1));
  });

  test('each token is a caller, with no more access than MCP_ACCESS', async () => {
    expect(
      await Promise.all([BEARER, 'the-readers-token', ODD, 'the-eager-token'].map(callerOf)),
    ).toEqual([
      { name: 'token-1', access: 'write' },
      { name: 'reports', access: 'read' },
      { name: 'token-3', access: 'write' },
      { name: 'token-4', access: 'write' },
    ]);
  });

  test.each([server.url, sse.url])(
    'a token with read access is shown no write, and can call none (%#)',
    async (url) => {
      const app = await connectTo(url, { token: 'the-readers-token' });
      const names = (await app.tools()).map(({ name }) => name);
      expect(names.filter((name) => /note|script/.test(name))).toEqual(['desk_note_list']);
      expect((await app.call('desk_note_create')).isError).toBe(true);
      expect(api.requests).toEqual([]);
      expect(textOf(await app.call('desk_echo_get', { text: 'the-readers-token' }))).toMatch(
        /^{"text":"\[masked]"}\n{"notes":\["A secret/,
      );
    },
  );

  test.each([
    [{ MCP_BEARER_TOKEN: ' , ' }, 'Set MCP_BEARER_TOKEN'],
    [{ MCP_BEARER_TOKEN: '', TRANSPORT: 'sse' }, 'Set MCP_BEARER_TOKEN'],
    [
      { MCP_BEARER_TOKEN: 'first,s3cret access=reed' },
      'Token 2 of MCP_BEARER_TOKEN is followed by',
    ],
    [{ MCP_BEARER_TOKEN: 's3cret,access=read' }, 'Token 2 of MCP_BEARER_TOKEN is an option'],
    [{ MCP_BEARER_TOKEN: 's3cret,s3cret access=read' }, 'listed twice'],
    [{ MCP_BEARER_TOKEN: 's3cret name=local' }, 'the person at this machine'],
    [{ MCP_BEARER_TOKEN: 's3crét' }, 'a header cannot carry'],
    [{ MCP_ALLOWED_HOSTS: '*' }, 'List whole host names'],
    [{ MCP_PUBLIC_URL: 'tools.example.com' }, 'MCP_PUBLIC_URL must hold an http or https address'],
    [{ PORT: new URL(server.origin).port }, 'is already in use'],
    [{ TRANSPORT: 'web' }, 'stdio, streamable-http, http, sse'],
  ])('the server does not start with %j', async (change, message) => {
    const { code, stderr } = await runNode([SAMPLE], {
      env: { TRANSPORT: 'http', PORT: '0', MCP_BEARER_TOKEN: BEARER, ...change },
    });
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
    expect(stderr).not.toContain('s3cr');
  });
});

describe('Host and Origin', () => {
  /** A request that passes both checks gets the 405 of its route. */
  const statusOf = ({ origin }, headers, path = '/api') =>
    new Promise((resolve) =>
      get(origin + path, { headers: { ...bearer(BEARER), ...headers } }, (response) =>
        resolve(response.resume().statusCode),
      ),
    );

  test.each([
    [{ host: 'localhost:1' }, 405, 405],
    [{ host: '[::1]:8000' }, 405, 405],
    [{ host: 'tools.example.com' }, 403, 405],
    [{ host: 'localhost.example.com' }, 403, 403],
    [{ host: '127.0.0.1.example.com' }, 403, 403],
    [{ host: 'example.com@localhost' }, 403, 403],
    [{ origin: 'http://localhost:6274' }, 405, 405],
    [{ origin: 'https://app.example.com' }, 403, 405],
    [{ origin: 'http://app.example.com' }, 403, 403],
    [{ origin: 'null' }, 403, 403],
  ])('%j gets %i by default, and %i where names are listed', async (headers, byDefault, listed) => {
    expect([await statusOf(server, headers), await statusOf(sse, headers)]).toEqual([
      byDefault,
      listed,
    ]);
  });

  test('a probe may use any Host', async () => {
    expect(await statusOf(server, { host: 'pod.example.com' }, '/healthz')).toBe(200);
  });

  test('a server on the network answers to addresses and to its public name, and trusts no local page', async () => {
    const open = await startServer(SAMPLE, {
      HOST: '0.0.0.0',
      MCP_PUBLIC_URL: 'https://tools.example.com',
    });
    const cases = [
      { host: '192.0.2.7:8000' },
      { host: 'tools.example.com' },
      { host: 'example.com' },
      { origin: 'http://localhost:3000' },
    ];
    expect(await Promise.all(cases.map((headers) => statusOf(open, headers)))).toEqual([
      405, 405, 403, 403,
    ]);
  });

  test('only an allowed page passes the preflight', async () => {
    const headers = {
      origin: 'https://app.example.com',
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'authorization',
    };
    const answers = await Promise.all(
      [server, sse].map(({ origin }) => fetch(`${origin}/api`, { method: 'OPTIONS', headers })),
    );
    expect(
      answers.map((answer) => [answer.status, answer.headers.get('access-control-allow-origin')]),
    ).toEqual([
      [403, null],
      [204, 'https://app.example.com'],
    ]);
  });
});

describe("a caller's own API credential", () => {
  test.each([server.url, sse.url])('serves that caller alone, and is masked (%#)', async (url) => {
    const credentials = ['credential-of-one', 'credential-of-two', undefined];
    const apps = await Promise.all(
      credentials.map((own) => connectTo(url, { headers: own ? { 'x-api-token': own } : {} })),
    );
    const results = await Promise.all(
      apps.map((app, index) => app.call('desk_note_list', { text: `${index}` })),
    );
    expect(
      api.requests.map(({ url, headers }) => `${url} ${headers.authorization}`).sort(),
    ).toEqual([
      '/notes?text=0 Bearer credential-of-one',
      '/notes?text=1 Bearer credential-of-two',
      '/notes?text=2 Bearer the-api-secret',
    ]);
    expect(JSON.stringify(results)).not.toMatch(/credential-of|the-api-secret/);
    expect(JSON.stringify(api.requests)).not.toContain(BEARER);
  });

  test.each(['', `$\{API_TOKEN:-}`, BEARER, `Bearer ${BEARER}`])('cannot be %j', async (own) => {
    const response = await server.post(
      '/api',
      { action: 'desk.note.list' },
      { 'x-api-token': own },
    );
    expect([response.status, api.requests]).toEqual([400, []]);
  });
});
