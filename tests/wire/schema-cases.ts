import { bodyOf, INTEGER, listOf, objectOf, ref, refused, TEXT, wireCase } from './case.js';

const ID = { ...INTEGER, readOnly: true };
const closed = (properties, more = {}) =>
  objectOf(properties, { additionalProperties: false, ...more });

/** A body with the one field `v`. */
const valueCase = (id, schema, v, expect, schemas) =>
  wireCase(id, { schemas, requestBody: bodyOf(objectOf({ v: schema })), given: { v }, expect });
const takes = (id, schema, v, { schemas, ...more } = {}) =>
  valueCase(id, schema, v, { json: { v }, ...more }, schemas);
const refuses = (id, schema, v, schemas) => valueCase(id, schema, v, refused('v'), schemas);

const mapping = { cat: '#/components/schemas/Cat', dog: 'Dog' };
const heir = (field) => ({
  allOf: [ref('Pet'), objectOf({ [field]: INTEGER }, { required: [field] })],
});
const pets = (parent) => ({
  Pet: objectOf({ kind: TEXT }, { required: ['kind'], ...parent }),
  Cat: heir('lives'),
  Dog: heir('bones'),
});
const INHERITED = pets({ discriminator: { propertyName: 'kind', mapping } });
const LISTED = pets({
  discriminator: { propertyName: 'kind', mapping },
  oneOf: [ref('Cat'), ref('Dog')],
});
const CHAIN = Object.fromEntries(
  Array.from({ length: 600 }, (_, index) => [
    `S${index}`,
    objectOf({ n: INTEGER, next: ref(`S${(index + 1) % 600}`) }),
  ]),
);
const SUBTYPES = ['lives', 'bones', '["cat"]', '["dog"]'];

