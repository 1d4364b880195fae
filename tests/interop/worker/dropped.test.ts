// workerd drops the unfinished work of a request whose caller has left. Others may depend on it.
import { request } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { mockApi } from '../../support/api.js';
import { BEARER } from '../../support/mcp.js';
import { capsmith, scratchProject } from '../../support/project.js';
import { until } from '../../support/waiting.js';
import { npmPackages } from '../programs.js';

const project = scratchProject({
  'manifests/shop/app.yaml': {
    name: 'shop',
    version: '1.0.0',
    api: { auth: { id: { type: 'oauth2', tokenUrl: '/token' } } },
  },
  'manifests/shop/shop.yaml': {
    domain: 'shop',
    capabilities: { 'shop.order.list': { description: 'Lists orders.', endpoint: 'GET /orders' } },
  },
});

beforeAll(async () => {
  npmPackages(import.meta.dirname);
  expect(await capsmith(project, 'build', '--target', 'worker')).toMatchObject({ code: 0 });
});

/** The API keeps requests for `heldPath` waiting until `release`. */
async function start(heldPath, bindings = {}) {
  const held = [];
  let isHolding = true;
  const api = await mockApi(async ({ url }) => {
    if (isHolding && url === heldPath) await new Promise((resolve) => held.push(resolve));
    return { json: url === '/token' ? { access_token: 'the-access-token' } : [1] };
  });
  const { Miniflare } = createRequire(import.meta.url)('miniflare');
  const modulesRoot = join(project, 'build/shop');
  const worker = new Miniflare({
    modules: [{ type: 'ESModule', path: join(modulesRoot, 'worker.mjs') }],
    modulesRoot,
    compatibilityDate: '2026-04-01',
    cf: false,
    port: 0,
    unsafeDirectSockets: [{ port: 0 }],
    bindings: {
      BASE_URL: api.origin,
      CLIENT_ID: 'app',
      CLIENT_SECRET: 'the-client-secret',
      MCP_BEARER_TOKEN: BEARER,
      CALL_TIMEOUT_SECONDS: 10,
      ...bindings,
    },
  });
  onTestFinished(() => worker.dispose());
  const { origin } = await worker.unsafeGetDirectURL();
  const headers = { authorization: `Bearer ${BEARER}`, 'content-type': 'application/json' };
  const body = '{"action":"shop.order.list"}';
  const call = async () => (await fetch(`${origin}/api`, { method: 'POST', headers, body })).json();
  const begin = () =>
    request(`${origin}/api`, { method: 'POST', headers })
      .on('error', () => {})
      .end(body);
  async function release() {
    // Nothing shows when workerd has seen a caller leave.
    await new Promise((resolve) => setTimeout(resolve, 500));
    isHolding = false;
    for (const answer of held) answer();
  }
  return { call, begin, held, release };
}

test.each([
  ['one call is dropped while it fetches the token', '/token', 1],
  ["dropped calls hold all of a caller's connections", '/orders', 48],
])('later calls work after %s', async (_, path, count) => {
  const { call, begin, held, release } = await start(path);
  const begun = Array.from({ length: count }, begin);
  await until(() => expect(held).toHaveLength(count));
  for (const { socket } of begun) socket.resetAndDestroy();
  await release();
  expect(await call()).toEqual({ ok: true, data: [1] });
});

test('later calls work after one times out while it fetches the token', async () => {
  const { call, release } = await start('/token', { CALL_TIMEOUT_SECONDS: 2 });
  expect(await call()).toMatchObject({ error: { code: 'timeout' } });
  await release();
  expect(await call()).toEqual({ ok: true, data: [1] });
});
