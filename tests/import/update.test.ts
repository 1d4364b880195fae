import { existsSync, readdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { withKey, withoutKey } from '../../generator/update/manifest-edits.js';
import { recordSource } from '../../generator/update/source.js';
import { mockApi } from '../support/api.js';
import {
  CAPSMITH,
  capsmith,
  read,
  runNode,
  scratchProject,
  writeFiles,
} from '../support/project.js';
import { documentOf, object, projectOf, reply } from './documents.js';

const MANIFEST = 'manifests/shop/app.yaml';
const order = (fields) => reply(object({ id: { type: 'string' }, ...fields }));
const FIRST = documentOf({
  'GET /orders/{id}': order({ total: { type: 'number' } }),
  'DELETE /orders/{id}': {},
});
const SECOND = documentOf({
  'GET /orders/{id}': order({ total: { type: 'string' } }),
  'POST /orders': {},
});

const snapshot = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true }).map((path) => [
      path,
      statSync(join(root, path)).isFile() && read(root, path),
    ]),
  );

/** Serves `site.files` by path, and wants `site.token` if there is one. */
async function publish(files, token = undefined) {
  const site = { files };
  const { origin } = await mockApi(({ url, headers }) => {
    const json = site.files[url.split('?')[0]];
    if (token && headers.authorization !== `Bearer ${token}`) return { status: 401, json: {} };
    return json ? { json } : { status: 404, json: {} };
  });
  return Object.assign(site, { origin });
}

test('update fetches, regenerates, drops a needless approval and prints the changes', async () => {
  const [root, site] = [scratchProject(), await publish({ '/api.json': FIRST })];
  await capsmith(root, 'init', 'shop', '--from', `${site.origin}/api.json`, '--allow-destructive');
  site.files['/api.json'] = SECOND;
  const { code, stdout, stderr } = await capsmith(root, 'update', 'shop');
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('order.order.create: A write is exposed');
  expect(stdout).toContain('order.order.get: Its reply changes from number to string at total.');
  expect(stdout).toContain('order.order.delete: Removed.');
  expect(stderr).toContain('Removed the entry for order.order.delete');
  expect(read(root, 'manifests/shop/names.lock.json')).toContain('order.order.delete');
  expect((await capsmith(root, 'generate', '--check')).code).toBe(0);
});

test('a failed update leaves every file as it was', async () => {
  const site = await publish({ '/api.json': SECOND, '/empty.json': documentOf({}) });
  const limit = '  operations:\n    DELETE /orders/{id}: { risk: high }\n';
  const root = projectOf({}, limit, { 'openapi.json': FIRST });
  await capsmith(root, 'generate');
  const before = snapshot(root);
  for (const [from, cause] of [
    [[], /--from URL_OR_PATH/],
    [['--from', `${site.origin}/gone.json`], /answered 404/],
    [['--from', `${site.origin}/api.json`], /app.yaml:6:5: .* is no longer in it/],
  ]) {
    const { code, stderr } = await capsmith(root, 'update', 'shop', ...from);
    expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
    expect(snapshot(root)).toEqual(before);
  }
});

/** Sends the process `signal` once it has put a file in place whose path ends in `name`. */
const signalAfter = (name, signal) => `import fs from 'node:fs';
  import { syncBuiltinESMExports } from 'node:module';
  const rename = fs.renameSync;
  let isSent = false;
  fs.renameSync = (from, to) => {
    rename(from, to);
    if (to.endsWith('${name}') && !isSent) isSent = process.kill(process.pid, '${signal}');
  };
  syncBuiltinESMExports();`;

async function interruptUpdate(name, signal) {
  const site = await publish({ '/api.json': SECOND });
  const root = projectOf({}, `  source: ${site.origin}/api.json\n`, {
    'openapi.json': FIRST,
    'hook.mjs': signalAfter(name, signal),
  });
  await capsmith(root, 'generate');
  const before = snapshot(root);
  const run = await runNode(['--import', './hook.mjs', CAPSMITH, 'update', 'shop'], { cwd: root });
  return { root, before, run };
}

test.each(['.json', 'app.yaml', 'capabilities/order.ts'])(
  'Ctrl-C after writing %s leaves the whole update with its report, or none of it',
  async (name) => {
    const { root, before, run } = await interruptUpdate(name, 'SIGINT');
    if (!run.stdout.includes('A write is exposed')) expect(snapshot(root)).toEqual(before);
    expect((await capsmith(root, 'generate', '--check')).code).toBe(0);
  },
);

test.each(['app.yaml', 'capabilities/order.ts', 'names.lock.json'])(
  'after a kill on writing %s, nothing is built, and the next update tells every change',
  async (name) => {
    const { root } = await interruptUpdate(name, 'SIGKILL');
    expect(await capsmith(root, 'build')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Run "capsmith update shop" again'),
    });
    const { code, stdout } = await capsmith(root, 'update', 'shop');
    expect([code, stdout]).toEqual([0, expect.stringContaining('create: A write is exposed')]);
    expect((await capsmith(root, 'generate', '--check')).code).toBe(0);
    expect(Object.keys(snapshot(root)).filter((path) => /\.tmp$|unfinished/.test(path))).toEqual(
      [],
    );
  },
);

