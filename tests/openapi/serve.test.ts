// `serve` answers its first requests from ids and flags alone, and reads the schemas afterwards.
import { expect, test } from 'vitest';
import { documentOf, json, object, reply } from '../import/documents.js';
import { connect } from '../support/mcp.js';
import { CAPSMITH, capsmith, scratchProject } from '../support/project.js';

const record = object({ name: { type: 'string' } });
const operations = (schema) =>
  Object.fromEntries(
    Array.from({ length: 25 }).flatMap((_, index) => [
      [`GET /kilns${index}/{id}`, reply(record)],
      [`PUT /kilns${index}/{id}`, { requestBody: json(schema) }],
    ]),
  );
const env = { BASE_URL: 'http://127.0.0.1:9' };

test.for(['search', 'all'])('the early tool list is the finished one, with %s', async (mode) => {
  const cwd = scratchProject({ 'api.json': documentOf(operations(record)) });
  const list = async (...options) => {
    const command = [CAPSMITH, 'serve', 'api.json', ...options];
    return (await connect(command, { cwd, env: { ...env, MCP_TOOLS: mode } })).tools();
  };
  const early = await list();
  expect(early.map(({ name }) => name)).toContain('catalog_change_undo');
  // With a policy, the schemas are read first.
  expect(early).toEqual(await list('--allow', '*'));
});

test('a fault in a schema ends it, even if nothing asks for one', async () => {
  const root = scratchProject({
    'api.json': documentOf(operations({ $ref: 'kiln.yaml' })),
    'kiln.yaml': 'type: [',
  });
  const { code, stderr } = await capsmith(root, 'serve', 'api.json');
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/kiln\.yaml:\d+:\d+: This cannot be read/),
  ]);
});

test('a fault that only a schema shows ends it after it has started', async () => {
  const link = (index) => ({ allOf: [{ $ref: `#/components/schemas/S${index}` }] });
  const schemas = Object.fromEntries(
    Array.from({ length: 150 }, (_, index) => [`S${index}`, link(index + 1)]),
  );
  const root = scratchProject({
    'api.json': documentOf(operations(link(0)), { components: { schemas } }),
  });
  const { code, stderr } = await capsmith(root, 'serve', 'api.json');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/api\.json:\d+:\d+: .*chain of over/)]);
});
