import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compareApps } from '../../generator/diff/apps.js';
import { createGapFinder } from '../../generator/diff/schemas.js';
import { faultIn } from '../../runtime/core/schema/validator.js';
import { documentOf, loadShop } from '../manifest/app.js';

async function expectChanges(before, after, wanted) {
  const changes = compareApps('shop', await loadShop(before), await loadShop(after));
  expect(changes.map(({ kind, sentence }) => `${kind}: ${sentence.join('')}`)).toEqual(
    wanted.map((text) => expect.stringMatching(text)),
  );
}

const entry = (action, endpoint, keys = '') => ({
  shop: `shop.order.${action}: {description: d, ${endpoint ? `endpoint: "${endpoint}"` : 'handler: true'}, ${keys}}`,
});
const read = (keys) => entry('list', 'GET /o', keys);
const write = (keys) => entry('update', 'PUT /o', keys);
const app = (text) => ({ app: text });
const api = (keys) => app(`api: {${keys}}`);
const gate = (keys, expected = 'a: true') => app(`gate: {expect: {${expected}}, ${keys}}`);
const imported = (operation, more = {}, keys = '') => ({
  app: `api: {openapi: a.json, ${keys}}`,
  files: {
    'manifests/shop/a.json': documentOf(
      { '/pets': { post: { tags: ['pet'], ...operation } } },
      more,
    ),
  },
});
const edited = (putKeys, getKeys) => ({
  shop: `${entry('get', 'GET /o/{id}', getKeys).shop}\n${entry('update', 'PUT /o/{id}', `input: {name: string}, ${putKeys}`).shop}`,
});
const tenantBound = read('input: {t: string}, fixed: {t: north}');
const servers = (...urls) => ({ servers: urls.map((url) => ({ url })) });

