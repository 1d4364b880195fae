// Callers that the server already knows connect their own API accounts.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { Accounts } from '../../plugins/sign-in/shared/accounts.js';
import { listSignIns, revokeSignIns } from '../../plugins/sign-in/shared/operator.js';
import { Runtime } from '../../runtime/runtime.js';
import { textOf } from '../support/mcp.js';
import { ISSUER, MCP_URL, openSite, passTime } from './site.js';
import { openBrowser, startIssuer } from './stand-ins.js';

const env = {
  MCP_SIGN_IN: 'connect',
  MCP_BEARER_TOKEN: 'token-of-ada name=ada, token-of-bob name=bob, token-of-the-team',
  TOKEN: 'the-operators-token',
};
const linkOf = async (site, token) => /https:\S+/.exec((await site.call(token)).error.message)[0];

async function connect(site, user, link, fields = {}, headers = {}) {
  const browser = openBrowser(user, site.send, headers);
  return browser.submit(await browser.open(link), fields);
}

test("only a named token's holder completes its link, and until then nothing is sent", async () => {
  const site = await openSite({ env });
  const link = await linkOf(site, 'token-of-ada');
  for (const token of ['token-of-bob', 'token-of-the-team', 'made-up', ''])
    expect((await connect(site, 'bob', link, { token })).status).toBe(403);
  expect(site.provider.requests).toEqual([]);
  const { text } = await connect(site, 'ada', link, { token: 'token-of-ada' });
  expect(text).toContain('Your account is connected');
  expect((await site.call('token-of-ada')).data.user).toBe('ada');
  expect(await linkOf(site, 'token-of-bob')).not.toBe(link);

  await site.call('token-of-the-team');
  expect(site.provider.requests.at(-1).headers.authorization).toBe('Bearer the-operators-token');
  expect((await site.send(`${ISSUER}/oauth/register`, { method: 'POST' })).status).toBe(401);

  const runtime = new Runtime(site.app, site.env);
  onTestFinished(() => runtime.close());
  const accounts = new Accounts(runtime, runtime.config);
  expect(await listSignIns(accounts)).toMatchObject([{ caller: 'ada', email: 'ada@example.com' }]);
  await revokeSignIns(accounts, 'ada');
  passTime(1000);
  expect(await linkOf(site, 'token-of-ada')).toBe(link);
});

test('a client that opens links is asked to, and its call then runs once', async () => {
  const site = await openSite({ env });
  const client = new Client(
    { name: 'tests', version: '1.0.0' },
    {
      capabilities: { elicitation: { url: {} } },
      versionNegotiation: { mode: { pin: '2026-07-28' } },
    },
  );
  const actions = ['decline', 'accept'];
  let connecting: unknown;
  client.setRequestHandler('elicitation/create', ({ params }) => {
    const action = actions.shift();
    // As in a real client, the answer does not wait for the person.
    if (action === 'accept')
      connecting = connect(site, 'ada', params.url, { token: 'token-of-ada' });
    return { action };
  });
  const requestInit = { headers: { authorization: 'Bearer token-of-ada' } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(MCP_URL), { requestInit, fetch: site.send }),
  );
  onTestFinished(() => client.close());
  const create = async () =>
    textOf(await client.callTool({ name: 'desk_note_create', arguments: {} }));
  expect(await create()).toMatch(/no account .* \S+\/oauth\/connect/);
  expect(JSON.parse(await create()).user).toBe('ada');
  await connecting;
  expect(site.provider.requests.filter(({ url }) => url === '/notes')).toHaveLength(1);
});

test("an issuer's caller shows that the link is theirs by signing in at the issuer", async () => {
  const { origin, issue, close } = await startIssuer({
    scope: 'mcp:read',
    groups: ['finance'],
    aud: MCP_URL,
  });
  onTestFinished(close);
  const site = await openSite({ env: { MCP_OAUTH_ISSUER: origin, MCP_OAUTH_CLIENT_ID: 'tools' } });
  const token = await issue('ada');
  const link = await linkOf(site, token);
  expect((await connect(site, 'bob', link)).status).toBe(403);
  expect(site.provider.requests).toEqual([]);
  expect((await connect(site, 'ada', link)).status).toBe(200);
  expect((await site.call(token)).data.user).toBe('ada');
  const who = `${ISSUER}/who`;
  expect((await connect(site, 'ada', who)).text).toBe('oauth:ada finance');
  expect((await connect(site, undefined, who)).text).toContain('You cancelled the sign-in');
  const metadata = await site.send(
    'https://tools.example.com/.well-known/oauth-protected-resource',
  );
  expect((await metadata.json()).authorization_servers).toEqual([origin]);
});

