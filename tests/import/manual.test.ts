import { expect, test } from 'vitest';
import { mockApi } from '../support/api.js';
import { filesOf, readPage } from '../support/manual.js';
import { capsmith, runNode, scratchProject, writeFiles } from '../support/project.js';
import { argumentsOf, importOf, load, query } from './documents.js';

const page = readPage('docs/importing.md');
const files = Object.fromEntries(filesOf(page));
const DOCUMENT = `openapi: 3.1.0
info: { title: Shop, version: "1" }
paths:
  /orders:
    get:
      parameters:
        - { name: X-Tenant-Id, in: header, required: true, schema: { type: string } }
        - { name: q, in: query, schema: { type: string } }
        - { name: page, in: query, schema: { type: integer } }
      responses:
        "200": { description: Orders, content: { application/json: { schema: { type: array } } } }
  /orders/search: { post: {} }
  /orders/{id}: { delete: {} }
  /orders/{id}/cancel: { post: {} }
  /orders/{id}/line-items: { get: {} }
  /admin/server/restart: { post: {} }
`;
const commandsOf = (program) =>
  [...page.matchAll(new RegExp(`^\`?${program} ([^\`\n]*)`, 'gm'))].map(([, line]) =>
    line.trim().split(' '),
  );

test("the manual's app is named, flagged and curated as it says", async () => {
  const root = scratchProject({ 'shop.yaml': DOCUMENT });
  const [init, ...later] = commandsOf('npx capsmith');
  expect((await capsmith(root, ...init)).code).toBe(0);
  const rows = (await load(root)).map(({ id, http, mutates, destructive, risk }) => {
    const flags =
      risk === 'high' ? 'high risk' : destructive ? 'destructive' : mutates ? 'write' : 'read';
    return `| \`${http.method} ${http.path}\` | \`${id}\` | ${flags} |`;
  });
  expect(rows.sort()).toEqual(page.match(/^\| `[A-Z]+ \/.*\|/gm).sort());

  writeFiles(root, files);
  for (const command of later) expect((await capsmith(root, ...command)).code).toBe(0);
  const api = await mockApi(({ url }) => ({
    json: url.includes('page=3') ? [] : [url.replace('&page=1', '')],
  }));
  const { stdout } = await runNode(commandsOf('node')[0], {
    cwd: root,
    env: { BASE_URL: api.origin, TENANT_ID: 'acme' },
  });
  expect(JSON.parse(stdout)).toEqual(['/orders?q=lamp', '/orders?q=lamp&page=2']);
  expect(api.requests[0].headers['x-tenant-id']).toBe('acme');
});

test("the manual's argument names are right", async () => {
  const rows = [...page.matchAll(/`(\S+)`\sgives\s`(\w+)`/g)];
  const { capabilities } = await importOf({
    'GET /a': { parameters: rows.map(([, wire]) => query(wire)) },
  });
  expect(rows).toHaveLength(5);
  expect(argumentsOf(capabilities[0])).toEqual(rows.map(([, , name]) => name));
});
