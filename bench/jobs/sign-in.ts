// What a signed-in call costs beside one with a listed token, through each store. It reads the
// server's CPU time from /proc, and measures Valkey too if micromamba is there to install it.
import { makeChallenge, makeSecret } from '../../plugins/pages/index.js';
import { findProgram, freePort } from '../../tests/interop/programs.js';
import { startValkey, urlOf } from '../../tests/interop/valkey-server.js';
import { overHttp, type Session } from '../clients.js';
import { type Context, measureCalls, RATE_ROUNDS, serveOverHttp } from '../context.js';
import { interleave } from '../measure.js';
import { printCpuRatios } from '../report.js';
import { buildManifests, freshFolder } from '../workspace.js';

const TARGET = 1.2;

const FILES = {
  'manifests/api/app.yaml': `{name: api, version: 1.0.0, description: Users., api: {auth: {id: {
    type: oauth2, grant: authorization_code, authorizationUrl: /authorize, tokenUrl: /token,
    userInfo: {url: /users/mona}}}}}`,
  'manifests/api/user.yaml': `{domain: user, capabilities: {user.user.get: {description: Gets one.,
    endpoint: 'GET /users/{name}', input: {name: {type: string, required: true}}}}}`,
};

/** The mock takes any code, so the browser's visit to the API is left out. */
async function signIn(origin: string): Promise<string> {
  const post = async (path: string, body: string | URLSearchParams) =>
    (await fetch(origin + path, { method: 'POST', body })).json() as Promise<
      Record<string, string>
    >;
  const visit = (path: string, last?: Response, body?: URLSearchParams): Promise<Response> => {
    const headers = { cookie: last?.headers.get('set-cookie')?.split(';')[0] ?? '' };
    return fetch(origin + path, {
      method: body ? 'POST' : 'GET',
      body,
      headers,
      redirect: 'manual',
    });
  };
  const sentOn = ({ headers }: Response, name: string): string =>
    new URL(`${headers.get('location')}`).searchParams.get(name) ?? '';

  const metadata = { redirect_uris: [origin], token_endpoint_auth_method: 'none' };
  const { client_id = '' } = await post('/oauth/register', JSON.stringify(metadata));
  const code_verifier = makeSecret();
  const query = new URLSearchParams({
    client_id,
    response_type: 'code',
    code_challenge: await makeChallenge(code_verifier),
    code_challenge_method: 'S256',
  });
  const page = await visit(`/oauth/authorize?${query}`);
  const ticket = /"ticket" value="([^"]+)"/.exec(await page.text())?.[1] ?? '';
  const left = await visit(
    '/oauth/authorize',
    page,
    new URLSearchParams({ ticket, decision: 'allow' }),
  );
  const back = await visit(`/oauth/callback?code=any&state=${sentOn(left, 'state')}`, page);
  const fields = {
    grant_type: 'authorization_code',
    code: sentOn(back, 'code'),
    client_id,
    code_verifier,
  };
  return `${(await post('/oauth/token', new URLSearchParams(fields))).access_token}`;
}

export async function signin({ origin, env }: Pick<Context, 'origin' | 'env'>): Promise<void> {
  const entry = await buildManifests('sign-in', FILES);
  const signedIn = (STORE_URL: string): Promise<Session> => {
    const own = { BASE_URL: origin, MCP_SIGN_IN: 'api', CLIENT_ID: 'bench', TRANSPORT: 'http' };
    const store = { STORE_URL, STORE_KEY: 'bench-store-key-0123456789-0123456789' };
    const launch = (PORT: string) => ({
      args: [entry, 'mcp'],
      env: { ...own, ...store, PORT, MCP_PUBLIC_URL: `http://127.0.0.1:${PORT}` },
    });
    return overHttp(launch, 'new', signIn);
  };
  const port = await freePort();
  const valkey = findProgram('micromamba') && (await startValkey('--port', port));
  const sessions: [string, Session][] = [];
  try {
    sessions.push(['With a listed token', await serveOverHttp(entry, env)]);
    const folder = `file:${freshFolder('sign-in-store')}`;
    sessions.push(['Signed in, with the folder', await signedIn(folder)]);
    if (valkey) sessions.push(['Signed in, with Valkey', await signedIn(urlOf(port))]);
    const runs = Object.fromEntries(
      sessions.map(([name, each]) => [
        name,
        () => measureCalls(each, (name) => each.call('user_user_get', { name })),
      ]),
    );
    await interleave(runs, 1);
    printCpuRatios('A signed-in call', await interleave(runs, RATE_ROUNDS), TARGET);
  } finally {
    await Promise.all(sessions.map(([, each]) => each.close()));
    if (valkey) await valkey.stop();
  }
}
