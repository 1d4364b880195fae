// An app that signs its callers in, as a fetch handler below /tools at an https address.
import { afterEach, beforeEach, onTestFinished, vi } from 'vitest';
import { PAGES } from '../../plugins/pages/index.js';
import { host } from '../../runtime/current-host.js';
import { createAppHandler } from '../../runtime/embed/handler.js';
import { declareApp } from '../support/app.js';
import { scratchProject } from '../support/project.js';
import { CLIENT_ENV, signIn, startProvider } from './stand-ins.js';

export const ISSUER = 'https://tools.example.com/tools';
export const MCP_URL = `${ISSUER}/mcp`;

export const logged = [];
beforeEach(() => {
  logged.length = 0;
  vi.spyOn(host, 'log').mockImplementation((line) => logged.push(line));
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** Moves both clocks on, without waiting. */
export function passTime(ms) {
  const now = Date.now();
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  vi.setSystemTime(now + ms);
  const before = performance.now.getMockImplementation?.() ?? performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => before() + ms);
}

const endpoint = (method) => ({
  api: 'main',
  method,
  path: '/notes',
  parameters: [{ in: 'query', name: 'echo', argument: 'echo' }],
});
const input = { type: 'object', properties: { echo: { type: 'string' } } };
const CAPABILITIES = [
  { id: 'desk.note.list', endpoint: endpoint('GET'), input },
  { id: 'desk.note.create', endpoint: endpoint('POST'), input, mutates: true },
  { id: 'desk.note.purge', endpoint: endpoint('DELETE'), input, mutates: true, risk: 'high' },
  {
    id: 'desk.caller.get',
    handler: (_, { caller: { name, id, access, groups } }) => ({ name, id, access, groups }),
  },
  {
    id: 'desk.summary.get',
    handler: (_, { request }) => request({ method: 'GET', path: '/notes' }),
  },
  {
    id: 'desk.standing.get',
    input: { type: 'object', properties: { name: {}, id: {}, access: {} } },
  },
];

/** Shows who is at the browser, as an approval's page would ask. */
const whoPage = {
  name: 'who',
  setUp: (context) =>
    context.provide(PAGES, async () => ({
      '/who': {
        async GET(visit) {
          const person = await visit.findPerson();
          const shown = person && [person.name, ...(person.groups ?? [])].join(' ');
          return shown ? { status: 200, body: shown } : visit.askForProof({ title: 'Who?' });
        },
      },
    })),
};

export async function openSite({
  env: more = {},
  credential = {},
  provider: given = {},
  apis = {},
  secretVariables = [],
  ...options
} = {}) {
  const provider = await startProvider(given);
  onTestFinished(provider.close);
  const id = {
    type: 'oauth2',
    grant: 'authorization_code',
    variable: 'TOKEN',
    authorizationUrl: '/authorize',
    tokenUrl: '/token',
    revocationUrl: '/revoke',
    userInfo: { url: '/user' },
    scopes: ['notes:read', 'notes:write'],
    readScopes: ['notes:read'],
    clientIdVariable: 'CLIENT_ID',
    clientSecretVariable: 'CLIENT_SECRET',
    ...credential,
  };
  const main = { baseUrlVariable: 'BASE_URL', credentials: { id }, security: [['id']] };
  const app = declareApp(CAPABILITIES, { apis: { main, ...apis }, secretVariables });
  app.plugins = [...app.plugins, whoPage];
  const { handlers } = (await app.domains.desk.handlers())();
  app.domains.desk.handlers = async () => (domain) => ({
    handlers: { ...handlers, deskStandingGet: (caller) => domain.accessOf(caller) },
  });
  const folder = scratchProject();
  const env = {
    ...CLIENT_ENV,
    BASE_URL: provider.origin,
    MCP_SIGN_IN: 'api',
    MCP_PUBLIC_URL: 'https://tools.example.com',
    STORE_URL: `file:${folder}`,
    ...more,
  };
  /** Another process with the same store. */
  const replica = (changes = {}) => {
    const handler = createAppHandler(app, {
      env: { ...env, ...changes },
      basePath: '/tools',
      ...options,
    });
    onTestFinished(handler.close);
    const send = (url, init = undefined) =>
      `${url}`.startsWith('http://127.0.0.1')
        ? fetch(url, init)
        : handler.fetch(new Request(url, init));
    const parsed = async (response) => ({
      status: response.status,
      headers: response.headers,
      ...(await response.json()),
    });
    /** `who` is a client's state, or a token. */
    const call = (who, action = 'desk.note.list', values = {}) =>
      send(`${ISSUER}/api`, {
        method: 'POST',
        headers: {
          authorization: `Bearer ${who.kept?.tokens.access_token ?? who}`,
          'content-type': 'application/json',
        },
        body: JSON.stringify({ action, ...values }),
      }).then(parsed);
    const post = (path, fields, headers = {}) =>
      send(`${ISSUER}/oauth/${path}`, {
        method: 'POST',
        headers,
        body: path === 'register' ? JSON.stringify(fields) : new URLSearchParams(fields),
      }).then(parsed);
    const refresh = ({ kept }, token = kept.tokens.refresh_token) =>
      post('token', {
        grant_type: 'refresh_token',
        refresh_token: token,
        client_id: kept.client.client_id,
      });
    return {
      send,
      call,
      post,
      refresh,
      signIn: (user, how = {}) => signIn(MCP_URL, user, { send, ...how }),
    };
  };
  return { ...replica(), replica, provider, app, env, folder };
}
