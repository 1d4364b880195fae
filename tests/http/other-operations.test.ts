// A redirect or a path value that reaches another operation is held to that operation's rules.
import { devNull } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { readPages } from '../../runtime/core/lists.js';
import { Runtime } from '../../runtime/runtime.js';
import { json, object, projectOf, query } from '../import/documents.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';
import { scratchProject } from '../support/project.js';

const path = { name: 'id', in: 'path', required: true, schema: { type: 'string' } };
const withId = { parameters: [path] };
const withAmount = { requestBody: json(object({ amount: { type: 'integer' } })) };
const root = projectOf(
  {
    'GET /things/{id}': withId,
    'GET /things/denied': {},
    'GET /things/asked': {},
    'GET /things/staff': {},
    'GET /things/{id}?acl': withId,
    'GET /spaces/{id}': withId,
    'GET /reports': { parameters: [query('year', 'integer')] },
    'GET /internal/{id}': withId,
    'GET /internal/health': {},
    'POST /notes/{id}': { ...withId, ...withAmount },
    'POST /memos': { parameters: [query('_method')] },
    'PUT /memos': {},
    'PATCH /memos': {},
    'GET /memos': {},
    'POST /tasks/{id}': withId,
    'POST /notes/draft': {},
    'POST /notes/limited': {},
    'POST /notes/small': withAmount,
  },
  `  exclude: [{path: "/internal/{id}"}]
  operations:
    GET /things/{id}: {id: shop.thing.get}
    GET /things/denied: {id: shop.denied.get}
    GET /things/asked: {id: shop.asked.get}
    GET /things/staff: {id: shop.staff.get, withhold: [salary]}
    GET /things/{id}?acl: {id: shop.acl.get, withhold: [grants]}
    GET /spaces/{id}: {id: shop.space.get}
    GET /reports: {id: shop.report.list, paging: {style: link}}
    POST /notes/{id}: {id: shop.note.update}
    POST /tasks/{id}: {id: shop.task.update, risk: normal, reason: It is a task.}
    POST /notes/limited: {id: shop.limited.create, risk: normal, reason: It is a note.}
    POST /notes/small: {id: shop.small.create, risk: normal, reason: It is a note.}
    POST /memos: {id: shop.memo.create, risk: normal, reason: It is a note.}
    PATCH /memos: {id: shop.memo.update, risk: normal, reason: It is a note.}
    POST /notes/draft: {risk: normal, reason: It is a note.}
`,
  {
    'manifests/shop/app.policy.yaml': {
      allow: [
        'shop.note.update',
        { path: '/memos' },
        { id: 'shop.limited.create', limit: { calls: 1, per: 'day' } },
        { id: 'shop.task.update', limit: { calls: 1, per: 'day' } },
        { id: 'shop.task.update', when: { id: 'moved' } },
        { id: 'shop.small.create', when: { amount: { maximum: 5 } } },
      ],
      ask: ['shop.asked.get'],
      deny: [
        'shop.denied.get',
        { path: '/memos', method: ['PUT', 'GET'] },
        { id: 'shop.note.update', when: { id: 'locked' } },
        { id: 'shop.space.get', unless: { id: 'mine' } },
        { id: 'shop.report.list', when: { year: 2020 } },
      ],
    },
  },
);
const app = await declareApp(await loadApp(root, 'shop'));

/** The API redirects the id `moved` to `location`. */
async function start(location = '', status = 307) {
  const { origin, requests } = await mockApi(({ url }) =>
    url.endsWith('/moved') ? { status, headers: { location } } : { json: { salary: 1 } },
  );
  const env = { BASE_URL: origin, AUDIT_LOG: devNull, STORE_URL: `file:${scratchProject()}` };
  const runtime = new Runtime(app, env);
  onTestFinished(() => runtime.close());
  const call = (id, values) =>
    runtime
      .call({ id, arguments: values, caller: runtime.localCaller, surface: 'mcp' })
      .catch((error) => error);
  return { call, requests };
}