test("an embedding program's caller is known by that program's own word", async () => {
  const authenticate = ({ headers }) => {
    const name = headers.get('session') ?? headers.get('authorization')?.slice('Bearer '.length);
    return name ? { name, access: 'write' } : undefined;
  };
  const site = await openSite({ env: { MCP_SIGN_IN: 'connect' }, authenticate });
  const link = await linkOf(site, 'ada');
  const asBob = await openBrowser('bob', site.send, { session: 'bob' }).open(link);
  expect([asBob.status, asBob.text]).toEqual([403, expect.stringContaining('You are bob here')]);
  expect((await connect(site, 'ada', link, {}, { session: 'ada' })).status).toBe(200);
  expect((await site.call('ada')).data.user).toBe('ada');
});

test.each([
  [{ name: 'local' }, /keeps for its own callers/],
  [{ name: 'token-1', id: '7' }, /keeps for its own callers/],
  [{ name: 'oauth:ada' }, /keeps for its own callers/],
  [{ name: 'task:1' }, /keeps for its own callers/],
  [{ name: 'ada', id: 7 }, /must be a string/],
  [{ name: 'locally' }, /no account at the API is connected/],
])("an embedding program's %j never calls as the operator", async (caller, message) => {
  const site = await openSite({ env, authenticate: () => ({ ...caller, access: 'write' }) });
  expect((await site.call('none')).error.message).toMatch(message);
  expect(site.provider.requests).toEqual([]);
});

test('each page says what happened and what to do next', async () => {
  const site = await openSite({ env });
  const link = await linkOf(site, 'token-of-ada');
  const cancelled = await connect(site, undefined, link, { token: 'token-of-ada' });
  expect([cancelled.status, cancelled.text]).toEqual([
    200,
    expect.stringMatching(/You cancelled.*Start again/s),
  ]);

  const browser = openBrowser('ada', site.send);
  const first = await browser.open(link);
  expect(first.text).toMatch(/Read and change.*keeps your token/s);
  const mistyped = await browser.submit(first, { token: 'token-of-aad' });
  const done = await browser.submit(mistyped, { token: 'token-of-ada' });
  for (const { text } of [done, await browser.open(done.url)])
    expect(text).toContain('Your account is connected');
});

test('a link alone sends nobody to the API, even with a session', async () => {
  const site = await openSite({ env });
  const browser = openBrowser('ada', site.send);
  await browser.submit(await browser.open(`${ISSUER}/who`), { token: 'token-of-ada' });
  const page = await browser.open(`${await linkOf(site, 'token-of-ada')}&ticket=9999999999999..0`);
  expect([page.text.includes('You are <b>ada</b>'), site.provider.requests]).toEqual([true, []]);
  expect((await browser.submit(page)).text).toContain('Your account is connected');
});

test('a caller who only reads is told so, and that account is never used to write', async () => {
  const MCP_BEARER_TOKEN = 'token-to-read name=ada access=read, token-to-write name=ada';
  const site = await openSite({ env: { ...env, MCP_BEARER_TOKEN } });
  const link = await linkOf(site, 'token-to-read');
  expect((await openBrowser('ada', site.send).open(link)).text).toContain('Read data at');
  await connect(site, 'ada', link, { token: 'token-to-read' });
  expect((await site.call('token-to-read')).data.scope).toBe('notes:read');
  await connect(site, 'ada', await linkOf(site, 'token-to-write'), { token: 'token-to-write' });
  for (const token of ['token-to-read', 'token-to-write'])
    expect((await site.call(token)).data.scope).toBe('notes:read notes:write');
});
