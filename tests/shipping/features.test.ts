// An app holds only the plug-ins that it needs, and none of them needs one that it may lack.
import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { FEATURES, listPlugins, PLUGIN_NAMES } from '../../generator/model/plugins.js';
import { snapshot } from '../generate/shop.js';
import { startApi } from '../support/api.js';
import { BEARER, connect, textOf } from '../support/mcp.js';
import { capsmith, ROOT, read, runNode, scratchProject } from '../support/project.js';
import { typeErrors } from '../support/typecheck.js';

const api = await startApi(({ url }) => ({ json: { url } }));
afterAll(api.close);
const env = { BASE_URL: api.origin };

const createProject = (settings) =>
  scratchProject({
    'package.json': { type: 'module' },
    'manifests/shop/app.yaml': `name: shop\nversion: 1.0.0\napi: {}\n${settings}\n`,
    'manifests/shop/stock.yaml':
      'domain: stock\ncapabilities:\n  stock.item.list: { description: List., endpoint: GET /items }',
  });

/** Installs a copy of the toolkit in `project`, without the plug-ins that its app does not hold. */
async function installWithoutOthers(project) {
  const toolkit = join(project, 'node_modules/capsmith');
  for (const path of ['package.json', 'LICENSE', 'dist', 'schema', 'templates'])
    cpSync(join(ROOT, path), join(toolkit, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(toolkit, 'node_modules'), 'junction');
  const held = listPlugins(await loadApp(project, 'shop'));
  const others = PLUGIN_NAMES.filter((name) => !held.includes(name));
  for (const name of others) rmSync(join(toolkit, 'dist/plugins', name), { recursive: true });
  return { command: join(toolkit, 'dist/generator/main.js'), others };
}

async function expectToWorkAlone(project) {
  const { command, others } = await installWithoutOthers(project);
  const { code, stderr } = await runNode([command, 'build'], { cwd: project });
  expect(code, stderr).toBe(0);
  const docs = await runNode([command, 'docs', 'shop'], { cwd: project });
  expect(docs.code, docs.stderr).toBe(0);
  const client = await connect(join(project, 'build/shop/main.mjs'), { env });
  expect(textOf(await client.call('stock_item_list'))).toBe('{"url":"/items"}');
  return others;
}

test('every folder of plugins/ is listed', () => {
  expect(PLUGIN_NAMES.toSorted()).toEqual(readdirSync(join(ROOT, 'plugins')).sort());
});

describe('with features: []', () => {
  const project = createProject('features: []');
  const entry = join(project, 'build/shop/main.mjs');

  // A bundle follows every import, so one build with all of them gone answers for each.
  test('it builds, type-checks and answers with every other plug-in deleted', async () => {
    const others = await expectToWorkAlone(project);
    expect(others).toEqual(expect.arrayContaining([...Object.keys(FEATURES), 'aws', 'policy']));
    expect(await typeErrors(project)).toBe('');
  });

  test('its build is under 1.5 MB', () => {
    const texts = Object.values(snapshot(join(project, 'build/shop')));
    expect(texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0)).toBeLessThan(1_500_000);
  });

  test.each([
    ['search', 'MCP_TOOLS', 'search'],
    ['search', 'MCP_PINNED', 'stock.item.list'],
    ['scripts', 'MCP_SCRIPTS', 'on'],
    ['files', 'MCP_FILES_DIR', '.'],
    ['sign-in', 'MCP_SIGN_IN', 'api'],
    ['redis', 'STORE_URL', 'rediss://127.0.0.1:1'],
    ['sse', 'TRANSPORT', 'sse'],
  ])('without %s, %s stops it', async (feature, name, value) => {
    const { code, stderr } = await runNode([entry, 'mcp'], { env: { ...env, [name]: value } });
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`${name} needs the feature "${feature}"`),
    ]);
    expect(stderr).toContain('"features" in app.yaml');
  });

  test('a setting that needs no feature is taken', async () => {
    const settings = { MCP_TOOLS: 'all', MCP_SCRIPTS: 'off', MCP_FILES_DIR: '' };
    expect(await (await connect(entry, { env: { ...env, ...settings } })).tools()).toHaveLength(1);
  });
});

test.each(Object.keys(FEATURES))('%s works with the other features deleted', async (feature) => {
  await expectToWorkAlone(createProject(`features: [${feature}]`));
});

test('no module of the toolkit is marked as one that any bundler may drop', () => {
  // With that mark, esbuild leaves modules uninitialised in a bundle of one file, such as a Worker.
  expect(JSON.parse(read(ROOT, 'package.json')).sideEffects).toBeUndefined();
});

test('a misspelt feature is reported', async () => {
  await expect(loadApp(createProject('features: [serach]'), 'shop')).rejects.toThrow(
    /mean "search"/,
  );
});

test("a Worker's build holds no feature that needs Node", async () => {
  const project = createProject('');
  expect(await capsmith(project, 'build', '--target', 'worker')).toMatchObject({ code: 0 });
  const file = join(project, 'build/shop/worker.mjs');
  const { createTools, default: worker } = await import(pathToFileURL(file).href);
  const tools = await createTools({ env: { ...env, MCP_TOOLS: 'search', MCP_SCRIPTS: 'on' } });
  const names = tools.map(({ name }) => name);
  expect(names).toContain('catalog_capability_search');
  expect(names.filter((name) => name.includes('script'))).toEqual([]);
  await expect(createTools({ env: { ...env, MCP_FILES_DIR: '.' } })).rejects.toThrow(
    'MCP_FILES_DIR needs the feature "files", which a Worker cannot have.',
  );

  const request = new Request('https://tools.example.com/api', {
    method: 'POST',
    headers: { authorization: `Bearer ${BEARER}`, 'content-type': 'application/json' },
    body: '{"action":"stock.item.list"}',
  });
  const response = await worker.fetch(
    request,
    { ...env, MCP_BEARER_TOKEN: BEARER },
    { waitUntil() {} },
  );
  expect(await response.json()).toEqual({ ok: true, data: { url: '/items' } });
});
