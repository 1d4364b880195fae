import dictionary from 'dictionary-en';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { declareCapability } from '../../generator/declare/capability.js';
import * as signs from '../../generator/effects/signs.js';
import { importApi } from '../../generator/import/import-api.js';
import { loadApp } from '../../generator/load/load.js';
import { isEnglish } from '../../generator/naming/english.js';
import { isVerb } from '../../generator/naming/verbs.js';
import { readDocument } from '../../generator/openapi/read.js';
import { scratchProject } from '../support/project.js';
import { findUntrueNames } from '../support/true-names.js';
import { byEndpoint, importOf, json, object, projectOf, reply } from './documents.js';

const seeded = { seed: 1, numRuns: 60 };
const idOf = async (key, operation = {}) =>
  (await importOf({ [key]: operation })).capabilities[0].id;

async function importPaths(paths) {
  const root = scratchProject({
    'a.json': { openapi: '3.1.0', info: { title: 'A', version: '1' }, paths },
  });
  const document = await readDocument('a.json', { root });
  return importApi({ key: 'main', manifest: {}, document, source: 'a.json' }).capabilities;
}

test("an operation's own words win over what its path shares", async () => {
  const verb = fc.constantFrom('Write', 'Delete', 'Read', 'Configure', 'Upload', 'Rotate', 'Purge');
  const text = fc
    .array(verb, { minLength: 1, maxLength: 3 })
    .map((all) => `${all.join(' or ')} a kiln.`);
  const place = fc.constantFrom('summary', 'description');
  await fc.assert(
    fc.asyncProperty(text, place, fc.boolean(), async (shared, key, isCopied) => {
      const own = (operationId) => ({ operationId, ...(isCopied && { [key]: shared }) });
      const item = {
        get: own('kilns-read'),
        post: own('kilns-write'),
        delete: own('kilns-delete'),
      };
      const capabilities = await importPaths({
        '/kilns/{name}': { ...(!isCopied && { [key]: shared }), ...item },
      });
      expect(capabilities).toMatchObject([
        { id: 'kiln.kiln.get', mutates: false, description: expect.stringContaining(shared) },
        { id: 'kiln.kiln.write', destructive: false, risk: 'normal' },
        { id: 'kiln.kiln.delete', destructive: true },
      ]);
    }),
    { ...seeded, numRuns: 25 },
  );
});

test("a read is neither named nor titled by its path's word for a write", async () => {
  const item = { description: 'Configures the kilns.', get: { operationId: 'kilns-list' } };
  expect(await importPaths({ '/kilns/{path}/': item })).toMatchObject([
    { id: 'kiln.kiln.list', title: 'List kiln', mutates: false },
  ]);
});

test("a path's words count for a call that has none of its own", async () => {
  expect(
    await importPaths({ '/cache': { summary: 'Purge the cache', get: {}, post: {} } }),
  ).toMatchObject([{ destructive: true }, { destructive: true }]);
});

test('no id contradicts its method, mangles a word or names a part of the server', async () => {
  const verb = fc.constantFrom(
    'get',
    'list',
    'upload',
    'create',
    'delete',
    'write',
    'search',
    'set',
    'read',
  );
  const noun = fc.constantFrom(
    'kilns',
    'sys',
    'situacoes',
    'chaos',
    'paises',
    'status',
    'upload',
    '{id}',
  );
  const ending = fc.constantFrom('', 'Bean', 'Dto', 'UsingGET', 'Impl');
  const key = fc
    .tuple(
      fc.constantFrom('GET', 'POST', 'PUT', 'PATCH', 'DELETE'),
      fc.array(fc.oneof(noun, noun, verb), { minLength: 1, maxLength: 3 }),
    )
    .map(([method, words]) => `${method} /${words.join('/')}`);
  const operation = fc.record(
    {
      operationId: fc.tuple(verb, noun, ending).map(([v, n, end]) => `${v}_${n}${end}`),
      summary: fc.tuple(verb, noun).map(([v, n]) => `${v} the ${n}`),
      tags: fc.tuple(noun).map(([n]) => [`${n}-controller`]),
    },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.asyncProperty(fc.dictionary(key, operation, { maxKeys: 12 }), async (operations) => {
      const { capabilities, document } = await importOf(operations);
      expect(findUntrueNames(capabilities, document)).toEqual([]);
    }),
    seeded,
  );
});

