// What models really send, and what the API must get for it.
import {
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

const query = (name, schema) => parameter('query', name, schema);
const path = (name, schema) => parameter('path', name, schema, { required: true });
const PATCH = 'application/json-patch+json';
const edits = (value) => listOf(objectOf({ op: TEXT, path: TEXT, value }));
const EDIT = [{ op: 'add', path: '/colour', value: 'teal' }];

export const valueCases = [
  wireCase('null-filters-on-a-read', {
    at: 'GET /things',
    parameters: [query('q'), query('tags', listOf(TEXT)), query('size', INTEGER)],
    given: { q: 'a', tags: null, size: null },
    expect: { rawQuery: 'q=a' },
  }),
  wireCase('empty-text-where-it-cannot-be-a-value', {
    at: 'GET /things',
    parameters: [query('q'), query('size', INTEGER), query('state', { enum: ['open'] })],
    given: { q: '', size: '', state: '' },
    expect: { rawQuery: 'q=' },
  }),
  wireCase('null-fields-of-a-create', {
    requestBody: bodyOf(
      objectOf(
        { name: TEXT, size: INTEGER, note: { ...TEXT, nullable: true } },
        { required: ['name'] },
      ),
    ),
    given: { name: 'a', size: null, note: null },
    expect: { json: { name: 'a', note: null } },
  }),
  wireCase('nullable-query-of-a-create', {
    parameters: [query('mode', { ...TEXT, nullable: true })],
    requestBody: bodyOf(objectOf({ name: TEXT })),
    given: { mode: null, name: 'a' },
    expect: { query: [], json: { name: 'a' } },
  }),
  wireCase('empty-filter-of-a-delete', {
    at: 'DELETE /things',
    parameters: [query('owner', INTEGER)],
    given: { owner: '' },
    expect: refused('owner cannot be ""', 'more than was meant'),
  }),
  wireCase('null-filter-of-a-bulk-write', {
    at: 'POST /things/bulk-copy',
    requestBody: bodyOf(objectOf({ filter: objectOf({ owner: INTEGER }) })),
    given: { filter: { owner: null } },
    expect: refused('filter.owner cannot be null'),
  }),
  wireCase('null-on-an-update-by-post', {
    at: 'POST /things/{id}',
    parameters: [path('id')],
    requestBody: bodyOf(objectOf({ size: INTEGER })),
    given: { id: 'a', size: null },
    expect: refused('size cannot be null'),
  }),
  wireCase('scalars-as-text', {
    at: 'GET /things/{id}',
    parameters: [path('id', INTEGER), query('open', { type: 'boolean' })],
    given: { id: '58', open: 'false' },
    expect: { path: '/things/58', rawQuery: 'open=false' },
  }),
  wireCase('integer-for-text', {
    at: 'GET /things/{id}',
    parameters: [path('id')],
    given: { id: 4711 },
    expect: { path: '/things/4711' },
  }),
  wireCase('required-default-in-the-path', {
    at: 'GET /users/{user}/things',
    parameters: [path('user', { ...TEXT, default: 'me' })],
    expect: { path: '/users/me/things', schemaExcludes: ['"required"'] },
  }),
  wireCase('required-default-in-an-optional-body', {
    at: 'POST /things',
    requestBody: {
      ...bodyOf(
        objectOf({ name: TEXT, mode: { ...TEXT, default: 'merge' } }, { required: ['mode'] }),
      ),
      required: false,
    },
    given: { name: 'a' },
    expect: { json: { name: 'a', mode: 'merge' } },
  }),
  wireCase('empty-text-for-the-free-filter-of-a-delete', {
    at: 'DELETE /things',
    requestBody: bodyOf(objectOf({ where: { type: 'object' } })),
    given: { where: '' },
    expect: refused('where cannot be ""'),
  }),
  wireCase('patch-value-as-a-closed-object', {
    at: 'PATCH /things',
    requestBody: bodyOf(
      edits({ type: 'object', additionalProperties: false, nullable: true }),
      PATCH,
    ),
    given: { body: EDIT },
    expect: { json: EDIT },
  }),
  wireCase('list-wrapped-in-an-object', {
    at: 'PATCH /things',
    schemas: { Edits: { type: 'object', allOf: [edits({})], properties: {} } },
    requestBody: bodyOf(ref('Edits'), PATCH),
    given: { body: EDIT },
    expect: { json: EDIT, schemaIncludes: ['"type":"array"', '"op"'] },
  }),
];
