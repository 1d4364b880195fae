import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Accounts } from '../../plugins/sign-in/shared/accounts.js';
import {
  listSignIns,
  revokeEveryone,
  revokeSignIns,
} from '../../plugins/sign-in/shared/operator.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { FolderStore } from '../../runtime/node/stores/folder.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { textOf } from '../support/mcp.js';
import { ISSUER, logged, MCP_URL, openSite, passTime } from './site.js';
import { challengeOf, clientState, openBrowser, REDIRECT } from './stand-ins.js';

const fetchPublic = vi.hoisted(() => vi.fn());
vi.mock('../../plugins/sign-in/node/public-fetch.js', () => ({
  createPublicFetch: () => fetchPublic,
}));

const VERIFIER = 'v'.repeat(43);
const DAY_MS = 86_400_000;

async function authorizeUrl(site, change = {}, metadata = {}) {
  const { client_id } = await site.post('register', clientState(metadata).clientMetadata);
  const query = Object.entries({
    client_id,
    response_type: 'code',
    redirect_uri: metadata.redirect_uris?.[0] ?? REDIRECT,
    code_challenge: challengeOf(VERIFIER),
    code_challenge_method: 'S256',
    state: 'the-state',
    ...change,
  }).filter(([, value]) => value !== undefined);
  return new URL(`${ISSUER}/oauth/authorize?${new URLSearchParams(query)}`);
}

async function operatorOf({ app, env }, changes = {}) {
  const runtime = new Runtime(app, { ...env, ...changes });
  onTestFinished(() => runtime.close());
  return { runtime, accounts: new Accounts(runtime, runtime.config) };
}

test("each call carries its own caller's token and name, and no token of the API gets out", async () => {
  const site = await openSite({ env: { TOKEN: 'the-operators-token' } });
  const [ada, bob] = [await site.signIn('ada'), await site.signIn('bob')];
  const order = [ada, bob, bob, ada, ada, bob];
  const answers = await Promise.all(
    order.map((who) => site.call(who, 'desk.note.create', { echo: '1' })),
  );
  expect(answers.map(({ data }) => data.user)).toEqual(['ada', 'bob', 'bob', 'ada', 'ada', 'bob']);
  expect(logged.join('\n')).toMatch(/"caller":"api:ada#id-ada".*"caller":"api:bob#id-bob"/s);

  const files = readdirSync(join(site.folder, 'sample')).filter((name) => name.endsWith('.json'));
  const stored = files.map((name) => readFileSync(join(site.folder, 'sample', name), 'utf8'));
  const claims = atob(ada.kept.tokens.access_token.split('.')[1].replace(/[-_]/g, 'A'));
  const seen = JSON.stringify([answers, ada.kept, claims, logged, stored]);
  for (const token of site.provider.issued()) {
    expect(seen).not.toContain(token);
    expect((await site.call(token)).status).toBe(401);
  }
  expect(JSON.stringify(site.provider.requests)).not.toContain(ada.kept.tokens.access_token);
  for (const other of [ada.kept.tokens.refresh_token, ada.kept.client.client_id])
    expect((await site.call(other)).status).toBe(401);
  const elsewhere = site.replica({ MCP_PUBLIC_URL: 'https://other.example.com' });
  expect((await elsewhere.call(ada)).status).toBe(401);
});

test("a handler's requests and a script's calls carry their caller's sign-in", async () => {
  const site = await openSite({ env: { TOKEN: 'the-operators-token', MCP_TOOLS: 'search' } });
  const job = async (user) => {
    const who = await site.signIn(user);
    const client = new Client(
      { name: 'tests', version: '1.0.0' },
      { capabilities: { elicitation: {} }, versionNegotiation: { mode: { pin: '2026-07-28' } } },
    );
    // The script waits for the answer, which comes with a newer token than it was started with.
    let asked = 0;
    client.setRequestHandler('elicitation/create', async () => {
      who.kept.tokens = await site.refresh(who);
      asked++;
      return { action: 'accept', content: { confirm: true } };
    });
    const send = (url, init) => {
      const headers = new Headers(init.headers);
      headers.set('authorization', `Bearer ${who.kept.tokens.access_token}`);
      return site.send(url, { ...init, headers });
    };
    await client.connect(new StreamableHTTPClientTransport(new URL(MCP_URL), { fetch: send }));
    onTestFinished(() => client.close());
    const code = `const { note, summary } = api.desk;
      return [await note.list(), await note.purge(), await summary.get()].map(({ user }) => user);`;
    const result = await client.callTool({ name: 'catalog_script_execute', arguments: { code } });
    return [textOf(result), asked];
  };
  expect(await Promise.all(['ada', 'bob'].map(job))).toEqual([
    [expect.stringContaining('["ada","ada","ada"]'), 1],
    [expect.stringContaining('["bob","bob","bob"]'), 1],
  ]);
});

