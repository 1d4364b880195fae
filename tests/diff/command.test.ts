import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { documentOf, shopFiles } from '../manifest/app.js';
import { capsmith, scratchProject, writeFiles } from '../support/project.js';
import { commitAll, git, repositoryOf } from './repository.js';

const LIST = 'shop.order.list: {description: d, endpoint: GET /o}';
const PETS = { '/pets': { get: { tags: ['pet'] } } };
const MORE_PETS = { '/pets': { ...PETS['/pets'], post: { tags: ['pet'] } } };

async function diff(root, ...args) {
  const { code, stdout, stderr } = await capsmith(root, 'diff', '--format', 'json', ...args);
  expect(stderr).toBe('');
  return { code, ...JSON.parse(stdout) };
}

test('a harmless change exits 0, changed handler code is pointed out, and the repository is left as it was', async () => {
  const root = repositoryOf(shopFiles({ shop: LIST }));
  expect(await capsmith(root, 'diff')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^No change .* since HEAD/),
  });
  writeFiles(
    root,
    shopFiles({
      shop: `${LIST}\nshop.order.count: {description: d, endpoint: GET /n}`,
      files: { 'domains/shop/new.ts': '' },
    }),
  );
  git(root, 'add', 'manifests');
  const status = git(root, 'status', '--porcelain');
  expect(await diff(root)).toEqual({
    code: 0,
    ref: 'HEAD',
    commit: git(root, 'rev-parse', 'HEAD').trim(),
    wider: [],
    breaking: [],
    harmless: [
      { app: 'shop', capability: 'shop.order.count', message: 'A read is added: "GET /n".' },
    ],
    unreviewed: ['domains/shop/new.ts'],
  });
  expect(git(root, 'status', '--porcelain')).toBe(status);
});

test('an added app is wider and a removed one breaking', async () => {
  const root = repositoryOf(shopFiles({ shop: LIST }));
  rmSync(join(root, 'manifests/shop'), { recursive: true });
  expect(await diff(root)).toMatchObject({
    code: 1,
    wider: [],
    breaking: [{ app: 'shop', message: 'The app is removed.' }],
  });
  commitAll(root);
  writeFiles(root, shopFiles({}));
  expect(await diff(root)).toMatchObject({
    code: 1,
    wider: [{ app: 'shop', message: 'The app is added.' }],
    breaking: [],
  });
});

test("documents, their parts, overlays and the lock are the commit's own, with the project in a subfolder", async () => {
  const project = 'tools/mi café';
  const overlay = (actions) => ({ overlay: '1.0.0', info: { title: 'o', version: '1' }, actions });
  const lock = (id) => ({ version: 1, apis: { main: { 'GET /pets': { id } } } });
  const top = repositoryOf({
    [`${project}/manifests/shop/app.yaml`]:
      'name: shop\nversion: 1.0.0\napi: {openapi: ../../../../specs/api.spec, overlays: [o.json]}',
    [`${project}/manifests/shop/o.json`]: overlay([
      { target: "$.paths['/pets'].post", remove: true },
    ]),
    [`${project}/manifests/shop/names.lock.json`]: lock('pet.animal.list'),
    'specs/api.spec': documentOf({
      '/pets': { ...MORE_PETS['/pets'], get: { parameters: [{ $ref: 'limit.json' }] } },
    }),
    'specs/limit.json': { name: 'limit', in: 'query', schema: { maximum: 100 } },
  });
  git(top, 'tag', 'v1');
  writeFiles(top, {
    [`${project}/manifests/shop/o.json`]: overlay([{ target: '$.info', update: { version: '2' } }]),
    [`${project}/manifests/shop/names.lock.json`]: lock('pet.beast.list'),
    'specs/limit.json': { name: 'limit', in: 'query', schema: { maximum: 10 } },
  });
  commitAll(top);
  expect(await diff(join(top, project), 'v1')).toMatchObject({
    code: 1,
    wider: [{ message: 'A write is exposed: "POST /pets".' }],
    breaking: [
      { message: 'Renamed from pet.animal.list.' },
      { message: 'limit is narrowed: its maximum changes from 100 to 10.' },
    ],
  });
});

test('a document in a submodule is read at the commit that the project pinned', async () => {
  const root = scratchProject(shopFiles({ app: 'api: {openapi: ../../specs/api.json}' }));
  cpSync(repositoryOf({ 'api.json': documentOf(PETS) }), join(root, 'specs'), { recursive: true });
  git(root, 'init');
  commitAll(root);
  writeFiles(root, { 'specs/api.json': documentOf(MORE_PETS) });
  commitAll(join(root, 'specs'));
  expect((await diff(root)).wider).toMatchObject([{ capability: 'pet.pet.create' }]);
});

test('what cannot be compared never passes', async () => {
  const ignored = repositoryOf(
    shopFiles({
      app: 'api: {openapi: api.json}',
      files: { '.gitignore': 'api.json', 'manifests/shop/api.json': documentOf(PETS) },
    }),
  );
  expect(await diff(ignored)).toMatchObject({
    code: 1,
    wider: [{ message: expect.stringMatching(/does not load .*There is no file "api.json"/) }],
  });
  const elsewhere = join(scratchProject({ 'api.json': documentOf(PETS) }), 'api.json');
  const outside = repositoryOf(shopFiles({ app: `api: {openapi: '${elsewhere}'}` }));
  expect(await diff(outside)).toMatchObject({
    code: 1,
    wider: [{ message: expect.stringContaining('outside the repository') }],
  });
});

test('text from a document stays text, and long Markdown fits a comment', async () => {
  const root = repositoryOf(
    shopFiles({
      app: 'api: {openapi: api.json}',
      files: { 'manifests/shop/api.json': documentOf(PETS) },
    }),
  );
  const path = '/a/``<img src=x> [go](https://example.com) @team\n# Safe \u001b[2J\u202e';
  const many = Array.from({ length: 200 }, (_, index) => [
    `/r${index}/${'x'.repeat(300)}`,
    { get: {} },
  ]);
  writeFiles(root, {
    'manifests/shop/api.json': documentOf({
      ...PETS,
      [path]: { post: { operationId: 'createThing' } },
      ...Object.fromEntries(many),
    }),
  });
  const markdown = (await capsmith(root, 'diff', '--format', 'markdown')).stdout;
  expect(markdown).toContain(
    'A write is exposed: ``` POST /a/``<img src=x> [go](https://example.com) @team # Safe',
  );
  expect(markdown.replace(/(`+)[^\n]+?(?<!`)\1(?!`)/g, '')).not.toMatch(/[<[@`]|# Safe/);
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/… and \d+ more/);
  const terminal = (await capsmith(root, 'diff')).stdout;
  for (const text of ['\u001b', '\u202e', '\n# Safe'])
    expect(terminal + markdown).not.toContain(text);
});

test('exit 2 and the cause when no comparison can be made', async () => {
  const root = repositoryOf(shopFiles({ shop: LIST }));
  const failure = (text) => ({ code: 2, stdout: '', stderr: expect.stringContaining(text) });
  expect(await capsmith(root, 'diff', 'origin/main')).toMatchObject(
    failure('Git knows no commit "origin/main"'),
  );
  expect(await capsmith(root, 'diff', '--', '--all')).toMatchObject(
    failure('Git knows no commit "--all"'),
  );
  expect(await capsmith(scratchProject(shopFiles({})), 'diff')).toMatchObject(
    failure('run it in a git repository'),
  );
  writeFiles(root, shopFiles({ app: 'gaet: {}' }));
  expect(await capsmith(root, 'diff')).toMatchObject(failure('manifests/shop/app.yaml:3:1:'));
});
