import { expect, test } from 'vitest';
import { compareApps } from '../../generator/diff/apps.js';
import { loadApp } from '../../generator/load/load.js';
import { documentOf, object, projectOf, reply } from '../import/documents.js';

const [text, number, integer] = ['string', 'number', 'integer'].map((type) => ({ type }));
const list = (items) => ({ type: 'array', items });
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });

/** The reply is the schema `Order`. */
async function changesOf(before, after) {
  const load = (schemas) => {
    const document = documentOf({ 'GET /order': reply(ref('Order')) }, { components: { schemas } });
    return loadApp(projectOf({}, '', { 'openapi.json': document }), 'shop');
  };
  const changes = compareApps('shop', await load(before), await load(after));
  return changes.map(({ kind, sentence }) => `${kind}: ${sentence.join('')}`);
}

test.each([
  [
    object({ a: text, b: text, c: text }),
    object({ a: text }),
    ['breaking: Its reply no longer has b, c.'],
  ],
  [
    object({ total: number, tax: number }),
    object({ total: text, tax: text }),
    ['breaking: Its reply changes from number to string at total, tax.'],
  ],
  [
    list(object({ lines: list(object({ sku: text, n: integer })) })),
    list(object({ lines: list(object({ code: text, n: integer })) })),
    [
      'breaking: Its reply no longer has [].lines[].sku.',
      'harmless: Its reply now also has [].lines[].code.',
    ],
  ],
  [
    list(object({ a: text })),
    object({ items: list(object({ a: text })) }),
    ['breaking: Its reply changes from array to object.'],
  ],
  [
    object({ a: text }),
    object({ a: { type: ['string', 'null'] } }),
    ['breaking: Its reply may now be null at a.'],
  ],
  [
    object({ a: text }, { required: ['a'] }),
    object({ a: text }),
    ['breaking: Its reply may now lack a.'],
  ],
  [object({ a: text }), object({ a: {} }), ['breaking: Its reply is no longer described at a.']],
  [
    object({}, { additionalProperties: number }),
    object({}, { additionalProperties: text }),
    ['breaking: Its reply changes from number to string at *.'],
  ],
  [
    { oneOf: [object({ card: text }), object({ iban: text })] },
    { oneOf: [object({ card: text }), object({ bic: text })] },
    ['breaking: Its reply no longer has iban.', 'harmless: Its reply now also has bic.'],
  ],
  [
    object({ state: { enum: ['open'] } }),
    object({ state: { enum: ['open', 'held'] } }),
    ['harmless: Its reply may now also be "held" at state.'],
  ],
  [
    object({ a: number }),
    object({ a: integer }),
    ['harmless: The declared shape of its result changes.'],
  ],
])('from %j to %j', async (before, after, wanted) => {
  expect(await changesOf({ Order: before }, { Order: after })).toEqual(wanted);
});

test('a change deep in a recursive schema is named once', async () => {
  const schemas = (fields) => ({
    Order: object({ buyer: ref('User') }),
    User: object({ ...fields, friends: list(ref('User')), last: ref('Order') }),
  });
  expect(await changesOf(schemas({ email: text }), schemas({}))).toEqual([
    'breaking: Its reply no longer has buyer.email.',
  ]);
});

test('moving fields into shared schemas breaks nothing', async () => {
  const before = { Order: object({ a: text, b: object({ c: text }) }, { required: ['a'] }) };
  const after = {
    Order: { allOf: [ref('Base'), object({ b: ref('Part') })] },
    Base: object({ a: text }, { required: ['a'] }),
    Part: object({ c: text }),
  };
  expect((await changesOf(before, after)).join()).not.toMatch(/breaking/);
});