test.each([
  ['/things/7', true],
  ['/undeclared', true],
  ['/internal/health', true],
  ['/spaces/mine', true],
  ['/reports?year=2021', true],
  ['/internal/keys', false],
  ['/things/denied', false],
  ['/things/asked', false],
  ['/things/staff', false],
  ['/things/7?acl', false],
  ['/spaces/theirs', false],
  ['/reports?year=2020', false],
  ['/reports?year=2021&year=2020', false],
])('a read that is redirected to %s is followed: %s', async (location, isFollowed) => {
  const { call, requests } = await start(location, 302);
  const { message } = await call('shop.thing.get', { id: 'moved' });
  expect([requests.length, message]).toEqual(
    isFollowed ? [2, undefined] : [1, expect.stringContaining('another operation')],
  );
});

test.each([
  ['shop.thing.get', { id: 'denied' }, 0],
  ['shop.thing.get', { id: 'asked' }, 0],
  ['shop.thing.get', { id: 'staff' }, 0],
  ['shop.note.update', { id: 'draft' }, 0],
  ['shop.note.update', { id: 'small', amount: 6 }, 0],
  ['shop.note.update', { id: 'small', amount: 5 }, 1],
  ['shop.memo.create', { method: 'put' }, 0],
  ['shop.memo.create', { method: 'GET' }, 0],
  ['shop.memo.create', { method: 'PATCH' }, 1],
])('%s with %j makes %i requests', async (id, values, count) => {
  const { call, requests } = await start();
  const { code } = await call(id, values);
  expect([requests.length, code]).toEqual([count, count ? undefined : 'invalid_arguments']);
});

test("it uses up the other operation's limit", async () => {
  const { call, requests } = await start();
  await call('shop.note.update', { id: 'limited' });
  expect((await call('shop.note.update', { id: 'limited' })).code).toBe('invalid_arguments');
  expect((await call('shop.limited.create', {})).code).toBe('confirmation_required');
  expect(requests).toHaveLength(1);
});

test.each([
  ['/notes/draft', 307, undefined],
  ['/notes/locked', 307, undefined],
  ['/things/staff', 303, 'done'],
])('a write is not followed to %s after %i', async (location, status, outcome) => {
  const { call, requests } = await start(location, status);
  const { code, writeOutcome } = await call('shop.note.update', { id: 'moved' });
  expect([code, writeOutcome, requests.length]).toEqual(['api_error', outcome, 1]);
});

test('a write with no limit is not followed to values that have one', async () => {
  const { call, requests } = await start('/tasks/7');
  await call('shop.task.update', { id: '7' });
  const { code } = await call('shop.task.update', { id: 'moved' });
  expect([code, requests.map(({ url }) => url)]).toEqual([
    'api_error',
    ['/tasks/7', '/tasks/moved'],
  ]);
});

test('a write follows its record to another address that the policy treats alike', async () => {
  const { call, requests } = await start('/notes/7');
  expect([(await call('shop.note.update', { id: 'moved' })).code, requests.length]).toEqual([
    undefined,
    2,
  ]);
});

test.each([
  ['/undeclared', 2],
  ['/internal/keys', 1],
  ['/things/staff', 1],
])('a list whose next link is %s takes %i requests', async (link, count) => {
  const { origin, requests } = await mockApi(({ url }) => ({
    json: [url],
    headers: url.startsWith('/reports') ? { link: `<${link}>; rel="next"` } : {},
  }));
  const runtime = new Runtime(app, { BASE_URL: origin, AUDIT_LOG: devNull });
  onTestFinished(() => runtime.close());
  const call = { id: 'shop.report.list', arguments: { year: 2021 }, caller: runtime.localCaller };
  const read = async () => {
    for await (const _ of readPages(runtime, { ...call, surface: 'cli' }));
  };
  const error = await read().catch(({ message }) => message);
  expect([requests.length, error]).toEqual([
    count,
    count === 1 ? expect.stringContaining('another operation') : undefined,
  ]);
});