test('a sign-in never has high access, and a reader does not narrow the other clients', async () => {
  const site = await openSite({ env: { MCP_ACCESS: 'high' } });
  const writer = await site.signIn('ada', { scope: 'mcp:high offline_access' });
  const reader = await site.signIn('ada', { scope: 'mcp:read' });
  expect(writer.kept.tokens.scope).toBe('mcp:read mcp:write');
  expect((await site.call(writer, 'desk.note.purge')).error.code).toBe('confirmation_required');
  expect((await site.call(writer)).data.scope).toBe('notes:read notes:write');
  expect((await site.call(reader)).data.scope).toBe('notes:read');
  const { status, headers } = await site.call(reader, 'desk.note.create');
  expect([status, headers.get('www-authenticate')]).toEqual([
    403,
    expect.stringMatching(/insufficient_scope/),
  ]);
});

test('a person shows who they are by signing in at the API, and their clients go on', async () => {
  const site = await openSite({ env: { MCP_SIGN_IN_ALLOW: 'ada' } });
  const ada = await site.signIn('ada');
  const prove = async (user) => {
    const browser = openBrowser(user, site.send);
    return browser.submit(await browser.open(`${ISSUER}/who`));
  };
  expect((await prove('ada')).text).toBe('api:ada#id-ada');
  expect((await prove('eve')).status).toBe(403);
  expect((await site.call(ada)).data.user).toBe('ada');
});

describe('the consent page', () => {
  test('names the client as text, cannot be framed, and comes before the API', async () => {
    const site = await openSite();
    const metadata = {
      client_name: '<script>alert(1)</script>\u202e"',
      redirect_uris: ['https://agent.example/callback?a="><img>'],
    };
    const browser = openBrowser('ada', site.send);
    const page = await browser.open(await authorizeUrl(site, {}, metadata));
    expect(page.text).not.toMatch(/<script|<img|\u202e/);
    for (const text of ['&#60;script&#62;', '<b>agent.example</b>', 'notes:read, notes:write'])
      expect(page.text).toContain(text);
    expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
    expect(page.headers.get('set-cookie')).toMatch(/^__Host-.*HttpOnly; Secure; SameSite=Lax/);
    expect([...browser.cookies.keys()]).toEqual(['__Host-mcp-form']);
    expect((await browser.submit(page, { decision: 'deny' })).answer).toMatchObject({
      error: 'access_denied',
      error_description: expect.stringContaining('You chose Deny'),
      state: 'the-state',
      iss: ISSUER,
    });
    expect(site.provider.requests).toEqual([]);
  });

  test('counts only in the browser that showed it, and so does the way back', async () => {
    const site = await openSite();
    const [one, other] = [openBrowser('eve', site.send), openBrowser('ada', site.send)];
    const url = await authorizeUrl(site);
    const page = await one.open(url);
    expect((await other.post(page, { decision: 'allow' })).status).toBe(400);
    await other.open(url);
    expect((await other.post(page, { decision: 'allow' })).status).toBe(400);

    const { location: atApi } = await one.post(page, { decision: 'allow' });
    expect(await other.open(atApi)).toMatchObject({ status: 400, location: null });
    const { location: callback } = await one.step(atApi);
    const cookies = [...one.cookies];
    expect((await one.open(callback)).answer.code).toBeDefined();
    for (const cookie of cookies) one.cookies.set(...cookie);
    expect((await one.open(callback)).status).toBe(400);
    passTime(602_000);
    expect((await one.post(page, { decision: 'allow' })).status).toBe(400);
  });

  test('passes on a refusal at the API', async () => {
    const site = await openSite();
    const { answer } = await openBrowser(undefined, site.send).allow(await authorizeUrl(site));
    expect(answer).toMatchObject({
      error: 'access_denied',
      error_description: expect.stringContaining('cancelled'),
    });
  });

  test('does not blame the client for a provider that gives no answer', async () => {
    const silent = await mockApi((_, response) => void response.destroy());
    const site = await openSite({ credential: { tokenUrl: `${silent.origin}/token` } });
    const { text } = await openBrowser('ada', site.send).allow(await authorizeUrl(site));
    expect(text).toMatch(/was lost.*Return to the client/s);
    expect(text).not.toContain('CLIENT_ID');
  });

  test('is not shown for a faulty request, which is sent back only to loopback', async () => {
    const site = await openSite();
    const open = async (...given) =>
      openBrowser('ada', site.send).open(await authorizeUrl(site, ...given));
    for (const [change, error] of [
      [{ code_challenge: undefined }, 'invalid_request'],
      [{ code_challenge_method: 'plain' }, 'invalid_request'],
      [{ response_type: 'token' }, 'unsupported_response_type'],
      [{ resource: 'https://other.example.com/mcp' }, 'invalid_target'],
    ]) {
      expect((await open(change)).answer).toMatchObject({ error, state: 'the-state' });
      const remote = await open(change, { redirect_uris: ['https://agent.example/callback'] });
      expect(remote).toMatchObject({ status: 400, location: null });
    }
    for (const redirect_uri of [
      `${REDIRECT}/more`,
      `${REDIRECT}?a`,
      'http://127.0.0.1:9@agent.example/callback',
    ])
      expect(await open({ redirect_uri })).toMatchObject({ status: 400, location: null });
    expect(await open({ client_id: 'made-up' })).toMatchObject({ status: 401, location: null });
    expect((await open({ redirect_uri: 'http://127.0.0.1:7/callback' })).status).toBe(200);
  });
});

