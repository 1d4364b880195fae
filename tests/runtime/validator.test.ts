import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringifyJson } from '../../runtime/core/json.js';
import { Decimal } from '../../runtime/core/numbers.js';
import { createArgumentReader } from '../../runtime/core/router/validate.js';
import { faultIn } from '../../runtime/core/schema/validator.js';

const name = fc.constantFrom('a', 'b', 'ab');
const scalar = fc.constantFrom(null, true, false, 0, 1, -2, 1.5, 4, '', 'a', 'ab', '1', '😀');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(name, tie('value'), { noNullPrototype: true }),
  ),
}));
const TYPES = ['string', 'integer', 'number', 'boolean', 'null', 'array', 'object'];
const count = fc.nat(2);
const names = fc.uniqueArray(name, { maxLength: 2 });
const one = (keywords) => Object.entries(keywords).map(([key, each]) => fc.record({ [key]: each }));
function merge(parts) {
  const { prefixItems, ...merged } = Object.assign({}, ...parts);
  // With both keywords, ajv wrongly lets an empty list pass.
  return prefixItems && !merged.contains ? { ...merged, prefixItems } : merged;
}
const { schema } = fc.letrec((tie) => {
  const inner = tie('schema');
  const list = fc.array(inner, { minLength: 1, maxLength: 2 });
  const own = one({
    type: fc.subarray(TYPES, { minLength: 1, maxLength: 4 }),
    enum: fc.array(value, { minLength: 1, maxLength: 4 }),
    pattern: fc.constantFrom('^a', 'b$', '^.$'),
    multipleOf: fc.constantFrom(2, 0.5),
    uniqueItems: fc.boolean(),
    required: names,
    dependentRequired: fc.dictionary(name, names),
    $ref: fc.constant('#/$defs/Tree'),
    ...Object.fromEntries(
      'minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties'
        .split(' ')
        .map((keyword) => [keyword, count]),
    ),
  });
  const nested = one({
    properties: fc.dictionary(name, inner),
    patternProperties: fc.record({ '^a': inner }),
    additionalProperties: fc.oneof(fc.boolean(), inner),
    dependentSchemas: fc.dictionary(name, inner),
    propertyNames: inner,
    items: inner,
    prefixItems: list,
    allOf: list,
    anyOf: list,
    not: inner,
  });
  const conditional = fc.tuple(inner, inner, inner).map((parts) => ({
    ...Object.fromEntries(['if', 'then', 'else'].map((keyword, at) => [keyword, parts[at]])),
  }));
  const contains = fc.record({
    items: inner,
    contains: inner,
    minContains: count,
    maxContains: count,
  });
  const keyword = fc.oneof(
    { maxDepth: 2 },
    fc.oneof(...own),
    fc.oneof(...nested, conditional, contains),
  );
  return { schema: fc.array(keyword, { maxLength: 3 }).map((parts) => merge(parts)) };
});
const Tree = { type: ['array', 'integer'], items: { $ref: '#/$defs/Tree' } };
const definitions = () => Tree;

