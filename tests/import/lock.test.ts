import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLock, printLock } from '../../generator/import/lock.js';
import { capsmith, writeFiles } from '../support/project.js';
import {
  argumentsOf,
  byEndpoint,
  documentOf,
  importOf,
  json,
  load,
  object,
  projectOf,
  query,
} from './documents.js';

const LOCK = 'manifests/shop/names.lock.json';

/** Imports each version under the lock of the one before, and gives the last one's capabilities. */
async function afterVersions(...versions) {
  let imported = await importOf({});
  for (const operations of versions)
    imported = await importOf(operations, { lock: imported.lock() });
  return byEndpoint(imported.capabilities);
}

test('an id outlasts a new tag and operationId, and a new rival', async () => {
  const found = await afterVersions(
    { 'GET /v2/users': {} },
    { 'GET /v1/users': {}, 'GET /v2/users': { tags: ['People'], operationId: 'findAll' } },
  );
  expect(found['GET /v2/users'].id).toBe('user.user.list');
  expect(found['GET /v1/users'].id).not.toBe('user.user.list');
});

test("a removed operation's id is given to no other, and comes back with it", async () => {
  const versions = [{ 'DELETE /v1/users/{id}': {} }, {}, { 'DELETE /v2/users/{id}': {} }];
  expect((await afterVersions(...versions))['DELETE /v2/users/{id}'].id).toBe(
    'user.user_v2.delete',
  );
  expect((await afterVersions(...versions, versions[0]))['DELETE /v1/users/{id}'].id).toBe(
    'user.user.delete',
  );
});

test('a new parameter never takes the name of one that is there, or was', async () => {
  const body = { requestBody: json(object({ name: {} })) };
  const both = { 'POST /users': { ...body, parameters: [query('name')] } };
  expect(
    (await afterVersions({ 'POST /users': body }, both))['POST /users'].signature.endpoint
      .parameters,
  ).toMatchObject([
    { in: 'query', argument: 'queryName' },
    { in: 'body', argument: 'name' },
  ]);
  const later = await afterVersions(
    { 'POST /users': body },
    { 'POST /users': {} },
    { 'POST /users': { parameters: [query('name')] } },
  );
  expect(argumentsOf(later['POST /users'])).toEqual(['queryName']);
});

test('a renamed placeholder keeps the id, and the argument at its position', async () => {
  const found = await afterVersions(
    { 'GET /links/{from}/{to}': {} },
    { 'GET /links/{to}/{target}': { tags: ['Other things'] } },
  );
  const { id, signature } = found['GET /links/{to}/{target}'];
  expect(id).toBe('link.link.get');
  expect(signature.endpoint.parameters).toMatchObject([
    { name: 'to', argument: 'from' },
    { name: 'target', argument: 'to' },
  ]);
});

test("a name that the manifest gave is not a new operation's or parameter's", async () => {
  const manifest = {
    operations: { 'GET /people': { id: 'user.user.list', arguments: { q: 'text' } } },
  };
  const first = await importOf({ 'GET /people': { parameters: [query('q')] } }, { manifest });
  const second = await importOf(
    { 'GET /people': { parameters: [query('q'), query('text')] } },
    { manifest, lock: first.lock() },
  );
  expect(second.problems).toEqual([]);
  expect(argumentsOf(second.capabilities[0])).toEqual(['text', 'queryText']);
  const third = await importOf({ 'GET /users': {} }, { lock: second.lock() });
  expect(third.capabilities[0].id).not.toBe('user.user.list');
});

test('the names that an override gave out stay retired once it is removed', async () => {
  const users = (...names) => ({ 'GET /users': { parameters: names.map((name) => query(name)) } });
  const manifest = {
    operations: { 'GET /users': { id: 'team.team.list', arguments: { q: 'text' } } },
  };
  const first = await importOf(users('q'), { manifest });
  const second = await importOf(users('q'), { lock: first.lock() });
  const lock = parseLock(printLock({ main: second.lock() }), LOCK).main;
  const found = byEndpoint(
    (await importOf({ ...users('q', 'text'), 'GET /teams': {} }, { lock })).capabilities,
  );
  expect(Object.keys(found['GET /users'].signature.input.properties)).toEqual(['q', 'queryText']);
  expect(found['GET /teams'].id).not.toBe('team.team.list');
});

test('an excluded operation keeps its names', async () => {
  const operations = { 'GET /users': { parameters: [query('q')] }, 'GET /teams': {} };
  const lock = (await importOf(operations)).lock();
  expect(
    (await importOf(operations, { lock, manifest: { exclude: [{ path: '/users' }] } })).lock(),
  ).toEqual(lock);
});