describe('clients', () => {
  test('register only safe redirects', async () => {
    const site = await openSite();
    const register = (uri) => site.post('register', { redirect_uris: [uri] });
    for (const uri of [
      'javascript:alert(1)',
      'data:text/html,x',
      'microsoft-edge:https://agent.example/',
      'http://agent.example/',
      'https://a.example/#x',
      'https://u@a.example/',
      '/x',
      7,
    ])
      expect(await register(uri)).toMatchObject({ status: 400, error: 'invalid_redirect_uri' });
    expect((await register('cursor://anysphere.cursor-mcp/oauth/callback')).status).toBe(201);
  });

  test.each(['client_secret_basic', 'client_secret_post'])(
    'with %s must show the secret',
    async (method) => {
      const site = await openSite();
      const ada = await site.signIn('ada', {
        state: clientState({ token_endpoint_auth_method: method }),
      });
      expect((await site.call(ada)).data.user).toBe('ada');
      expect(await site.refresh(ada)).toMatchObject({ status: 401, error: 'invalid_client' });
    },
  );

  test('sign in by an ID document, which is checked and kept for a while', async () => {
    const id = 'https://agent.example/client.json';
    let document = { client_id: id, client_name: 'Agent', redirect_uris: [REDIRECT] };
    fetchPublic.mockImplementation(async () => ({
      status: 200,
      text: JSON.stringify(document),
      cacheControl: 'max-age=60',
    }));
    const site = await openSite();
    const ada = await site.signIn('ada', { state: { ...clientState(), clientMetadataUrl: id } });
    expect([ada.kept.client.client_id, (await site.refresh(ada)).status]).toEqual([id, 200]);
    const open = async (client_id) =>
      (await openBrowser('ada', site.send).open(await authorizeUrl(site, { client_id }))).text;
    expect(await open(id)).toContain('Described by <b>agent.example</b>');
    for (const other of [
      'http://agent.example/a',
      'https://agent.example/',
      'https://agent.example/a/../b',
    ])
      expect(await open(other)).toContain('must be https');
    expect(fetchPublic).toHaveBeenCalledTimes(1);

    passTime(61_000);
    document = { ...document, client_id: 'https://other.example/client.json' };
    expect(await open(id)).toContain('not its own address');
    fetchPublic.mockResolvedValue({ status: 302, text: '' });
    expect(await open(id)).toContain('HTTP 302');
  });

  test('are limited in size and rate, while those that are signed in go on', async () => {
    const site = await openSite();
    const ada = await site.signIn('ada');
    expect((await site.post('register', { client_name: 'x'.repeat(40_000) })).status).toBe(413);
    const before = readdirSync(join(site.folder, 'sample'));
    const register = (headers = {}) =>
      site.post('register', { redirect_uris: [REDIRECT] }, headers);
    const statuses = await Promise.all(
      Array.from({ length: 300 }, async () => (await register()).status),
    );
    expect(new Set(statuses)).toEqual(new Set([201, 429]));
    expect(readdirSync(join(site.folder, 'sample'))).toEqual(before);
    expect((await register()).headers.get('retry-after')).toMatch(/^\d+$/);
    expect((await site.refresh(ada, 'made-up')).status).toBe(429);
    expect((await site.refresh(ada)).status).toBe(200);
    expect((await register({ 'x-forwarded-for': '10.1.2.3' })).status).toBe(201);
    passTime(60_000);
    expect((await register()).status).toBe(201);
  });
});

