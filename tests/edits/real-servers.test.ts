// What real servers do that their documents do not say, each on a mock.
import { expect, test } from 'vitest';
import { dataOf } from '../../runtime/index.js';
import { json, object, projectOf, reply } from '../import/documents.js';
import { mockApi } from '../support/api.js';
import { connect, textOf } from '../support/mcp.js';
import { buildApp } from '../support/project.js';
import { KILN, kiln, merge, openKilns } from './kilns.js';

test('a zero that the reply leaves out is a change, and can be undone', async () => {
  const { call, undo, state } = await openKilns({
    wrap: ({ heat, ...others }) => ({ ...others, ...(heat && { heat }) }),
  });
  const { meta } = await call('update', { heat: 0 });
  expect(meta).toMatchObject({ changed: { heat: [900, 0] }, changeId: expect.any(String) });
  expect((await undo(meta.changeId)).notUndone).toEqual([]);
  expect(state.kilns[1]).toEqual(kiln());
});

test.each([
  ['waits for a person', { policy: 'allow: ["*"]\nask: [kiln.kiln.get]' }],
  ['is denied', { policy: 'allow: ["*"]\ndeny: [kiln.kiln.get]' }],
  ['is high risk', { manifest: '  rules: [{ match: { method: GET }, risk: high }]' }],
  ['is hidden', { manifest: '  rules: [{ match: { method: GET }, exposed: false }]' }],
])("an edit's reply does not show a record whose read %s", async (_, options) => {
  const { call, methods } = await openKilns(options);
  const result = await call('update', { heat: 950 }, { confirmed: true });
  expect([dataOf(result), methods()]).toEqual([null, ['PATCH']]);
  expect(result.meta.notes.join()).toContain('Its reply is not shown');
  expect(dataOf(await call('update', { heat: 960 }, { surface: 'cli' })).site).toBe('Yard');
});

test('a high-risk read that the policy allows is used to check an edit', async () => {
  const { call } = await openKilns({
    manifest: '  rules: [{ match: { method: GET }, risk: high }]',
    policy: 'allow: ["*", { id: kiln.kiln.get, reason: Tests. }]',
  });
  await expect(call('replace', { name: 'South' })).rejects.toMatchObject({ code: 'would_erase' });
});

test('a PATCH that is refused as plain JSON is sent as a merge patch', async () => {
  const { call, state, api } = await openKilns({
    patchBody: json(KILN),
    before: ({ method, headers }) =>
      method === 'PATCH' && !headers['content-type'].includes('merge') && { status: 415 },
  });
  await call('update', { heat: 950 });
  expect(state.kilns[1]).toEqual({ ...kiln(), heat: 950 });
  expect(api.requests.at(-1).headers['if-match']).toBe('"1"');
});

test('a POST that replaces a record is an edit, and an approval reveals no stored credential', async () => {
  const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
  const entry = object({ data: { type: 'object' } });
  const root = projectOf(
    {
      'GET /entries/{id}': { parameters, summary: 'Get an entry', ...reply(entry) },
      'POST /entries/{id}': { parameters, summary: 'Write an entry', requestBody: json(entry) },
      'PATCH /entries/{id}': { parameters, summary: 'Update an entry', requestBody: json(entry) },
    },
    `  operations:
    GET /entries/{id}: { id: entry.entry.get }
    POST /entries/{id}: { id: entry.entry.write, risk: high }
    PATCH /entries/{id}: { id: entry.entry.update }`,
    { 'manifests/shop/app.policy.yaml': 'ask: [{ id: entry.entry.get, when: { id: locked } }]' },
  );
  let stored = { data: { user: 'ann', site: 'Yard', password: 'stored-secret' } };
  const blanks = { lease: '', auth: null, wrap: null, warnings: null, hint: null, trace: null };
  const api = await mockApi(({ method, body }) => {
    if (method !== 'GET') stored = merge(method === 'PATCH' ? stored : {}, JSON.parse(body));
    return { json: { request: 'r1', ...blanks, data: { ...stored, metadata: { version: 1 } } } };
  });
  const questions = [];
  const { call } = await connect(await buildApp(root, 'shop'), {
    env: { BASE_URL: api.origin },
    onQuestion: ({ message }) => {
      questions.push(message);
      return { action: 'accept', content: { confirm: true } };
    },
  });
  const write = async (id, data) => textOf(await call('entry_entry_write', { id, data }));

  expect(await write('1', { user: 'bo' })).toMatch(/would erase.*\ndata.site: "Yard"\nTo keep/);
  const result = await write('1', { user: 'bo', site: 'Yard' });
  expect(result).toContain('"password":"[withheld]"');
  expect(stored.data).toEqual({ user: 'bo', site: 'Yard', password: 'stored-secret' });
  await write('locked', { user: 'cy' });
  expect(questions.map((each) => each.includes('may erase whatever it leaves out'))).toEqual([
    false,
    true,
  ]);
});

test('a field that the document calls read-only in words may be left out', async () => {
  const described = (description) => ({ type: 'string', description });
  const { call } = await openKilns({
    schema: object({
      heat: { type: 'integer' },
      name: described('Set by the server. Read-only.'),
      site: described('Where it stands. A read-only copy goes to the office.'),
    }),
  });
  await expect(call('replace', { heat: 950 })).rejects.toMatchObject({
    details: { erased: [{ path: 'site', value: 'Yard' }] },
  });
});

test('two lists of one name are each merged as the document says', async () => {
  const shelves = { type: 'array', items: object({ name: { type: 'string' } }) };
  const merged = { ...shelves, 'x-kubernetes-patch-merge-key': 'name' };
  const schema = object({ plan: object({ shelves: merged }), stock: object({ shelves }) });
  const { call, state } = await openKilns({
    schema,
    patchBody: { content: { 'application/strategic-merge-patch+json': { schema } } },
  });
  const [top, low] = [{ shelves: [{ name: 'top' }] }, { shelves: [{ name: 'low' }] }];
  state.kilns[1] = { plan: top, stock: top };
  await expect(call('update', { stock: low })).rejects.toMatchObject({ code: 'would_erase' });
  await call('update', { plan: low });
});
