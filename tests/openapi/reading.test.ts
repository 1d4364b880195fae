import { describe, expect, test } from 'vitest';
import { ProblemsError } from '../../generator/problems.js';
import { HEAD, listedInputs, notesOf, read, routesOf, taking } from './read.js';

const withParameter = (schema) =>
  `${HEAD}paths:\n  /a:\n    get:\n      parameters:\n        - {name: v, in: query, schema: ${schema}}\n`;

describe('YAML', () => {
  test.each([
    [
      'dates',
      '{type: string, enum: [2020-01-02], example: 2020-01-02}',
      { type: 'string', enum: ['2020-01-02'], examples: ['2020-01-02'] },
    ],
    [
      'words',
      '{type: string, enum: [yes, no, on, true]}',
      { type: 'string', enum: ['yes', 'no', 'on', 'true'] },
    ],
    [
      'numerals',
      '{type: string, enum: [1.0, 1.10, 007, 1e3]}',
      { type: 'string', enum: ['1.0', '1.10', '007', '1e3'] },
    ],
    [
      'big integers',
      '{type: integer, example: 9007199254740993}',
      { type: 'integer', examples: ['9007199254740993'] },
    ],
    [
      'big choices',
      '{type: integer, enum: [9007199254740993]}',
      { type: 'integer', examples: ['9007199254740993'] },
    ],
    [
      'tags',
      '{type: string, example: !!binary aGk=, title: !own word}',
      { type: 'string', title: 'word', examples: ['aGk='] },
    ],
    [
      'merge keys',
      '{<<: {type: string, minLength: 1}, minLength: 2}',
      { type: 'string', minLength: 2 },
    ],
  ])('%s keep their meaning', async (_, schema, want) => {
    expect(listedInputs(await read({ 'api.yaml': withParameter(schema) })).v).toEqual(want);
  });

  test('a big integer in JSON keeps its digits', async () => {
    const text = JSON.stringify(taking({ type: 'integer', default: 'BIG' })).replace(
      '"BIG"',
      '9007199254740993',
    );
    expect(listedInputs(await read({ 'api.json': text })).body.default).toBe('9007199254740993');
  });

  test('a BOM, CRLF and document markers change nothing', async () => {
    const clean = withParameter('{type: string, description: "é 名"}');
    const saved = `\ufeff---\n${clean}---\n`.replaceAll('\n', '\r\n');
    expect(listedInputs(await read({ 'api.yaml': saved }))).toEqual(
      listedInputs(await read({ 'api.yaml': clean })),
    );
  });

  test('hundreds of aliases are read', async () => {
    const paths = Array.from({ length: 500 }, (_, index) => `  /a${index}: {get: *read}\n`).join(
      '',
    );
    expect(
      (await read({ 'api.yaml': `${HEAD}x-read: &read {summary: Read}\npaths:\n${paths}` }))
        .operations,
    ).toHaveLength(500);
  });

  test('an unquoted version keeps its zero', async () => {
    expect((await read({ 'api.yaml': 'swagger: 2.0\ninfo: {version: 1.10}' })).version).toBe(
      '1.10',
    );
  });
});

