import { expect, test } from 'vitest';
import { declareTool } from '../../generator/declare/tool.js';
import { listedSchema } from '../../runtime/mcp/listing/listed.js';
import { portabilityFaults } from '../support/portability.js';

const ref = (name) => ({ $ref: `#/$defs/${name}` });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const objectOf = (count, make) => ({
  type: 'object',
  properties: Object.fromEntries(times(count, (index) => [`p${index}`, make(index)])),
});
const sizeOf = (schema) => Buffer.byteLength(JSON.stringify(schema));

function list(schema, definitions = {}) {
  const listed = listedSchema(schema, (name) => definitions[name]);
  expect(portabilityFaults(listed)).toEqual([]);
  expect(Object.keys(listed.properties)).toEqual(Object.keys(schema.properties));
  return listed;
}

test('what fits is listed whole', () => {
  const note = {
    type: 'string',
    description: 'long '.repeat(900),
    examples: ['a'],
    default: 'b',
    pattern: '^[a-z]+$',
  };
  const schema = {
    type: 'object',
    properties: { a: ref('Note'), b: ref('Note'), c: { type: 'string' } },
    required: ['a', 'c'],
    additionalProperties: false,
  };
  expect(list(schema, { Note: note })).toEqual({
    ...schema,
    properties: { a: note, b: note, c: { type: 'string' } },
    // The default of `a` is filled in.
    required: ['c'],
  });
});

test('the parts of an allOf become one schema', () => {
  const base = {
    type: ['object', 'null'],
    description: 'Base.',
    properties: { n: { type: 'number', minimum: 1, maximum: 9 } },
  };
  const heir = {
    type: 'object',
    properties: { n: { type: 'integer', minimum: 0, maximum: 5 } },
    required: ['n'],
  };
  expect(
    list(
      objectOf(1, () => ({ allOf: [ref('Base'), heir], description: 'Own.' })),
      { Base: base },
    ).properties.p0,
  ).toEqual({
    type: 'object',
    description: 'Own.',
    properties: { n: { type: 'integer', minimum: 1, maximum: 5 } },
    required: ['n'],
  });
});

test('recursion is shown once, and then named', () => {
  const node = {
    type: 'object',
    properties: { name: { type: 'string' }, next: ref('Node') },
    required: ['name'],
  };
  const { next } = list(
    objectOf(1, () => ref('Node')),
    { Node: node },
  ).properties.p0.properties;
  expect(next).toEqual({ type: 'object', description: 'Keys: name (required), next' });
});

test.each([
  ['objects', (index) => objectOf(60, (step) => ref(`T${(index + step + 1) % 700}`))],
  [
    'unions',
    (index) => ({
      anyOf: times(60, (step) => ({ type: 'array', items: ref(`T${(index + step + 1) % 700}`) })),
    }),
  ],
])('a megabyte of %s that all refer to each other collapses to the budget', (_, make) => {
  const definitions = Object.fromEntries(times(700, (index) => [`T${index}`, make(index)]));
  expect(sizeOf(definitions)).toBeGreaterThan(1_000_000);
  expect(
    sizeOf(
      list(
        objectOf(20, (index) => ref(`T${index}`)),
        definitions,
      ),
    ),
  ).toBeLessThanOrEqual(16_000);
});

test('a small argument stays whole beside a huge one', () => {
  const small = objectOf(1, () =>
    objectOf(1, () => objectOf(1, () => ({ type: 'string', description: 'Deep.' }))),
  );
  const huge = objectOf(40, () => objectOf(40, () => ({ type: 'string', description: 'Wide.' })));
  const { properties } = list({ properties: { huge, small } });
  expect(properties.small).toEqual(small);
  expect(properties.huge.properties.p39).toEqual({
    type: 'object',
    description: expect.stringMatching(/^Keys: p0, p1/),
  });
});

test('collapsed subtypes keep the value that selects them', () => {
  const subtype = (index) => ({
    allOf: [
      objectOf(200, () => ({ type: 'string' })),
      { properties: { kind: { const: `k${index}` } } },
    ],
  });
  const { anyOf } = list(objectOf(1, () => ({ oneOf: times(20, subtype) }))).properties.p0;
  expect(anyOf.map(({ description }) => description.split(',')[0])).toEqual(
    times(20, (index) => `Keys: kind="k${index}"`),
  );
});

test('a required argument keeps its fields, however many others there are', () => {
  const field = (type) => ({ type, description: 'Long. '.repeat(30) });
  const amount = {
    type: 'object',
    properties: { currency: field('string'), value: field('integer') },
    required: ['currency', 'value'],
  };
  const { properties } = objectOf(120, () => ({
    ...objectOf(3, () => field('string')),
    ...field('object'),
  }));
  const listed = list({ properties: { ...properties, amount }, required: ['amount'] });
  expect(listed.properties.amount).toMatchObject({
    properties: { currency: { type: 'string' }, value: { type: 'integer' } },
    required: ['currency', 'value'],
  });
});

test('a tool gives in words an enum that holds numbers or empty text', () => {
  const properties = {
    phases: { enum: [1, 3], description: 'Phases.' },
    states: { type: 'array', items: { type: 'string', enum: ['', 'hot'] } },
    glaze: { type: 'string', enum: ['matt'], properties: { a: {} } },
  };
  const capability = { id: 'a.b.get', description: 'Get.', input: { properties } };
  expect(declareTool(capability, () => undefined).inputSchema.properties).toEqual({
    phases: { type: 'integer', description: 'Phases. One of: 1, 3.' },
    states: { type: 'array', items: { type: 'string', description: 'One of: "", "hot".' } },
    glaze: { type: 'string', enum: ['matt'] },
  });
});

test('a huge enum gives way to examples', () => {
  const { p0 } = list(
    objectOf(1, () => ({ type: 'string', enum: times(5000, (index) => `zone-${index}`) })),
  ).properties;
  expect(p0).toMatchObject({
    description: 'One of 5000 fixed values.',
    examples: expect.arrayContaining(['zone-0']),
  });
});

test('a thousand described arguments all stay, within the limit', () => {
  const { properties } = list(
    objectOf(1000, () => ({ type: 'string', description: '説明'.repeat(500) })),
  );
  expect(properties.p0.description).toMatch(/^説明.*…$/);
  expect(properties.p999.type).toBe('string');
});
