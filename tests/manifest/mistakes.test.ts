import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { capsmith, scratchProject } from '../support/project.js';
import { documentOf, loadShop, mistakesIn, shopFiles } from './app.js';

const entry = (keys, id = 'shop.order.list') => ({ shop: `${id}: {description: d, ${keys}}` });
const get = (keys) => entry(`endpoint: GET /o, ${keys}`);
const post = (keys) => entry(`endpoint: POST /o, ${keys}`, 'shop.order.create');
const SECRET = 'sk-live-51Habcdefghijklmnop';
const session = (keys) => ({
  app: `api: {auth: {a: {type: session, endpoint: POST /in, form: {pw: {variable: PW}}, ${keys}}}}`,
});
const imported = (api) => ({
  app: `api: {openapi: api.json, ${api}}`,
  files: {
    'manifests/shop/api.json': documentOf({
      '/pets': { get: { operationId: 'listPets', tags: ['pet'] } },
    }),
  },
});

describe('each mistake gets one message, with its place and the way to mend it', () => {
  test.for([
    [
      entry('endpont: GET /o'),
      'shop.yaml:3:37: "endpont" is not a known key here. Did you mean "endpoint"?',
    ],
    [get('input: {a: {type: string, minLenght: 1}}'), 'Did you mean "minLength"?'],
    [get('input: {a: intger}'), 'Did you mean "integer"?'],
    [get('input: {a: {type: string, nullable: true}}'), 'type: [string, null]'],
    [get('input: {a: {description: one, two three}}'), 'holds a comma in quotes'],
    [get('input: {a: {pattern: "("}}'), 'regular expression'],
    [get('input: {a: {pattern: "/^a$/"}}'), 'no slashes'],
    [
      get('input: {a: {type: integer, default: ten}}'),
      'does not fit its own schema: default must be integer',
    ],
    [get('input: {a: {minimum: 5, maximum: 1}}'), 'no value fits'],
    [get('output: {properties: {name: string}, required: [nme]}'), 'Did you mean "name"?'],
    [
      { ...get('output: {$ref: ordr}'), app: 'schemas: {order: object}' },
      'no shared schema "ordr". Did you mean "order"?',
    ],
    [
      { app: 'schemas: {a: {anyOf: [string, {$ref: a}]}}' },
      'app.yaml:3:11: The schema "a" is defined as itself',
    ],
    [{ shop: 'shop.order.list: {endpoint: GET /o}' }, 'lacks "description"'],
    [entry('title: t'), 'needs either "endpoint: METHOD /path" or "handler: true"'],
    [get('handler: true'), 'and not both'],
    [entry('endpoint: get orders'), 'such as GET /users/{id}'],
    [entry('endpoint: GET /a/../b'), "below the API's address"],
    [entry('endpoint: "GET /a/{b"'), 'brace'],
    [entry('endpoint: GET /a/:id'), 'Write the placeholder :id as {id}'],
    [entry('endpoint: GET /a#b'), 'never sent'],
    [
      get('input: {type: object, properties: {a: string}, required: [a]}'),
      'put the arguments straight under it',
    ],
    [
      { files: { 'manifests/shop/app.yaml': 'name:\u00a0shop\nversion: 1.0.0' } },
      'no-break or wide space',
    ],
    [get('mutates: yes'), 'must be true or false'],
    [get('surfaces: [mpc]'), 'Did you mean "mcp"?'],
    [entry('endpoint: GET /o', 'shop.order.lsit'), '"lsit" is not an action. Did you mean "list"?'],
    [entry('endpoint: GET /o', 'shop.Order.list'), 'lower snake_case'],
    [entry('endpoint: GET /o', 'store.order.list'), 'in the file of the domain "shop"'],
    [entry('endpoint: GET /o', `shop.${'o'.repeat(55)}.list`), 'longer than 64'],
    [
      {
        files: {
          'manifests/shop/m.yaml':
            'domain: mcp\ncapabilities: {mcp.a.get: {description: d, endpoint: GET /}}',
        },
      },
      'reserved',
    ],
    [
      {
        files: {
          'manifests/shop/c.yaml':
            'domain: catalog\ncapabilities: {catalog.capability.read: {description: d, endpoint: GET /}}',
        },
      },
      'reserved',
    ],
    [
      {
        files: {
          'manifests/shop/c.yaml':
            'domain: catalog\ncapabilities: {catalog.file.download: {description: d, endpoint: GET /}}',
        },
      },
      'reserved',
    ],
    [
      {
        ...entry('endpoint: GET /o', 'shop.a_b.get'),
        files: {
          'manifests/shop/z.yaml':
            'domain: shop_a\ncapabilities: {shop_a.b.get: {description: d, endpoint: GET /}}',
        },
      },
      'shop_a.b.get and shop.a_b.get (shop.yaml:3:3) would both be the tool shop_a_b_get',
    ],
    [
      {
        shop: `${entry('handler: true', 'shop.v_1.get').shop}\n${entry('handler: true', 'shop.v1.get').shop}`,
      },
      'the service method shopV1Get',
    ],
    [
      { shop: `${entry('handler: true').shop}\n${entry('handler: true').shop}` },
      'shop.yaml:4:3: "shop.order.list" is given twice',
    ],
    [
      { ...get('title: t'), files: { 'manifests/shop/twin.yaml': 'domain: shop' } },
      'already has the file shop.yaml',
    ],
    [post('mutates: false, reason: r'), 'every "create" action changes data'],
    [
      entry('handler: true, risk: normal', 'shop.sql.execute'),
      'every "execute" action is high risk',
    ],
    [
      entry('handler: true, destructive: false', 'shop.order.delete'),
      'every "delete" action is destructive',
    ],
    [
      entry('endpoint: POST /o, mutates: false', 'shop.order.search'),
      'the POST method implies that it changes data. Add "reason:"',
    ],
    [
      entry('endpoint: DELETE /o, destructive: false', 'shop.order.disable'),
      'the DELETE method implies',
    ],
    [get('destructive: true, mutates: false'), 'is destructive, so it changes data'],
    [
      entry('handler: true, exposed: true', 'shop.order.delete'),
      'Replace the line with "approved:"',
    ],
    [entry('handler: true, approved: " "', 'shop.order.delete'), '"approved" must not be empty'],
    [get('input: {action: string}'), '"wire: action"'],
    [entry('endpoint: "GET /{action}"'), '"wire: action"'],
    [entry('handler: true, input: {action: string}'), 'the action API uses it'],
    [entry('handler: true, input: {row_id: string}'), 'Rename "row_id" to "rowId"'],
    [entry('handler: true, input: {a: {wire: b}}'), '"wire" is for endpoints'],
    [entry('handler: true, body: object'), '"body" works only beside "endpoint"'],
    [get('input: {userId: string, userID: string}'), 'would both be the flag --user-id'],
    [get('input: {a: string, b: {wire: a}}'), 'already sent as "a" in the query'],
    [
      entry('endpoint: "GET /o/{id}", input: {idd: {in: path}}'),
      'The path has no {idd}. Did you mean "id"?',
    ],
    [get('input: {a: {in: header, style: deepObject}}'), 'does not apply in the header'],
    [get('input: {a: file}'), 'A file cannot go in the query'],
    [post('input: {a: file}, contentType: application/json'), 'cannot carry a file'],
    [post('input: {a: string}, contentType: text/csv'), 'has no fields'],
    [post('input: {a: {in: body}}, body: array'), 'already describes the whole body'],
    [
      get('input: {limit: integer}, positional: [limt]'),
      '"limt", which is not an argument of shop.order.list. Did you mean "limit"?',
    ],
    [get('aliases: {where: where-json}'), 'It takes none'],
    [get('input: {a: string, b: string}, aliases: {a: b}'), '--b is already the flag of "b"'],
    [get('paging: {style: page, argument: page}'), '"paging" names "page"'],
    [get('paging: {style: link, items: "a.["}'), 'JMESPath'],
    [get('input: {tenant: string}, fixed: {tenent: a}'), 'Did you mean "tenant"?'],
    [get('input: {v: string}, fixed: {v: 2.0}'), 'Put it in quotes'],
    [get('input: {id: {default: 12345678901234567890}}'), 'Put it in quotes'],
    [{ ...get('api: biling'), app: 'apis: {billing: {}}' }, 'Did you mean "billing"?'],
    [{ ...get('title: t'), app: 'apis: {billing: {}}' }, 'no main API'],
    [{ app: 'apis: {main: {}}' }, 'not "main"'],
    [{ app: 'api: {include: [{tag: a}]}' }, 'works only beside "openapi"'],
    [{ app: 'api: {openapi: gone.yaml}' }, 'app.yaml:3:7: There is no file "gone.yaml"'],
    [{ app: 'api: {baseUrl: api.example.com}' }, 'an address such as'],
    [{ app: 'api: {auth: {a: {type: key}}}' }, 'A key needs "name"'],
    [
      { app: 'api: {auth: {a: {type: bearer}, b: {type: basic, variable: B}}}' },
      'both be sent as the header authorization',
    ],
    [session('token: "a.["'), '"token" must be a JMESPath expression'],
    [session('expiredWhen: "a =="'), '"expiredWhen" must be a JMESPath expression'],
    [session('csrf: {from: json, name: "a.[", field: f}'), '"name" must be a JMESPath expression'],
    [session('csrf: {from: cookie, name: "a.[", field: f, header: a b}'), 'the name of a header'],
    [
      { app: 'api: {auth: {a: {tokenUrl: "https://id.example.com", readScopes: [r]}}}' },
      '"readScopes" works only beside "scopes"',
    ],
    [imported('auth: {baerer: {variable: KEY}}'), 'Did you mean "bearer"?'],
    [imported('paging: [{style: page}]'), 'lacks "argument"'],
    [
      { app: 'api: {headers: {X Tenant: a}}' },
      'app.yaml:3:17: "X Tenant" must be the name of a header',
    ],
    [
      { files: { 'manifests/shop/a.yaml': 'domain: a\nopenapi: api.json' } },
      'a.yaml:2:1: "openapi" is not a known key',
    ],
    [{ app: '__proto__: {a: 1}' }, '"__proto__" is not a known key'],
    [{ app: 'format: 2' }, 'needs a newer capsmith'],
    [{ app: 'gate: {expect: {}}' }, '"expect" is empty'],
    [
      { files: { 'manifests/shop/app.yaml': 'name: shop\nversion: 1.0' } },
      'a version such as 1.0.0',
    ],
    [{ files: { 'manifests/shop/app.yaml': 'name: store\nversion: 1.0.0' } }, 'its folder "shop"'],
    [{ files: { 'manifests/shop/app.yaml': '' } }, 'app.yaml:1:1: This manifest must be a mapping'],
    [
      { files: { 'manifests/shop/app.yaml': Buffer.from('name: é', 'latin1') } },
      'Save it as UTF-8',
    ],
    [{ app: 'description: Note: a colon' }, 'app.yaml:3:14: This is not valid YAML'],
    [{ app: 'api: {auth: {a: {variable: MCP_BEARER_TOKEN}}}' }, "holds the callers' tokens"],
    [
      { app: 'api: {}\napis: {billing: {auth: {a: {variable: TOKEN}}}}' },
      'TOKEN is the credential of the API "main", and must not reach the API "billing"',
    ],
    [
      { app: 'api: {headers: {X-A: {variable: BILLING_TOKEN}}}\napis: {billing: {}}' },
      'must not reach the API "main"',
    ],
    [
      {
        ...get('input: {k: string}, fixed: {k: {variable: BILLING_TOKEN}}'),
        app: 'api: {}\napis: {billing: {}}',
      },
      'must not reach the API "main"',
    ],
    [
      { ...entry('endpoint: "GET /{BILLING_TOKEN}"'), app: 'api: {}\napis: {billing: {}}' },
      'never goes to another',
    ],
    [entry('endpoint: "GET /{API_KEY}"'), 'an argument that callers fill in'],
    [get('input: {Authorization: {in: header}}'), 'A caller may not set'],
    [
      { ...get('input: {key: string}'), app: 'api: {auth: {k: {in: query, name: key}}}' },
      'is the credential "k"',
    ],
    [{ app: 'api: {headers: {X-Tenant: $TENANT}}' }, 'write {variable: NAME}'],
    [{ app: 'api: {headers: {X-Api-Key: {variable: K, secret: false}}}' }, 'must be masked'],
  ])('%j', async ([parts, message]) => {
    expect(await mistakesIn(parts)).toEqual([expect.stringContaining(message)]);
  });
});