describe('refusals', () => {
  const laughs = Array.from(
    { length: 30 },
    (_, index) => `x-${index + 1}: &a${index + 1} [*a${index}, *a${index}]\n`,
  ).join('');
  const nested = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
  test.each([
    [
      'bad syntax',
      `${HEAD}paths:\n  /a: [\n  b: }`,
      /^api\.yaml:5:\d+: This cannot be read as YAML or JSON/,
    ],
    ['an empty file', '', /no "openapi" or "swagger" key/],
    ['another kind of file', 'name: thing', /no "openapi" or "swagger" key/],
    ['a web page', '<!doctype html>\n<style>a: b: c</style>', /web page/],
    [
      'another version',
      'info: {}\nopenapi: 4.0.0',
      /^api\.yaml:2:1: Version 4\.0\.0 is not supported/,
    ],
    ['two documents', `${HEAD}---\n${HEAD}`, /several YAML documents/],
    ['alias expansion', `${HEAD}x-0: &a0 [a]\n${laughs}`, /aliases add more than 2000000/],
    ['a circular alias', `${HEAD}x-a: &a [*a]`, /nested more than 200/],
    ['deep YAML', `${HEAD}x-a: ${nested}`, /nested more than 200/],
    ['deep JSON', `{"openapi": "3.0.0", "x-a": ${nested}}`, /nested more than 200/],
  ])('%s', async (_, text, message) => {
    const error = await read({ 'api.yaml': text }).catch((caught) => caught);
    expect(error).toBeInstanceOf(ProblemsError);
    expect(error.message).toMatch(message);
  });

  test('a chain of schemas is read up to its limit, and refused past it', async () => {
    const link = (index) => ({
      allOf: [{ $ref: `#/components/schemas/S${index + 1}` }],
      properties: { [`p${index}`]: {} },
    });
    const chain = async (length) => {
      const schemas = Object.fromEntries(
        Array.from({ length }, (_, index) => [`S${index}`, link(index)]),
      );
      return (
        await read({ 'api.json': taking({ $ref: '#/components/schemas/S0' }, schemas) })
      ).operations[0].shape().inputs;
    };
    expect(await chain(100)).toHaveLength(100);
    await expect(chain(2000)).rejects.toThrow(
      /^api\.json:\d+:\d+: This schema builds on a chain of over 100/,
    );
  });

  test('a comment in JSON', async () => {
    await expect(
      read({ 'api.json': '{"openapi": "3.0.0",\n  // Ours.\n  "paths": {}}' }),
    ).rejects.toThrow(/^api\.json:2:3: This is not valid JSON/);
  });

  test('a server variable that no server has', async () => {
    const files = {
      'api.yaml': `${HEAD}servers: [{url: "https://{region}.example.com", variables: {region: {default: us}}}]`,
    };
    await expect(read(files, { serverVariables: { regoin: 'eu' } })).rejects.toThrow(
      'Did you mean "region"?',
    );
    expect((await read(files, { serverVariables: { region: 'eu' } })).servers).toEqual([
      'https://eu.example.com',
    ]);
  });
});

describe('operations', () => {
  test('none is dropped in silence', async () => {
    const document = await read({
      'api.yaml': `${HEAD}paths:
  /a:
    get: {summary: First}
    get: {summary: Second}
    POST: {}
    put: {$ref: "#/nowhere"}
    gett: {responses: {}}
    query: {callbacks: {done: {}}}
    additionalOperations: {LINK: {}}
  /b: {$ref: "https://127.0.0.1:1/b.yaml"}
  c: {$ref: "#/components/pathItems/C", delete: {}}
  x-note: {get: {}}
webhooks:
  made: {post: {}}
components:
  pathItems:
    C: {head: {}}
`,
    });
    expect(routesOf(document)).toEqual([
      'GET /a',
      'POST /a',
      'QUERY /a',
      'LINK /a',
      'HEAD /c',
      'DELETE /c',
    ]);
    expect(notesOf(document)).toEqual([
      expect.stringMatching(/^api\.yaml:6:5: A key appears twice/),
      expect.stringMatching(/^api\.yaml:9:5: An operation has no HTTP method.*"gett \/a"/),
      expect.stringMatching(/^api\.yaml:8:5: A \$ref leads nowhere.*"#\/nowhere"/),
      expect.stringMatching(
        /^api\.yaml:8:5: An operation or a path cannot be read.*"PUT \/a", "\/b"/,
      ),
      expect.stringMatching(/^api\.yaml:12:3: A \$ref to an address is never fetched/),
      expect.stringMatching(/^api\.yaml:13:3: A path is not written as/),
      expect.stringMatching(/^api\.yaml:16:3: Webhooks and callbacks.*"made", "done"/),
    ]);
  });

  test('one note stands for every fault of its kind', async () => {
    const paths = Object.fromEntries(
      Array.from({ length: 50 }, (_, index) => [`/a/{p${index}}`, { get: {} }]),
    );
    const document = await read({ 'api.json': { openapi: '3.0.0', paths } });
    expect(notesOf(document)).toEqual([
      expect.stringMatching(
        /^api\.json:5:8: A path parameter is not declared.*\(50 places: "p0", .*…\)$/,
      ),
    ]);
  });

  const list = { type: 'array', items: {} };
  test.each([
    [list, 'list'],
    [{ properties: { data: list, object: {} } }, 'list'],
    [{ allOf: [{ properties: { total_count: {} } }, { properties: { runners: list } }] }, 'list'],
    [{ properties: { id: {}, items: list } }, 'other'],
    [{ properties: { name: {}, tags: list } }, 'other'],
    [undefined, 'unknown'],
  ])('the reply %j is %s', async (schema, kind) => {
    const responses = { 200: { content: { 'application/json': { schema } } } };
    const document = await read({
      'api.json': { openapi: '3.0.0', paths: { '/a': { get: { responses } } } },
    });
    expect(document.operations[0].reply()).toBe(kind);
  });

  test('a reply keeps read-only properties and loses write-only ones', async () => {
    const properties = { id: { readOnly: true }, pin: { writeOnly: true } };
    const spec = taking(
      { $ref: '#/components/schemas/Badge' },
      { Badge: { properties, required: ['id', 'pin'] } },
    );
    const { post } = spec.paths['/things'];
    post.responses = { '2XX': { ...post.requestBody, headers: { Link: {} } } };
    const document = await read({ 'api.json': spec }, { definitionPrefix: 'hr.' });
    expect(document.operations[0].shape()).toMatchObject({
      output: { $ref: '#/$defs/hr.Badge' },
      responseHeaders: ['link'],
    });
    expect(document.outputDefinitions('hr.Badge')).toEqual({
      properties: { id: {} },
      required: ['id'],
    });
    expect(document.inputDefinitions('hr.Badge')).toEqual({
      properties: { pin: {} },
      required: ['pin'],
    });
  });
});

