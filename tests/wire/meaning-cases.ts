// Bodies and schemas whose documents mean more than they say.
import {
  BINARY,
  bodyOf,
  listOf,
  objectOf,
  parameter,
  ref,
  refused,
  TEXT,
  wireCase,
} from './case.js';

const SWAGGER = { swagger: '2.0' };
const V31 = { openapi: '3.1.0' };
const V32 = { openapi: '3.2.0' };
const MULTIPART = 'multipart/form-data';
const FILE = { base64: 'BAUG', filename: 'n.pdf' };
const TITLED = objectOf({ title: TEXT, note: TEXT }, { required: ['title'] });
const unmarked = (schema, more = {}) => ({ content: { 'application/json': { schema } }, ...more });
const either = (schema) => ({
  content: { 'application/json': { schema }, [MULTIPART]: { schema } },
});
const UPLOAD = objectOf({ scan: { type: 'string', format: 'uri' }, note: TEXT });
const BATCH =
  '--b_1\r\nContent-Type: application/http\r\n\r\nGET A HTTP/1.1\r\n\r\n\r\n--b_1--\r\n';
const PETS = {
  Pet: {
    oneOf: [ref('Cat')],
    discriminator: { propertyName: 'kind', mapping: { cat: 'Cat' }, defaultMapping: 'Other' },
  },
  Cat: objectOf({ kind: TEXT, lives: { type: 'integer' } }, { required: ['kind', 'lives'] }),
  Other: objectOf({ kind: TEXT, legs: { type: 'integer' } }, { required: ['legs'] }),
};
const pet = (id, body, expect) =>
  wireCase(`default-mapping-${id}`, {
    document: V32,
    schemas: PETS,
    requestBody: bodyOf(ref('Pet')),
    given: { body },
    expect,
  });

