// What search and describe make of downloads, uploads, lists and wide records.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { buildApp, capsmith, scratchProject } from '../support/project.js';

const text = { type: 'string' };
const object = (names, more = {}) => ({
  type: 'object',
  properties: { ...Object.fromEntries(names.map((name) => [name, text])), ...more },
});
const reply = (schema, type = 'application/json') => ({
  responses: { 200: { description: 'It', content: { [type]: { schema } } } },
});
const id = [{ name: 'id', in: 'path', required: true, schema: text }];
const bytes = { type: 'string', format: 'binary' };
const person = object(['id', ...Array.from({ length: 60 }, (_, index) => `detail_${index}`)]);
const survey = object(['id', 'hull', 'mast', 'keel', 'deck', 'state'], { surveyor: person });
const paths = {
  '/surveys': {
    get: { summary: "List a yard's finished surveys", ...reply({ type: 'array', items: survey }) },
  },
  '/surveys/{id}': { parameters: id, get: { summary: 'Get a survey', ...reply(survey) } },
  '/people': {
    get: { summary: 'List people', deprecated: true, ...reply(object(['id'], { data: person })) },
  },
  '/charts': { post: { summary: 'Create a chart', ...reply(object(['id'])) } },
  '/charts/{id}': { parameters: id, get: { summary: 'Get a chart', ...reply(object(['id'])) } },
  '/charts/{id}/raw': {
    parameters: id,
    get: { summary: 'Get a chart', ...reply(bytes, 'application/octet-stream') },
    post: {
      summary: 'Create a chart',
      requestBody: { content: { 'application/octet-stream': { schema: bytes } } },
      ...reply(object(['id'])),
    },
  },
};

const folder = scratchProject({
  'openapi.json': { openapi: '3.0.3', info: { title: 'Yard', version: '1' }, paths },
});
await capsmith(folder, 'init', 'yard', '--from', 'openapi.json');
await buildApp(folder, 'yard');
const { createTools } = await import(pathToFileURL(join(folder, 'build/yard/service.mjs')).href);
const { capabilities } = (await import(join(folder, 'generated/yard/capabilities.json'))).default;
const idOf = (endpoint) =>
  capabilities.find(({ http }) => `${http.method} ${http.path}` === endpoint).id;
const [search, describe] = await createTools({ env: { MCP_TOOLS: 'search' } });
const ask = async (tool, input) => JSON.parse((await tool.execute(input)).content[0].text);

test.each([
  ['download a chart', 'GET /charts/{id}/raw'],
  ['upload a chart', 'POST /charts/{id}/raw'],
  ['list surveys', 'GET /surveys'],
])('"%s" finds %s first', async (query, endpoint) => {
  expect((await ask(search, { query })).results[0].id).toBe(idOf(endpoint));
});

test.each([
  ['a download as a file that a script can read', 'GET /charts/{id}/raw', /: file .*readBase64/],
  ["a record's nested record by its label", 'GET /surveys', /surveyor: \{id, …\}\}\[\]/],
  ['that an operation is deprecated', 'GET /people', /List people\. Deprecated$/],
  ["an envelope's record in full", 'GET /people', /data: \{id, detail_0, /],
])('describe shows %s', async (_, endpoint, wanted) => {
  expect((await ask(describe, { ids: [idOf(endpoint)] })).signatures[0]).toMatch(wanted);
});
