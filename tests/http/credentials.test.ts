import { describe, expect, test, vi } from 'vitest';
import { mockApi } from '../support/api.js';
import { inTurn, keyIn, rig, runtimeFor } from './rig.js';

const TOKEN = 's3cr3t/T0k+en=';
const only = (credential) => ({
  credentials: { main: { variable: 'TOKEN', ...credential } },
  security: [['main']],
});
const basic = (text) => `Basic ${Buffer.from(text).toString('base64')}`;
/** The same mock, by an address that does not count as loopback. */
const unchosen = ({ origin }) => origin.replace('127.0.0.1', '0.0.0.0');

describe('schemes', () => {
  const schemes = [
    ['bearer', only({ type: 'bearer' }), { headers: { authorization: `Bearer ${TOKEN}` } }],
    [
      'a prefix',
      only({ type: 'bearer', prefix: 'Token ' }),
      { headers: { authorization: `Token ${TOKEN}` } },
    ],
    [
      'basic with no password',
      only({ type: 'basic' }),
      { headers: { authorization: basic(`${TOKEN}:`) } },
    ],
    [
      'basic with a fixed user',
      only({ type: 'basic', prefix: 'api:' }),
      { headers: { authorization: basic(`api:${TOKEN}`) } },
    ],
    [
      'a header',
      keyIn('header', 'X-Key', { prefix: 'k=' }),
      { headers: { 'x-key': `k=${TOKEN}` } },
    ],
    ['a cookie', keyIn('cookie', 'sid'), { headers: { cookie: `sid=${TOKEN}` } }],
    ['a query key', keyIn('query', 'key'), { url: '/x?key=s3cr3t%2FT0k%2Ben%3D' }],
    ['a path key', keyIn('path', 'TOKEN'), { url: '/x/s3cr3t%2FT0k%2Ben%3D' }, '/x/{TOKEN}'],
    [
      'a fixed header',
      { security: [], headers: { 'X-Key': { variable: 'TOKEN' } } },
      { headers: { 'x-key': TOKEN } },
    ],
  ].map(([name, api, wanted, path = '/x']) => ({ name, api, wanted, route: `GET ${path}` }));

  test.each(schemes)('$name goes out', async ({ api, wanted, route }) => {
    expect(await (await rig(route, { api, env: { TOKEN: `${TOKEN}\r\n` } })).sent()).toMatchObject(
      wanted,
    );
  });

  test.each(schemes)('$name is masked in a dry run, however short', async ({ api, route }) => {
    const { dryRun, requests } = await rig(route, { api, env: { TOKEN: 'Z' } });
    const shown = JSON.stringify(await dryRun());
    expect(shown).toContain('[masked]');
    expect(shown).not.toMatch(/Z|Basic [^[]/);
    expect(requests).toEqual([]);
  });

  test.each(schemes)(
    '$name never goes to a server that only the document names',
    async ({ api, route }) => {
      const server = await mockApi();
      const servers = [unchosen(server), `${unchosen(server)}/sandbox`];
      const { message } = await runtimeFor(route, {
        api: { ...api, servers },
        env: { TOKEN },
      }).failure();
      for (const piece of ['BASE_URL', 'TOKEN', ...servers]) expect(message).toContain(piece);
      expect(server.requests).toEqual([]);
    },
  );

  test.each(schemes)(
    "$name gives way to the caller's own, for that caller only",
    async ({ api, wanted, route }) => {
      const { sent } = await rig(route, { api, env: { TOKEN: 'the-operators-key' } });
      const operators = await sent();
      expect(
        await sent({}, { caller: { name: 'guest', access: 'read', credentials: { main: TOKEN } } }),
      ).toMatchObject(wanted);
      expect(
        await sent(
          {},
          { caller: { name: 'other', access: 'read', credentials: { billing: TOKEN } } },
        ),
      ).toEqual(operators);
    },
  );

  test('a path that needs an unset credential names it', async () => {
    const { failure, requests } = await rig('GET /x/{TOKEN}', { api: keyIn('path', 'TOKEN') });
    expect((await failure()).message).toContain('TOKEN is not set');
    expect(requests).toEqual([]);
  });
});

describe('alternatives', () => {
  const header = (name) => ({ type: 'key', in: 'header', name, variable: name.toUpperCase() });
  const api = {
    credentials: { a: header('a'), b: header('b'), token: header('token') },
    security: [[], ['a', 'b'], ['token']],
  };

  test.each([
    [{ A: '1', B: '2', TOKEN: '3' }, ['a', 'b'], 'Check A and B.'],
    [{ A: '1', TOKEN: '3' }, ['token'], 'Check TOKEN.'],
    [{ A: '1' }, ['a'], 'The API wants B as well as A.'],
    [{}, [], 'Set A and B, or TOKEN.'],
  ])('%j sends %j, and a 401 says what to set', async (env, names, advice) => {
    const { failure, requests } = await rig('GET /x', {
      api,
      env,
      respond: () => ({ status: 401 }),
    });
    expect((await failure()).message).toContain(advice);
    expect(['a', 'b', 'token'].filter((name) => name in requests[0].headers)).toEqual(names);
  });

  test("a caller's own credential comes before the operator's", async () => {
    const { sent } = await rig('GET /x', { api, env: { A: '1', B: '2' } });
    const { headers } = await sent(
      {},
      { caller: { name: 'guest', access: 'read', credentials: { main: 'own' } } },
    );
    expect([headers.token, headers.a]).toEqual(['own', undefined]);
  });

  test('an operation may want none', async () => {
    expect(
      (await (await rig('GET /x', { security: [], env: { TOKEN } })).sent()).headers.authorization,
    ).toBeUndefined();
  });
});

describe('addresses', () => {
  test.each([
    [{ servers: ['@/a'] }, undefined, undefined, '/a/x'],
    [{ servers: ['/relative', '@/{region}', '@/b/'] }, undefined, undefined, '/b/x'],
    [{ servers: ['@/a'] }, '@/own', undefined, '/own/x'],
    [{ servers: ['@/a'] }, '/own', undefined, '/own/x'],
    [{ servers: ['@/a'], baseUrl: '@/manifest' }, '@/own', undefined, '/manifest/x'],
    [{ baseUrl: '@/manifest' }, '@/own', '@/variable', '/variable/x'],
    [{ serverMap: { '@/own/': '@/mapped' } }, '@/own', '@/variable', '/mapped/x'],
    [
      { servers: ['@/a', '@/own'], serverMap: { '@/own': '@/mapped' } },
      undefined,
      '@/variable',
      '/variable/x',
    ],
  ])('%j with server %s and BASE_URL %s', async (api, server, BASE_URL, url) => {
    const { origin, requests } = await mockApi();
    await runtimeFor(
      'GET /x',
      JSON.parse(JSON.stringify({ api, server, env: { BASE_URL, TOKEN } }).replaceAll('@', origin)),
    ).call();
    expect(requests.map((request) => request.url)).toEqual([url]);
  });

  test.each([undefined, 'localhost:1', 'ftp://127.0.0.1', 'http://user:hunter22@127.0.0.1:1'])(
    '%s is no address',
    async (BASE_URL) => {
      const { code, message } = await runtimeFor('GET /x', {
        api: { servers: ['/v1'] },
        env: { BASE_URL },
      }).failure();
      expect([code, message.includes('BASE_URL'), message.includes('hunter22')]).toEqual([
        'misconfigured',
        true,
        false,
      ]);
    },
  );

  test("with no credential, the document's server is good enough", async () => {
    const server = await mockApi();
    await runtimeFor('GET /x', { api: { servers: [unchosen(server)] } }).call();
    expect(server.requests).toHaveLength(1);
  });
});

describe('OAuth2 client credentials', () => {
  const env = { CLIENT_ID: 'my app', CLIENT_SECRET: 'client/secret+1' };
  const grant = (more) =>
    only({
      type: 'oauth2',
      scopes: ['a', 'b'],
      clientIdVariable: 'CLIENT_ID',
      clientSecretVariable: 'CLIENT_SECRET',
      ...more,
    });
  const token = (count, more = {}) => ({
    json: {
      access_token: `access-token-${count}`,
      token_type: 'Bearer',
      expires_in: 3600,
      ...more,
    },
  });
  const echo = ({ headers }) => ({ json: headers.authorization });

  async function withIssuer(route, replies, options = {}) {
    const issuer = await mockApi(inTurn(...replies));
    const made = await rig(route, {
      api: grant({ tokenUrl: `${issuer.origin}/token` }),
      env,
      respond: echo,
      ...options,
    });
    return {
      ...made,
      issuer,
      used: () => made.requests.map(({ headers }) => headers.authorization.at(-1)).join(''),
    };
  }

  test('concurrent calls share one token, which is masked', async () => {
    const { call, issuer, used } = await withIssuer('GET /x', [token(1)]);
    const results = await Promise.all([call(), call(), call()]);
    expect([results[0].data, used()]).toEqual(['Bearer [masked]', '111']);
    expect(issuer.requests.map(({ headers, body }) => [headers.authorization, `${body}`])).toEqual([
      [basic('my%20app:client%2Fsecret%2B1'), 'grant_type=client_credentials&scope=a%20b'],
    ]);
  });

  test('an expired token is renewed first', async () => {
    const { call, used } = await withIssuer('POST /x', [token(1, { expires_in: '0' }), token(2)]);
    for (let count = 0; count < 3; count++) await call();
    expect(used()).toBe('122');
  });

  test('after a 401 a read is sent again with a new token, and a write is not', async () => {
    const read = await withIssuer('GET /x', [token(1), token(2)], {
      respond: inTurn({ status: 401 }, {}),
    });
    await read.call();
    expect(read.used()).toBe('12');
    const write = await withIssuer('POST /x', [token(1), token(2)], {
      respond: inTurn({ status: 401 }, {}),
    });
    expect([(await write.failure()).message, write.used()]).toEqual([
      expect.stringContaining('new token'),
      '1',
    ]);
    await write.call();
    expect(write.used()).toBe('12');
  });

  test('an issuer that refuses Basic is given the form fields', async () => {
    const { call, issuer } = await withIssuer('GET /x', [{ status: 401 }, token(1)]);
    await call();
    expect(new URLSearchParams(`${issuer.requests[1].body}`).get('client_secret')).toBe(
      env.CLIENT_SECRET,
    );
  });

  test('a refusal names the variables, and is not kept', async () => {
    const refusal = { status: 400, json: { error: 'invalid_client' } };
    const { call, failure, used } = await withIssuer('GET /x', [refusal, refusal, token(1)]);
    expect((await failure()).message).toMatch(/invalid_client.*CLIENT_ID, CLIENT_SECRET/s);
    await call();
    expect(used()).toBe('1');
  });

  test("a call's deadline covers the wait for a token", async () => {
    const { failure, issuer, requests } = await withIssuer('POST /x', [() => {}], {
      capability: { timeoutMs: 100 },
    });
    expect(await failure()).toMatchObject({
      code: 'timeout',
      message: expect.stringContaining('Nothing was sent'),
    });
    await vi.waitFor(() => expect(issuer.requests).toHaveLength(1), 10_000);
    expect(requests).toEqual([]);
  });

  test('a dry run and a ready token ask for none', async () => {
    const dry = await withIssuer('GET /x', [token(1)]);
    expect((await dry.dryRun()).headers.authorization).toBe('Bearer [masked]');
    const ready = await withIssuer('GET /x', [token(1)], {
      env: { ...env, TOKEN: 'ready-token-9' },
    });
    await ready.call();
    expect([dry.issuer.requests, ready.issuer.requests, ready.used()]).toEqual([[], [], '9']);
  });

  test('the secret goes only to a token URL that was chosen, or is on the chosen origin', async () => {
    const issuer = await mockApi(() => token(1));
    const tokenUrl = `${unchosen(issuer)}/token`;
    expect(
      (await (await rig('GET /x', { api: grant({ tokenUrl }), env })).failure()).message,
    ).toContain('tokenUrl');
    expect(issuer.requests).toEqual([]);
    await (await rig('GET /x', { api: grant({ tokenUrl, tokenUrlChosen: true }), env })).call();
    await runtimeFor('GET /x', {
      api: grant({ tokenUrl: '/token' }),
      env: { ...env, BASE_URL: unchosen(issuer) },
    }).call();
    expect(issuer.requests.map(({ url }) => url)).toEqual(['/token', '/token', '/x']);
  });
});

test.each([
  ['abc-token', 'Bearer abc-token'],
  ['Bearer abc-token', 'Bearer abc-token'],
  ['bearer abc-token', 'bearer abc-token'],
  ['Authorization: Bearer abc-token', 'Bearer abc-token'],
  ['authorization: token abc-token', 'token abc-token'],
])('the token %s is sent as %s, and is masked without its scheme too', async (TOKEN, header) => {
  const { call, requests } = await rig('GET /x', {
    env: { TOKEN },
    respond: () => ({ json: 'abc-token' }),
  });
  expect([(await call()).data, requests[0].headers.authorization]).toEqual(['[masked]', header]);
});

test.each([
  [only({ type: 'basic' }), 'Basic dXNlcjpwYXNzd2Q=', 'authorization', 'Basic dXNlcjpwYXNzd2Q='],
  [keyIn('header', 'X-Key', { prefix: 'k=' }), 'X-Key: k=abc-token', 'x-key', 'k=abc-token'],
])('%j takes %s as it is, and masks the bare secret', async (api, TOKEN, name, value) => {
  const respond = () => ({ json: value.replace(/^Basic |^k=/, '') });
  const { call, requests } = await rig('GET /x', { api, env: { TOKEN }, respond });
  expect([(await call()).data, requests[0].headers[name]]).toEqual(['[masked]', value]);
});
