// What a tool's result tells of a reply, beyond its body.
import { objectOf, parameter, TEXT, wireCase } from './case.js';

const declaring = (status, ...names) => ({
  [status]: {
    description: 'Done',
    headers: Object.fromEntries(names.map((name) => [name, { schema: TEXT }])),
  },
});

export const replyCases = [
  wireCase('a new record that only a header of the 204 names', {
    responses: declaring(204, 'OData-EntityId'),
    respond: { status: 204, headers: { 'OData-EntityId': 'https://shop.test/things(t-52)' } },
    expect: { resultIncludes: ['204', 't-52'] },
  }),
  wireCase('a web page where a record of any media type is promised', {
    at: 'GET /things',
    responses: {
      200: { description: 'OK', content: { '*/*': { schema: objectOf({ id: TEXT }) } } },
    },
    respond: { text: '<html><title>Sign in</title>', headers: { 'content-type': 'text/html' } },
    expect: { isError: true, resultIncludes: ['web page'] },
  }),
  wireCase('the ETag that an update will need', {
    at: 'GET /things',
    respond: { json: { name: 'lamp' }, headers: { etag: 'W/"v-18"' } },
    expect: { resultIncludes: ['lamp', 'v-18'] },
  }),
  wireCase('a cursor that comes only in a declared header', {
    at: 'GET /things',
    parameters: [parameter('query', 'continuationToken')],
    responses: declaring(200, 'x-ms-continuationtoken'),
    respond: { json: { value: [{ id: 1 }] }, headers: { 'x-ms-continuationtoken': 'from-2' } },
    expect: { resultIncludes: ['from-2'] },
  }),
  wireCase('a job that only the headers of the 202 name', {
    responses: declaring(202, 'X-Job'),
    respond: { status: 202, text: '', headers: { 'x-job': 'j-6', 'x-node': 'internal-3' } },
    expect: { resultIncludes: ['202', 'j-6'], resultExcludes: ['internal-3'] },
  }),
  wireCase('JSON Lines under a filter', {
    at: 'GET /things',
    responses: {
      200: {
        description: 'Lines',
        content: { 'application/x-ndjson': { schema: objectOf({ id: TEXT, notes: TEXT }) } },
      },
    },
    given: { jmespath: '[].id' },
    respond: {
      text: '{"id":"a","notes":"long"}\n{"id":"b","notes":"long"}\n',
      headers: { 'content-type': 'application/x-ndjson' },
    },
    expect: { resultIncludes: ['["a","b"]'], resultExcludes: ['long'] },
  }),
];
