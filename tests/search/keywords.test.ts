import { expect, test } from 'vitest';
import { connect, textOf } from '../support/mcp.js';
import { buildApp, scratchProject } from '../support/project.js';
import { LIBRARY } from './library.js';

test("a manifest's keywords find a capability, from a rule, an override or its own entry", async () => {
  const folder = scratchProject({
    'manifests/library/openapi.json': LIBRARY,
    'manifests/library/app.yaml': `
name: library
version: 1.0.0
api:
  openapi: openapi.json
  exclude: [{ method: DELETE }]
  rules:
    - { match: { path: /loan }, keywords: [borrowing] }
  operations:
    POST /loan: { keywords: [lend out, préstamo] }
`,
    'manifests/library/desk.yaml': `
domain: desk
capabilities:
  desk.hours.get: { description: Gives the hours., endpoint: GET /hours, keywords: [closing time] }
`,
  });
  const env = { BASE_URL: 'http://127.0.0.1:9' };
  const entry = await buildApp(folder, 'library');
  const session = await connect(entry, { client: 'v1', transport: 'stdio', env });
  const queries = ['lend a copy', 'prestamo', 'show borrowings', 'add a borrowing', 'closing time'];
  const found = await Promise.all(
    queries.map(async (query) => {
      const answer = await session.call('catalog_capability_search', { query });
      return JSON.parse(textOf(answer)).results[0]?.id;
    }),
  ).finally(session.close);
  const [create, list] = ['loan.loan.create', 'loan.loan.list'];
  expect(found).toEqual([create, create, list, create, 'desk.hours.get']);
});