test.for([
  { app: `api: {headers: {Authorization: Bearer ${SECRET}}}` },
  { app: `api: {headers: {X-API-Key: {value: ${SECRET}}}}` },
  { app: `api: {headers: {X-Other: Bearer ${SECRET}}}` },
  { app: `api: {baseUrl: "https://me:${SECRET}@api.example.com"}` },
  { app: `api: {baseUrl: "https://api.example.com?api_key=${SECRET}"}` },
  { app: `api: {auth: {a: {variable: ${SECRET}}}}` },
  { app: `api: {auth: {a: {token: ${SECRET}}}}` },
  { app: `api: {auth: {a: ${SECRET}}}` },
  { app: `api: {auth: {a: {prefix: Bearer ${SECRET}}}}` },
  { app: `api: {auth: {a: {tokenUrl: "https://id:${SECRET}@id.example.com"}}}` },
  { app: `gate: {expect: {ok: true}, defaultUrl: "https://me:${SECRET}@example.com"}` },
  { app: `secrets: [${SECRET}]` },
  { app: `description: a: ${SECRET}` },
  entry(`endpoint: GET /o?access_token=${SECRET}`),
  get(`input: {password: {default: ${SECRET}}}`),
  get(`input: {token: string}, fixed: {token: ${SECRET}}`),
])('a secret in a manifest is refused and not repeated: %j', async (parts) => {
  const mistakes = await mistakesIn(parts);
  expect(mistakes).toEqual([expect.stringMatching(/^\w+\.yaml:3:\d+: /)]);
  expect(mistakes[0]).not.toContain(SECRET);
});

