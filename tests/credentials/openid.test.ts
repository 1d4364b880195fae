// What the importer makes of OpenID Connect, and of the scope that keeps a person signed in.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { toCredential } from '../../generator/model/api.js';
import { runtimeFor } from '../http/rig.js';
import { mockProvider, PROVIDERS } from '../shared-sign-in/providers.js';
import { CLIENT_ENV } from '../shared-sign-in/stand-ins.js';
import { buildApp, capsmith, cleanEnv, runNode, scratchProject } from '../support/project.js';
import { oauthApi } from './provider.js';

const { authorize: authorizationUrl, token: tokenUrl } = PROVIDERS.Atlassian;
const scopes = { 'notes.read': '', 'notes.admin': '', offline_access: '' };

test.each([
  [
    'Keycloak',
    { type: 'openIdConnect', openIdConnectUrl: PROVIDERS.Keycloak.metadata },
    'notes.read openid profile email',
    'as ada',
  ],
  [
    'Atlassian',
    { type: 'oauth2', flows: { authorizationCode: { authorizationUrl, tokenUrl, scopes } } },
    'notes.read offline_access',
    'Signed in',
  ],
])('a person signs in at %s with no edit of the manifest', async (name, id, scope, outcome) => {
  const get = { tags: ['note'], operationId: 'listNotes', security: [{ id: ['notes.read'] }] };
  const document = {
    openapi: '3.1.0',
    paths: { '/notes': { get } },
    components: { securitySchemes: { id } },
  };
  const project = scratchProject({ 'openapi.json': document });
  await capsmith(project, 'init', 'shop', '--from', 'openapi.json');
  const entry = await buildApp(project, 'shop');
  const provider = await mockProvider(PROVIDERS[name]);
  const env = { BASE_URL: provider.origin, XDG_DATA_HOME: project };

  const child = spawn(process.execPath, [entry, 'login', '--no-browser'], {
    env: cleanEnv({ ...env, ...CLIENT_ENV }),
  });
  const exited = once(child, 'exit');
  let said = '';
  child.stderr.on('data', (text) => {
    said += text;
  });
  const url = new URL(await vi.waitFor(() => /http\S+(?=\n)/.exec(said)[0], 30_000));
  expect(await (await fetch(url)).text()).toContain(outcome);
  expect([url.searchParams.get('scope'), await exited]).toEqual([scope, [0, null]]);
  expect((await runNode([entry, 'note', 'note', 'list'], { env })).stdout).toContain('ada');
});

test('metadata that only the document names, on another origin, is not read', async () => {
  const api = oauthApi({ tokenUrl: undefined, discoveryUrl: 'https://id.example/openid' });
  const { failure } = runtimeFor('GET /x', {
    api,
    env: { ...CLIENT_ENV, BASE_URL: 'http://127.0.0.1:9' },
  });
  expect((await failure()).message).toMatch(/only the document names. Set discoveryUrl/);
});

test("the manifest's provider replaces the document's whole", () => {
  const base = { type: 'oauth2', variable: 'TOKEN', grant: 'authorization_code' };
  const overDiscovery = toCredential(
    'main',
    { tokenUrl: '/token' },
    { ...base, discoveryUrl: 'https://id.example/openid' },
  );
  expect([overDiscovery.discoveryUrl, overDiscovery.grant]).toEqual([undefined, undefined]);
  const overFlow = toCredential(
    'main',
    { discoveryUrl: '/openid' },
    { ...base, tokenUrl: 'https://id.example/token' },
  );
  expect([overFlow.tokenUrl, overFlow.grant]).toEqual([undefined, 'authorization_code']);
});