describe('codes and tokens', () => {
  test('a code needs its verifier, client, redirect and resource, and a second use revokes', async () => {
    const site = await openSite();
    const url = await authorizeUrl(site);
    const { code } = (await openBrowser('ada', site.send).allow(url)).answer;
    const client_id = url.searchParams.get('client_id');
    const exchange = (change = {}) =>
      site.post('token', {
        grant_type: 'authorization_code',
        code,
        client_id,
        code_verifier: VERIFIER,
        ...change,
      });
    for (const [change, error] of [
      [{ code_verifier: 'w'.repeat(43) }, 'invalid_grant'],
      [{ code_verifier: '' }, 'invalid_grant'],
      [{ client_id: (await authorizeUrl(site)).searchParams.get('client_id') }, 'invalid_grant'],
      [{ redirect_uri: `${REDIRECT}2` }, 'invalid_grant'],
      [{ resource: 'https://other.example.com/mcp' }, 'invalid_target'],
      [{ grant_type: 'refresh_token', refresh_token: code }, 'invalid_grant'],
      [{ grant_type: 'password' }, 'unsupported_grant_type'],
    ])
      expect(await exchange(change)).toMatchObject({ status: 400, error });
    const { access_token: token } = await exchange({ resource: MCP_URL });
    expect((await site.call(token)).status).toBe(200);
    expect((await exchange()).error).toBe('invalid_grant');
    expect((await site.call(token)).status).toBe(401);
  });

  test('refreshes may race, but a spent token that comes later ends the sign-in', async () => {
    const site = await openSite();
    const [ada, other] = [await site.signIn('ada'), site.replica()];
    const raced = await Promise.all([site, other, site, other].map((each) => each.refresh(ada)));
    const next = await site.refresh(ada, raced[3].refresh_token);
    expect(new Set([ada.kept.tokens, raced[3], next].map((each) => each.refresh_token)).size).toBe(
      3,
    );
    for (const { access_token } of [...raced, next, await other.refresh(ada)])
      expect((await other.call(access_token)).status).toBe(200);
    // Another window of the client learns of the refresh only when its own access token ends.
    passTime(59 * 60_000);
    const late = await site.refresh(ada, raced[3].refresh_token);
    expect((await site.call(late.access_token)).status).toBe(200);
    passTime(61_000);
    expect((await site.refresh(ada, raced[3].refresh_token)).error).toBe('invalid_grant');
    expect((await site.refresh(ada, next.refresh_token)).error).toBe('invalid_grant');
  });

  test('a client whose answer was lost can refresh again, until it has idled for 30 days', async () => {
    const site = await openSite();
    const ada = await site.signIn('ada');
    await site.refresh(ada);
    passTime(29 * DAY_MS);
    expect((await site.call(ada)).status).toBe(401);
    const { access_token, refresh_token } = await site.refresh(ada);
    expect((await site.call(access_token)).data.user).toBe('ada');
    passTime(31 * DAY_MS);
    expect((await site.refresh(ada, refresh_token)).error).toBe('invalid_grant');
    await site.signIn('bob');
    expect(await (await operatorOf(site)).accounts.signIns.listNames()).toEqual([
      expect.stringContaining('id-bob'),
    ]);
  });

  test("replicas refresh a person's API token once", async () => {
    const site = await openSite({ provider: { seconds: 600 } });
    const [ada, replicas] = [await site.signIn('ada'), [site, site.replica(), site.replica()]];
    passTime(601_000);
    const answers = await Promise.all(
      [...replicas, ...replicas].map((each) => each.call(ada, 'desk.note.create')),
    );
    expect(answers.map(({ data }) => data.user)).toEqual(Array(6).fill('ada'));
    expect(site.provider.counts).toMatchObject({ refreshes: 1, replays: 0 });
  });

  test('a sign-in that the API ended gets a 401, and stays ended after a new one', async () => {
    const site = await openSite();
    const ada = await site.signIn('ada');
    site.provider.end('ada');
    expect((await site.call(ada)).error.message).toMatch(/Sign in to this server again/);
    passTime(1000);
    expect((await site.call(ada)).headers.get('www-authenticate')).toMatch(/invalid_token/);
    expect((await site.refresh(ada)).error).toBe('invalid_grant');
    const again = await site.signIn('ada');
    passTime(1000);
    expect([(await site.call(again)).status, (await site.call(ada)).status]).toEqual([200, 401]);
  });

  test("a client's revocation reaches each replica in a second, and the API with the last client", async () => {
    const site = await openSite();
    const [one, two, other] = [await site.signIn('ada'), await site.signIn('ada'), site.replica()];
    const revoke = ({ kept }, token) =>
      site.post('revoke', { token, client_id: kept.client.client_id });
    expect((await other.call(one)).status).toBe(200);
    expect((await revoke(two, one.kept.tokens.refresh_token)).status).toBe(400);
    expect((await revoke(one, one.kept.tokens.refresh_token)).status).toBe(200);
    expect((await site.call(one)).status).toBe(401);
    passTime(1000);
    expect([(await other.call(one)).status, (await other.call(two)).status]).toEqual([401, 200]);
    expect(site.provider.counts.revocations).toBe(0);
    await revoke(two, two.kept.tokens.access_token);
    expect(site.provider.counts.revocations).toBe(2);
  });

  test('a store that is down fails closed, and loses no sign-in', async () => {
    const site = await openSite();
    const ada = await site.signIn('ada');
    await site.call(ada);
    const down = vi
      .spyOn(FolderStore.prototype, 'get')
      .mockRejectedValue(new CapsmithError('unavailable', 'The store is down.'));
    passTime(1000);
    for (const each of [site, site.replica()]) {
      expect(await each.call(ada)).toMatchObject({
        status: 503,
        error: { message: 'The store is down.' },
      });
      expect(await each.refresh(ada)).toMatchObject({
        status: 503,
        error: 'temporarily_unavailable',
      });
    }
    down.mockRestore();
    expect([(await site.call(ada)).status, (await site.refresh(ada)).status]).toEqual([200, 200]);
  });
});

