import { bodyOf, INTEGER, listOf, objectOf, parameter, refused, TEXT, wireCase } from './case.js';

const WORDS = listOf(TEXT);
const POINT = objectOf({ x: INTEGER, y: INTEGER });
const V32 = { openapi: '3.2.0' };

const inPath = (id, schema, style, value, path) =>
  wireCase(id, {
    at: 'GET /at/{v}',
    parameters: [parameter('path', 'v', schema, style)],
    given: { v: value },
    expect: { path },
  });
const inQuery = (id, schema, style, value, rawQuery) =>
  wireCase(id, {
    at: 'GET /at',
    parameters: [parameter('query', 'v', schema, style)],
    given: { v: value },
    expect: { rawQuery },
  });

export const parameterCases = [
  inPath('path-percent-and-unicode', TEXT, {}, '50% é', '/at/50%25%20%C3%A9'),
  inPath('path-replacement-patterns', TEXT, {}, '$&{v}', '/at/%24%26%7Bv%7D'),
  inPath('path-object', POINT, {}, { x: 1, y: 2 }, '/at/x,1,y,2'),
  inPath('path-object-exploded', POINT, { explode: true }, { x: 1, y: 2 }, '/at/x=1,y=2'),
  inPath('path-label', WORDS, { style: 'label', explode: true }, ['a', 'b'], '/at/.a.b'),
  inPath('path-style-of-a-query', WORDS, { style: 'form' }, ['a', 'b'], '/at/a,b'),
  inPath(
    'path-int64',
    { type: 'integer', format: 'int64' },
    {},
    '9007199254740993',
    '/at/9007199254740993',
  ),
  inQuery('query-comma-list', WORDS, { explode: false }, ['a,b', 'c'], 'v=a%2Cb,c'),
  inQuery('query-explode-as-text', WORDS, { explode: 'false' }, ['a', 'b'], 'v=a,b'),
  inQuery('query-pipes', WORDS, { style: 'pipeDelimited' }, ['a', 'b'], 'v=a%7Cb'),
  inQuery('query-object-joined', POINT, { explode: false }, { x: 1, y: 2 }, 'v=x,1,y,2'),
  inQuery(
    'query-deep-object-nested',
    { type: 'object' },
    { style: 'deepObject' },
    { a: { b: 1 } },
    'v%5Ba%5D%5Bb%5D=1',
  ),
  inQuery('query-plus-and-ampersand', TEXT, {}, 'a+b&c=d', 'v=a%2Bb%26c%3Dd'),
  inQuery('query-enum-on-the-list', listOf(TEXT, { enum: ['a', 'b'] }), {}, ['b'], 'v=b'),
  inQuery('query-numbers-in-a-text-enum', { type: 'string', enum: [1, 2] }, {}, '2', 'v=2'),
  inQuery(
    'query-quoted-boolean-enum',
    { type: 'boolean', enum: ['true', 'false'] },
    {},
    false,
    'v=false',
  ),
  wireCase('path-partial-templates', {
    at: 'GET /calls/{Sid}.{format}',
    parameters: [parameter('path', 'Sid'), parameter('path', 'format')],
    given: { sid: 'CA1', format: 'json' },
    expect: { path: '/calls/CA1.json' },
  }),
  wireCase('path-placeholder-twice', {
    at: 'GET /{id}/copies/{id}',
    parameters: [parameter('path', 'id')],
    given: { id: '7' },
    expect: { path: '/7/copies/7' },
  }),
  wireCase('path-undeclared', {
    at: 'GET /shelves/{shelf_id}',
    given: { shelfId: 's1' },
    expect: { path: '/shelves/s1' },
  }),
  wireCase('path-declared-in-another-spelling', {
    at: 'GET /shelves/{shelfId}',
    parameters: [parameter('path', 'shelf_id', INTEGER)],
    given: { shelfId: 4 },
    expect: { path: '/shelves/4' },
  }),
  wireCase('path-declared-as-query', {
    at: 'GET /shelves/{id}',
    parameters: [parameter('query', 'id', INTEGER)],
    given: { id: 4 },
    expect: { path: '/shelves/4', rawQuery: '' },
  }),
  wireCase('path-parameter-not-in-path', {
    at: 'GET /shelves',
    parameters: [parameter('path', 'id')],
    expect: { path: '/shelves' },
  }),
  wireCase('path-required-although-unmarked', {
    at: 'GET /shelves/{id}',
    parameters: [parameter('path', 'id', TEXT, { required: false })],
    expect: refused('id'),
  }),
  wireCase('path-with-colon-placeholder', {
    at: 'GET /shelves/:id/:literal',
    parameters: [parameter('path', 'id')],
    given: { id: '4' },
    expect: { path: '/shelves/4/:literal' },
  }),
  wireCase('path-with-fragment', {
    at: 'PUT /files#lock',
    expect: { path: '/files', rawQuery: '' },
  }),
  wireCase('path-with-query', {
    at: 'GET /files?beta=true&q={q}',
    parameters: [parameter('query', 'q'), parameter('query', 'n', INTEGER)],
    given: { n: 2 },
    expect: { path: '/files', rawQuery: 'beta=true&n=2' },
  }),
  wireCase('path-with-query-expansion', {
    at: 'GET /files{?q}',
    parameters: [parameter('query', 'q')],
    given: { q: 'a' },
    expect: { path: '/files', rawQuery: 'q=a' },
  }),
  wireCase('operation-replaces-path-parameter', {
    at: 'GET /things',
    pathItem: {
      parameters: [
        parameter('query', 'n', INTEGER, { required: true }),
        parameter('header', 'x-zone', INTEGER),
      ],
    },
    parameters: [parameter('query', 'n'), parameter('header', 'X-Zone')],
    given: { xZone: 'east' },
    expect: { rawQuery: '', headers: { 'x-zone': 'east' } },
  }),
  wireCase('one-name-in-every-location', {
    at: 'POST /things/{id}',
    parameters: ['cookie', 'header', 'query', 'path'].map((location) => parameter(location, 'id')),
    given: { id: 'p', queryId: 'q', headerId: 'h', cookieId: 'c' },
    expect: { path: '/things/p', rawQuery: 'id=q', headers: { id: 'h', cookie: 'id=c' } },
  }),
  wireCase('required-as-text', {
    parameters: [parameter('query', 'q', TEXT, { required: 'true' })],
    expect: refused('q is required'),
  }),
  wireCase('required-inside-the-schema', {
    parameters: [parameter('query', 'q', { type: 'string', required: true })],
    expect: refused('q is required'),
  }),
  wireCase('parameter-with-no-schema', {
    parameters: [{ in: 'query', name: 'q' }],
    given: { q: 'a' },
    expect: { rawQuery: 'q=a' },
  }),
  wireCase('parameter-description-and-examples', {
    parameters: [
      parameter('query', 'q', TEXT, {
        description: 'What to find.',
        examples: { one: { value: 'is:open' } },
      }),
    ],
    expect: { schemaIncludes: ['"description":"What to find."', '"examples":["is:open"]'] },
  }),
  wireCase('parameter-by-deep-pointer', {
    at: 'GET /things',
    document: { 'x-shared': { '/a~b {c}': [parameter('query', 'q')] } },
    parameters: [
      { $ref: '#/x-shared/~1a~0b%20%7Bc%7D/0', description: 'Said beside the reference.' },
    ],
    given: { q: 'a' },
    expect: { rawQuery: 'q=a', schemaIncludes: ['Said beside'] },
  }),
  wireCase('parameter-dangling', {
    parameters: [{ $ref: '#/components/parameters/Gone' }, parameter('query', 'q')],
    given: { q: 'a' },
    expect: { rawQuery: 'q=a' },
  }),
  wireCase('header-as-json', {
    parameters: [
      { in: 'header', name: 'X-Arg', content: { 'application/json': { schema: POINT } } },
    ],
    given: { xArg: { x: 1 } },
    expect: { headers: { 'x-arg': '{"x":1}' } },
  }),
  wireCase('cookies-joined', {
    parameters: [parameter('cookie', 'a'), parameter('cookie', 'b')],
    given: { a: '1', b: '2' },
    expect: { headers: { cookie: 'a=1; b=2' } },
  }),
  wireCase('headers-of-the-client', {
    parameters: ['Content-Type', 'Accept', 'Content-Length'].map((name) =>
      parameter('header', name, TEXT, { required: true }),
    ),
    requestBody: bodyOf(POINT),
    responses: { 200: { content: { 'application/xml': {}, 'application/json': {} } } },
    given: { x: 1 },
    expect: {
      headers: { 'content-type': 'application/json', accept: 'application/json' },
      schemaExcludes: ['content', 'accept'],
    },
  }),
  wireCase('accept-from-its-parameter', {
    parameters: [
      parameter('header', 'Accept', {
        type: 'string',
        default: 'application/vnd.things+json; version=2',
      }),
    ],
    expect: { headers: { accept: 'application/vnd.things+json; version=2' } },
  }),
  wireCase('accept-ignores-errors', {
    responses: {
      200: { content: { 'text/csv': {} } },
      400: { content: { 'application/json': {} } },
    },
    expect: { headers: { accept: 'text/csv' } },
  }),
  wireCase('additional-method', { at: 'COPY /things', document: V32, expect: { method: 'COPY' } }),
  wireCase('querystring', {
    at: 'GET /things',
    document: V32,
    parameters: [
      {
        in: 'querystring',
        name: 'point',
        content: { 'application/x-www-form-urlencoded': { schema: POINT } },
      },
    ],
    given: { point: { x: 1, y: 2 } },
    expect: { rawQuery: 'x=1&y=2' },
  }),
  wireCase('server-variables', {
    document: {
      servers: [
        {
          url: 'http://127.0.0.1/{stage}/v{n}',
          variables: { stage: { enum: ['live', 'test'] }, n: { default: 2 } },
        },
      ],
    },
    expect: { path: '/live/v2/things' },
  }),
  wireCase('server-of-the-path', {
    pathItem: { servers: [{ url: 'http://127.0.0.1/media' }] },
    expect: { path: '/media/things' },
  }),
  wireCase('server-of-the-operation-is-relative', {
    servers: [{ url: '/v9' }],
    expect: { path: '/v9/things' },
  }),
  wireCase('server-only-relative', {
    document: { servers: [{ url: '/v9' }] },
    expect: refused('BASE_URL', '/v9'),
  }),
  wireCase('server-missing', { document: { servers: [] }, expect: refused('BASE_URL') }),
];
