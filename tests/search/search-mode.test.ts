import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startApi } from '../support/api.js';
import { connect, textOf } from '../support/mcp.js';
import { buildApp, capsmith, runNode, scratchProject } from '../support/project.js';
import { LIBRARY } from './library.js';

const api = await startApi(() => ({ json: { results: [{ id: 1, name: 'Poetry' }] } }));
const folder = scratchProject({ 'openapi.json': LIBRARY });
await capsmith(folder, 'init', 'library', '--from', 'openapi.json');
await capsmith(folder, 'policy', 'review', 'library', '--allow', '*');
const entry = await buildApp(folder, 'library');
const { capabilities } = JSON.parse(
  readFileSync(join(folder, 'generated/library/capabilities.json'), 'utf8'),
);
const endpointOf = (wanted) =>
  capabilities
    .filter(({ id }) => id === wanted)
    .map(({ http }) => `${http.method} ${http.path}`)[0];
const idOf = (endpoint) => capabilities.find(({ id }) => endpointOf(id) === endpoint).id;

const opened = [];
async function open(env = {}) {
  const session = await connect(entry, {
    client: 'v1',
    transport: 'stdio',
    env: { BASE_URL: api.origin, ...env },
  });
  opened.push(session);
  const ask = async (tool, input) =>
    JSON.parse(textOf(await session.call(`catalog_capability_${tool}`, input)));
  const find = async (query, limit) =>
    (await ask('search', { query, limit })).results.map(({ id }) => endpointOf(id));
  return {
    ...session,
    ask,
    find,
    names: async () => (await session.tools()).map(({ name }) => name),
  };
}
afterAll(async () => {
  await Promise.all(opened.map((session) => session.close()));
  api.close();
});

