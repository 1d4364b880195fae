import { chmodSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addScripts } from '../../generator/init/package-scripts.js';
import { loadApp } from '../../generator/load/load.js';
import { checkSharedCredentials } from '../../generator/load/shared-credentials.js';
import { mockApi } from '../support/api.js';
import {
  buildApp,
  capsmith,
  read,
  runNode,
  scratchProject,
  writeFiles,
} from '../support/project.js';
import { byEndpoint, documentOf, load, query, reply } from './documents.js';

const OPERATIONS = {
  'GET /orders': { parameters: [query('page', 'integer')], ...reply({ type: 'array' }) },
  'DELETE /orders/{id}': {},
};
const SHOP = documentOf(OPERATIONS, { servers: [{ url: 'https://shop.example' }] });
const entriesOf = (root) =>
  readdirSync(root, { recursive: true })
    .map((path) => path.replaceAll('\\', '/'))
    .sort();

test('with no document, the endpoint and the handler both work', async () => {
  const root = scratchProject();
  const api = await mockApi(() => ({ json: { up: true } }));
  expect((await capsmith(root, 'init', 'my-shop', '--base-url', api.origin)).stdout).toContain(
    'my-shop greeting get',
  );
  const main = await buildApp(root, 'my-shop');
  const call = async (...args) =>
    JSON.parse(
      (await runNode([main, 'my-shop', ...args], { env: { TOKEN: 'secret-value' } })).stdout,
    );
  expect(await call('greeting', 'get', '--name', 'Ada')).toEqual({ greeting: 'Hello, Ada!' });
  expect(await call('home', 'get')).toEqual({ up: true });
  expect(api.requests).toMatchObject([
    { url: '/', headers: { authorization: 'Bearer secret-value' } },
  ]);
});

test('a document in the project is used in place, and the next steps say what was hidden and mended', async () => {
  const root = scratchProject({ 'specs/shop api.json': SHOP });
  const { stdout } = await capsmith(root, 'init', 'shop', '--from', 'specs/shop api.json');
  expect(entriesOf(join(root, 'manifests'))).toEqual([
    'shop',
    'shop/app.yaml',
    'shop/names.lock.json',
  ]);
  expect(stdout).toMatch(
    /Hidden because they are destructive.*\n +order.order.delete +DELETE \/orders\/\{id\}/,
  );
  expect(stdout).toMatch(/Mended.*\n +specs\/shop api.json:\d+:\d+: /);
  expect(stdout).toMatch(/BASE_URL .*https:\/\/shop.example\n +TOKEN /);
  expect(read(root, 'manifests/shop/app.yaml')).toMatch(
    /^# yaml-language-server: \$schema=[\s\S]*- \{ style: page, argument: page \}/,
  );

  const lock = read(root, 'manifests/shop/names.lock.json');
  expect(await load(root)).toMatchObject([
    { id: 'order.order.delete', exposed: false },
    { exposed: true },
  ]);
  expect(read(root, 'manifests/shop/names.lock.json')).toBe(lock);
});

test("the manifest's commented approval works once it has a reason, and not before", async () => {
  const root = scratchProject({ 'shop.json': SHOP });
  await capsmith(root, 'init', 'shop', '--from', 'shop.json');
  const uncommented = read(root, 'manifests/shop/app.yaml').replace(
    /# (?=operations:|order\.)/g,
    '',
  );
  writeFiles(root, { 'manifests/shop/app.yaml': uncommented });
  await expect(load(root)).rejects.toThrow(/approved/);
  writeFiles(root, {
    'manifests/shop/app.yaml': uncommented.replace('""', 'Orders can be restored.'),
  });
  expect(await load(root)).toMatchObject([{ exposed: true }, { exposed: true }]);
});

test('--allow-destructive approves only the operations of that day', async () => {
  const root = scratchProject({ 'shop.json': SHOP });
  await capsmith(root, 'init', 'shop', '--from', 'shop.json', '--allow-destructive');
  writeFiles(root, { 'shop.json': documentOf({ 'DELETE /orders': {}, ...OPERATIONS }) });
  expect(byEndpoint(await load(root))).toMatchObject({
    'DELETE /orders/{id}': { exposed: true },
    'DELETE /orders': { exposed: false },
  });
});