test.for([
  [read(), read(), []],
  [api(''), { ...api(''), ...read() }, [/^harmless: A read is added: GET \/o/]],
  [api(''), { ...api(''), ...write() }, [/^wider: A write is exposed: PUT \/o/]],
  [
    api(''),
    { ...api(''), ...entry('search', 'POST /o', 'mutates: false, reason: r') },
    [/^wider: .*declared to change nothing/],
  ],
  [
    read('exposed: false'),
    { shop: `${read('exposed: false').shop}\n${entry('get', 'GET /o').shop}` },
    [/^wider: .*the endpoint of shop.order.list/],
  ],
  [
    tenantBound,
    { shop: `${tenantBound.shop}\n${entry('get', 'GET /o', 'input: {t: string}').shop}` },
    [/^wider: .*without its limits/],
  ],
  [
    api(''),
    { ...api(''), ...read('input: {k: string}, fixed: {k: {variable: KEY}}') },
    [/^harmless: KEY/, /^wider: A read is added that sends KEY/],
  ],
  [
    api(''),
    { ...api(''), ...entry('get', 'GET /{p}', 'input: {p: {allowReserved: true}}') },
    [/^wider: .*other paths/],
  ],
  [{}, entry('get', '', 'risk: high'), [/^wider: A high-risk/]],
  [{}, entry('delete', ''), [/^harmless: Added and hidden/]],
  [{}, entry('delete', '', 'approved: Drafts'), [/^wider: A destructive write .* Drafts/]],
  [
    entry('delete', ''),
    entry('delete', '', 'approved: Drafts'),
    [/^wider: It was hidden, and is now exposed/],
  ],
  [read('exposed: false'), read(), [/^wider: It was hidden/]],
  [entry('delete', 'DELETE /a'), entry('delete', 'DELETE /b'), []],
  [
    entry('delete', 'DELETE /o'),
    entry('disable', 'DELETE /o', 'destructive: false, reason: r'),
    [/^wider: It was hidden/],
  ],
  [read(), read('exposed: false'), [/^breaking: It is now hidden/]],
  [entry('get', ''), {}, [/^breaking: Removed/]],
  [entry('delete', ''), {}, [/^harmless: Removed/]],
  [read(), entry('search', 'GET /o'), [/^breaking: Renamed from shop.order.list/]],
  [
    write('risk: high'),
    entry('replace', 'PUT /o'),
    [/^breaking: Renamed/, /^wider: Its risk is lowered/],
  ],
  [read(), read('mutates: true'), [/^wider: It was a read/]],
  [read('mutates: true'), read(), [/^wider: .*read-only callers may run it/]],
  [write(), write('risk: high'), [/^breaking: Its risk is raised/]],
  [write(), write('risk: normal, reason: r'), [/^wider: .* ask for deletion no longer/]],
  [read(), read('risk: normal, reason: r'), [/^wider: .* ask for secrets no longer/]],
  [read('risk: normal, reason: r'), read(), [/^breaking: .* ask for secrets now needs/]],
  [
    write('destructive: true, approved: a'),
    write(),
    [/^wider: It is no longer marked destructive/],
  ],
  [edited(''), edited('replaces: false'), [/^wider: .*keep the fields that it is not given/]],
  [edited('replaces: false'), edited(''), [/^breaking: .*is now stopped/]],
  [
    edited(''),
    edited('', 'exposed: false'),
    [/^breaking: It is now hidden/, /^wider: .*no longer read first/],
  ],
  [app('instructions: a'), app('instructions: b'), [/^harmless: .*instructions/]],
  [write(), write('idempotent: true'), [/^wider: .*sent again/]],
  [
    read('surfaces: [cli]'),
    read('surfaces: [mcp]'),
    [/^wider: .* mcp surface/, /^breaking: .* cli surface/],
  ],
  [
    read(),
    read('title: t, timeoutSeconds: 5, output: array'),
    [/^harmless/, /^harmless/, /^harmless/],
  ],
  [read(), entry('list', 'GET /all'), [/^wider: Its target changes from GET \/o to GET \/all/]],
  [{ ...api(''), ...read() }, { ...api(''), ...entry('list', '') }, [/^wider: .* to handler/]],
  [
    { app: 'api: {}\napis: {b: {}}', ...read() },
    { app: 'api: {}\napis: {b: {}}', ...read('api: b') },
    [/^wider: .* to GET \/o \(b\)/],
  ],
  [
    entry('get', 'GET /o/{id}'),
    entry('get', 'GET /o/{key}', 'input: {id: {wire: key, type: string}}'),
    [],
  ],
  [
    entry('get', 'GET /{a}/{b}', 'positional: []'),
    entry('get', 'GET /{b}/{a}', 'positional: []'),
    [/^wider: b is sent as path #1/, /^wider: a is/],
  ],
  [
    entry('get', 'GET /{a}', 'input: {a: string}'),
    entry('get', 'GET /{a}', 'input: {a: {type: string, allowReserved: true}}'),
    [/^wider: The allowReserved/],
  ],
  [
    read('input: {t: string}, fixed: {t: north}'),
    read('input: {t: string}'),
    [/^wider: query t was fixed .* callers now choose it/],
  ],
  [read('input: {t: string}, fixed: {t: north}'), read(), [/^wider: .*no longer sent/]],
  [
    read('input: {t: string}, fixed: {t: north}'),
    read('input: {t: string}, fixed: {t: south}'),
    [/^wider: The fixed value/],
  ],
  [
    read('input: {t: string}, fixed: {t: {variable: T_KEY}}'),
    read('input: {t: string}, fixed: {t: {variable: T_KEY, secret: false}}'),
    [/^wider: .*"secret":false/],
  ],
  [
    read('input: {t: string}'),
    read('input: {t: string}, fixed: {t: a}'),
    [/^breaking: query t is now fixed/, /^breaking: The argument t is removed/],
  ],
  [read('input: {a: {wire: x}}'), read('input: {a: {wire: y}}'), [/^wider: a is sent as query y/]],
  [
    read('input: {a: {wire: x}}'),
    read('input: {b: {wire: x}}'),
    [/^breaking: The argument a is renamed to b/],
  ],
  [read(), read('input: {a: string}'), [/^harmless: The argument a is added/]],
  [write(), write('input: {force: boolean}'), [/^wider: The argument force is added/]],
  [read(), read('input: {a: {required: true}}'), [/^breaking: a is now required/]],
  [
    write('input: {where: {required: true}}'),
    write('input: {where: any}'),
    [/^wider: where is no longer required/],
  ],
  [
    write('input: {where: {required: true}}'),
    write(),
    [/^breaking: .*removed/, /^wider: .*goes out without where/],
  ],
  [
    write('input: {dry: {default: true}}'),
    write('input: {dry: {default: false}}'),
    [/^wider: The default of dry changes from true to false/],
  ],
  [read('input: {n: {default: 1}}'), read('input: {n: {default: 2}}'), [/^breaking: The default/]],
  [
    read('input: {n: {maximum: 9}}'),
    read('input: {n: {maximum: 5}}'),
    [/^breaking: n is narrowed: its maximum changes from 9 to 5/],
  ],
  [
    write('input: {n: {maximum: 9}}'),
    write('input: {n: any}'),
    [/^wider: n is loosened: its maximum changes from 9 to none/],
  ],
  [
    write('input: {r: {enum: [a, b]}}'),
    write('input: {r: {enum: [b, admin]}}'),
    [/^breaking: r no longer takes "a"/, /^wider: r now also takes "admin"/],
  ],
  [
    read('input: {n: integer}'),
    read('input: {n: number}'),
    [/^harmless: n now also takes values of the type number/],
  ],
  [
    read('input: {n: {type: integer, format: int32}}'),
    read('input: {n: {type: integer, format: int64}}'),
    [/^harmless: n is loosened/],
  ],
  [
    write('input: {n: {type: [string, null]}}'),
    write('input: {n: {anyOf: ["null", string]}}'),
    [/^harmless: .*the same values/],
  ],
  [
    read('input: {a: any, b: any}, positional: [a]'),
    read('input: {a: any, b: any}, positional: [a, b]'),
    [/^harmless: Its positional/],
  ],
  [
    read('input: {a: any, b: any}, positional: [a, b]'),
    read('input: {a: any, b: any}, positional: [b, a]'),
    [/^breaking: Its positional/],
  ],
  [
    read('input: {a: any}, aliases: {a: x}'),
    read('input: {a: any}, aliases: {a: y}'),
    [/^breaking: The flag --x/, /^harmless: The flag --y/],
  ],
  [read('paging: {style: link}'), read(), [/^breaking: Its paging is removed/]],
  [gate(''), {}, [/^wider: The subscription gate is removed/]],
  [{}, gate(''), [/^breaking: A subscription gate is added/]],
  [
    gate('', 'a: true, b: 1'),
    gate('', 'a: "true", c: 1'),
    [/^wider: .*accepts "true" for a/, /^wider: .*no longer checks b/, /^breaking/],
  ],
  [
    gate(''),
    gate('cacheSeconds: 600, defaultUrl: "https://example.com"'),
    [/^wider: .*cacheSeconds changes from 60 to 600/, /^wider: The gate's defaultUrl/],
  ],
  [gate(''), gate('cacheSeconds: 5'), [/^harmless/]],
  [
    api('baseUrl: "https://a.example"'),
    api('baseUrl: "https://b.example"'),
    [/^wider: The baseUrl .* to https:\/\/b.example/],
  ],
  [
    api(''),
    api('baseUrlVariable: OTHER, callerCredentialHeader: X-Key'),
    [/^wider: The baseUrlVariable/, /^wider: The callerCredentialHeader/],
  ],
  [api(''), api('auth: {}'), [/^wider: The security/, /^wider: The credential token .* removed/]],
  [api(''), api('auth: {token: {variable: ADMIN_TOKEN}}'), [/^wider: .*ADMIN_TOKEN/]],
  [api('headers: {X-Tenant: a}'), api(''), [/^wider: The header x-tenant/]],
  [api('headers: {X-Tenant: a, B: b}'), api('headers: {B: b, x-tenant: {value: a}}'), []],
  [{}, app('apis: {b: {}}'), [/^wider: The API b is added/]],
  [app('secrets: [A]'), app('secrets: [B]'), [/^wider: A is no longer masked/, /^harmless/]],
  [
    imported({}, servers('https://a.example')),
    imported({}, servers('https://b.example')),
    [/^wider: The servers/],
  ],
  [
    imported({}, servers('https://a.example')),
    imported({}, servers('https://a.example', 'https://b.example')),
    [/^harmless/],
  ],
  [
    imported({}),
    imported(servers('https://b.example'), servers('https://a.example')),
    [/^wider: The servers/, /^wider: The server of its request/],
  ],
  [
    imported({}, servers('https://a.example')),
    imported(
      {},
      servers('https://a.example'),
      'servers: {"https://a.example": "https://c.example"}',
    ),
    [/^wider: The serverMap .*c.example/],
  ],
  [imported({}), imported({ security: [] }), [/^wider: It is sent the credentials \[\]/]],
])('%j to %j', ([before, after, wanted]) => expectChanges(before, after, wanted));

describe('schemas', () => {
  test("a document's nested schemas that did not change give nothing", async () => {
    const holding = (name) => ({
      type: 'object',
      properties: { x: { $ref: `#/components/schemas/${name}` } },
    });
    const requestBody = { content: { 'application/json': { schema: holding('z') } } };
    const parts = imported(
      { requestBody },
      { components: { schemas: { z: holding('m'), m: holding('a'), a: { type: 'string' } } } },
    );
    await expectChanges(parts, parts, []);
  });

  test('a change deep in a recursive shared schema is found, with its path', async () => {
    const tree = (name) => ({
      ...write('input: {tree: {$ref: node}}'),
      app: `schemas: {node: {type: object, properties: {kids: {type: array, items: {$ref: node}}, meta: {type: object, properties: {${name}}}}}}`,
    });
    await expectChanges(
      tree('a: string, b: string'),
      tree('a: {type: string, required: true}, c: string'),
      [
        /^breaking: tree.meta.a is now required/,
        /^breaking: tree.meta.b is removed/,
        /^wider: tree.meta.c is added/,
      ],
    );
  });

  test('a value that one schema takes and the other refuses is never missed', () => {
    const bound = fc.integer({ min: 0, max: 3 });
    const values = [null, true, 0, 1, 2.5, 3, '', 'a', 'abc'];
    const samples = [
      ...values,
      [],
      {},
      ...values.flatMap((value) => [[value], [value, value], { a: value }, { a: value, b: 1 }]),
    ];
    const optional = (shape) => fc.record(shape, { requiredKeys: [] });
    const { schema } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 2 },
        optional({
          type: fc.constantFrom('string', 'integer', 'number', 'null', ['string', 'null']),
          minimum: bound,
          maximum: bound,
          maxLength: bound,
          minLength: bound,
        }),
        fc.record({ enum: fc.subarray(values, { minLength: 1 }) }),
        optional({
          type: fc.constant('array'),
          items: tie('schema'),
          maxItems: bound,
          uniqueItems: fc.boolean(),
        }),
        optional({
          type: fc.constant('object'),
          properties: fc.record({ a: tie('schema') }),
          required: fc.constant(['a']),
          additionalProperties: fc.oneof(fc.boolean(), tie('schema')),
        }),
        fc.record({ anyOf: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }) }),
      ),
    }));
    const none = () => undefined;
    const property = fc.property(schema, schema, (one, other) => {
      const [faultInOne, faultInOther] = [one, other].map(
        (each) => (value) => faultIn(value, each, none),
      );
      const lost = samples.filter((sample) => !faultInOne(sample) && faultInOther(sample));
      if (lost.length > 0)
        expect(createGapFinder(none, none)(one, other), JSON.stringify(lost)).not.toEqual([]);
      expect(createGapFinder(none, none)(one, one)).toEqual([]);
    });
    fc.assert(property, { seed: 11, numRuns: Number(process.env.RUNS ?? 300) });
  });
});
