import {
  BINARY,
  bodyOf,
  INTEGER,
  listOf,
  objectOf,
  parameter,
  ref,
  refused,
  TEXT,
  wireCase,
} from './case.js';

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';
const NAMED = objectOf({ name: TEXT });
const FILE = { base64: 'aGk=', filename: 'hi.txt' };
const V31 = { openapi: '3.1.0' };

const offering = (schema, ...types) => ({
  required: true,
  content: Object.fromEntries(types.map((type) => [type, { schema }])),
});
const chosen = (id, types, contentType) =>
  wireCase(id, {
    requestBody: offering(NAMED, ...types),
    given: { name: 'a' },
    expect: { contentType, bodyIncludes: 'name' },
  });
const whole = (id, schema, body) =>
  wireCase(id, { requestBody: bodyOf(schema), given: { body }, expect: { json: body } });

const open = (id, more, type, given, expect) =>
  wireCase(id, { requestBody: bodyOf(objectOf({ first_name: TEXT }, more), type), given, expect });
const COUNTS = { additionalProperties: INTEGER };

export const bodyCases = [
  open(
    'extra-keys',
    COUNTS,
    undefined,
    { firstName: 'a', extraFields: { x_y: 1 } },
    { json: { first_name: 'a', x_y: 1 } },
  ),
  open(
    'extra-keys-alone',
    { additionalProperties: true },
    undefined,
    { extraFields: { x: [null] } },
    { json: { x: [null] } },
  ),
  open(
    'extra-keys-by-pattern',
    { patternProperties: { '^x': TEXT } },
    undefined,
    { extraFields: { x: 'b' } },
    { json: { x: 'b' } },
  ),
  open(
    'extra-keys-in-a-form',
    COUNTS,
    FORM,
    { firstName: 'a', extraFields: { x: 1 } },
    { bodyIncludes: 'first_name=a&x=1' },
  ),
  open(
    'extra-keys-are-checked',
    COUNTS,
    undefined,
    { extraFields: { x: 'one' } },
    refused('extraFields.x'),
  ),
  open(
    'extra-keys-are-not-named-ones',
    COUNTS,
    undefined,
    { extraFields: { first_name: 1 } },
    refused('first_name'),
  ),
  open('extra-keys-are-no-arguments', COUNTS, undefined, { x: 1 }, refused('x')),
  open(
    'extra-keys-need-an-invitation',
    {},
    undefined,
    { extraFields: { x: 1 } },
    refused('extraFields'),
  ),
  wireCase('closed-object-requires-what-it-lacks', {
    requestBody: bodyOf(
      objectOf({
        inner: objectOf({ now: TEXT }, { required: ['before'], additionalProperties: false }),
      }),
    ),
    given: { inner: { now: 'a' } },
    expect: { json: { inner: { now: 'a' } } },
  }),
  wireCase('query-method', {
    at: 'QUERY /things',
    document: { openapi: '3.2.0' },
    requestBody: bodyOf(NAMED),
    given: { name: 'a' },
    expect: { method: 'QUERY', json: { name: 'a' } },
  }),
  chosen(
    'json-before-others',
    ['application/xml', FORM, 'text/json', 'application/json'],
    'application/json',
  ),
  chosen(
    'merge-patch-before-json-patch',
    ['application/json-patch+json', 'application/merge-patch+json'],
    'application/merge-patch+json',
  ),
  chosen('form-before-multipart', [MULTIPART, FORM], FORM),
  chosen('any-type-is-json', ['*/*'], 'application/json'),
  chosen('json-range', ['application/*+json'], 'application/json'),
  chosen(
    'json-with-parameters',
    ['application/json; charset=utf-8'],
    'application/json; charset=utf-8',
  ),
  chosen('json-by-another-name', ['application/x-amz-json-1.1'], 'application/x-amz-json-1.1'),
  whole('body-string', TEXT, 'a "b"'),
  whole('body-false', { type: 'boolean' }, false),
  whole('body-bare-object', { type: 'object' }, { any_key: 1 }),
  whole('body-no-schema', undefined, { any_key: [1] }),
  whole('body-dangling-schema', ref('Gone'), { any_key: 1 }),
  whole('body-union', { oneOf: [NAMED, objectOf({ item_id: INTEGER })] }, { item_id: 1 }),
  whole(
    'body-union-with-shared-fields',
    { ...NAMED, oneOf: [objectOf({ a: TEXT }), objectOf({ b: TEXT })] },
    { name: 'n', b: 'b' },
  ),
  whole('body-object-or-list', { anyOf: [NAMED, listOf(NAMED)] }, [{ name: 'a' }]),
  wireCase('body-union-of-requirements', {
    requestBody: bodyOf(
      objectOf({ a_1: TEXT, b: TEXT }, { anyOf: [{ required: ['a_1'] }, { required: ['b'] }] }),
    ),
    given: { b: 'b' },
    expect: { json: { b: 'b' } },
  }),
  wireCase('body-object-or-null', {
    document: V31,
    schemas: { Named: NAMED },
    requestBody: bodyOf({ anyOf: [ref('Named'), { type: 'null' }] }),
    given: { name: 'a' },
    expect: { json: { name: 'a' } },
  }),
  wireCase('body-properties-without-type', {
    requestBody: bodyOf({ properties: { first_name: TEXT }, additionalProperties: true }),
    given: { firstName: 'a' },
    expect: { json: { first_name: 'a' } },
  }),
  wireCase('body-field-named-body', {
    requestBody: bodyOf(objectOf({ body: TEXT })),
    given: { body: 'a' },
    expect: { json: { body: 'a' } },
  }),
  wireCase('body-requires-an-undeclared-field', {
    requestBody: bodyOf({ ...NAMED, required: ['kind'] }),
    given: { kind: 3 },
    expect: { json: { kind: 3 } },
  }),
  wireCase('body-required-and-empty', { requestBody: bodyOf(NAMED), expect: { bodyText: '{}' } }),
  wireCase('body-all-read-only', {
    requestBody: bodyOf(objectOf({ id: { ...TEXT, readOnly: true } })),
    expect: { bodyText: '{}' },
  }),
  wireCase('body-optional-but-begun', {
    requestBody: {
      ...bodyOf(objectOf({ a: TEXT, b: TEXT }, { required: ['a'] })),
      required: false,
    },
    given: { b: 'b' },
    expect: refused('a is required'),
  }),
  wireCase('body-that-can-hold-nothing', {
    at: 'GET /things',
    requestBody: { content: { [FORM]: { schema: objectOf({}, { additionalProperties: false }) } } },
    expect: { noBody: true, absentHeaders: ['content-type'], schemaExcludes: ['body'] },
  }),
  wireCase('body-on-get', {
    at: 'GET /things',
    requestBody: bodyOf(NAMED),
    given: { name: 'a' },
    expect: { json: { name: 'a' } },
  }),
  wireCase('body-dangling', {
    requestBody: { $ref: '#/components/requestBodies/Gone' },
    given: { body: { a: 1 } },
    expect: { json: { a: 1 } },
  }),
  wireCase('body-example-kept', {
    requestBody: bodyOf(listOf(TEXT), 'application/json', { example: ['red'] }),
    given: { body: [] },
    expect: { json: [], schemaIncludes: ['[["red"]]'] },
  }),
  wireCase('binary-inside-json-is-text', {
    requestBody: bodyOf(objectOf({ data: BINARY })),
    given: { data: 'aGk=' },
    expect: { json: { data: 'aGk=' } },
  }),
  wireCase('text-body', {
    requestBody: bodyOf(TEXT, 'text/markdown'),
    given: { body: '# "a"' },
    expect: { bodyText: '# "a"' },
  }),
  wireCase('text-body-of-a-number', {
    requestBody: bodyOf(INTEGER, 'text/plain'),
    given: { body: 0 },
    expect: { bodyText: '0' },
  }),
  wireCase('xml-body', {
    requestBody: bodyOf(NAMED, 'application/xml'),
    given: { body: '<a/>' },
    expect: { bodyText: '<a/>', contentType: 'application/xml', schemaIncludes: ['Fields: name'] },
  }),
  wireCase('json-lines-from-items', {
    document: { openapi: '3.2.0' },
    requestBody: bodyOf(undefined, 'application/jsonl', { itemSchema: NAMED }),
    given: { body: [{ name: 'a' }, { name: 'b' }] },
    expect: { bodyText: '{"name":"a"}\n{"name":"b"}\n', schemaIncludes: ['"name"'] },
  }),
  wireCase('json-lines-from-text', {
    requestBody: bodyOf(TEXT, 'application/x-ndjson'),
    given: { body: '{"a":1}\n' },
    expect: { bodyText: '{"a":1}\n' },
  }),
  wireCase('bytes-with-no-schema', {
    document: V31,
    requestBody: bodyOf(undefined, 'image/png'),
    given: { body: FILE },
    expect: { bodyText: 'hi', contentType: 'image/png' },
  }),
  wireCase('bytes-of-a-range', {
    requestBody: bodyOf(BINARY, 'image/*'),
    given: { body: { ...FILE, contentType: 'image/gif' } },
    expect: { bodyText: 'hi', contentType: 'image/gif' },
  }),
  wireCase('bytes-typed-by-a-parameter', {
    parameters: [parameter('header', 'Content-Type', { enum: ['application/x-tar'] })],
    requestBody: bodyOf(BINARY, '*/*'),
    given: { body: FILE },
    expect: { bodyText: 'hi', contentType: 'application/x-tar' },
  }),
  wireCase('form-nested', {
    requestBody: bodyOf(objectOf({ items: listOf(NAMED) }), FORM, {
      encoding: { items: { style: 'deepObject', explode: true } },
    }),
    given: { items: [{ name: 'a' }, { name: 'b' }] },
    expect: { bodyText: 'items%5B0%5D%5Bname%5D=a&items%5B1%5D%5Bname%5D=b' },
  }),
  wireCase('form-list-joined', {
    requestBody: bodyOf(objectOf({ tags: listOf(TEXT) }), FORM, {
      encoding: { tags: { explode: false } },
    }),
    given: { tags: ['a', 'b'] },
    expect: { bodyText: 'tags=a,b' },
  }),
  wireCase('form-of-a-map', {
    requestBody: bodyOf({ type: 'object' }, FORM),
    given: { body: { a_b: 1 } },
    expect: { bodyText: 'a_b=1' },
  }),
  wireCase('multipart-files-by-reference', {
    schemas: { Upload: BINARY },
    requestBody: bodyOf(objectOf({ files: listOf(ref('Upload')) }), MULTIPART),
    given: { files: [FILE, FILE] },
    expect: { multipart: [0, 1].map(() => ({ name: 'files', filename: 'hi.txt', text: 'hi' })) },
  }),
  wireCase('multipart-file-or-null', {
    document: V31,
    requestBody: bodyOf(
      objectOf({
        file: {
          anyOf: [{ ...TEXT, contentMediaType: 'application/octet-stream' }, { type: 'null' }],
        },
      }),
      MULTIPART,
    ),
    given: { file: FILE },
    expect: {
      multipart: [{ name: 'file', filename: 'hi.txt', text: 'hi' }],
      schemaIncludes: ['base64'],
    },
  }),
  wireCase('multipart-file-by-its-encoding', {
    document: V31,
    requestBody: bodyOf(objectOf({ photo: {} }), MULTIPART, {
      encoding: { photo: { contentType: 'image/png' } },
    }),
    given: { photo: FILE },
    expect: {
      multipart: [{ name: 'photo', contentType: 'image/png', text: 'hi' }],
      schemaIncludes: ['base64'],
    },
  }),
  wireCase('multipart-file-by-its-content-encoding', {
    requestBody: bodyOf(objectOf({ file: { ...TEXT, contentEncoding: 'binary' } }), MULTIPART),
    given: { file: FILE },
    expect: { multipart: [{ name: 'file', text: 'hi' }] },
  }),
  wireCase('multipart-base64-stays-text', {
    document: V31,
    requestBody: bodyOf(
      objectOf({ photo: { ...TEXT, contentMediaType: 'image/png', contentEncoding: 'base64' } }),
      MULTIPART,
    ),
    given: { photo: 'aGk=' },
    expect: { multipart: [{ name: 'photo', text: 'aGk=' }] },
  }),
  wireCase('multipart-file-of-a-declared-type', {
    document: V31,
    requestBody: bodyOf(objectOf({ photo: { ...TEXT, contentMediaType: 'image/png' } }), MULTIPART),
    given: { photo: FILE },
    expect: { multipart: [{ name: 'photo', contentType: 'image/png' }] },
  }),
  wireCase('multipart-styles-of-3.0', {
    requestBody: bodyOf(objectOf({ a: NAMED, b: NAMED }), MULTIPART, {
      encoding: { a: { style: 'form' }, b: { style: 'deepObject' } },
    }),
    given: { a: { name: 'a' }, b: { name: 'b' } },
    expect: {
      multipart: [
        { name: 'a', text: '{"name":"a"}' },
        { name: 'b[name]', text: 'b' },
      ],
    },
  }),
  wireCase('multipart-union', {
    requestBody: bodyOf(
      { oneOf: [objectOf({ file: BINARY }), objectOf({ url: TEXT })] },
      MULTIPART,
    ),
    given: { body: { file: FILE } },
    expect: { multipart: [{ name: 'file', text: 'hi' }], schemaIncludes: ['base64'] },
  }),
  wireCase('multipart-before-json-for-a-file', {
    requestBody: offering(objectOf({ file: BINARY }), 'application/json', MULTIPART),
    given: { file: FILE },
    expect: { multipart: [{ name: 'file', text: 'hi' }] },
  }),
  wireCase('json-before-multipart-for-an-object', {
    requestBody: offering(objectOf({ file: BINARY, owner: NAMED }), 'application/json', MULTIPART),
    given: { owner: { name: 'a' } },
    expect: { json: { owner: { name: 'a' } } },
  }),
];
