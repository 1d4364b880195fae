// Replicas with the variables of deploy/sign-in.env, behind nginx and on a real Valkey.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { parse } from 'dotenv';
import { afterAll, expect, test, vi } from 'vitest';
import { CLIENT_ENV, openBrowser, signIn, startProvider } from '../../shared-sign-in/stand-ins.js';
import { startServer, textOf } from '../../support/mcp.js';
import { buildApp, ROOT, runNode, scratchProject } from '../../support/project.js';
import { freePort } from '../programs.js';
import { startValkey, urlOf } from '../valkey-server.js';
import { startBalancer } from './balancer.js';

const USERS = ['ada', 'bob', 'cy', 'di'];
const provider = await startProvider({ seconds: 4 });
const [port, storePort] = [await freePort(), await freePort()];
const storeOptions = [
  '--port',
  storePort,
  '--dir',
  scratchProject(),
  '--appendonly',
  'yes',
  '--appendfsync',
  'always',
];

const auth = {
  type: 'oauth2',
  grant: 'authorization_code',
  authorizationUrl: `${provider.origin}/authorize`,
  tokenUrl: `${provider.origin}/token`,
  userInfo: { url: '/user' },
};
const capabilities = {
  'desk.note.list': { description: 'Lists notes.', endpoint: 'GET /notes' },
  'desk.note.create': { description: 'Adds a note.', endpoint: 'POST /notes', mutates: true },
  'desk.note.replace': {
    description: 'Replaces notes.',
    endpoint: 'PUT /notes',
    mutates: true,
    risk: 'high',
  },
};
const entry = await buildApp(
  scratchProject({
    'manifests/notes/app.yaml': {
      name: 'notes',
      version: '1.0.0',
      description: 'Notes.',
      api: { auth: { auth } },
    },
    'manifests/notes/desk.yaml': { domain: 'desk', capabilities },
  }),
  'notes',
);
let valkey = await startValkey(...storeOptions);
afterAll(() => Promise.all([provider.close(), valkey.stop()]));

const url = `http://127.0.0.1:${port}/mcp`;
const env = {
  ...parse(readFileSync(join(ROOT, 'deploy/sign-in.env'))),
  ...CLIENT_ENV,
  BASE_URL: provider.origin,
  MCP_PUBLIC_URL: url,
  STORE_URL: urlOf(storePort),
  STORE_KEY: 'k'.repeat(32),
  MCP_SIGN_IN_TOKEN_SECONDS: '3',
  MCP_BEARER_TOKEN: '',
};
const replicas = await Promise.all([1, 2, 3].map(() => startServer(entry, env)));
const ports = replicas.map(({ origin }) => new URL(origin).port);
await startBalancer(port, ports);
const states = await Promise.all(USERS.map((user) => signIn(url, user)));

async function connect(authProvider, isOld) {
  const identity = { name: 'tests', version: '1.0.0' };
  const client = isOld
    ? new OldClient(identity)
    : new Client(identity, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  const Transport = isOld ? OldTransport : StreamableHTTPClientTransport;
  await client.connect(new Transport(new URL(url), { authProvider }));
  return (name) => client.callTool({ name, arguments: {} }).then(textOf, String);
}

const waitFor = (check) => vi.waitFor(check, { timeout: 60_000 });
const writesServedBy = (replica) => replica.stderr().split('"outcome":"ok"').length - 1;

test('restarted in turn under load, they fail no call, sign nobody out and mix no callers', async () => {
  const [failures, logs] = [[], []];
  const writes = Object.fromEntries(USERS.map((user) => [user, 0]));
  let calls = 0;
  let isOver = false;
  // A person's four connections share their tokens, so their refreshes race.
  const callers = USERS.flatMap((user, at) =>
    [0, 1, 2, 3].map(async (index) => {
      const call = await connect(states[at], index < 2);
      for (; !isOver; calls++) {
        const answer = await call(index % 2 ? 'desk_note_list' : 'desk_note_create');
        if (!answer.startsWith(`{"user":"${user}"`)) failures.push(`${user}: ${answer}`);
        if (index % 2 === 0) writes[user]++;
        await sleep(10);
      }
    }),
  );
  try {
    for (const index of [0, 1, 2, 0, 1, 2]) {
      const refreshes = provider.counts.refreshes;
      await waitFor(() => expect(writesServedBy(replicas[index])).toBeGreaterThan(30));
      await waitFor(() => expect(provider.counts.refreshes).toBeGreaterThan(refreshes + 2));
      expect(await replicas[index].stop()).toBe(0);
      logs.push(replicas[index].stderr());
      replicas[index] = await startServer(entry, { ...env, PORT: ports[index] });
    }
    await waitFor(() => expect(writesServedBy(replicas[2])).toBeGreaterThan(30));
  } finally {
    isOver = true;
    await Promise.all(callers);
  }
  const rotations = states.map(({ kept }) => kept.rotations);
  console.log(
    `${calls} calls, ${provider.counts.refreshes} refreshes at the API, ${rotations} here`,
  );
  expect(failures).toEqual([]);
  expect([states.flatMap(({ kept }) => kept.redirects), provider.counts.replays]).toEqual([[], 0]);
  expect(Math.min(...rotations)).toBeGreaterThan(3);
  await waitFor(() => {
    const lines = [...logs, ...replicas.map((each) => each.stderr())].join('').split('\n');
    const done = lines.filter((line) => line.includes('"outcome":"ok"'));
    const audited = USERS.map((user) => [
      user,
      done.filter((line) => line.includes(`"api:${user}#`)).length,
    ]);
    expect(Object.fromEntries(audited)).toEqual(writes);
  });
});

test('a confirmation outlasts the access token that it was asked with', async () => {
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const client = new Client(
    { name: 'tests', version: '1.0.0' },
    { capabilities: { elicitation: {} }, versionNegotiation },
  );
  client.setRequestHandler('elicitation/create', () =>
    sleep(4100, { action: 'accept', content: { confirm: true } }),
  );
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { authProvider: states[0] }),
  );
  expect(textOf(await client.callTool({ name: 'desk_note_replace', arguments: {} }))).toMatch(
    /^{"user":"ada"/,
  );
});