test("a second document's domains take its key where the first has them", async () => {
  const root = projectOf(
    { 'GET /users': {} },
    'apis:\n  billing: { openapi: ../../billing.json }\n',
    {
      'billing.json': documentOf({ 'GET /users': {}, 'GET /bills': {} }),
    },
  );
  const ids = async () => (await load(root)).map(({ id, http }) => `${http.api} ${id}`);
  expect(await ids()).toEqual([
    'billing bill.bill.list',
    'billing billing_user.user.list',
    'main user.user.list',
  ]);
  writeFiles(root, { 'openapi.json': documentOf({ 'GET /users': {}, 'GET /bills': {} }) });
  expect(await ids()).toContain('billing bill.bill.list');
  expect(await ids()).toHaveLength(4);
});

test('the drift check covers the lock, and a new verb needs no manifest edit', async () => {
  const root = projectOf({ 'GET /users': {} });
  expect((await capsmith(root, 'generate')).code).toBe(0);
  writeFiles(root, {
    'openapi.json': documentOf({ 'GET /users': {}, 'POST /users/{id}/ban': {} }),
  });
  const { code, stdout, stderr } = await capsmith(root, 'generate', '--check');
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(LOCK)]);
  expect((await capsmith(root, 'generate')).code).toBe(0);
  expect(readFileSync(join(root, LOCK), 'utf8')).toContain(
    '"POST /users/{id}/ban": { "id": "user.user.ban", "arguments": { "path id": "id" } }',
  );
});

const lockOf = (entries) => JSON.stringify({ version: 1, apis: { main: entries } }, null, 1);

test('a lock with a byte order mark and CRLF is read', async () => {
  const text = `\ufeff${lockOf({ 'GET /users': { id: 'staff.member.list' } }).replaceAll('\n', '\r\n')}`;
  expect(await load(projectOf({ 'GET /users': {} }, '', { [LOCK]: text }))).toMatchObject([
    { id: 'staff.member.list' },
  ]);
});

test.each([
  ['', /json:1:1: .*not valid JSON/],
  ['{\n<<<<<<< ours\n', /json:2:1: .*merge conflict/],
  ['{"version": 2}', /newer capsmith/],
  ['[]', /must hold "version"/],
  [
    lockOf({ 'GET /a': { id: 'a.b.get' }, 'GET /b': { id: 'a.b.get' } }),
    /json:8:1: .*also belongs to GET \/a/,
  ],
  [lockOf({ 'GET /a': { id: 'not an id' } }), /is not an id/],
  [
    lockOf({ 'GET /a': { id: 'a.b.get', arguments: { 'query a': 'x', 'query b': 'x' } } }),
    /two parameters/,
  ],
  [
    lockOf({ 'GET /a': { id: 'a.b.get', arguments: { 'query a': 'a"b' } } }),
    /cannot name an argument/,
  ],
])('the damaged lock %j is refused', async (text, message) => {
  await expect(load(projectOf({ 'GET /users': {} }, '', { [LOCK]: text }))).rejects.toThrow(
    message,
  );
});

test('over any history of a document, no name changes or moves', async () => {
  const name = fc.constantFrom('id', 'ID', 'user_id', 'userId', 'query_id', 'action');
  const parameter = fc.record({
    name,
    in: fc.constantFrom('query', 'cookie'),
    schema: fc.constant({}),
  });
  const operation = fc.record({
    tags: fc.subarray(['users', 'teams']),
    operationId: fc.constantFrom('list', 'remove', 'getUser'),
    parameters: fc.uniqueArray(parameter, { selector: (one) => one.in + one.name }),
  });
  const endpoint = fc
    .tuple(
      fc.constantFrom('GET', 'POST'),
      fc.constantFrom('/users', '/user', '/v2/users', '/users/@', '/teams/@/users'),
    )
    .map((parts) => parts.join(' '));
  const version = fc.tuple(fc.dictionary(endpoint, operation), name);
  await fc.assert(
    fc.asyncProperty(fc.array(version, { minLength: 2, maxLength: 5 }), async (versions) => {
      const seen = new Map();
      const pair = (thing, given) => {
        expect(seen.get(thing) ?? given).toBe(given);
        expect(seen.get(given) ?? thing).toBe(thing);
        seen.set(thing, given).set(given, thing);
      };
      let text = printLock({ main: {} });
      for (const [entries, placeholder] of versions) {
        const operations = Object.fromEntries(
          Object.entries(entries).map(([key, one]) => [key.replace('@', `{${placeholder}}`), one]),
        );
        const imported = await importOf(operations, { lock: parseLock(text, LOCK).main });
        for (const { id, http, signature } of imported.capabilities) {
          pair(`${http.method} ${http.path.replace(/\{.*\}/, '@')}`, id);
          for (const one of signature.endpoint.parameters)
            pair(
              `${id} in ${one.in} ${one.in === 'path' ? '@' : one.name}`,
              `${id} ${one.argument}`,
            );
        }
        text = printLock({ main: imported.lock() });
        expect(
          printLock({
            main: (await importOf(operations, { lock: parseLock(text, LOCK).main })).lock(),
          }),
        ).toBe(text);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});
