// One app on hosts other than Node: its Worker build in a real workerd, and its usual build on Deno
// and Bun.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { respond, SHOP } from '../../embed/shop.js';
import { startApi } from '../../support/api.js';
import { BEARER, connectTo, textOf } from '../../support/mcp.js';
import { capsmith, cleanEnv, scratchProject, writeFiles } from '../../support/project.js';
import { condaProgram, npmPackages, runProgram } from '../programs.js';

const project = scratchProject(SHOP);
const api = await startApi((request) =>
  request.url.includes('state=paid')
    ? { json: { echo: request.headers.authorization } }
    : respond(request),
);
afterAll(api.close);
const env = { BASE_URL: api.origin, TOKEN: 'the-api-secret', MCP_BEARER_TOKEN: BEARER };

describe('in workerd', () => {
  const workers = [];
  async function startWorker(bindings) {
    const { Miniflare } = createRequire(import.meta.url)('miniflare');
    const modulesRoot = join(project, 'build/shop');
    const modules = [{ type: 'ESModule', path: join(modulesRoot, 'worker.mjs') }];
    const worker = new Miniflare({
      modules,
      modulesRoot,
      compatibilityDate: '2026-04-01',
      cf: false,
      port: 0,
      bindings,
    });
    workers.push(worker);
    return (await worker.ready).origin;
  }
  beforeAll(async () => {
    npmPackages(import.meta.dirname);
    expect(await capsmith(project, 'build', '--target', 'worker')).toMatchObject({ code: 0 });
  });
  afterAll(() => Promise.all(workers.map((worker) => worker.dispose())));

  test.each(['v1', 'v2'])('the %s client does a whole job', async (client) => {
    const app = await connectTo(`${await startWorker({ ...env, API_RETRIES: 1 })}/mcp`, { client });
    const text = async (...call) => textOf(await app.call(...call));
    expect(await app.tools()).toHaveLength(4);
    expect(await text('sales_order_create', { amount: 1.5, code: 'AB' })).toContain(
      '{"amount":1.5,"code":"AB"}',
    );
    expect(await text('sales_order_create', { amount: 1, code: 'ab' })).toContain('pattern');
    expect(await text('sales_order_list', { jmespath: '[].amount' })).toContain('[1,2]');
    expect(await text('sales_order_list', { state: 'paid' })).toContain('Bearer [masked]');
    const totals = await Promise.all(Array.from({ length: 20 }, () => text('sales_total_get')));
    expect(new Set(totals)).toEqual(new Set(['{"total":7}']));
  });

  test('search works, and a person confirms a high-risk call', async () => {
    const onQuestion = () => ({ action: 'accept', content: { confirm: true } });
    const app = await connectTo(`${await startWorker({ ...env, MCP_TOOLS: 'search' })}/mcp`, {
      onQuestion,
    });
    expect(textOf(await app.call('catalog_capability_search', { query: 'pay out' }))).toContain(
      'sales.payout.execute',
    );
    const result = await app.call('catalog_capability_execute', { id: 'sales.payout.execute' });
    expect([result.isError, api.requests.at(-1).url]).toEqual([undefined, '/payouts']);
  });

  test('an issuer that was down is asked again', async () => {
    const issuer = await startApi(() => ({ status: 503 }));
    onTestFinished(issuer.close);
    const origin = await startWorker({
      BASE_URL: api.origin,
      MCP_OAUTH_ISSUER: issuer.origin,
      MCP_PUBLIC_URL: 'https://tools.example.com/mcp',
    });
    const headers = { authorization: `Bearer ${btoa('{"alg":"ES256"}')}.e30.AA` };
    const call = async () => (await fetch(`${origin}/api`, { method: 'POST', headers })).status;
    expect(await call()).toBe(503);
    const asked = issuer.requests.length;
    await expect
      .poll(() => call().then(() => issuer.requests.length), { timeout: 5000, interval: 500 })
      .toBeGreaterThan(asked);
  });

  test('it serves nobody without tokens', async () => {
    const origin = await startWorker({ BASE_URL: api.origin });
    expect((await fetch(`${origin}/api`, { method: 'POST' })).status).toBe(500);
  });
});

describe.each([
  ['deno', ['run', '--allow-all']],
  ['bun', ['run']],
])('on %s', (name, words) => {
  const run = (...more) =>
    runProgram(condaProgram(name), [...words, ...more], {
      cwd: project,
      env: cleanEnv({ ...env, DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' }),
    });
  beforeAll(() => capsmith(project, 'build'));

  test('the CLI runs', async () => {
    expect(await run('build/shop/main.mjs', 'sales', 'total', 'get')).toMatchObject({
      code: 0,
      stdout: '{"total":7}\n',
    });
  });

  test('the fetch handler answers', async () => {
    writeFiles(project, {
      'embed.mjs': `import { createHandler } from './build/shop/service.mjs';
        const handler = createHandler();
        const headers = { authorization: 'Bearer ${BEARER}', 'content-type': 'application/json' };
        const request = new Request('http://localhost/api', { method: 'POST', headers, body: '{"action":"sales.total.get"}' });
        console.log(await (await handler.fetch(request)).text());
        await handler.close();`,
    });
    expect(await run('embed.mjs')).toMatchObject({
      code: 0,
      stdout: '{"ok":true,"data":{"total":7}}\n',
    });
  });
});
