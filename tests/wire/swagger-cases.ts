import { INTEGER, objectOf, TEXT, wireCase } from './case.js';

const swagger = (id, { document, ...rest }) =>
  wireCase(`swagger-${id}`, { document: { swagger: '2.0', ...document }, ...rest });
const list = (location, collectionFormat) => ({
  in: location,
  name: 'v',
  type: 'array',
  items: TEXT,
  collectionFormat,
});
const collection = (location, format, expect) =>
  swagger(`${location}-${format}`, {
    at: location === 'path' ? 'POST /at/{v}' : 'POST /at',
    parameters: [list(location, format)],
    given: { v: ['a', 'b'] },
    expect,
  });
const NAME_FIELD = { in: 'formData', name: 'name', type: 'string' };

export const swaggerCases = [
  collection('query', undefined, { rawQuery: 'v=a,b' }),
  collection('query', 'multi', { rawQuery: 'v=a&v=b' }),
  collection('query', 'ssv', { rawQuery: 'v=a%20b' }),
  collection('query', 'tsv', { rawQuery: 'v=a%09b' }),
  collection('query', 'pipes', { rawQuery: 'v=a%7Cb' }),
  collection('formData', undefined, { bodyText: 'v=a,b' }),
  collection('formData', 'multi', { bodyText: 'v=a&v=b' }),
  collection('header', 'pipes', { headers: { v: 'a|b' } }),
  collection('path', 'pipes', { path: '/at/a%7Cb' }),
  swagger('multipart-without-a-file', {
    document: { consumes: ['multipart/form-data'] },
    parameters: [NAME_FIELD],
    given: { name: 'a' },
    expect: { multipart: [{ name: 'name', text: 'a' }] },
  }),
  swagger('file-without-consumes', {
    parameters: [{ in: 'formData', name: 'file', type: 'file' }],
    given: { file: { base64: 'aGk=' } },
    expect: { multipart: [{ name: 'file', text: 'hi' }] },
  }),
  swagger('shared-form-field', {
    document: { consumes: ['application/json'], parameters: { Name: NAME_FIELD } },
    pathItem: { parameters: [{ $ref: '#/parameters/Name' }] },
    given: { name: 'a' },
    expect: { bodyText: 'name=a', contentType: 'application/x-www-form-urlencoded' },
  }),
  swagger('own-consumes-and-produces', {
    document: { consumes: ['application/json'], produces: ['application/json'] },
    consumes: ['text/plain'],
    produces: ['text/html'],
    parameters: [{ in: 'body', name: 'text', schema: TEXT }],
    given: { body: 'a' },
    expect: { bodyText: 'a', contentType: 'text/plain', headers: { accept: 'text/html' } },
  }),
  swagger('body-replaces-that-of-the-path', {
    pathItem: { parameters: [{ in: 'body', name: 'old', schema: TEXT }] },
    parameters: [
      { in: 'body', name: 'new', schema: objectOf({ n: { ...INTEGER, 'x-nullable': true } }) },
    ],
    given: { n: null },
    expect: { json: { n: null }, contentType: 'application/json' },
  }),
  swagger('base-path-of-one-slash', { document: { basePath: '/' }, expect: { path: '/things' } }),
  swagger('no-schemes-on-loopback', {
    document: { schemes: undefined, basePath: 'v1' },
    expect: { path: '/v1/things' },
  }),
  swagger('no-host', {
    document: { host: undefined, basePath: '/v1' },
    expect: { isError: true, noRequest: true, resultIncludes: ['BASE_URL', '/v1'] },
  }),
  swagger('basic', {
    document: { securityDefinitions: { login: { type: 'basic' } }, security: [{ login: [] }] },
    env: { TOKEN: 'ann:open-sesame' },
    expect: { headers: { authorization: `Basic ${btoa('ann:open-sesame')}` } },
  }),
];