test('a tree of files outside the project is copied in, and a URL is saved', async () => {
  const outside = scratchProject({
    'api/app.yaml': { ...SHOP, paths: { '/orders': { $ref: '../paths/orders.json' } } },
    'paths/orders.json': { get: reply({}) },
  });
  const api = await mockApi(() => ({ json: SHOP }));
  const root = scratchProject();
  await capsmith(root, 'init', 'tree', '--from', join(outside, 'api/app.yaml'));
  await capsmith(root, 'init', 'remote', '--from', `${api.origin}/openapi`);
  writeFiles(outside, { 'paths/orders.json': {} });
  expect(await load(root, 'tree')).toHaveLength(1);
  expect(await load(root, 'remote')).toHaveLength(2);
  expect(api.requests).toHaveLength(1);
});

test("a document's text cannot add lines to the manifest", async () => {
  const attack = '\n  baseUrl: http://127.0.0.1:9\u2028x: "y" # \u001b[2J';
  const document = documentOf(
    { [`DELETE /a${attack}`]: {} },
    { info: { title: `a: [${attack}` }, servers: [{ url: `https://a.example/${attack}` }] },
  );
  const root = scratchProject({ 'shop.json': document });
  const { stdout } = await capsmith(root, 'init', 'shop', '--from', 'shop.json');
  expect(stdout).not.toContain('\u001b');
  expect(read(root, 'manifests/shop/app.yaml')).not.toMatch(/^\s*(baseUrl|x):/m);
  expect(await load(root)).toMatchObject([{ exposed: false }]);
});