test('values that only resemble secrets are allowed', async () => {
  const parts = get(
    'input: {pageToken: {default: first}, max_tokens: integer, token_type: string}, fixed: {max_tokens: 5, token_type: user}',
  );
  expect(
    await mistakesIn({
      ...parts,
      app: 'api: {auth: {a: {prefix: "DeepL-Auth-Key "}}, headers: {X-Plan: Basic plan}}',
    }),
  ).toEqual([]);
});

test('one run reports the mistakes of every kind and file in order, and writes nothing', async () => {
  const shop =
    'shop.order.fetch:\n  descripton: d\n  endpoint: GET /o\n  positional: [id]\n  inptu: {a: strng}\nshop.job.get: {description: d, handler: true}';
  const root = scratchProject(
    shopFiles({
      app: 'api: {baseURL: "https://a:b@example.com"}',
      shop,
      files: { 'manifests/shop/z.yaml': 'domain: [' },
    }),
  );
  rmSync(join(root, 'domains'), { recursive: true });
  const { code, stderr } = await capsmith(root, 'generate');
  expect(code).toBe(1);
  expect(stderr.trim().split('\n')).toEqual(
    [
      'app.yaml:3:7: "baseURL" is not a known key',
      'app.yaml:3:7: This address holds a user name',
      'shop.yaml:3:3: "fetch" is not an action',
      'shop.yaml:4:5: "descripton" is not a known key',
      'shop.yaml:6:18: "positional" names "id"',
      'shop.yaml:7:5: "inptu" is not a known key',
      'shop.yaml:7:13: "a" must be one of',
      'shop.yaml:8:34: shop.job.get is a handler, but there is no domains/shop/index.ts',
      'z.yaml:1:10: This is not valid YAML',
    ].map((start) => expect.stringContaining(`manifests/shop/${start}`)),
  );
  expect(() => rmSync(join(root, 'generated'), { recursive: true })).toThrow('ENOENT');
});

