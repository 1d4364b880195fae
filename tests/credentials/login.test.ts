// `login` and `logout` in a built app, whose flows `init` took from the document.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import {
  buildApp,
  capsmith,
  cleanEnv,
  read,
  runNode,
  scratchProject,
  writeFiles,
} from '../support/project.js';
import { mockProvider } from './provider.js';

const operation = (tag, operationId, scope) => ({
  tags: [tag],
  operationId,
  security: [{ id: [scope] }],
  responses: { 200: { description: 'OK' } },
});
const flow = { tokenUrl: '/token', scopes: {} };
const DOCUMENT = {
  openapi: '3.2.0',
  info: { title: 'Shop', version: '1' },
  paths: {
    '/attempts': { get: operation('login', 'listAttempts', 'read') },
    '/notes': {
      post: operation('note', 'createNote', 'write'),
      delete: operation('note', 'deleteNotes', 'admin'),
    },
  },
  components: {
    securitySchemes: {
      id: {
        type: 'oauth2',
        flows: {
          authorizationCode: { ...flow, authorizationUrl: '/authorize' },
          deviceAuthorization: { ...flow, deviceAuthorizationUrl: '/device' },
        },
      },
    },
  },
};
const LIST = ['login', 'attempt', 'list'];
let entry: string;

beforeAll(async () => {
  const project = scratchProject({ 'openapi.json': DOCUMENT });
  expect((await capsmith(project, 'init', 'shop', '--from', 'openapi.json')).stdout).toContain(
    'main.mjs login',
  );
  const auth = 'api:\n  auth: { id: { revocationUrl: /revoke, userInfo: { url: /me } } }\n';
  const path = 'manifests/shop/app.yaml';
  writeFiles(project, { [path]: read(project, path).replace('api:\n', auth) });
  entry = await buildApp(project, 'shop');
});

async function machine() {
  const provider = await mockProvider();
  const data = scratchProject();
  const shared = { BASE_URL: provider.origin, XDG_DATA_HOME: data };
  const run = (args, env = {}, input = '') =>
    runNode([entry, ...args], { env: { ...shared, ...env }, input });
  return {
    ...provider,
    data,
    shared,
    run,
    sentLast: () => provider.requests.at(-1).headers.authorization,
  };
}

test('a person signs in through a browser, stays signed in, and signs out', async () => {
  const { run, shared, state, data, forms } = await machine();
  expect((await run(LIST)).stderr).toContain('run "shop login"');
  expect(readdirSync(data)).toEqual([]);

  state.lifetime = 0;
  const child = spawn(process.execPath, [entry, 'login', '--no-browser'], {
    env: cleanEnv({ ...shared, CLIENT_ID: 'app' }),
  });
  const exited = once(child, 'exit');
  let said = '';
  child.stderr.on('data', (text) => {
    said += text;
  });
  const url = new URL(await vi.waitFor(() => /http\S+(?=\n)/.exec(said)[0], 30_000));
  // The scope of the hidden DELETE is not asked for.
  expect(url.searchParams.get('scope')).toBe('read write');
  const forged = await fetch(`${url.searchParams.get('redirect_uri')}?code=other&state=other`);
  expect(forged.status).toBe(400);
  expect(await (await fetch(url)).text()).toContain('as ana');
  expect(await exited).toEqual([0, null]);

  // These have no CLIENT_ID, and each use finds the token expired. `doctor` uses it twice.
  expect((await run(LIST)).stdout).toContain('[masked]');
  expect((await run(['doctor'])).stdout).toContain('as ana');
  expect(forms().at(-1)).toMatchObject({ client_id: 'app', refresh_token: 'refresh-token-3' });
  expect((await run(['mcp', 'config', 'claude-desktop'])).stdout).not.toMatch(/TOKEN|CLIENT/);
  const folder = join(data, 'capsmith', 'shop');
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.json')))
    expect(readFileSync(join(folder, name), 'utf8')).not.toContain('-token-');

  expect((await run(['logout'])).stderr).toContain('revoked');
  expect(state.revoked).toEqual(['refresh-token-4', 'access-token-4']);
  expect((await run(LIST)).code).toBe(1);
});

test('with no browser the device flow is used, for the scopes of the access level', async () => {
  const { run, requests } = await machine();
  const { stderr } = await run(['login'], { CLIENT_ID: 'app', MCP_ACCESS: 'read' });
  expect(stderr).toMatch(/WDJB-MJHT.*as ana/s);
  expect(`${requests[0].body}`).toBe('scope=read&client_id=app');
});

test('a piped token is stored for one address, and a set variable wins', async () => {
  const { run, sentLast, origin } = await machine();
  expect((await run(['login', '--token'], {}, '\uFEFFpasted-token-1\r\n')).code).toBe(0);
  for (const [env, sent] of [
    [{}, 'Bearer pasted-token-1'],
    [{ TOKEN: 'set-token-2' }, 'Bearer set-token-2'],
    [{ BASE_URL: `${origin}/tenant` }, undefined],
  ]) {
    await run(LIST, env);
    expect(sentLast()).toBe(sent);
  }
});
