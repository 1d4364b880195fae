import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { copyDocument } from '../../generator/openapi/copy.js';
import { readDocument } from '../../generator/openapi/read.js';
import { mockApi } from '../support/api.js';
import { capsmith, scratchProject, writeFiles } from '../support/project.js';
import { HEAD, inputOf, listedInputs, notesOf, read, routesOf, taking } from './read.js';

const TREE = {
  'api/openapi.yaml': `${HEAD}paths: {$ref: paths/index.yaml}\ncomponents: {schemas: {$ref: ../common/index.yaml}}`,
  'api/paths/index.yaml': '/pets: {post: {$ref: "add%20pet.yaml"}}',
  'api/paths/add pet.yaml':
    'requestBody: {content: {application/json: {schema: {$ref: "../openapi.yaml#/components/schemas/Pet"}}}}',
  'common/index.yaml': 'Pet: {$ref: pet.json}',
  'common/pet.json': {
    properties: { name: { type: 'string' } },
    discriminator: { propertyName: 'kind', mapping: { cat: 'cat.yaml' } },
  },
  'common/cat.yaml': 'allOf: [{$ref: "index.yaml#/Pet"}, {properties: {lives: {type: integer}}}]',
  'api/unused.yaml': 'type: string',
};

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll('\\', '/'))
    .sort();

describe('several files', () => {
  test('references are followed from the file that holds them', async () => {
    const document = await read(TREE);
    expect(routesOf(document)).toEqual(['POST /pets']);
    expect(document.operations[0].place()).toEqual({
      file: 'api/paths/add pet.yaml',
      line: 1,
      column: 1,
    });
    expect(Object.keys(listedInputs(document).body.anyOf[0].properties)).toEqual([
      'name',
      'lives',
      'kind',
    ]);
    expect(document.files).toHaveLength(6);
    expect(notesOf(document)).toEqual([]);
  });

  test('a copy holds just the files in use, and reads the same', async () => {
    const [from, to] = [scratchProject(TREE), scratchProject()];
    const entry = await copyDocument(join(from, 'api/openapi.yaml'), to);
    expect(filesIn(to)).toEqual(Object.keys(TREE).slice(0, -1).sort());
    const [original, copy] = await Promise.all([read(TREE), readDocument(entry, { root: to })]);
    expect(inputOf(copy.operations[0])).toEqual(inputOf(original.operations[0]));
    await expect(copyDocument(join(from, 'api/openapi.yaml'), to)).rejects.toThrow(
      'already exists',
    );
  });

  test('a broken file is an error only when it is needed', async () => {
    const files = {
      'api.json': { ...taking({ $ref: 'body.yaml' }), 'x-sample': { $ref: 'sample.yaml' } },
      'sample.yaml': 'a: [',
    };
    expect((await read({ ...files, 'body.yaml': 'type: string' })).files).toHaveLength(3);
    await expect(read({ ...files, 'body.yaml': 'type: [' }).then(notesOf)).rejects.toThrow(
      /^body\.yaml:\d+:\d+: This cannot be read/,
    );
  });

  test("the user's other files stay out", async () => {
    const secret = { description: 'SECRET', type: 'service_account' };
    const root = scratchProject({
      '.env': 'description: SECRET',
      '.config/a.json': taking(secret),
      'keys.json': secret,
      'in/.env.yaml': secret,
    });
    symlinkSync(join(root, '.config/a.json'), join(root, 'in/link.json'));
    const references = [
      '../.env',
      '../.config/a.json',
      '../keys.json',
      '.env.yaml',
      'link.json',
      join(root, 'keys.json'),
      `file://${root}/keys.json`,
    ];
    const properties = Object.fromEntries(
      references.map(($ref, index) => [`p${index}`, { $ref, description: { $ref } }]),
    );
    const entry = join(root, 'in/api.json');
    writeFiles(root, { 'in/api.json': taking({ properties }) });
    const document = await readDocument(entry, { root });
    expect(Object.values(listedInputs(document))).toEqual(references.map(() => ({})));
    expect(notesOf(document)[0]).toContain('no part of an API description');
    const copy = scratchProject();
    await copyDocument(entry, copy);
    expect(filesIn(copy)).toEqual(['api.json']);
  });

  test('a missing entry is named', async () => {
    await expect(readDocument('gone.yaml', { root: scratchProject() })).rejects.toThrow(
      'gone.yaml: there is no such file',
    );
  });
});