test('accepts exactly what ajv accepts', () => {
  const ajv = new Ajv2020({ strict: false, meta: false, validateSchema: false });
  const verdicts = { true: 0, false: 0 };
  const samples = fc.sample(value, { seed: 2, numRuns: 120 });
  fc.assert(
    fc.property(schema, (each) => {
      const oracle = ajv.compile({ ...each, $defs: { Tree } });
      for (const sample of samples) {
        const fits = faultIn(sample, each, definitions) === undefined;
        if (fits !== oracle(sample)) throw new Error(`${JSON.stringify(sample)} fits: ${fits}`);
        verdicts[fits]++;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(5000);
});

test('passes on what fits unchanged, and changes nothing when it reads its own result', () => {
  let repaired = 0;
  const samples = fc.sample(value, { seed: 3, numRuns: 60 });
  fc.assert(
    fc.property(schema, (each) => {
      const read = createArgumentReader({ properties: { v: each } }, definitions, { strict: true });
      for (const v of samples) {
        if (!faultIn(v, each, definitions)) expect(read({ v })).toEqual({ v });
        else if (outcomeOf(() => read({ v })).startsWith('{')) {
          repaired++;
          expect(read(read({ v }))).toEqual(read({ v }));
        }
      }
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(repaired).toBeGreaterThan(50);
});

function outcomeOf(read) {
  try {
    return stringifyJson(read());
  } catch (error) {
    return error.message;
  }
}

const read = (properties, given, options) =>
  outcomeOf(() => createArgumentReader({ properties }, definitions, options)(given));
const INTEGER = { type: 'integer' };
const TEXT = { type: 'string' };
const NUMBER = { type: 'number' };
const closed = (properties, required) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const PET = {
  oneOf: [
    closed({ kind: { enum: ['cat'] }, lives: INTEGER }, ['kind', 'lives']),
    closed({ kind: { enum: ['dog'] }, bones: INTEGER }, ['kind', 'bones']),
  ],
};

test.each([
  [INTEGER, '58', '{"v":58}'],
  [INTEGER, '5.5', 'v must be integer.'],
  [INTEGER, ' 58', 'v must be integer.'],
  [NUMBER, '1.000000000000000001', '{"v":1.000000000000000001}'],
  [INTEGER, new Decimal('1.000000000000000001'), 'v must be integer.'],
  [{ ...NUMBER, maximum: 1 }, new Decimal('1.000000000000000001'), 'v must be <= 1.'],
  [{ ...NUMBER, multipleOf: 0.01 }, 123456789.07, '{"v":123456789.07}'],
  [{ ...NUMBER, multipleOf: 0.01 }, 0.0100000001, 'v must be a multiple of 0.01.'],
  [{ ...NUMBER, multipleOf: 0.01 }, '1e-999999999', 'v must be a multiple of 0.01.'],
  [{ type: 'boolean' }, 'false', '{"v":false}'],
  [{ type: 'boolean' }, 0, 'v must be boolean.'],
  [TEXT, 58, '{"v":"58"}'],
  [TEXT, 1.1, 'v must be string.'],
  [{ type: ['string', 'integer'] }, '58', '{"v":"58"}'],
  [{ anyOf: [{ enum: ['auto'] }, INTEGER] }, '58', '{"v":58}'],
  [{ anyOf: [{ enum: ['auto'] }, INTEGER] }, 'x', 'v must be "auto", or integer.'],
  [{ anyOf: [closed({ a: INTEGER }), { type: 'object' }] }, { a: '1' }, '{"v":{"a":"1"}}'],
  [{ type: 'array', items: INTEGER }, [null], 'v.0 must be integer.'],
  [{ ...TEXT, format: 'email' }, `${'a.'.repeat(5e6)}@`, 'v must match format "email".'],
  [{ anyOf: [closed({ id: INTEGER }), { type: 'null' }] }, { id: 'x' }, 'v.id must be integer.'],
  [{ anyOf: [closed({ id: INTEGER }), { type: 'null' }] }, 5, 'v must be object.'],
  [PET, { kind: 'dog' }, 'v.bones is required.'],
  [PET, { kind: 'dog', bones: '2' }, '{"v":{"kind":"dog","bones":2}}'],
  [PET, { kind: 'eel' }, 'v.kind must be one of "cat", "dog".'],
  [
    { anyOf: [{ required: ['id'] }, { required: ['email'] }] },
    {},
    'v.id is required. v may instead fit another alternative, in which: email is required.',
  ],
  [{ not: { format: 'unknown' } }, 'a', '{"v":"a"}'],
  [{ allOf: [{ properties: { a: {} } }], unevaluatedProperties: false }, { a: 1 }, '{"v":{"a":1}}'],
  [
    { allOf: [{ properties: { a: {} } }], unevaluatedProperties: false },
    { zzzz: 1 },
    'v.zzzz is not a known property. v takes: a.',
  ],
])('reading %#: %j', (v, given, want) => {
  expect(read({ v }, { v: given })).toBe(want);
});

test('one error lists every mistake, and the valid keys', () => {
  const properties = { limit: INTEGER, filter: closed({ colour: TEXT, size: INTEGER }, ['size']) };
  expect(read(properties, { limit: 'ten', ofset: null, filter: { color: 'red' } })).toBe(
    'limit must be integer. "ofset" is not an argument. ' +
      'filter.color is not a known property. Did you mean "colour"? filter.size is required. ' +
      'It takes: limit, filter. filter takes: colour, size.',
  );
});

describe('where the host has no time limit', () => {
  const slow = `${'a'.repeat(60)}!`;
  test.each([
    ['^(a+)+$', slow, false, slow],
    ['^(a+)+$', slow, true, 'takes too long'],
    ['^(a|aa)*$', slow, true, 'takes too long'],
    ['^(\\w+\\s?)*$', slow, true, 'takes too long'],
    ['^(.*a){20}$', slow, true, 'takes too long'],
    ['^.*\\d+-', '1'.repeat(1e6), true, 'takes too long'],
    ['^(a+)+$', 'aa!', false, 'must match'],
    ['^[a-z]+(-[a-z]+)*$', `${'ab-'.repeat(30)}!`, true, 'must match'],
    ['^[a-z]+(-[a-z]+)*$', `${'ab-'.repeat(30)}c`, true, '{"v"'],
    ['^[a-z]+$', 'a'.repeat(1e6), true, '{"v"'],
  ])('%s %#', (pattern, v, strict, want) => {
    expect(read({ v: { pattern } }, { v }, { strict })).toContain(want);
  });
});

test.each([
  [{ format: 'email' }, 'admin@localhost', true],
  [{ format: 'email' }, 'josé@münchen.example', true],
  [{ format: 'email' }, 'Ann <ann@shop.example>', false],
  [{ format: 'email' }, 'ann@shop..example', false],
  [{ const: 'a', enum: ['a', 'b'] }, 'a', true],
  [{ const: 'a', enum: ['a', 'b'] }, 'b', false],
  [{ const: 'a', enum: ['b'] }, 'a', false],
])('whether %j takes %j', (schema, value, fits) => {
  expect(faultIn(value, schema, () => undefined) === undefined).toBe(fits);
});
