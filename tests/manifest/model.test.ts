import { describe, expect, onTestFinished, test } from 'vitest';
import { Runtime } from '../../runtime/runtime.js';
import { startApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';
import { documentOf, loadShop, mistakesIn, shopFiles } from './app.js';

const capabilitiesOf = (model) =>
  Object.fromEntries(
    model.domains.flatMap(({ capabilities }) => capabilities).map((each) => [each.id, each]),
  );

/** Gives a function that calls a capability and answers with the request that arrived. */
async function serve(parts, env = {}) {
  const api = await startApi();
  const bases = { BASE_URL: api.origin, BILLING_BASE_URL: `${api.origin}/billing` };
  const runtime = new Runtime(declareApp(await loadShop(parts)), {
    ...bases,
    TOKEN: 'main-secret',
    BILLING_TOKEN: 'billing-secret',
    ...env,
  });
  onTestFinished(() => runtime.close().then(api.close));
  return async (id, input = {}) => {
    await runtime.call({ id, arguments: input, caller: runtime.localCaller, surface: 'service' });
    const { method, url, headers, body } = api.requests.at(-1);
    return { line: `${method} ${url}`, body: `${body}`, ...headers };
  };
}

describe('a hand-written endpoint sends', () => {
  const file = { base64: Buffer.from('hello').toString('base64'), filename: 'a.txt' };
  const app = `schemas:
  limit: {type: integer, default: 20}
  order: {type: object, properties: {id: {type: integer, readOnly: true}, unit_price: {type: number, required: true}, state: string}}`;
  test.for([
    [
      'GET /u',
      'input: {active: {type: boolean, default: true, wire: activo}}',
      {},
      { line: 'GET /u?activo=true', authorization: 'Bearer main-secret' },
    ],
    [
      'GET /u/{user_id}/{n}',
      'input: {n: integer}',
      { userId: 'a/b', n: 2 },
      { line: 'GET /u/a%2Fb/2' },
    ],
    ['GET /u/{user_id}', 'input: {userId: integer}', { userId: 2 }, { line: 'GET /u/2' }],
    [
      'GET /u/{x}',
      'input: {who: {wire: x, default: me}, x: {in: query}}',
      { x: 1 },
      { line: 'GET /u/me?x=1' },
    ],
    [
      'GET /u?format=json',
      'input: {"page[size]": {$ref: limit}}',
      {},
      { line: 'GET /u?format=json&page%5Bsize%5D=20' },
    ],
    [
      'GET /u',
      'input: {X-Trace-Id: {in: header}, s: {in: cookie}}',
      { xTraceId: 't', s: 'c' },
      { 'x-trace-id': 't', cookie: 's=c' },
    ],
    [
      'GET /u',
      'input: {ids: {type: array, explode: false}, step: {wire: action}}',
      { ids: [1, 2], step: 'a' },
      { line: 'GET /u?ids=1,2&action=a' },
    ],
    [
      'GET /u',
      'input: {X-Tenant: {in: header}, v: string}, fixed: {x-tenant: {variable: TENANT}, v: "2.0"}',
      {},
      { line: 'GET /u?v=2.0', 'x-tenant': 'north' },
    ],
    [
      'DELETE /u/{id}',
      'approved: yes, input: {force: boolean}',
      { id: '1', force: false },
      { line: 'DELETE /u/1?force=false', body: '' },
    ],
    [
      'POST /u',
      'input: {body: string, note: {type: [string, null]}, dry: {in: query}}',
      { body: 'b', note: null, dry: 1 },
      { line: 'POST /u?dry=1', body: '{"body":"b","note":null}' },
    ],
    ['PATCH /u', 'input: {name: string}', {}, { body: '{}' }],
    [
      'POST /u',
      'body: {$ref: order}, input: {dry: boolean}',
      { unitPrice: 2, state: 'a', dry: true },
      { line: 'POST /u?dry=true', body: '{"unit_price":2,"state":"a"}' },
    ],
    [
      'PUT /u',
      'body: {type: array, items: integer}',
      { body: [1] },
      { body: '[1]', 'content-type': 'application/json' },
    ],
    ['PUT /u', 'body: {type: string, required: false}, contentType: text/csv', {}, { body: '' }],
    [
      'PUT /u',
      'body: string, contentType: text/csv',
      { body: 'a,b' },
      { body: 'a,b', 'content-type': 'text/csv' },
    ],
    [
      'PUT /u',
      'body: file',
      { body: file },
      { body: 'hello', 'content-type': 'application/octet-stream' },
    ],
    [
      'POST /u',
      'input: {a: string}, contentType: application/x-www-form-urlencoded',
      { a: 'x&y' },
      { body: 'a=x%26y' },
    ],
    [
      'POST /u',
      'input: {scan: file, note: string}',
      { scan: file, note: 'n' },
      { body: expect.stringMatching(/name="scan"; filename="a.txt".*hello.*name="note"/s) },
    ],
  ])('%s with %s', async ([endpoint, keys, input, wanted]) => {
    const call = await serve(
      { app, shop: `shop.user.get: {description: d, endpoint: "${endpoint}", ${keys}}` },
      { TENANT: 'north' },
    );
    expect(await call('shop.user.get', input)).toMatchObject(wanted);
  });

  test('nothing for a readOnly, fixed or missing argument', async () => {
    const call = await serve({
      app,
      shop: 'shop.order.create: {description: d, endpoint: POST /o, body: {$ref: order}, fixed: {state: new}}',
    });
    await expect(call('shop.order.create', { unitPrice: 1, id: 1 })).rejects.toThrow(
      '"id" is not an argument. It takes: unitPrice.',
    );
    await expect(call('shop.order.create', {})).rejects.toThrow('unitPrice is required');
  });
});

test.for([
  [
    'shop.a.list',
    'endpoint: GET /a',
    {
      mutates: false,
      idempotent: true,
      risk: 'normal',
      exposed: true,
      surfaces: ['mcp', 'cli', 'http', 'service'],
    },
  ],
  [
    'shop.a.get',
    'endpoint: GET /a, mutates: true, risk: high',
    { mutates: true, idempotent: false, risk: 'high' },
  ],
  ['shop.a.search', 'endpoint: POST /a', { mutates: true }],
  [
    'shop.a.search',
    'endpoint: POST /a, mutates: false, reason: It only searches.',
    { mutates: false, idempotent: true },
  ],
  ['shop.a.replace', 'endpoint: PUT /a', { mutates: true, idempotent: false }],
  ['shop.a.create', 'endpoint: GET /a', { mutates: true }],
  ['shop.a.merge', 'handler: true', { mutates: true }],
  ['shop.a.merge', 'handler: true, mutates: false', { mutates: false }],
  ['shop.a.execute', 'handler: true', { mutates: true, risk: 'high', exposed: true }],
  ['shop.a.delete', 'endpoint: POST /a', { destructive: true, exposed: false }],
  ['shop.a.disable', 'endpoint: DELETE /a', { destructive: true, exposed: false }],
  ['shop.a.get', 'handler: true, destructive: true', { mutates: true, exposed: false }],
  [
    'shop.a.delete',
    'handler: true, approved: Drafts only.',
    { exposed: true, exposureReason: 'Drafts only.' },
  ],
  ['shop.a.delete', 'handler: true, approved: Drafts only., exposed: false', { exposed: false }],
  [
    'shop.a.get',
    'handler: true, surfaces: [service, cli], timeoutSeconds: 0.5',
    { surfaces: ['cli', 'service'], timeoutMs: 500 },
  ],
])('the flags of %s with %s', async ([id, keys, wanted]) => {
  expect(
    capabilitiesOf(
      await loadShop({ app: 'actions: [merge]', shop: `${id}: {description: d, ${keys}}` }),
    )[id],
  ).toMatchObject(wanted);
});

describe('credentials', () => {
  const shop =
    'shop.a.get: {description: d, endpoint: "GET /a/{TOKEN}"}\nshop.b.get: {description: d, endpoint: GET /b}';

  test('{TOKEN} in a path replaces the default bearer token there, and only there', async () => {
    const call = await serve({ shop });
    const inPath = await call('shop.a.get');
    expect([inPath.line, inPath.authorization]).toEqual(['GET /a/main-secret', undefined]);
    expect((await call('shop.b.get')).authorization).toBe('Bearer main-secret');
  });

  test('declared headers go out together, beside {TOKEN}', async () => {
    const call = await serve(
      {
        shop,
        app: 'api: {auth: {user: {prefix: "Token "}, app: {name: X-App, variable: APP_KEY}}}',
      },
      { APP_KEY: 'app-secret' },
    );
    expect(await call('shop.a.get')).toMatchObject({
      line: 'GET /a/main-secret',
      authorization: 'Token main-secret',
      'x-app': 'app-secret',
    });
  });

  test('an empty auth sends none', async () => {
    expect(
      (await (await serve({ shop, app: 'api: {auth: {}}' }))('shop.b.get')).authorization,
    ).toBeUndefined();
  });

  const securitySchemes = {
    key: { type: 'apiKey', in: 'header', name: 'X-Key' },
    admin: { type: 'http', scheme: 'basic' },
  };
  const paths = {
    '/pets': { get: { tags: ['pet'] } },
    '/logs': { get: { tags: ['log'], security: [{ admin: [] }] } },
  };
  const files = {
    'manifests/shop/api.json': documentOf(paths, {
      components: { securitySchemes },
      security: [{ key: [] }],
    }),
  };
  const withAuth = (auth, env) =>
    serve(
      { files, app: `api: {openapi: api.json, auth: ${auth}}` },
      { TOKEN_ADMIN: 'a:b', ...env },
    );

  test("an entry changes the document's scheme of the same name", async () => {
    const call = await withAuth('{key: {prefix: "v1 ", variable: PET_KEY}}', {
      PET_KEY: 'pet-secret',
    });
    expect((await call('pet.pet.list'))['x-key']).toBe('v1 pet-secret');
  });

  test('a parameter that is really a declared credential is no argument', async () => {
    const parameters = [
      { name: 'site', in: 'path', required: true },
      { name: 'X-Pass', in: 'header', required: true },
    ];
    const document = documentOf({
      '/{site}/pets': { get: { operationId: 'listPets', tags: ['pet'], parameters } },
    });
    const app =
      'api: {openapi: api.json, auth: {site: {type: key, in: path, name: site}, pass: {type: key, name: x-pass, variable: PASS}}}';
    const call = await serve(
      { app, files: { 'manifests/shop/api.json': document } },
      { PASS: 'pass-secret' },
    );
    expect(await call('pet.pet.list')).toMatchObject({
      line: 'GET /main-secret/pets',
      'x-pass': 'pass-secret',
    });
    await expect(call('pet.pet.list', { site: 'other' })).rejects.toThrow('It takes none');
  });

  test('a new credential goes with every operation, and takes over its variable', async () => {
    const call = await withAuth('{gateway: {type: key, name: X-Gateway}}');
    const pets = await call('pet.pet.list');
    expect([pets['x-gateway'], pets['x-key']]).toEqual(['main-secret', undefined]);
    expect(await call('log.log.list')).toMatchObject({
      'x-gateway': 'main-secret',
      authorization: 'Basic YTpi',
    });
  });
});

describe('an app of two documents and a domain file', () => {
  const withItem = (type) => {
    const requestBody = {
      content: {
        'application/json': {
          schema: { properties: { item: { $ref: '#/components/schemas/Item' } } },
        },
      },
    };
    return documentOf(
      { '/orders': { post: { tags: ['order'], requestBody } } },
      { components: { schemas: { Item: { type } } } },
    );
  };
  const parts = {
    app: 'api: {openapi: a.yaml}\napis: {billing: {openapi: docs\\b.json, operations: {POST /orders: {id: billing.order.create}}}}',
    shop: 'shop.bill.get: {description: d, api: billing, endpoint: "GET /b/{TOKEN}"}',
    files: {
      'manifests/shop/a.yaml': withItem('string'),
      'manifests/shop/docs/b.json': withItem('integer'),
    },
  };

  test("keeps each API's address, credential and schemas to itself", async () => {
    const call = await serve(parts);
    expect(await call('order.order.create', { item: 'a' })).toMatchObject({
      line: 'POST /orders',
      authorization: 'Bearer main-secret',
    });
    expect(await call('billing.order.create', { item: 1 })).toMatchObject({
      line: 'POST /billing/orders',
      authorization: 'Bearer billing-secret',
    });
    await expect(call('billing.order.create', { item: 'a' })).rejects.toThrow(
      'item must be integer',
    );
    expect((await call('shop.bill.get')).line).toBe('GET /billing/b/billing-secret');
  });

  test('never falls back on the main credential', async () => {
    const call = await serve(parts, { BILLING_TOKEN: '' });
    expect((await call('billing.order.create')).authorization).toBeUndefined();
    await expect(call('shop.bill.get')).rejects.toThrow('BILLING_TOKEN is not set');
  });

  test('has one lock, which a second load leaves as it is', async () => {
    const [lock] = (await loadShop(parts)).locks;
    expect(Object.keys(JSON.parse(lock.text).apis)).toEqual(['billing', 'main']);
    expect(
      (await loadShop({ ...parts, files: { ...parts.files, [lock.path]: lock.text } })).locks,
    ).toEqual([lock]);
  });

  test('refuses a hand-written name that an import holds', async () => {
    const [lock] = (await loadShop(parts)).locks;
    const order =
      'domain: order\nschemas: {Item: string}\ncapabilities: {order.order.create: {description: d, endpoint: POST /x}}';
    const mistakes = await mistakesIn({
      ...parts,
      files: { ...parts.files, [lock.path]: lock.text, 'manifests/shop/order.yaml': order },
    });
    expect(mistakes).toEqual([
      expect.stringContaining('also has a schema "Item"'),
      expect.stringMatching(/^order.yaml:3:16: order.order.create is also declared at a.yaml/),
    ]);
  });
});

test('a manifest saved with CRLF and a BOM gives the same model', async () => {
  const parts = {
    shop: 'shop.a.get:\n  description: |\n    Línea uno.\n    二行目。\n  endpoint: GET /a\n  input:\n    año: integer',
  };
  const saved = Object.fromEntries(
    Object.entries(shopFiles(parts)).map(([path, text]) => [
      path,
      `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    ]),
  );
  for (const model of [await loadShop(parts), await loadShop({ files: saved })]) {
    const { description, signature } = capabilitiesOf(model)['shop.a.get'];
    expect([description, signature.endpoint.parameters]).toEqual([
      'Línea uno.\n二行目。',
      [{ in: 'query', name: 'año', argument: 'ano' }],
    ]);
  }
});

test('a read-only file is no argument', async () => {
  const { domains } = await loadShop({
    shop: 'shop.order.create: {description: d, endpoint: POST /o, body: {properties: {note: string, invoice: {type: file, readOnly: true}}}}',
  });
  const { input, endpoint } = domains[0].capabilities[0].signature;
  expect(Object.keys(input.properties)).toEqual(['note']);
  expect(endpoint.body.encoding).toBe('json');
});
