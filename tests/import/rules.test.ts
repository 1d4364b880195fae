import { expect, test } from 'vitest';
import { load, projectOf, query } from './documents.js';

const OPERATIONS = {
  'GET /flows': { parameters: [query('tenant'), query('region')] },
  'POST /flows': {},
  'PATCH /flows/{id}': {},
  'DELETE /flows/{id}': {},
  'POST /flows/filter': { operationId: 'read_flows' },
  'POST /tags/filter': { operationId: 'read_tags' },
};
const DOMAIN = `domain: report
capabilities:
  report.sale.list: { description: List sales., endpoint: GET /sales }
  report.sale.create: { description: Add a sale., endpoint: POST /sales }
  report.sale.update: { description: Change a sale., endpoint: PUT /sales, risk: normal }
  report.month.create: { description: Open a month., handler: true }
`;
const FILES = { 'manifests/shop/report.yaml': DOMAIN, 'domains/report/index.ts': '' };
const FILTERS = '{ match: { method: POST, path: "*/filter" }, mutates: false, reason: Searches. }';

const rules = (...lines) => `  rules:\n${lines.map((line) => `    - ${line}\n`).join('')}`;
const loadWith = (api) => load(projectOf(OPERATIONS, api, FILES));
const targets = (capabilities, test) =>
  capabilities
    .filter(test)
    .map(({ http, id }) => (http ? `${http.method} ${http.path}` : id))
    .sort();

test('one rule makes every write ask, and leaves out what another makes a read', async () => {
  const capabilities = await loadWith(rules('{ match: { mutates: true }, risk: high }', FILTERS));
  expect(targets(capabilities, ({ risk }) => risk === 'high')).toEqual([
    'DELETE /flows/{id}',
    'PATCH /flows/{id}',
    'POST /flows',
    'POST /sales',
    'report.month.create',
  ]);
  expect(targets(capabilities, ({ mutates }) => !mutates)).toEqual([
    'GET /flows',
    'GET /sales',
    'POST /flows/filter',
    'POST /tags/filter',
  ]);
});

test('later rules win, and an operation wins over all', async () => {
  const capabilities = await loadWith(
    `${rules(
      '{ match: { id: "*" }, timeoutSeconds: 1 }',
      '{ match: { method: [PATCH, PUT] }, timeoutSeconds: 2 }',
      '{ match: { tag: report }, timeoutSeconds: 4 }',
    )}  operations:\n    POST /flows: { timeoutSeconds: 3 }\n`,
  );
  const within = (seconds) => targets(capabilities, (each) => each.timeoutMs === seconds * 1000);
  expect(within(2)).toEqual(['PATCH /flows/{id}']);
  expect(within(3)).toEqual(['POST /flows']);
  expect(within(4)).toHaveLength(4);
});

test('showing a group again leaves its destructive operations hidden', async () => {
  const capabilities = await loadWith(
    rules('{ match: { id: "*" }, exposed: false }', '{ match: { path: /flows/* }, exposed: true }'),
  );
  expect(targets(capabilities, ({ exposed }) => exposed)).toEqual([
    'PATCH /flows/{id}',
    'POST /flows/filter',
  ]);
});

test("a rule fixes a parameter where it occurs, beside the operation's own", async () => {
  const capabilities = await loadWith(
    `${rules('{ match: { path: /flows* }, fixed: { tenant: acme } }')}  operations:
    GET /flows: { fixed: { region: eu } }\n`,
  );
  const list = capabilities.find(({ id }) => id === 'flow.flow.list');
  expect(list.signature.endpoint.parameters.map(({ fixed }) => fixed)).toEqual([
    { value: 'acme' },
    { value: 'eu' },
  ]);
});

test.each([
  [['{ match: { path: /flow }, risk: high }'], /:6:.*No operation has the path "\/flow"/],
  [['{ match: { method: [POST, PTU] }, risk: high }'], /No operation has the method "PTU"/],
  [['{ risk: high }'], /lacks "match"/],
  [['{ match: { path: /flows }, id: a.b.get }'], /belongs under "operations"/],
  [['{ match: { path: /flows }, rsk: high }'], /Did you mean "risk"/],
  [['{ match: { path: /flows }, fixed: { tenat: a } }'], /wire name "tenat"/],
  [['{ match: { path: /flows }, fixed: { api_key: abc } }'], /never holds a secret/],
  [
    ['{ match: { id: "*" }, reason: Other. }', '{ match: { path: "*/filter" }, mutates: false }'],
    /:7:.*Add "reason:"/,
  ],
])('%j is refused', async (lines, message) => {
  await expect(loadWith(rules(...lines))).rejects.toThrow(message);
});

test('a write withholds what every read at its address does, whatever its placeholders are called', async () => {
  const domain = `domain: staff
capabilities:
  staff.pay.get: { description: Pay., endpoint: "GET /people/{id}", withhold: [salary] }
  staff.bank.get: { description: Bank., endpoint: "GET /people/{id}", withhold: [iban] }
`;
  const operations = { 'PUT /people/{id}': {}, 'PATCH /people/{person}': {} };
  const capabilities = await load(
    projectOf(operations, '', { 'manifests/shop/staff.yaml': domain }),
  );
  expect(capabilities.filter(({ mutates }) => mutates).map(({ withhold }) => withhold)).toEqual([
    ['iban', 'salary'],
    ['iban', 'salary'],
  ]);
});