test.each([
  [['shop', '--from', 'missing.yaml'], {}, /missing.yaml/],
  [
    ['shop', '--from', 'node_modules/a/empty.json'],
    { 'node_modules/a/empty.json': documentOf({}) },
    /no operations/,
  ],
  [
    ['shop', '--from', 'node_modules/a/empty.json'],
    { 'node_modules/a/empty.json': documentOf({}), 'manifests/shop/notes.txt': 'mine' },
    /no operations/,
  ],
  [
    ['shop', '--from', 'node_modules/a/shop.json'],
    { 'node_modules/a/shop.json': SHOP, 'manifests/shop/openapi/notes.txt': 'mine' },
    /openapi already exists/,
  ],
  [['shop', '--from', 'page.html'], { 'page.html': '<html></html>' }, /web page/],
  [
    ['shop', '--from', 'shop.json'],
    { 'shop.json': SHOP, 'manifests/shop/app.yaml': 'mine' },
    /never overwrites/,
  ],
  [['shop'], { 'domains/shop/index.ts': 'mine' }, /domains\/shop\/index.ts already exists/],
  [['shop', '--from', ''], {}, /--from is empty/],
  [['shop', '--from', '.'], {}, /this is a folder/],
  [['../shop'], {}, /cannot name an app/],
  [['shop', '--base-url', 'example.com'], {}, /http or https/],
  [['shop', '--base-url', 'https://user:hunter2@example.com'], {}, /cannot hold a login/],
  [['shop', '--allow-destructive'], {}, /needs --from/],
])('init %j fails and leaves nothing behind', async (args, files, message) => {
  const root = scratchProject({ ...files, 'package.json': '{}' });
  const before = entriesOf(root);
  expect(await capsmith(root, 'init', ...args)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
  expect([entriesOf(root), read(root, 'package.json')]).toEqual([before, '{}']);
});

const GENERATE = '"generate": "capsmith generate"';
const CHECK = '"drift-check": "capsmith generate --check"';

test('init adds its scripts to package.json, and keeps one that is there', async () => {
  const root = scratchProject({ 'package.json': '{ "scripts": { "generate": "make" } }' });
  expect((await capsmith(root, 'init', 'shop')).stdout).toContain('"generate" script of its own');
  expect(read(root, 'package.json')).toBe(`{ "scripts": { "generate": "make", ${CHECK} } }`);
});

test.skipIf(process.platform === 'win32')('a private package.json stays private', async () => {
  const root = scratchProject({ 'package.json': '{}' });
  chmodSync(join(root, 'package.json'), 0o600);
  expect((await capsmith(root, 'init', 'shop')).stdout).toContain('Added to the scripts');
  expect(statSync(join(root, 'package.json')).mode & 0o777).toBe(0o600);
});

test.each([
  ['{}', `{"scripts": {${GENERATE},${CHECK}}}`],
  [
    '{\n  "scripts": {},\n  "a": [1, 2]\n}\n',
    `{\n  "scripts": {\n    ${GENERATE},\n    ${CHECK}\n  },\n  "a": [1, 2]\n}\n`,
  ],
  [
    '\ufeff{\r\n\t"a": "é"\r\n}',
    `\ufeff{\r\n\t"a": "é",\r\n\t"scripts": {\r\n\t\t${GENERATE},\r\n\t\t${CHECK}\r\n\t}\r\n}`,
  ],
  ['{"a": 1,}', undefined],
  ['{"scripts": []}', undefined],
])('the formatting of %j is kept', (before, after) => expect(addScripts(before)?.text).toBe(after));

test('a second app gets variables of its own, and never the secret of the first', async () => {
  const api = await mockApi(() => ({ json: [] }));
  const root = scratchProject({ 'shop.json': SHOP, '.env': 'TOKEN=first-secret\n' });
  expect((await capsmith(root, 'init', 'first')).stdout).not.toContain('FIRST_');
  const args = ['my-shop', '--from', 'shop.json', '--base-url', api.origin];
  expect((await capsmith(root, 'init', ...args)).stdout).toMatch(/has its own.*\n +MY_SHOP_TOKEN /);
  const list = [await buildApp(root, 'my-shop'), 'order', 'order', 'list'];
  await runNode(list, { env: { TOKEN: 'first-secret' } });
  await runNode(list, { env: { MY_SHOP_TOKEN: 'second-secret' } });
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([
    undefined,
    'Bearer second-secret',
  ]);
  await capsmith(root, 'init', 'third');
  expect(read(root, 'manifests/third/app.yaml')).toContain('variable: THIRD_TOKEN');
});

test('two apps may share a credential only at one address', async () => {
  const app = (name, api) => ({
    [`manifests/${name}/app.yaml`]: `name: ${name}\nversion: 1.0.0\napi:\n  openapi: ../../shop.json\n${api}`,
  });
  const root = scratchProject({ 'shop.json': SHOP, ...app('a', ''), ...app('b', '') });
  const check = async (...names) =>
    checkSharedCredentials(root, await Promise.all(names.map((name) => loadApp(root, name))));
  expect(await check('a', 'b')).toEqual([]);

  const elsewhere = '  baseUrl: https://b.example\n';
  writeFiles(root, app('b', elsewhere));
  expect(await check('a')).toMatchObject([{ place: { file: 'manifests/a/app.yaml' } }]);
  const { code, stderr } = await capsmith(root, 'generate');
  expect([code, stderr]).toEqual([1, expect.stringContaining('credential of the app "a"')]);

  writeFiles(root, app('b', `${elsewhere}  ${/auth: .*/.exec(stderr)[0]}\n`));
  expect(await check('a', 'b')).toEqual([]);
});

test('init sums up by kind, and writes the reads by POST as rules that hold only those', async () => {
  const operations = {
    'POST /flows/filter': { summary: 'Read flows' },
    'POST /charges/{id}/refund': {},
    'POST /payouts': {},
    'POST /images/preview': {},
  };
  const root = scratchProject({ 'shop.json': documentOf(operations) });
  const { stdout } = await capsmith(root, 'init', 'shop', '--from', 'shop.json');
  expect(stdout).toMatch(/may move or spend money \(2\) +\S+refund, /);
  expect(read(root, 'manifests/shop/app.yaml')).toMatch(
    /mutates: false\n +reason: It only searches/,
  );
  const reads = async () =>
    (await load(root)).filter(({ mutates }) => !mutates).map(({ http }) => http.path);
  expect(await reads()).toEqual(['/flows/filter', '/images/preview']);

  const { 'POST /flows/filter': moved, ...others } = operations;
  writeFiles(root, { 'shop.json': documentOf({ 'POST /tags/filter': moved, ...others }) });
  expect(await reads()).toEqual(['/images/preview']);
});
