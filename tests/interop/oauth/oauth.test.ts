import { once } from 'node:events';
import {
  Client,
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { exportJWK, generateKeyPair } from 'jose';
import { afterAll, expect, test } from 'vitest';
import { connectTo, startServer, textOf } from '../../support/mcp.js';
import { buildNotes } from '../notes.js';
import { freePort, npmPackages } from '../programs.js';

npmPackages(import.meta.dirname);
const { default: Provider } = await import(
  new URL('node_modules/oidc-provider/lib/index.js', import.meta.url).href
);
const { api, entry, env } = await buildNotes();

const SCOPES = ['mcp:read', 'mcp:write', 'mcp:high'];
const issuer = `http://127.0.0.1:${await freePort()}`;
const { privateKey } = await generateKeyPair('RS256', { extractable: true });
const account = { client_id: 'agent', client_secret: 'the-agents-secret' };
const login = new Provider(issuer, {
  jwks: { keys: [await exportJWK(privateKey)] },
  scopes: SCOPES,
  clients: [
    { ...account, grant_types: ['client_credentials'], redirect_uris: [], response_types: [] },
  ],
  ttl: { ClientCredentials: 600 },
  features: {
    devInteractions: { enabled: false },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: () => ({ scope: SCOPES.join(' '), accessTokenFormat: 'jwt' }),
    },
  },
}).listen(new URL(issuer).port, '127.0.0.1');
await once(login, 'listening');
afterAll(() => login.close().closeAllConnections());

const port = await freePort();
const oauth = {
  MCP_BEARER_TOKEN: '',
  MCP_OAUTH_ISSUER: issuer,
  MCP_PUBLIC_URL: `http://127.0.0.1:${port}/mcp`,
  MCP_ACCESS: 'high',
};
const server = await startServer(entry, {
  ...env,
  ...oauth,
  PORT: `${port}`,
  TOKEN: 'the-api-secret',
});

async function tokenFor(scope, resource = server.url) {
  const response = await fetch(`${issuer}/token`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`${account.client_id}:${account.client_secret}`)}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', scope, resource }),
  });
  return (await response.json()).access_token;
}

test('the official client finds the issuer from the 401 alone, signs in, and calls a tool', async () => {
  const authProvider = new ClientCredentialsProvider({
    clientId: account.client_id,
    clientSecret: account.client_secret,
    expectedIssuer: issuer,
  });
  const client = new Client(
    { name: 'tests', version: '1' },
    { versionNegotiation: { mode: 'auto' } },
  );
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { authProvider }));
  expect(
    textOf(await client.callTool({ name: 'desk_note_create', arguments: { text: 'Ship' } })),
  ).toBe('{"text":"Ship"}');
  expect(api.requests.at(-1).headers.authorization).toBe('Bearer the-api-secret');
  // It asked for what was advertised, which does not skip confirmation.
  expect(
    (await client.callTool({ name: 'desk_script_execute', arguments: { text: 'go' } })).isError,
  ).toBe(true);
  await client.close();
});

test('scopes decide what is listed and what runs', async () => {
  const token = await tokenFor('mcp:read');
  expect((await (await connectTo(server.url, { token })).tools()).map(({ name }) => name)).toEqual([
    'desk_note_list',
  ]);
  const refused = await server.post(
    '/api',
    { action: 'desk.note.create', text: 'a' },
    { authorization: `Bearer ${token}` },
  );
  expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([
    403,
    expect.stringContaining('insufficient_scope'),
  ]);
  const trusted = await connectTo(server.url, { client: 'v1', token: await tokenFor('mcp:high') });
  expect(textOf(await trusted.call('desk_script_execute', { text: 'go' }))).toBe('{"text":"go"}');
});

test("the same issuer's token for another server is refused", async () => {
  const token = await tokenFor('mcp:write', 'https://other.example.com/mcp');
  const response = await server.post(
    '/api',
    { action: 'desk.note.list' },
    { authorization: `Bearer ${token}` },
  );
  expect([response.status, (await response.json()).error.message]).toEqual([
    401,
    expect.stringContaining('"aud"'),
  ]);
});