describe('the operator', () => {
  test.each([
    ['ADA, carol', true],
    ['ada@example.com', true],
    ['@example.com', true],
    ['id:id-ada', true],
    ['*', true],
    ['bob, id-ada, @ample.com, ad', false],
  ])('allows %j, so ada may sign in: %s', async (MCP_SIGN_IN_ALLOW, may) => {
    const signingIn = (await openSite({ env: { MCP_SIGN_IN_ALLOW } })).signIn('ada');
    if (may) expect((await signingIn).kept.tokens).toBeDefined();
    else await expect(signingIn).rejects.toThrow(/may not use sample.*error=access_denied/);
  });

  test.each([false, 'false'])('does not let in an address with email_verified %j', async (flag) => {
    const provider = { profile: { email_verified: flag } };
    const site = await openSite({ env: { MCP_SIGN_IN_ALLOW: '@example.com' }, provider });
    await expect(site.signIn('ada')).rejects.toThrow(/may not use sample/);
  });

  test('ends a sign-in by taking its person off the list', async () => {
    const site = await openSite();
    const ada = await site.signIn('ada');
    expect((await site.replica({ MCP_SIGN_IN_ALLOW: 'bob' }).call(ada)).status).toBe(401);
  });

  test('lists and revokes sign-ins, which ends the work that is done in their name', async () => {
    const site = await openSite({ env: { TOKEN: 'the-operators-token' } });
    const [ada, bob] = [await site.signIn('ada'), await site.signIn('bob')];
    const { runtime, accounts } = await operatorOf(site);
    expect(await listSignIns(accounts)).toMatchObject([
      { caller: 'api:ada#id-ada', client: 'Desk Agent', access: 'write', email: 'ada@example.com' },
      { user: 'bob' },
    ]);
    const { data: owner } = await site.call(ada, 'desk.caller.get');
    const caller = { name: 'task:1', access: 'write', owner };
    const runTask = () =>
      runtime.call({ id: 'desk.note.list', arguments: {}, caller, surface: 'domain' });
    const standing = async () => (await site.call(bob, 'desk.standing.get', owner)).data;
    expect([(await runTask()).data.user, await standing()]).toEqual(['ada', 'write']);

    await expect(revokeSignIns(accounts, 'carol')).rejects.toThrow(/No sign-in has/);
    expect(await revokeSignIns(accounts, 'Ada')).toHaveLength(1);
    passTime(1000);
    expect([(await site.call(ada)).status, await standing()]).toEqual([401, 'revoked']);
    await expect(runTask()).rejects.toThrow(/your sign-in has ended/);
  });

  test('cannot start with another STORE_KEY until everyone is signed out', async () => {
    const site = await openSite({ env: { STORE_KEY: 'a'.repeat(32) } });
    const [ada, STORE_KEY] = [await site.signIn('ada'), 'b'.repeat(32)];
    const other = site.replica({ STORE_KEY });
    await expect(other.call(ada)).rejects.toThrow(/STORE_KEY is not the one.*revoke-all/);
    const { accounts } = await operatorOf(site, { STORE_KEY });
    expect(await revokeEveryone(accounts)).toBe(1);
    expect((await other.call(await other.signIn('ada'))).status).toBe(200);
  });

  const billing = {
    baseUrlVariable: 'B',
    credentials: { key: { type: 'bearer', variable: 'BILLING_TOKEN' } },
    security: [],
  };
  const keyed = { ...billing, credentials: {}, headers: { 'X-Key': { variable: 'BILLING_KEY' } } };
  test.each([
    [{ env: { BILLING_KEY: 'billing-key' }, apis: { keyed } }, /carry BILLING_KEY/],
    [{ env: { MAIL_KEY: 'mail-key' }, secretVariables: ['MAIL_KEY'] }, /carry MAIL_KEY/],
    [{ env: { MCP_PUBLIC_URL: '' } }, /needs MCP_PUBLIC_URL/],
    [{ env: { MCP_PUBLIC_URL: 'http://tools.example.com' } }, /must be https/],
    [{ env: { CLIENT_ID: '' } }, /callback https:\/\/tools.example.com\/tools\/oauth\/callback/],
    [{ store: { isPrivate: false, close() {} } }, /STORE_KEY is not set/],
    [{ credential: { authorizationUrl: undefined } }, /needs the API's OAuth/],
    [
      { env: { BILLING_TOKEN: 'billing-token' }, apis: { billing } },
      /carry BILLING_TOKEN.*MCP_SIGN_IN_ALLOW/,
    ],
  ])('is told at the start what is wrong with %j', async (options, message) => {
    await expect((await openSite(options)).call('x')).rejects.toThrow(message);
  });

  test('needs no userInfo where the provider has OpenID Connect metadata', async () => {
    const site = await openSite({ credential: { userInfo: undefined } });
    const nameOf = async (user) =>
      (await site.call(await site.signIn(user), 'desk.caller.get')).data.name;
    const unnamed = [await nameOf('ada'), await nameOf('bob')];
    expect([new Set(unnamed).size, unnamed[0]]).toEqual([
      2,
      expect.stringMatching(/^api:unnamed#/),
    ]);
    const { origin } = site.provider;
    site.provider.metadata = () => ({
      json: { token_endpoint: `${origin}/token`, userinfo_endpoint: `${origin}/user` },
    });
    expect(await nameOf('ada')).toBe('api:ada#id-ada');
  });
});