describe('limits', () => {
  const bomb = Array.from(
    { length: 12 },
    (_, level) => `x${level + 1}: &x${level + 1} [${Array(9).fill(`*x${level}`)}]`,
  ).join('\n');
  test.for([
    ['size', `description: ${'x'.repeat(4 * 1024 * 1024)}`, 'up to 4 MB'],
    ['nesting', `schemas: ${'{a: '.repeat(70)}${'}'.repeat(70)}`, 'more than 64 levels'],
    [
      'nesting past the stack',
      `schemas: ${'['.repeat(20_000)}${']'.repeat(20_000)}`,
      'more than 64 levels',
    ],
    ['a circular alias', 'schemas: &s {a: {items: *s}}', 'more than 64 levels'],
    ['aliases that multiply', `x0: &x0 a\n${bomb}`, 'over 500000 values'],
  ])('%s', async ([, app, message]) => {
    expect(await mistakesIn({ app })).toEqual([expect.stringContaining(message)]);
  });

  test('hundreds of aliases and merges are fine', async () => {
    const others = Array.from(
      { length: 300 },
      (_, index) => `shop.r${index}.delete: {endpoint: DELETE /${index}, <<: *all}`,
    );
    const { domains } = await loadShop({
      shop: [
        'shop.a.delete: &all {description: d, endpoint: DELETE /a, approved: yes}',
        ...others,
      ].join('\n'),
    });
    expect(
      new Set(domains[0].capabilities.filter(({ exposed }) => exposed).map(({ http }) => http.path))
        .size,
    ).toBe(301);
  });
});

