import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, expect, test } from 'vitest';
import { api, auditOf, bearer, SAMPLE, toolCall } from '../mcp/sample.js';
import { startApi } from '../support/api.js';
import { BEARER, connectTo, startServer } from '../support/mcp.js';
import { runNode } from '../support/project.js';
import { until } from '../support/waiting.js';

const RESOURCE = 'https://tools.example.com/mcp';
const METADATA =
  'resource_metadata="https://tools.example.com/.well-known/oauth-protected-resource/mcp"';
const [keys, foreignKeys] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];

let isDown = false;
const login = await startApi(async ({ url }) => {
  if (isDown) return { status: 503 };
  if (url === '/realm/.well-known/openid-configuration')
    return { json: { issuer, jwks_uri: `${login.origin}/keys` } };
  return url === '/keys' ? { json: { keys: [await exportJWK(keys.publicKey)] } } : { status: 404 };
});
afterAll(login.close);
const issuer = `${login.origin}/realm`;
const env = {
  BASE_URL: api.origin,
  MCP_OAUTH_ISSUER: issuer,
  MCP_PUBLIC_URL: 'https://tools.example.com',
  MCP_ACCESS: 'high',
};
const server = await startServer(SAMPLE, env);

const claims = {
  iss: issuer,
  aud: RESOURCE,
  sub: 'user-1',
  scope: 'openid mcp:write',
  exp: Math.floor(Date.now() / 1000) + 3600,
};
const sign = (change = {}, key = keys.privateKey, alg = 'ES256') =>
  new SignJWT({ ...claims, ...change }).setProtectedHeader({ alg }).sign(key);
const whoIs = async (token, to = server) =>
  to.post('/api', { action: 'desk.caller.get' }, bearer(await token));

test('a page of any origin may read the metadata, and nothing else', async () => {
  const headers = { origin: 'https://inspector.example' };
  const url = `${server.origin}/.well-known/oauth-protected-resource/mcp`;
  const preflight = {
    method: 'OPTIONS',
    headers: { ...headers, 'access-control-request-method': 'GET' },
  };
  for (const response of [await fetch(url, { headers }), await fetch(url, preflight)])
    expect([response.ok, response.headers.get('access-control-allow-origin')]).toEqual([true, '*']);
  expect((await fetch(server.url, { method: 'POST', headers })).status).toBe(403);
});

test('a client without a token is led to the metadata, which needs none', async () => {
  const response = await fetch(server.url, { method: 'POST' });
  expect([response.status, response.headers.get('www-authenticate')]).toEqual([
    401,
    `Bearer scope="mcp:read mcp:write", ${METADATA}`,
  ]);
  for (const path of ['', '/mcp'])
    expect(
      await (await fetch(`${server.origin}/.well-known/oauth-protected-resource${path}`)).json(),
    ).toMatchObject({
      resource: RESOURCE,
      authorization_servers: [issuer],
      scopes_supported: ['mcp:read', 'mcp:write'],
    });
});

test.each([
  [{ scope: 'mcp:read' }, 'read'],
  [{ scope: 'mcp:write mcp:read', aud: ['other', RESOURCE] }, 'write'],
  [{ scope: undefined, scp: ['mcp:high'] }, 'high'],
])('a token with %j has %s access', async (change, access) => {
  expect((await (await whoIs(sign(change))).json()).data).toEqual({ name: 'oauth:user-1', access });
});

test.each([
  ['has expired', () => sign({ exp: 1000 })],
  ['never expires', () => sign({ exp: undefined })],
  ['is not yet valid', () => sign({ nbf: claims.exp })],
  ['is for another server', () => sign({ aud: 'https://other.example.com/mcp' })],
  ['is from another issuer', () => sign({ iss: login.origin })],
  ['names nobody', () => sign({ sub: undefined })],
  ['has a foreign signature', () => sign({}, foreignKeys.privateKey)],
  ['has a symmetric signature', () => sign({}, new Uint8Array(32), 'HS256')],
  ['has no signature', () => new UnsecuredJWT(claims).encode()],
  ['is no JWT', () => 'opaque'],
])('a token that %s gets 401', async (_, token) => {
  const response = await whoIs(token());
  expect([response.status, response.headers.get('www-authenticate')]).toEqual([
    401,
    expect.stringMatching(/^Bearer error="invalid_token", .*resource_metadata/),
  ]);
});

test('too narrow a scope gets the 403 that names a wider one', async () => {
  const reader = bearer(await sign({ scope: 'mcp:read' }));
  const responses = [
    await whoIs(sign({ scope: 'openid' })),
    await server.post('/api', { action: 'desk.note.create' }, reader),
    await server.post('/mcp', toolCall(1, 'desk_note_create'), reader),
  ];
  for (const { status, headers } of responses)
    expect([status, headers.get('www-authenticate')]).toEqual([
      403,
      `Bearer error="insufficient_scope", scope="mcp:read mcp:write", ${METADATA}`,
    ]);
  expect((await server.post('/api', { action: 'desk.terminal.get' }, reader)).status).toBe(404);
  expect(api.requests).toEqual([]);
  const entry = {
    caller: 'oauth:user-1',
    surface: 'mcp',
    capability: 'desk.note.create',
    outcome: 'forbidden',
  };
  await until(() =>
    expect(auditOf(server.stderr())).toContainEqual(expect.objectContaining(entry)),
  );
});

test('the token never reaches the API, and listed tokens work beside OAuth', async () => {
  const token = await sign();
  await (await connectTo(server.url, { token })).call('desk_note_create');
  expect(api.requests).toHaveLength(1);
  expect(JSON.stringify(api.requests) + server.stderr()).not.toContain(token);
  expect((await whoIs(BEARER)).status).toBe(200);
});

test('an issuer that is down means 503 until it is back; audience and scopes can be renamed', async () => {
  const renamed = {
    MCP_BEARER_TOKEN: '',
    MCP_ACCESS: 'read',
    MCP_OAUTH_AUDIENCE: 'api://desk',
    MCP_OAUTH_SCOPES: 'view,edit,admin',
  };
  const other = await startServer(SAMPLE, { ...env, ...renamed });
  const token = await sign({ aud: 'api://desk', scope: 'admin' });
  isDown = true;
  expect((await whoIs(token, other)).status).toBe(503);
  isDown = false;
  await until(async () =>
    expect((await (await whoIs(token, other)).json()).data).toEqual({
      name: 'oauth:user-1',
      access: 'read',
    }),
  );
});

test.each([
  [{ MCP_PUBLIC_URL: '' }, 'OAuth needs MCP_PUBLIC_URL'],
  [{ MCP_OAUTH_ISSUER: 'http://login.invalid' }, 'must be an https address'],
  [{ MCP_OAUTH_SCOPES: 'all,all,all' }, 'three different scopes'],
])('the server does not start with %j', async (change, message) => {
  const { code, stderr } = await runNode([SAMPLE], {
    env: { ...env, TRANSPORT: 'http', PORT: '0', ...change },
  });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});