export const meaningCases = [
  wireCase('unmarked-body-of-a-create', {
    requestBody: unmarked(TITLED),
    expect: refused('title'),
  }),
  wireCase('unmarked-swagger-body-of-an-action', {
    at: 'POST /things/{id}/label',
    document: SWAGGER,
    parameters: [
      { in: 'path', name: 'id', type: 'string' },
      { in: 'body', name: 'body', schema: TITLED },
    ],
    given: { id: '1' },
    expect: refused('title'),
  }),
  wireCase('unmarked-swagger-body-with-no-required-field', {
    document: SWAGGER,
    parameters: [{ in: 'body', name: 'body', schema: objectOf({ note: TEXT }) }],
    expect: { json: {}, contentType: 'application/json' },
  }),
  wireCase('file-that-only-multipart-has', {
    requestBody: {
      content: {
        'application/json': { schema: TITLED },
        [MULTIPART]: { schema: objectOf({ title: TEXT, scan: BINARY }) },
      },
    },
    given: { title: 't', scan: FILE },
    expect: { multipart: [{ name: 'title' }, { name: 'scan', ...FILE }] },
  }),
  wireCase('work-item-by-json-patch', {
    at: 'POST /{project}/workitems/$\u007btype}',
    document: SWAGGER,
    consumes: ['application/json-patch+json'],
    parameters: [
      { in: 'path', name: 'project', type: 'string' },
      { in: 'path', name: 'type', type: 'string' },
      {
        in: 'body',
        name: 'body',
        required: true,
        schema: {
          type: 'object',
          allOf: [listOf(objectOf({ op: TEXT, path: TEXT, value: { type: 'object' } }))],
        },
      },
    ],
    given: { project: 'p', type: 'Task', body: [{ op: 'add', path: '/title', value: 'Fix' }] },
    expect: {
      path: '/p/workitems/$Task',
      contentType: 'application/json-patch+json',
      json: [{ op: 'add', path: '/title', value: 'Fix' }],
    },
  }),
  wireCase('json-patch-sets-null-and-blank', {
    requestBody: {
      content: {
        'application/json-patch+json': {
          schema: listOf(objectOf({ path: TEXT, value: { type: 'object' } })),
        },
      },
    },
    given: {
      body: [
        { path: '/a', value: null },
        { path: '/b', value: '' },
      ],
    },
    expect: {
      json: [
        { path: '/a', value: null },
        { path: '/b', value: '' },
      ],
    },
  }),
  wireCase('unmarked-union', {
    requestBody: unmarked({ oneOf: [TITLED, objectOf({ id: TEXT }, { required: ['id'] })] }),
    expect: refused('body'),
  }),
  ...Object.entries({
    marked: unmarked(TITLED, { required: false }),
    described: unmarked(TITLED, { description: 'Optional settings.' }),
    nullable: unmarked({ ...TITLED, nullable: true }),
  }).map(([id, requestBody]) =>
    wireCase(`optional-body-${id}`, { requestBody, expect: { noBody: true } }),
  ),
  wireCase('untyped-parts-are-files', {
    document: V31,
    requestBody: bodyOf(objectOf({ file: listOf({}), other: {} }), MULTIPART),
    given: { file: [FILE, FILE], other: 'text' },
    expect: {
      schemaIncludes: ['base64'],
      multipart: [{ name: 'file', ...FILE }, { name: 'file', ...FILE }, { text: 'text' }],
    },
  }),
  wireCase('upload-address-with-a-file', {
    requestBody: either(UPLOAD),
    given: { scan: FILE, note: 'n' },
    expect: { multipart: [{ name: 'scan', ...FILE }, { name: 'note' }] },
  }),
  wireCase('upload-address-with-no-file', {
    requestBody: either(UPLOAD),
    given: { note: 'n' },
    expect: { json: { note: 'n' } },
  }),
  wireCase('address-is-no-upload', {
    requestBody: either(objectOf({ callback_url: { type: 'string', format: 'uri' } })),
    expect: { schemaExcludes: ['base64'] },
  }),
  wireCase('optional-file-beside-an-object', {
    requestBody: either(objectOf({ scan: BINARY, tags: objectOf({ a: TEXT }) })),
    given: { scan: FILE },
    expect: { multipart: [{ name: 'scan', ...FILE }] },
  }),
  ...['multipart/mixed', 'multipart/mixed;boundary=other'].map((type) =>
    wireCase(`batch-as ${type}`, {
      requestBody: bodyOf(TEXT, type),
      given: { body: BATCH },
      expect: { bodyText: BATCH, contentType: 'multipart/mixed; boundary=b_1' },
    }),
  ),
  wireCase('batch-with-no-parts', {
    requestBody: bodyOf(TEXT, 'multipart/mixed'),
    given: { body: 'GET A' },
    expect: refused('--BOUNDARY'),
  }),
  wireCase('parts-in-order', {
    document: V32,
    requestBody: bodyOf({ type: 'array', prefixItems: [TITLED, {}] }, 'multipart/mixed', {
      prefixEncoding: [{ contentType: 'application/vnd.note+json' }, { contentType: 'image/png' }],
    }),
    given: { body: [{ title: 'a' }, { base64: 'QUJD' }] },
    expect: {
      contentType: 'multipart/mixed; boundary=',
      bodyIncludes: '\r\nContent-Type: application/vnd.note+json\r\n\r\n{"title":"a"}\r\n--',
    },
  }),
  wireCase('parts-of-one-kind', {
    document: V32,
    requestBody: bodyOf(undefined, 'multipart/mixed', {
      itemSchema: {},
      itemEncoding: { contentType: 'image/png' },
    }),
    given: { body: [{ base64: 'QUJD' }] },
    expect: { bodyIncludes: '\r\nContent-Type: image/png\r\n\r\nABC\r\n--' },
  }),
  wireCase('lists-within-lists', {
    at: 'GET /things',
    document: SWAGGER,
    parameters: [
      { in: 'query', name: 'a', ...listOf(listOf(TEXT), { collectionFormat: 'pipes' }) },
      {
        in: 'query',
        name: 'b',
        ...listOf(listOf(listOf(TEXT), { collectionFormat: 'ssv' }), { collectionFormat: 'multi' }),
      },
    ],
    given: { a: [['1', '2'], ['3']], b: [[['1', '2'], ['3']], [['4']]] },
    expect: {
      query: [
        ['a', '1,2|3'],
        ['b', '1,2 3'],
        ['b', '4'],
      ],
    },
  }),
  pet('absent', { legs: 4 }, { json: { legs: 4 } }),
  pet('unmapped', { kind: 'newt', legs: 4 }, { json: { kind: 'newt', legs: 4 } }),
  pet('mapped', { kind: 'cat', legs: 4 }, refused()),
  wireCase('reference-through-self', {
    at: 'GET /things',
    document: { ...V32, $self: 'https://docs.example.test/v1/openapi' },
    schemas: { Shade: { enum: ['teal'] }, Size: { enum: ['huge'] } },
    parameters: [
      parameter('query', 'a', {
        $ref: 'https://docs.example.test/v1/openapi#/components/schemas/Shade',
      }),
      parameter('query', 'b', { $ref: 'openapi#/components/schemas/Size' }),
    ],
    expect: { schemaIncludes: ['teal', 'huge'] },
  }),
  wireCase('swagger-form-in-latin-1', {
    document: SWAGGER,
    consumes: ['application/x-www-form-urlencoded; charset=ISO-8859-1'],
    parameters: [{ in: 'formData', name: 'year', type: 'string' }],
    given: { year: 'año' },
    expect: { bodyText: 'year=a%F1o' },
  }),
];
