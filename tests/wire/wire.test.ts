// Calls the one tool of each case's document against a real socket, and compares what went out and
// came back.
import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { importApi } from '../../generator/import/import-api.js';
import { assembleApp } from '../../generator/load/assemble.js';
import { readDocument } from '../../generator/openapi/read.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';
import { portabilityFaults } from '../support/portability.js';
import { scratchProject } from '../support/project.js';
import { bodyCases } from './body-cases.js';
import { credentialCases } from './credential-cases.js';
import { meaningCases } from './meaning-cases.js';
import { parameterCases } from './parameter-cases.js';
import { replyCases } from './reply-cases.js';
import { schemaCases } from './schema-cases.js';
import { swaggerCases } from './swagger-cases.js';
import { templateCases } from './template-cases.js';
import { valueCases } from './value-cases.js';

const reportedCases = JSON.parse(
  readFileSync(new URL('reported-cases.json', import.meta.url), 'utf8'),
);
const CALLER = { name: 'test', access: 'high' };

async function appOf(root, source) {
  const api = { openapi: source };
  const main = importApi({
    key: 'main',
    manifest: api,
    document: await readDocument(source, { root }),
    source,
    approveAll: true,
  });
  return declareApp(assembleApp({ name: 'api', version: '1.0.0', api }, { main }));
}

function answerOf({ text, base64, headers, ...answer } = {}) {
  if (text !== undefined)
    return { ...answer, headers: { 'content-type': 'text/plain', ...headers }, body: text };
  return { ...answer, headers, ...(base64 && { body: Buffer.from(base64, 'base64') }) };
}

async function partsOf({ headers, body }) {
  const form = await new Response(body, {
    headers: { 'content-type': headers['content-type'] },
  }).formData();
  const partOf = async ([name, value]) => {
    // The parser forgets the type of a part that is no file.
    const contentType = new RegExp(`name="${name}".*\r\ncontent-type: (.*)\r`, 'i').exec(
      body.toString('latin1'),
    )?.[1];
    const bytes = Buffer.from(typeof value === 'string' ? value : await value.arrayBuffer());
    return {
      name,
      filename: value.name,
      contentType,
      text: `${bytes}`,
      base64: bytes.toString('base64'),
    };
  };
  return Promise.all([...form].map(partOf));
}

const sortedPairs = (pairs) => {
  const sorted = new URLSearchParams(pairs);
  sorted.sort();
  return [...sorted];
};

/** How each key of a case's `expect` is checked. */
const CHECKS = {
  method: (want, { request }) => expect(request.method).toBe(want),
  path: (want, { request }) => expect(request.url.split('?')[0]).toBe(want),
  rawQuery: (want, { query }) => expect(query).toBe(want),
  query: (want, { query }) => expect(sortedPairs(query)).toEqual(sortedPairs(want)),
  headers: (want, { request }) => expect(request.headers).toMatchObject(want),
  absentHeaders: (want, { request }) =>
    expect(want.filter((name) => name in request.headers)).toEqual([]),
  contentType: (want, { request }) =>
    expect(request.headers['content-type']?.slice(0, want.length)).toBe(want),
  json: (want, { request }) => expect(JSON.parse(request.body)).toEqual(want),
  form: (want, { request }) => expect(sortedPairs(`${request.body}`)).toEqual(sortedPairs(want)),
  multipart: async (want, { request }) => expect(await partsOf(request)).toMatchObject(want),
  bodyText: (want, { request }) => expect(`${request.body}`).toBe(want),
  bodyIncludes: (want, { request }) => expect(`${request.body}`).toContain(want),
  noBody: (_, { request }) => expect(`${request.body}`).toBe(''),
  schemaIncludes: (want, { schema }) => want.map((piece) => expect(schema).toContain(piece)),
  schemaExcludes: (want, { schema }) => want.map((piece) => expect(schema).not.toContain(piece)),
  resultIncludes: (want, { text }) => want.map((piece) => expect(text).toContain(piece)),
  resultExcludes: (want, { text }) => want.map((piece) => expect(text).not.toContain(piece)),
  resultType: (want, { result }) => expect(result.content.map(({ type }) => type)).toContain(want),
};

describe.each(
  Object.entries({
    reportedCases,
    parameterCases,
    bodyCases,
    schemaCases,
    valueCases,
    swaggerCases,
    templateCases,
    meaningCases,
    credentialCases,
    replyCases,
  }),
)('%s', (_, cases) => {
  test.each(cases)('$id', async ({ spec, env, respond, arguments: given, expect: expected }) => {
    const { isError, noRequest, requests = noRequest ? 0 : 1, ...wanted } = expected;
    const api = await mockApi(() => answerOf(respond));
    const root = scratchProject({
      'api.json': JSON.stringify(spec).replaceAll('127.0.0.1', new URL(api.origin).host),
    });
    const runtime = new Runtime(await appOf(root, 'api.json'), { MCP_ACCESS: 'high', ...env });
    onTestFinished(() => runtime.close());
    const toolset = new Toolset(runtime);

    const tools = await toolset.list(CALLER);
    expect(tools).toHaveLength(1);
    const [{ name, inputSchema }] = tools;
    expect(portabilityFaults(inputSchema)).toEqual([]);
    const result = await toolset
      .call(name, { arguments: given, caller: CALLER })
      .catch((error) => ({ isError: true, content: [{ type: 'text', text: error.message }] }));
    const text = result.content.map((block) => block.text).join('\n');
    expect(Boolean(result.isError), text).toBe(isError);
    expect(api.requests).toHaveLength(requests);

    const [request] = api.requests;
    const query = request?.url.split('?').slice(1).join('?');
    const { jmespath, ...properties } = inputSchema.properties;
    const seen = { request, query, result, text, schema: JSON.stringify(properties) };
    for (const [key, want] of Object.entries(wanted)) await CHECKS[key](want, seen);
  });
});