test('an older client over SSE is asked to open its link in the middle of a call', async () => {
  const PORT = `${await freePort()}`;
  const server = await startServer(entry, {
    ...env,
    PORT,
    TRANSPORT: 'sse',
    MCP_PUBLIC_URL: `http://127.0.0.1:${PORT}`,
    MCP_BEARER_TOKEN: 'token-of-gil name=gil',
    STORE_URL: '',
  });
  const client = new OldClient(
    { name: 'tests', version: '1.0.0' },
    { capabilities: { elicitation: { url: {} } } },
  );
  client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
    const browser = openBrowser('gil');
    await browser.submit(await browser.open(params.url), { token: 'token-of-gil' });
    return { action: 'accept' };
  });
  const requestInit = { headers: { authorization: 'Bearer token-of-gil' } };
  await client.connect(new SSEClientTransport(new URL(server.url), { requestInit }));
  expect(textOf(await client.callTool({ name: 'desk_note_list', arguments: {} }))).toMatch(
    /^{"user":"gil"/,
  );
  await client.close();
});

const statusAt = async ({ post }, { kept }) =>
  (
    await post(
      '/api',
      { action: 'desk.note.list' },
      { authorization: `Bearer ${kept.tokens.access_token}` },
    )
  ).status;

test('while Valkey is down calls are refused, and afterwards everyone is still signed in', async () => {
  const calls = await Promise.all(states.map((state) => connect(state, false)));
  await valkey.stop();
  await sleep(1100);
  const sent = provider.requests.length;
  for (const call of calls) expect(await call('desk_note_create')).toMatch(/The store at redis/);
  expect(provider.requests).toHaveLength(sent);
  valkey = await startValkey(...storeOptions);
  await sleep(300);
  for (const [at, call] of calls.entries())
    expect(JSON.parse(await call('desk_note_list')).user).toBe(USERS[at]);
  expect(states.flatMap(({ kept }) => kept.redirects)).toEqual([]);
});

test("the operator's revocation reaches every replica within a second", async () => {
  // This replica's tokens outlast the test, so only the revocation can end them.
  const direct = await startServer(entry, { ...env, MCP_SIGN_IN_TOKEN_SECONDS: '600' });
  const send = (target, init) =>
    fetch(`${target}`.endsWith('/token') ? `${direct.origin}/oauth/token` : target, init);
  const [eve, fay] = [await signIn(url, 'eve', { send }), await signIn(url, 'fay', { send })];
  const statuses = (state) => Promise.all(replicas.map((each) => statusAt(each, state)));
  const mcp = async (...words) =>
    JSON.parse((await runNode([entry, 'mcp', ...words], { env })).stdout);
  expect((await mcp('sign-ins')).map(({ user }) => user).sort()).toEqual([...USERS, 'eve', 'fay']);
  expect(await statuses(eve)).toEqual([200, 200, 200]);
  expect(await mcp('revoke', 'eve@example.com')).toMatchObject([{ caller: 'api:eve#id-eve' }]);
  await sleep(1000);
  expect([await statuses(eve), await statuses(fay)]).toEqual([
    [401, 401, 401],
    [200, 200, 200],
  ]);
  expect(await mcp('revoke-all')).toEqual({ revoked: 5 });
});