test('whatever is put anywhere in a manifest, the answer is a model or located mistakes', async () => {
  const sound = () => ({
    app: {
      name: 'shop',
      version: '1.0.0',
      actions: ['merge'],
      secrets: ['A'],
      gate: { expect: { ok: true }, defaultUrl: '{BASE_URL}/x' },
      schemas: {
        id: { type: 'integer', default: 1 },
        list: { anyOf: [{ items: { $ref: 'id' } }, 'null'] },
      },
      apis: {
        other: {
          baseUrl: 'https://example.com',
          headers: { A: { variable: 'A' } },
          auth: { k: { in: 'query', name: 'k' } },
        },
      },
      api: {
        openapi: 'api.json',
        include: [{ tag: 'pet' }],
        paging: [],
        operations: { 'GET /pets': { id: 'pet.pet.list', paging: false } },
      },
    },
    shop: {
      domain: 'shop',
      capabilities: {
        'shop.a.merge': {
          description: 'd',
          endpoint: 'POST /a/{id}',
          api: 'other',
          body: { properties: { a: 'file' }, required: ['a'] },
          fixed: { id: 1 },
        },
        'shop.a.list': {
          description: 'd',
          handler: true,
          input: { p: { $ref: 'id' } },
          aliases: { p: 'q' },
          paging: { style: 'page', argument: 'p' },
        },
      },
    },
  });
  const slotsOf = (value) =>
    Object.keys(value).flatMap((key) => [
      [value, key],
      ...(typeof value[key] === 'object' ? slotsOf(value[key]) : []),
    ]);
  const mistakesWith = (changes) => {
    const { app, shop } = sound();
    const slots = [...slotsOf(app), ...slotsOf(shop)];
    for (const [index, value] of changes) Reflect.set(...slots[index % slots.length], value);
    return mistakesIn({
      files: {
        ...imported('').files,
        'manifests/shop/app.yaml': stringify(app),
        'manifests/shop/shop.yaml': stringify(shop),
      },
    });
  };
  expect(await mistakesWith([])).toEqual([]);
  const odd = fc.constantFrom(
    undefined,
    null,
    '',
    'constructor',
    '__proto__',
    -1,
    true,
    [],
    [null],
    {},
    { constructor: null },
    { type: 'x' },
    { $ref: 'id' },
  );
  const property = fc.asyncProperty(
    fc.array(fc.tuple(fc.nat(), odd.map(structuredClone)), { minLength: 1, maxLength: 3 }),
    async (changes) => {
      for (const mistake of await mistakesWith(changes))
        expect(mistake).toMatch(/^\w+\.yaml:\d+:\d+: (?!.*undefined)/);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.RUNS ?? 200) });
});
