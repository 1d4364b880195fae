// What is learnt about credentials from a document, and from fetching it.
import { expect, test } from 'vitest';
import { DocumentCredential } from '../../generator/openapi/document-credential.js';
import { download } from '../../generator/openapi/download.js';
import { findPrefix } from '../../generator/openapi/security-prefix.js';
import { keyIn, rig } from '../http/rig.js';
import { mockApi } from '../support/api.js';
import { CAPSMITH, read, runNode, scratchProject } from '../support/project.js';

test.each([
  ['API tokens must be prepended with "token" followed by a space.', 'token '],
  ['Token-based authentication with required prefix "Token"', 'Token '],
  ["Enter 'Bearer' [space] and then your token.", 'Bearer '],
  ['JWT Authorization header using the Bearer scheme.', 'Bearer '],
  ['Send `Authorization: SSWS {api_token}`.', 'SSWS '],
  ['The key, with format `Token token=<API_KEY>`', 'Token token='],
  ['Bearer Token authentication', 'Bearer '],
  [
    'Set the `Authorization` header to `Kiln-API-Key your-private-key`<br>See more.',
    'Kiln-API-Key ',
  ],
  ['The value is <code>Potter {your key}</code>.', 'Potter '],
  ['Example: GenieKey eb243592-faa2', 'GenieKey '],
  ['Kiln-oauthtoken {access_token}', 'Kiln-oauthtoken '],
  ['The value must be in the form Kiln-Key <your key>.', 'Kiln-Key '],
  ['Informe o token no formato: Bearer {token}', 'Bearer '],
  ['Prefix your key with Kiln and a space.', 'Kiln '],
  ['It must start with `Api-Key ` followed by the key.', 'Api-Key '],
  ['Such as `sso-key KEY:SECRET`', 'sso-key '],
  ['Send "Bearer <token>". Requests without a bearer token are rejected.', 'Bearer '],
  ['Keys start with "live".', undefined],
  ['See "Your API_KEY" in the settings.', undefined],
  ['Open "Settings page" and copy `key` <br> from there.', undefined],
  ['Your key, without the "Bearer" prefix.', undefined],
  ['Your key. Keys are prefixed with "sk-".', undefined],
  ['Authorization: Basic <credentials>', undefined],
  ['Token from the settings page.', undefined],
])('%s gives the prefix %j', (description, prefix) => expect(findPrefix(description)).toBe(prefix));

test.each(['abc123', 'token abc123'])('%j goes out with one prefix', async (TOKEN) => {
  const api = keyIn('header', 'Authorization', { prefix: 'token ' });
  expect((await (await rig('GET /x', { api, env: { TOKEN } })).sent()).headers.authorization).toBe(
    'token abc123',
  );
});

const DOCUMENT = {
  openapi: '3.1.0',
  info: { title: 'Runs', version: '1' },
  paths: { '/runs': { get: {} } },
};
const PASSWORD = `Basic ${btoa('admin:pass word')}`;
const guarded = (reply) =>
  mockApi(({ headers }) => (headers.authorization === PASSWORD ? reply : { status: 401 }));

test('init fetches a document behind a password, and declares that the API wants one', async () => {
  const { origin } = await guarded({ json: DOCUMENT });
  const cwd = scratchProject();
  const init = (env) =>
    runNode([CAPSMITH, 'init', 'runs', '--from', `${origin}/openapi.json`], { cwd, env });
  // This TOKEN is for another address.
  expect((await init({ TOKEN: 'admin:pass word' })).stderr).toContain('Set DOCUMENT_TOKEN');
  expect((await init({ TOKEN: 'admin:pass word', BASE_URL: `${origin}/api` })).code).toBe(0);
  expect(read(cwd, 'manifests/runs/app.yaml')).toContain('basic: { type: basic }');
});

test('a login page in place of the document is a sign that the credential is wanted', async () => {
  const { origin } = await mockApi(({ url, headers }) => {
    if (url === '/login') return { body: '<!doctype html><title>Log in</title>' };
    if (headers.authorization === 'token abc123') return { json: DOCUMENT };
    return { status: 302, headers: { location: '/login' } };
  });
  const cwd = scratchProject();
  const init = (env) =>
    runNode([CAPSMITH, 'init', 'runs', '--from', `${origin}/spec.yaml`], { cwd, env });
  expect((await init({})).stderr).toMatch(/is a web page.* Set DOCUMENT_TOKEN/);
  expect((await init({ DOCUMENT_TOKEN: 'wrong' })).stderr).toContain('even with DOCUMENT_TOKEN');
  expect((await init({ DOCUMENT_TOKEN: 'token abc123' })).code).toBe(0);
});

test("a document's credential does not follow a redirect to another origin", async () => {
  const other = await mockApi(() => ({ json: DOCUMENT }));
  const { origin } = await guarded({ status: 302, headers: { location: other.origin } });
  await download(origin, {
    credential: new DocumentCredential(origin, { DOCUMENT_TOKEN: 'admin:pass word' }),
  });
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});