test('credentials read variables of their own API', async () => {
  const securitySchemes = {
    session: { type: 'apiKey', in: 'cookie', name: 'sid' },
    machine: {
      type: 'oauth2',
      flows: { clientCredentials: { tokenUrl: 'https://example.com/token' } },
    },
    certificate: { type: 'mutualTLS' },
  };
  const security = [{ session: [] }, { machine: ['read'], certificate: [] }];
  const spec = {
    openapi: '3.1.0',
    security,
    components: { securitySchemes },
    paths: { '/a': { get: {} } },
  };
  const document = await read({ 'api.json': spec }, { variablePrefix: 'HR_' });
  expect(document.security).toEqual([['machine'], ['session']]);
  expect(document.credentials).toEqual({
    machine: {
      type: 'oauth2',
      variable: 'HR_TOKEN',
      tokenUrl: 'https://example.com/token',
      scopes: ['read'],
      clientIdVariable: 'HR_CLIENT_ID',
      clientSecretVariable: 'HR_CLIENT_SECRET',
    },
    session: { type: 'key', in: 'cookie', name: 'sid', variable: 'HR_TOKEN_SESSION' },
  });
  expect(notesOf(document)).toEqual([
    expect.stringContaining('not supported, so nothing is sent for it. ("certificate")'),
  ]);
});

test('the most used header scheme is the main one, and a second bearer token has its own variable', async () => {
  const bearer = { type: 'http', scheme: 'bearer' };
  const securitySchemes = { admin: bearer, user: bearer, login: { type: 'oauth2' } };
  const paths = Object.fromEntries(
    ['admin', 'user', 'user', 'login'].map((name, index) => [
      `/${index}`,
      { get: { security: [{ [name]: [] }] } },
    ]),
  );
  const { credentials } = await read({
    'api.json': { openapi: '3.0.0', paths, components: { securitySchemes } },
  });
  expect(credentials).toMatchObject({
    user: { variable: 'TOKEN' },
    login: { variable: 'TOKEN' },
    admin: { variable: 'TOKEN_ADMIN' },
  });
});

test('a key that only a few operations take is an argument', async () => {
  const paths = {
    '/a': { get: {} },
    '/b': { get: {} },
    '/keys': { delete: { parameters: [{ name: 'api_key', in: 'query' }] } },
  };
  const document = await read({ 'api.json': { openapi: '3.0.0', paths } });
  expect(document.operations[2].shape().inputs).toMatchObject([{ name: 'api_key' }]);
});

test('a key that most operations take is a credential, whatever their order', async () => {
  const parameters = [{ name: 'api_key', in: 'query' }];
  const paths = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => [
      `/things${index}`,
      { get: {}, put: { parameters }, post: { parameters } },
    ]),
  );
  const document = await read({ 'api.json': { openapi: '3.0.0', paths } });
  expect(document.operations[1].shape()).toMatchObject({ inputs: [] });
  expect(document.credentials).toEqual({
    query_api_key: { type: 'key', in: 'query', name: 'api_key', variable: 'TOKEN' },
  });
});