export const schemaCases = [
  takes(
    'overlapping-one-of',
    { oneOf: [objectOf({ a: TEXT }), objectOf({ b: TEXT })] },
    { a: 'a' },
  ),
  takes('const-as-enum', { const: 'on' }, 'on', {
    schemaIncludes: ['"enum":["on"]'],
    schemaExcludes: ['const'],
  }),
  refuses('const-enforced', { const: 'on' }, 'off'),
  refuses('const-outside-enum', { const: 'on', enum: ['off'] }, 'on'),
  takes('list-without-items', { type: 'array' }, [1, 'a']),
  takes('tuple', { type: 'array', prefixItems: [TEXT, INTEGER], items: false }, ['a', 1]),
  refuses('tuple-too-long', { type: 'array', prefixItems: [TEXT], items: false }, ['a', 'b']),
  takes('tuple-of-an-older-draft', { type: 'array', items: [TEXT, INTEGER] }, ['a', 1]),
  takes('boolean-schema', true, { a: 1 }),
  takes('nullable-reference', { ...ref('Name'), nullable: true }, null, {
    schemas: { Name: TEXT },
  }),
  takes('nullable-all-of', { type: 'string', allOf: [ref('Name')], nullable: true }, null, {
    schemas: { Name: TEXT },
  }),
  takes('nullable-one-of', { oneOf: [TEXT, INTEGER], nullable: true }, null),
  takes('nullable-enum-without-null', { type: 'string', enum: ['a'], nullable: true }, null),
  takes('nullable-without-type', { nullable: true }, null),
  takes('type-list', { type: ['integer', 'null'] }, null),
  valueCase('null-left-out-of-a-create', TEXT, null, { json: {} }),
  wireCase('null-on-an-update', {
    at: 'PATCH /things',
    requestBody: bodyOf(objectOf({ v: TEXT })),
    given: { v: null },
    expect: refused('v cannot be null', 'clear it'),
  }),
  takes('bare-object-for-text', { type: 'object' }, 'any'),
  refuses('bare-object-for-broken-json', { type: 'object' }, '{"a":'),
  takes(
    'closed-bare-object-by-reference',
    ref('Token'),
    { a: 1 },
    {
      schemas: { Token: { type: 'object', additionalProperties: false } },
    },
  ),
  takes('object-over-a-union-of-scalars', { type: 'object', oneOf: [TEXT, INTEGER] }, 7),
  takes('object-with-items', { type: 'object', items: TEXT }, ['a'], { schemaIncludes: ['array'] }),
  takes('object-over-a-named-enum', { type: 'object', allOf: [ref('Size')] }, 's', {
    schemas: { Size: { type: 'string', enum: ['s', 'm'] } },
  }),
  takes('crossed-bounds', { type: 'integer', minimum: 1, maximum: 0 }, 5),
  takes('crossed-bounds-in-parts', { allOf: [{ minLength: 5 }, { maxLength: 2 }] }, 'abc'),
  takes('parts-of-two-types', { allOf: [TEXT, INTEGER] }, 5),
  takes(
    'subtype-that-overrides-a-property',
    {
      allOf: [
        objectOf({ a: TEXT, k: { enum: ['x'] } }),
        objectOf({ a: INTEGER, k: { enum: ['y'] } }),
      ],
    },
    { a: 1, k: 'y' },
  ),
  valueCase(
    'required-with-a-default',
    objectOf({ a: { ...TEXT, default: 'x' }, b: { ...TEXT, default: 'y' } }, { required: ['a'] }),
    {},
    { json: { v: { a: 'x' } } },
  ),
  refuses('exclusive-bound-enforced', { type: 'number', minimum: 0, exclusiveMinimum: true }, 0),
  takes('exclusive-flag-without-bound', { type: 'number', exclusiveMinimum: true }, -1),
  refuses('bound-as-text', { type: 'integer', maximum: '5' }, 6),
  takes(
    'malformed-keywords',
    {
      type: 'string',
      minLength: -1,
      maxLength: 'many',
      enum: [],
      required: 'yes',
      allOf: [],
      items: 3,
    },
    '',
  ),
  takes('decimal-multiple', { type: 'number', multipleOf: 0.01 }, 19.99),
  takes('type-of-another-language', { type: 'int' }, 1, { schemaIncludes: ['"integer"'] }),
  takes('type-doubled-by-its-format', { type: 'string', format: 'int-or-string' }, 80),
  takes('type-unknown', { type: 'any' }, [1]),
  takes('pattern-of-another-engine', { type: 'string', pattern: '\\A(?i)[a-z]++\\z' }, 'Abc', {
    schemaExcludes: ['pattern'],
  }),
  takes(
    'pattern-of-another-engine-under-not',
    { type: 'string', not: { pattern: '(?i)admin' } },
    'guest',
  ),
  refuses('pattern-enforced', { type: 'string', pattern: '^\\p{L}+$' }, 'é1'),
  takes('default-outside-its-enum', { type: 'string', enum: ['a'], default: 'b' }, 'a', {
    schemaExcludes: ['default'],
  }),
  takes(
    'foreign-keywords-dropped',
    { ...TEXT, 'x-go-type': 'T', xml: {}, $id: 'a', example: 'e' },
    'a',
    {
      schemaIncludes: ['"examples":["e"]'],
      schemaExcludes: ['x-go', 'xml', '$id'],
    },
  ),
  refuses('required-on-the-property', objectOf({ a: { ...TEXT, required: true } }), {}),
  takes('reference-with-siblings', { ...ref('Name'), description: 'Near.' }, 'a', {
    schemas: { Name: { ...TEXT, description: 'Far.', maxLength: 3 } },
    schemaIncludes: ['Near.', 'maxLength'],
    schemaExcludes: ['Far.'],
  }),
  refuses('reference-into-a-schema', ref('Row/properties/n'), 'a', {
    Row: objectOf({ n: INTEGER }),
  }),
  takes(
    'references-in-other-scripts',
    objectOf({ a: ref('名前'), b: ref('番号') }),
    { a: 'a', b: 1 },
    { schemas: { 名前: TEXT, 番号: INTEGER } },
  ),
  refuses('reference-to-an-anchor', { $ref: '#count' }, 'a', {
    Count: { ...INTEGER, $anchor: 'count' },
  }),
  takes('reference-dangling', listOf(ref('Gone')), [1, 'a']),
  takes('reference-dangling-under-not', { not: ref('Gone') }, 1),
  takes('reference-to-itself', ref('A'), 1, {
    schemas: { A: ref('B'), B: { anyOf: [ref('A'), TEXT] } },
  }),
  takes(
    'reference-for-a-property-map',
    ref('Tree'),
    { next: { next: {} } },
    {
      schemas: { Tree: objectOf({ next: { type: 'object', properties: ref('Tree/properties') } }) },
    },
  ),
  takes('property-named-ref', objectOf({ $ref: TEXT, enum: TEXT }), { $ref: 'a', enum: 'b' }),
  refuses(
    'recursion-validated-at-depth',
    ref('A'),
    { b: { a: { b: { a: { n: 'x' } } } } },
    {
      A: objectOf({ b: ref('B'), n: INTEGER }),
      B: objectOf({ a: ref('A') }),
    },
  ),
  valueCase(
    'long-chain-of-references',
    ref('S0'),
    { next: { next: { n: 'x' } } },
    refused('v.next.next.n must be integer'),
    CHAIN,
  ),
  takes(
    'unevaluated-sees-through-a-reference',
    { ...ref('Row'), unevaluatedProperties: false },
    { a: 'a' },
    { schemas: { Row: objectOf({ a: TEXT }) } },
  ),
  takes('recursive-list', ref('Json'), [[['a']]], {
    schemas: { Json: { oneOf: [TEXT, listOf(ref('Json'))] } },
  }),
  takes(
    'read-only-nested',
    listOf(objectOf({ id: ID, a: TEXT }, { required: ['id'] })),
    [{ a: 'a' }],
    { schemaExcludes: ['"id"'] },
  ),
  takes(
    'read-only-by-reference',
    objectOf({ id: { allOf: [ref('Id')] } }, { required: ['id'] }),
    {},
    { schemas: { Id: ID } },
  ),
  takes(
    'read-only-required-by-another-part',
    { allOf: [ref('Row'), { required: ['id'] }] },
    {},
    { schemas: { Row: objectOf({ id: ID }) } },
  ),
  takes(
    'read-only-by-refinement',
    { allOf: [ref('Row'), objectOf({ id: { readOnly: true } })] },
    {},
    {
      schemas: { Row: objectOf({ id: INTEGER }, { required: ['id'] }) },
      schemaExcludes: ['"id"'],
    },
  ),
  takes(
    'closed-parts',
    { allOf: [ref('Row'), closed({ b: TEXT })] },
    { a: 'a', b: 'b' },
    { schemas: { Row: closed({ a: TEXT }) } },
  ),
  takes(
    'closed-union',
    { additionalProperties: false, oneOf: [objectOf({ a: TEXT }), objectOf({ b: TEXT })] },
    { b: 'b' },
  ),
  refuses(
    'closed-parts-stay-closed',
    { allOf: [closed({ a: TEXT }), closed({ b: TEXT })] },
    { c: 'c' },
  ),
  takes(
    'closed-parts-recursive',
    ref('Row'),
    { next: { b: 'b', next: { b: 'c' } } },
    {
      schemas: { Row: closed({ next: { allOf: [ref('Row'), objectOf({ b: TEXT })] } }) },
    },
  ),
  takes(
    'pattern-properties',
    closed({}, { patternProperties: { '^x_': INTEGER } }),
    { x_a: 1 },
    { schemaExcludes: ['{},"additionalProperties":false'] },
  ),
  takes(
    'subtypes-by-inheritance',
    ref('Pet'),
    { kind: 'cat', lives: 9 },
    { schemas: INHERITED, schemaIncludes: SUBTYPES },
  ),
  takes(
    'subtypes-listed-by-their-parent',
    ref('Pet'),
    { kind: 'dog', bones: 2 },
    { schemas: LISTED, schemaIncludes: SUBTYPES },
  ),
  takes(
    'subtypes-behind-a-description',
    { allOf: [ref('Pet')] },
    { kind: 'fish' },
    { schemas: INHERITED, schemaIncludes: SUBTYPES },
  ),
  takes(
    'subtype-alone',
    ref('Cat'),
    { kind: 'cat', lives: 9 },
    { schemas: INHERITED, schemaExcludes: ['bones'] },
  ),
  takes(
    'subtypes-without-mapping',
    ref('Pet'),
    { kind: 'Cat', lives: 9 },
    {
      schemas: pets({ discriminator: 'kind' }),
      schemaIncludes: ['"Cat"', '"Dog"', 'bones'],
    },
  ),
  refuses('subtype-validated', ref('Pet'), { kind: 'cat', bones: 2 }, INHERITED),
  refuses('listed-subtype-validated', ref('Pet'), { kind: 'cat', bones: 2 }, LISTED),
  takes(
    'subtypes-with-their-own-values',
    { oneOf: [ref('A'), ref('B')], discriminator: { propertyName: 'type' } },
    { type: 'b' },
    {
      schemas: { A: objectOf({ type: { enum: ['a'] } }), B: objectOf({ type: { const: 'b' } }) },
      schemaExcludes: ['"A"', '"B"'],
    },
  ),
  valueCase(
    'int64-nested',
    listOf({ type: 'integer', format: 'int64' }),
    ['9223372036854775807', 1],
    {
      bodyText: '{"v":[9223372036854775807,1]}',
      schemaIncludes: ['["integer","string"]'],
    },
  ),
];