describe('above 40 tools', () => {
  const agent = {};
  beforeAll(async () => Object.assign(agent, await open()));

  test('the list is seven tools within 4,000 bytes', async () => {
    expect(await agent.names()).toEqual([
      'catalog_change_undo',
      ...['search', 'describe', 'read', 'execute'].map((action) => `catalog_capability_${action}`),
      'catalog_script_read',
      'catalog_script_execute',
    ]);
    expect(Buffer.byteLength(JSON.stringify(await agent.tools()))).toBeLessThanOrEqual(4000);
  });

  test.each([
    [
      'add Middlemarch to my shelf',
      ['POST /shelves/{id}/entries', 'GET /shelves', 'GET /search/book'],
    ],
    ['reviews of the most popular title', ['GET /book/{id}/reviews', 'GET /charts/popular']],
    ["What is Ursula Le Guin's birthday?", ['GET /author/{id}', 'GET /search/author']],
    ['change a loan', ['PATCH /loan/{id}', 'GET /loan']],
    ['show cafes', ['GET /cafes']],
    ['延滞料金を見せて', ['GET /fines']],
    ['listVolunteers', ['GET /volunteer']],
    ['list the donatons', ['GET /donation']],
  ])('%s', async (query, [best, ...lookups]) => {
    const found = await agent.find(query, 5);
    expect(found.slice(0, 2)).toContain(best);
    expect(found).toEqual(expect.arrayContaining(lookups));
  });

  test("words that match nothing give the API's own", async () => {
    expect(await agent.ask('search', { query: 'zzzz qqqq' })).toEqual({
      results: [],
      hint: expect.stringContaining('domains'),
      vocabulary: expect.objectContaining({ loan: 'loan' }),
    });
  });

  test('ten results stay under 4,000 bytes, and one is enough to make the call', async () => {
    const { results } = await agent.ask('search', { query: 'create' });
    expect(results).toHaveLength(10);
    expect(Buffer.byteLength(JSON.stringify({ results }))).toBeLessThan(4000);
    const [first] = (await agent.ask('search', { query: 'Create a shelf entry' })).results;
    expect(first).toMatchObject({
      summary: 'Create a shelf entry',
      mutates: true,
      required: { id: 'integer', bookId: 'integer' },
    });
    await agent.ask('execute', { id: first.id, arguments: { id: 4, bookId: 9 } });
    expect(api.requests.at(-1)).toMatchObject({
      method: 'POST',
      url: '/shelves/4/entries',
      body: Buffer.from('{"book_id":9}'),
    });
  });

  test('no query gives the domains, and a domain gives its capabilities', async () => {
    const { domains } = await agent.ask('search', {});
    expect(Object.values(domains).reduce((sum, count) => sum + count)).toBe(
      capabilities.length - 1,
    );
    expect((await agent.find('loan')).toSorted()).toEqual([
      'GET /loan',
      'GET /loan/{id}',
      'PATCH /loan/{id}',
      'POST /loan',
    ]);
  });

  test('describe gives the arguments, an outline, and a collapsed part on request', async () => {
    expect(await agent.ask('describe', { id: idOf('GET /search/author') })).toMatchObject({
      arguments: { required: ['query'] },
      returns: '{page: number, results: {id: number, name, nationality, biography, birthday}[]}',
    });
    const id = idOf('POST /policies');
    expect(JSON.stringify(await agent.ask('describe', { id }))).not.toContain('innermost');
    expect(
      (await agent.ask('describe', { id, path: 'rules.a.b.c.d' })).schema.properties.e.description,
    ).toBe('The innermost rule.');
  });

  test('several queries each get results, and a result shows the other verbs', async () => {
    const queries = ['create a loan', 'list volunteers', 'zzzz'];
    const { results, hint } = await agent.ask('search', { queries, limit: 2 });
    expect(results).toMatchObject([
      { id: 'loan.loan.create', otherVerbs: 'get list update' },
      { id: 'volunteer.volunteer.list' },
    ]);
    expect(hint).toContain("'zzzz'");
  });

  test('describe gives signatures for several ids, and names the one that is wrong', async () => {
    const [add, search] = ['POST /shelves/{id}/entries', 'GET /search/author'].map(idOf);
    const ids = [add, `api.${search}`, 'loan.loan.lst'];
    expect(await agent.ask('describe', { ids })).toEqual({
      signatures: [
        `api.${add}({id: number, bookId: number}): {id: number} // Create a shelf entry. Mutates`,
        `api.${search}({query}): {page: number, results: {id: number, name, nationality, biography, birthday}[]} // Search authors`,
      ],
      errors: [expect.stringContaining('Did you mean "loan.loan.list"?')],
    });
    const { signatures } = await agent.ask('describe', { ids: [idOf('POST /policies')] });
    expect(signatures[0]).toContain('{…}');
    expect(signatures[0].length).toBeLessThan(1500);
    for (const input of [{}, { ids: ['no.such.thing'] }, { ids, path: 'id' }])
      expect((await agent.call('catalog_capability_describe', input)).isError).toBe(true);
  });

  test('the instructions name the domains', () => {
    expect(agent.client.getInstructions()).toMatch(/Domains: .*\bloan\b/);
  });

  test('read filters a reply, and refuses whatever mutates', async () => {
    expect(
      await agent.ask('read', { id: idOf('GET /shelves'), jmespath: 'results[].name' }),
    ).toEqual(['Poetry']);
    const before = api.requests.length;
    const refusal = await agent.call('catalog_capability_read', { id: idOf('POST /loan') });
    expect([refusal.isError, textOf(refusal)]).toEqual([
      true,
      expect.stringContaining('catalog_capability_execute'),
    ]);
    expect(api.requests).toHaveLength(before);
  });

  test('a hidden capability is not found, described or run', async () => {
    const id = idOf('DELETE /shelves/{id}');
    expect(await agent.find('Delete a shelf', 200)).not.toContain('DELETE /shelves/{id}');
    for (const tool of ['describe', 'execute'])
      expect(textOf(await agent.call(`catalog_capability_${tool}`, { id }))).toContain(
        'There is no capability',
      );
  });
});

test('a reader never sees a write', async () => {
  const reader = await open({ MCP_ACCESS: 'read', MCP_TOOLS: 'search' });
  expect(await reader.names()).not.toContain('catalog_capability_execute');
  expect(
    new Set(
      (await reader.find('create or update a loan', 200)).map((endpoint) => endpoint.split(' ')[0]),
    ),
  ).toEqual(new Set(['GET']));
  expect(
    textOf(await reader.call('catalog_capability_describe', { id: idOf('POST /loan') })),
  ).toContain('There is no capability');
});

test('an operator can pin capabilities, or narrow the server to some domains', async () => {
  const id = idOf('GET /shelves');
  expect((await (await open({ MCP_PINNED: id })).names()).slice(7)).toEqual([
    id.replaceAll('.', '_'),
  ]);
  const narrowed = await open({ MCP_DOMAINS: 'loan,hold' });
  expect(await narrowed.names()).toHaveLength(9);
  await expect(narrowed.call(id.replaceAll('.', '_'), {})).rejects.toMatchObject({ code: -32602 });
});

test.each([
  [{ MCP_PINNED: 'loan.loan.lst' }, 'Did you mean "loan.loan.list"?'],
  [{ MCP_DOMAINS: 'loam' }, 'Did you mean "loan"?'],
])('the server does not start with %j', async (env, advice) => {
  expect(await runNode([entry, 'mcp'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(advice),
  });
});