test.each([
  ...'sys situacoes chaos paises clientes dados notas dns status alias kubernetes redis postgres series news atlas bus'
    .split(' ')
    .map((word) => [word, word]),
  ...Object.entries({
    policies: 'policy',
    statuses: 'status',
    caches: 'cache',
    analyses: 'analysis',
    indices: 'index',
    shelves: 'shelf',
    matrices: 'matrix',
    approves: 'approve',
    organisations: 'organisation',
    balancers: 'balancer',
    webhooks: 'webhook',
    subaccounts: 'subaccount',
  }),
])('the noun of /%s/{id} is %s', async (word, noun) => {
  expect(await idOf(`GET /${word}/{id}`)).toBe(`${noun}.${noun}.get`);
});

test.each([
  ['GET /cliente/{id}', { operationId: 'getClienteBean' }],
  ['GET /clienteBean/{id}', {}],
  ['GET /cliente/{id}', { tags: ['ClienteResource'], operationId: 'findClienteDTOUsingGET' }],
])('%s %j names no part of the server', async (key, operation) => {
  expect(await idOf(key, operation)).toBe('cliente.cliente.get');
});

test('the dictionary is in the order that its search needs', () => {
  const entries = Buffer.from(dictionary.dic).toString().trim().split('\n');
  const words = entries.map((entry) => entry.split('/')[0]).filter((word) => /^[a-z]+$/.test(word));
  expect(words.filter((word, index) => index % 7 === 0 && !isEnglish(word))).toEqual([]);
});

test('every dangerous verb is one that is read as a verb', () => {
  const paired = signs.DANGEROUS_PAIRS.flatMap(({ verbs }) => [...verbs]);
  expect([...signs.DANGEROUS_VERBS.keys(), ...paired].filter((verb) => !isVerb(verb))).toEqual([]);
});

test('a watch of secrets is as high risk as their list, even an excluded one', async () => {
  const events = reply(object({ type: {}, object: {} }));
  const { capabilities } = await importOf(
    {
      'GET /spaces/{space}/secrets': reply(object({ items: { items: object({ data: {} }) } })),
      'GET /watch/spaces/{space}/secrets': events,
      'GET /watch/spaces/{space}/kilns': events,
    },
    { manifest: { exclude: [{ path: '/spaces/*' }] } },
  );
  expect(capabilities).toMatchObject([
    {
      risk: 'high',
      grounds: [{ text: expect.stringContaining('like those of GET /spaces/{space}/secrets') }],
    },
    { risk: 'normal' },
  ]);
});

test('a call that only has "update" in its path gives no flag to the plain update', async () => {
  const { capabilities } = await importOf({
    'PATCH /drafts/{id}': { summary: 'Update a draft' },
    'POST /drafts/{id}/update': { summary: 'Merge the base into a draft' },
  });
  expect(capabilities.map(({ risk }) => risk)).toEqual(['normal', 'high']);
});

test('a batch is as destructive as the DELETE that it batches', async () => {
  const { capabilities } = await importOf({
    'DELETE /kilns/{id}': { summary: 'Archive a kiln' },
    'POST /kilns/batch/archive': { summary: 'Archive a batch of kilns' },
    'POST /kilns/batch/update': {},
    'POST /glazes/batch/archive': {},
  });
  expect(byEndpoint(capabilities)).toMatchObject({
    'POST /kilns/batch/archive': {
      exposed: false,
      grounds: [{ text: 'It may delete data: it does the same as DELETE /kilns/{id}.' }],
    },
    'POST /kilns/batch/update': { destructive: false },
    'POST /glazes/batch/archive': { destructive: false },
  });
});

test.each([
  [
    'POST /repos/{id}/transfer/accept',
    {},
    '',
    'It may be hard to undo: its path says "accept" and "transfer".',
  ],
  [
    'POST /transfers',
    { requestBody: json(object({ amount: {} })) },
    '',
    'It may move or spend money: its path says "transfers".',
  ],
  [
    'POST /kilns/{id}/x',
    { summary: 'Reboots the kiln' },
    '',
    'It may take a system down: its summary says "reboots".',
  ],
  [
    'POST /kilns',
    { requestBody: json(object({ Script: {} })) },
    '',
    'It may run code: it takes "Script".',
  ],
  [
    'POST /refunds',
    {},
    'rules: [{ match: { mutates: true }, risk: high }]',
    'It may move or spend money: its path says "refunds".',
  ],
  [
    'POST /kilns',
    {},
    'rules: [{ match: { path: /kilns }, risk: high }]',
    'The rule for path /kilns says that it is high risk, and gives no reason.',
  ],
  [
    'POST /kilns',
    {},
    'operations: { POST /kilns: { risk: high, reason: They burn. } }',
    'The manifest says that it is high risk: They burn.',
  ],
])('%s %j %s is declared with its reason', async (key, operation, api, riskReason) => {
  const model = await loadApp(projectOf({ [key]: operation }, `  ${api}\n`), 'shop');
  expect(declareCapability(model.domains[0].capabilities[0], model)).toMatchObject({ riskReason });
});
