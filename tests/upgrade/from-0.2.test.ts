// What users stored with version 0.2.0 opens whole. Everything in 0.2.0/ was made by running that
// version (commit 27673e1): a project with the requests that its app sent, the store after a `login`,
// a shared server's store with a client's tokens, and a Synapse store with its answers. Never update them.
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { app as synapse } from '../../generated/synapse/app.js';
import { host } from '../../runtime/current-host.js';
import { Runtime } from '../../runtime/runtime.js';
import { buildApp, ROOT, read, scratchProject } from '../support/project.js';
import { eventually } from '../support/waiting.js';
import { openOldStore } from './old-store.js';

const OLD = join(ROOT, 'tests/upgrade/0.2.0');
const HOUR_MS = 3_600_000;
const readOld = (file) => JSON.parse(read(OLD, file));
const setClock = (time) => void vi.setSystemTime(time);
afterEach(() => void vi.useRealTimers().restoreAllMocks());

describe('an imported app', () => {
  // A sign-in is bound to its API's address, so the mock must have the port that it had then.
  const BASE_URL = 'http://127.0.0.1:28020';
  const project = scratchProject();
  const api = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = (await request.toArray()).join('');
    const spent = new URLSearchParams(body).get('refresh_token');
    const answer = spent
      ? { access_token: `renewed-${spent}`, expires_in: 3600 }
      : { request: [method, url, body].filter(Boolean).join(' ') };
    sentWith = headers.authorization;
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
  });
  let [shop, sentWith] = [];

  beforeAll(async () => {
    await once(api.listen(new URL(BASE_URL).port, '127.0.0.1'), 'listening');
    cpSync(join(OLD, 'project'), project, { recursive: true });
    await buildApp(project, 'shop');
    shop = await import(pathToFileURL(join(project, 'build/shop/service.mjs')).href);
  });
  afterAll(() => api.close().closeAllConnections());

  function restore({ store, time }) {
    setClock(time);
    const files = Object.entries(store).map(([name, text]) => [`shop/${name}`, text]);
    const folder = scratchProject(Object.fromEntries(files));
    return { BASE_URL, STORE_URL: `file:${folder}`, AUDIT_LOG: join(folder, 'audit.log') };
  }

  test('keeps its manifest, its name lock and its requests', async () => {
    for (const file of ['manifests/shop/app.yaml', 'manifests/shop/names.lock.json'])
      expect(read(project, file)).toBe(read(join(OLD, 'project'), file));
    const service = shop.createService({ env: { BASE_URL, TOKEN: 'a-token' }, access: 'high' });
    onTestFinished(() => service.close());
    for (const { method, input, request } of readOld('requests.json'))
      expect(await service[method](input)).toEqual({ request });
    expect(service.orderOrderRemove).toBeUndefined();
  });

  test('is still signed in after a `login`, and refreshes with the stored client', async () => {
    const old = readOld('login.json');
    const service = shop.createService({ env: restore(old) });
    onTestFinished(() => service.close());
    await service.orderOrderList();
    expect(sentWith).toBe('Bearer access-token-of-ada');
    setClock(old.time + 2 * HOUR_MS);
    await service.orderOrderList();
    expect(sentWith).toBe('Bearer renewed-refresh-token-of-ada');
  });

  test("keeps a shared server's clients signed in, and its accounts connected", async () => {
    const old = readOld('shared-sign-in.json');
    const handler = shop.createHandler({ env: { ...old.env, ...restore(old) } });
    onTestFinished(() => handler.close());
    const post = async (path, body, headers = {}) =>
      (
        await handler.fetch(
          new Request(old.env.MCP_PUBLIC_URL + path, { method: 'POST', body, headers }),
        )
      ).json();
    const callWith = async (token) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      return (await post('/api', '{"action":"order.order.list"}', headers)).error ?? sentWith;
    };
    expect(await callWith(old.tokens.access_token)).toBe('Bearer access-token-of-ada');
    expect(await callWith('token-of-bob')).toBe('Bearer access-token-of-bob');

    setClock(old.time + 2 * HOUR_MS);
    const {
      client_id,
      tokens: { refresh_token },
    } = old;
    const fresh = await post(
      '/oauth/token',
      new URLSearchParams({ grant_type: 'refresh_token', client_id, refresh_token }),
    );
    expect(await callWith(fresh.access_token)).toBe('Bearer renewed-refresh-token-of-ada');
  });
});

describe('a Synapse store', () => {
  test('gives the same answers', async () => {
    const { app } = openOldStore(OLD);
    for (const { method, input, answer } of readOld('synapse/answers.json'))
      expect(await app[method](input)).toEqual(answer);
  });

  test("runs its tasks, except an issuer's, and shows an old result only to its owner", async () => {
    const { app, env, rows } = openOldStore(OLD);
    setClock(Date.parse((await app.schedulerTaskGet({ taskId: 'task:3' })).nextRunAt));
    vi.spyOn(host, 'log').mockImplementation(() => {});
    const callers = {
      MCP_BEARER_TOKEN: 'ana-0123456789abcdef name=ana',
      MCP_OAUTH_ISSUER: 'http://127.0.0.1:28020',
    };
    const runtime = new Runtime(synapse, { ...env, ...callers });
    onTestFinished(() => runtime.close());
    await runtime.startServing();
    await eventually(async () =>
      (await rows('notes', { offset: 2 })).map(({ text }) => text).sort(),
    ).toEqual(['ana', 'local']);
    expect((await app.schedulerTaskGet({ taskId: 'task:3' })).disabledReason).toContain('oauth:cy');

    const readAs = async (name) => {
      const call = { id: 'scheduler.run.list', arguments: { taskId: 'task:4' }, surface: 'mcp' };
      return (await runtime.call({ ...call, caller: { name, access: 'read' } })).data.rows[0]
        .result;
    };
    expect([(await readAs('ana')).total, await readAs('bo')]).toEqual([2, undefined]);
  });
});