test('undoing an update keeps what the user has edited since, and all outside the app', async () => {
  const { root } = await interruptUpdate('names.lock.json', 'SIGKILL');
  writeFiles(root, { [MANIFEST]: `${read(root, MANIFEST)}# Mine.\n` });
  expect((await capsmith(root, 'update', 'shop')).stdout).toContain('1 wider');
  expect(read(root, MANIFEST)).toContain('# Mine.');

  const files = { 'manifests/shop/../../new.txt': { original: 'eA==', written: ['absent'] } };
  writeFiles(root, { 'manifests/shop/.unfinished-update.json': { version: 1, files } });
  expect((await capsmith(root, 'update', 'shop')).stderr).toContain('cannot be read');
  expect(existsSync(join(root, 'new.txt'))).toBe(false);
});

test('a document with no operations replaces nothing', async () => {
  const root = projectOf({ 'GET /orders': {} }, '', { 'empty.json': documentOf({}) });
  const before = snapshot(root);
  expect((await capsmith(root, 'update', 'shop', '--from', 'empty.json')).stderr).toContain(
    'no operations',
  );
  expect(snapshot(root)).toEqual(before);
});

test('--from records the source of a document in several files, and old parts go', async () => {
  const entry = (part) => ({ ...documentOf({}), paths: { '/orders': { $ref: part } } });
  const site = await publish({ '/v/api.json': entry('a.json'), '/v/a.json': { get: {} } });
  const root = projectOf({ 'GET /orders': {} });
  const own = read(root, 'openapi.json');
  await capsmith(root, 'update', 'shop', '--from', `${site.origin}/v/api.json`, '--fetch-refs');
  expect(parse(read(root, MANIFEST)).api).toEqual({
    openapi: 'openapi/api.json',
    source: `${site.origin}/v/api.json`,
    fetchRefs: true,
  });
  site.files = { '/v/api.json': entry('b/b.json'), '/v/b/b.json': { get: {}, post: {} } };
  expect((await capsmith(root, 'update', 'shop')).stdout).toContain('order.order.create');
  expect(existsSync(join(root, 'manifests/shop/openapi/a.json'))).toBe(false);
  expect(read(root, 'openapi.json')).toBe(own);
});

test("a link from outside the app's folder is left alone, even if it leads into it", async () => {
  const root = projectOf({ 'GET /orders': {} }, '', { 'second.json': SECOND });
  const own = read(root, 'openapi.json');
  renameSync(join(root, 'openapi.json'), join(root, 'manifests/shop/first.json'));
  symlinkSync(join(root, 'manifests/shop/first.json'), join(root, 'openapi.json'));
  const { code, stderr } = await capsmith(root, 'update', 'shop', '--from', 'second.json');
  expect(code, stderr).toBe(0);
  expect(read(root, 'openapi.json')).toBe(own);
});

test('a secret address and a credential come from variables, and are never written', async () => {
  const path = '/s/k3y9a8b7c6d5e4f3a2b1/api.json';
  const [root, site] = [scratchProject(), await publish({ [path]: FIRST }, 'document-secret')];
  const address = `${site.origin}${path}?sig=query-secret`;
  const env = { DOCUMENT_TOKEN: 'document-secret' };
  const run = (...args) => runNode([CAPSMITH, ...args], { cwd: root, env });
  await run('init', 'shop', '--from', address);
  expect((await run('update', 'shop')).stderr).toContain('Set SHOP_DOCUMENT_URL');
  env.SHOP_DOCUMENT_URL = address;
  site.files = {};
  const failed = await run('update', 'shop');
  expect(failed.stderr).toContain('SHOP_DOCUMENT_URL could not be fetched');
  site.files = { [path]: SECOND };
  const done = await run('update', 'shop');
  expect(done.stdout).toContain('order.order.create');
  expect(JSON.stringify([failed, done, snapshot(root)])).not.toMatch(/k3y9|-secret/);
});

test('a document in a package is copied again from there', async () => {
  const root = scratchProject({ 'node_modules/shop/api.json': FIRST });
  await capsmith(root, 'init', 'shop', '--from', 'node_modules/shop/api.json');
  expect(parse(read(root, MANIFEST)).api.source).toBe('../../node_modules/shop/api.json');
  writeFiles(root, { 'node_modules/shop/api.json': SECOND });
  const { stdout } = await capsmith(root, 'update', 'shop', '--format', 'json');
  expect(JSON.parse(stdout).wider).toMatchObject([{ capability: 'order.order.create' }]);
});

test.each([
  ['https://shop.example/swagger.v1.json#top', 'https://shop.example/swagger.v1.json'],
  ['https://shop.example/api-docs?group=orders', 'https://shop.example/api-docs?group=orders'],
  ['https://shop.example/api.json?k=hunter2', undefined],
  ['https://shop.example/123e4567-e89b-12d3-a456-426614174000/api.json', undefined],
])('%s is recorded as %s', (address, source) => {
  expect(recordSource({ root: '/', app: 'shop', key: 'main' }, address).source).toBe(source);
});

test.each([
  [
    'api:\r\n    openapi: a.json # ours\r\n    operations:\r\n        a.b.c:\r\n            approved: Yes.\r\n    # End\r\n    baseUrl: x\r\n',
    'api:\r\n    openapi: a.json # ours\r\n    source: https://a.example/b\r\n    # End\r\n    baseUrl: x\r\n',
  ],
  [
    'api: { openapi: a.json, operations: { a.b.c: { approved: Yes }, d.e.f: {} } }\n',
    'api: { openapi: a.json, source: "https://a.example/b", operations: { d.e.f: {} } }\n',
  ],
])('edits keep the layout of %j', (before, after) => {
  const edited = withKey(before, ['api'], 'source', 'https://a.example/b');
  expect(withoutKey(edited, ['api', 'operations', 'a.b.c'])).toBe(after);
});