describe('by URL', () => {
  test('only the document itself is fetched', async () => {
    const api = await mockApi(({ url }) =>
      url === '/docs/api?key=k'
        ? { headers: { 'content-encoding': 'gzip' }, body: gzipSync(JSON.stringify(spec)) }
        : { status: 404 },
    );
    const spec = {
      ...taking({ anyOf: [{ $ref: 'a.yaml' }, { $ref: `${api.origin}/b.yaml` }] }),
      servers: [{ url: '/v1' }],
    };
    const document = await readDocument(`${api.origin}/docs/api?key=k`, { root: '.' });
    expect(document.servers).toEqual([`${api.origin}/v1`]);
    expect(notesOf(document)).toEqual([
      expect.stringMatching(
        /\/docs\/api:1:\d+: A \$ref names a file that is not here.*--fetch-refs/,
      ),
      expect.stringMatching(/\/docs\/api:1:\d+: A \$ref to an address is never fetched/),
    ]);
    const entry = await copyDocument(`${api.origin}/docs/api?key=k`, scratchProject());
    expect(entry).toMatch(/openapi\.json$/);
    expect(JSON.parse(readFileSync(entry, 'utf8'))).toEqual(spec);
    expect(api.requests).toHaveLength(2);
  });

  test('asked to, a copy takes the files beside it, each once, and no other address', async () => {
    const api = await mockApi(({ url }) =>
      files[url] ? { body: JSON.stringify(files[url]) } : { status: 404 },
    );
    const files = {
      '/v1/docs/api.json': taking({
        anyOf: [{ $ref: '../my%20parts/a.json' }, { $ref: `${api.origin}/b.json` }],
      }),
      '/v1/my%20parts/a.json': {
        properties: { b: { $ref: 'b.yaml#/B' }, again: { $ref: 'a.json' } },
      },
      '/v1/my%20parts/b.yaml': {
        B: { type: 'string' },
        up: { $ref: '../docs/api.json#/info' },
        gone: { $ref: 'c.yaml' },
      },
    };
    const root = scratchProject();
    const entry = await copyDocument(`${api.origin}/v1/docs/api.json`, root, { fetchRefs: true });
    expect(api.requests.map(({ url }) => url)).toEqual([
      ...Object.keys(files),
      '/v1/my%20parts/c.yaml',
    ]);
    const copy = await readDocument(entry, { root });
    expect(copy.files).toEqual(
      ['docs/api.json', 'my parts/a.json', 'my parts/b.yaml'].map((path) => join(root, path)),
    );
  });

  test('serve says what it leaves out, and how to get it', async () => {
    const paths = { '/things': { $ref: 'things.json' } };
    const api = await mockApi(() => ({ body: JSON.stringify({ openapi: '3.1.0', paths }) }));
    const { code, stderr } = await capsmith(scratchProject(), 'serve', `${api.origin}/api`);
    expect(code).toBe(1);
    expect(stderr).toMatch(/--fetch-refs.*left out\. \("\/things"\)/s);
  });

  test('a schema in another file has its note before anything reads it', async () => {
    const api = await mockApi(() => ({ body: JSON.stringify(taking({ $ref: './thing.json' })) }));
    expect((await readDocument(`${api.origin}/api`, { root: '.' })).notes()[0].message).toContain(
      '--fetch-refs',
    );
  });

  test('a fetched file is never saved outside the folder', async () => {
    const api = await mockApi(() => ({
      body: JSON.stringify(taking({ $ref: '..%2F..%2Fa.json' })),
    }));
    const root = scratchProject();
    await expect(
      copyDocument(`${api.origin}/api`, join(root, 'a/b'), { fetchRefs: true }),
    ).rejects.toThrow('not a plain path');
    expect(readdirSync(root)).toEqual([]);
  });

  test('with no server, the API is where the document is', async () => {
    const api = await mockApi(() => ({ body: HEAD }));
    expect((await readDocument(`${api.origin}/docs/api.yaml`, { root: '.' })).servers).toEqual([
      `${api.origin}/`,
    ]);
  });

  test('a failure gives its status and leaves out the query', async () => {
    const api = await mockApi(() => ({ status: 403 }));
    await expect(readDocument(`${api.origin}/api?key=k`, { root: '.' })).rejects.toThrow(
      `${api.origin}/api could not be fetched: the server answered 403`,
    );
  });
});
