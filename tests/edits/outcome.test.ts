// What an edit and its undo say is what happened, and an ordinary edit is not stopped.
import { describe, expect, test } from 'vitest';
import { json, object } from '../import/documents.js';
import { connect, textOf } from '../support/mcp.js';
import { buildApp } from '../support/project.js';
import { KILN, kiln, merge, openKilns } from './kilns.js';

const text = { type: 'string' };
const STEPS = { content: { 'application/json-patch+json': { schema: { type: 'array' } } } };
const withFields = (fields) => object({ ...KILN.properties, ...fields });

/** An API whose PATCH does `change` to the record, and answers with no body. */
const quietly =
  (change) =>
  ({ method, body }, { kilns }) => {
    if (method !== 'PATCH') return undefined;
    kilns[1] = change(kilns[1], JSON.parse(body));
    return { status: 204, body: '' };
  };

async function connectAsPerson({ root, env }) {
  const questions = [];
  const onQuestion = ({ message }) => {
    questions.push(message);
    return { action: 'accept', content: { confirm: true } };
  };
  return { ...(await connect(await buildApp(root, 'shop'), { env, onQuestion })), questions };
}

describe('where the reply is not the record', () => {
  test('it is read again, for what was ignored and what was stored in another form', async () => {
    const before = quietly((stored, { name }) => ({ ...stored, name: name.trim() }));
    const { call, undo, state } = await openKilns({ before });
    const { meta } = await call('update', { name: ' South ', heat: 5 });
    expect(meta.changed).toEqual({ name: ['North', 'South'] });
    expect(meta.notes.join()).toContain('ignored heat');
    expect((await undo(meta.changeId)).notUndone).toEqual([]);
    expect(state.kilns[1]).toEqual(kiln());
  });

  test('a field that the API dropped unasked is named, and undo puts it back', async () => {
    const before = quietly(({ site, ...stored }, given) => merge(stored, given));
    const { call, undo, state } = await openKilns({ before });
    const { meta } = await call('update', { heat: 5 });
    expect(meta.changed).toEqual({ heat: [900, 5], site: ['Yard', null] });
    expect(meta.notes.join()).toContain('also cleared site');
    await undo(meta.changeId);
    expect(state.kilns[1]).toEqual(kiln());
  });
});

test.each([200, 202])(
  'a receipt with the status %i is not taken for an open map',
  async (status) => {
    const before = ({ method, body }, { kilns }) => {
      if (method === 'PUT') kilns[1] = JSON.parse(body);
      return method === 'PUT' ? { status, json: { task: 7 } } : { json: kilns[1] };
    };
    const { call, state } = await openKilns({ schema: { type: 'object' }, before });
    state.kilns[1] = {};
    expect((await call('replace', { body: { oven: 'kiln' } })).meta.changed).toEqual({
      oven: [null, 'kiln'],
    });
  },
);

describe('undo names', () => {
  test('a field that the record never shows', async () => {
    const patchBody = json(withFields({ pin: text }));
    const { call, undo } = await openKilns({ patchBody, wrap: ({ pin, ...shown }) => shown });
    const { meta } = await call('update', { heat: 5, pin: '1234' });
    expect(await undo(meta.changeId)).toMatchObject({
      undone: { 'kiln.kiln.update': 1 },
      notUndone: [{ path: 'pin', reason: expect.stringContaining('not known') }],
    });
  });

  test('a withheld value inside a list, which the edit did not ignore', async () => {
    const env = { type: 'array', items: object({ name: text, value: text }) };
    const { call, undo, state } = await openKilns({ patchBody: json(withFields({ env })) });
    state.kilns[1].env = [{ name: 'DB_PASSWORD', value: 'old-secret' }];
    const { meta } = await call('update', { env: [{ name: 'DB_PASSWORD', value: 'new-secret' }] });
    expect(meta.changed).toEqual({ 'env[DB_PASSWORD].value': ['[withheld]', '[withheld]'] });
    expect(meta.notes.join()).not.toContain('ignored');
    expect((await undo(meta.changeId)).notUndone).toMatchObject([
      { path: 'env[DB_PASSWORD].value', reason: expect.stringContaining('withheld') },
    ]);
  });

  test('a write of a script whose outcome is unknown', async () => {
    const before = ({ method }) => method === 'POST' && { status: 500 };
    const { tool, undo } = await openKilns({ before });
    const code = `await api.kiln.kiln.update({ id: '1', heat: 5 });
      await api.kiln.kiln.create({ name: 'Third' }).catch(() => {});`;
    const { meta } = await tool('catalog_script_execute', { code });
    expect((await undo(meta.changeId)).notUndone).toMatchObject([{ id: 'kiln.kiln.create' }]);
  });
});

test('items that differ only in an inner list keep their own secrets when they swap places', async () => {
  const mirror = object({ hosts: { type: 'array', items: text }, password: text });
  const patchBody = json(withFields({ mirrors: { type: 'array', items: mirror } }));
  const { call, state } = await openKilns({ patchBody });
  const stored = ['a', 'b'].map((host) => ({ hosts: [host], password: `secret-of-${host}` }));
  state.kilns[1].mirrors = stored;
  const mirrors = stored.toReversed().map(({ hosts }) => ({ hosts, password: '[withheld]' }));
  await call('update', { mirrors });
  expect(state.kilns[1].mirrors).toEqual(stored.toReversed());
});

test('items that all change their inner lists are not given secrets by their places', async () => {
  const mirror = object({ hosts: { type: 'array', items: text }, password: text });
  const patchBody = json(withFields({ mirrors: { type: 'array', items: mirror } }));
  const { call, state } = await openKilns({ patchBody });
  state.kilns[1].mirrors = ['a', 'b'].map((host) => ({ hosts: [host], password: `of-${host}` }));
  const update = (...lists) =>
    call('update', { mirrors: lists.map((hosts) => ({ hosts, password: '[withheld]' })) });
  await expect(update(['b', 'c'], ['a', 'c'])).rejects.toThrow('nothing was sent');
  await update(['b', 'c'], ['a']);
  expect(state.kilns[1].mirrors.map(({ password }) => password)).toEqual(['of-b', 'of-a']);
});

test.each([[['b']], [[{ name: 'b' }]]])(
  'a PATCH of the list %j is not taken for a JSON Patch',
  async (body) => {
    const before = quietly((stored) => ({ ...stored, tags: ['a', 'b'] }));
    const { call } = await openKilns({ patchBody: json({ type: 'array' }), before });
    const { meta } = await call('update', { body });
    expect(meta.changed).toBeUndefined();
    expect(meta.notes.join()).toContain('was not checked');
  },
);

test('a list whose items have an object named length can be put back', async () => {
  const parcels = (value) => [{ length: { value, unit: 'cm' } }];
  const patchBody = json(withFields({ parcels: { type: 'array' } }));
  const { call, undo, state } = await openKilns({ patchBody });
  state.kilns[1].parcels = parcels(1);
  const { meta } = await call('update', { parcels: parcels(2) });
  expect((await undo(meta.changeId)).notUndone).toEqual([]);
  expect(state.kilns[1].parcels).toEqual(parcels(1));
});

test("a script's one changeId covers the edits that it made before it asked", async () => {
  const kilns = await openKilns({
    policy: 'allow: ["*"]\nask: [{ id: kiln.kiln.update, when: { heat: 2 } }]',
  });
  const [{ call }, { state }] = [await connectAsPerson(kilns), kilns];
  const code = 'for (const heat of [1, 2]) await api.kiln.kiln.update({ id: String(heat), heat });';
  const said = textOf(await call('catalog_script_execute', { code }));
  expect([state.kilns[1].heat, state.kilns[2].heat]).toEqual([1, 2]);
  await call('catalog_change_undo', { changeId: /"changeId":"(\w+)"/.exec(said)[1] });
  expect([state.kilns[1], state.kilns[2]]).toEqual([kiln(), kiln()]);
});

test.each(['update', 'replace'])(
  'undoing each %s of one record takes one question',
  async (action) => {
    const kilns = await openKilns({ policy: '' });
    const { call, questions } = await connectAsPerson(kilns);
    const code = `const { id, revision, ...fields } = await api.kiln.kiln.get({ id: '1' });
    for (const heat of [1, 2, 3]) await api.kiln.kiln.${action}({ id, ...fields, heat });`;
    const [, changeId] = /"changeId":"(\w+)"/.exec(
      textOf(await call('catalog_script_execute', { code })),
    );
    const said = textOf(await call('catalog_change_undo', { changeId }));
    expect(said).toContain(`{"undone":{"kiln.kiln.${action}":3},"notUndone":[]}`);
    expect([questions.length, kilns.state.kilns[1]]).toEqual([2, kiln()]);
    expect(questions[1]).not.toContain('allowErase');
  },
);

test('an undo that stops to ask reports what went back before it asked', async () => {
  const kilns = await openKilns({
    policy: 'allow: ["*"]\nask: [{ id: kiln.kiln.update, when: { heat: 900 }, missing: ignore }]',
  });
  const { call } = await connectAsPerson(kilns);
  const code = `await api.kiln.kiln.update({ id: '1', heat: 5 });
    await api.kiln.kiln.update({ id: '2', site: 'Barn' });`;
  const [, changeId] = /"changeId":"(\w+)"/.exec(
    textOf(await call('catalog_script_execute', { code })),
  );
  expect(textOf(await call('catalog_change_undo', { changeId }))).toContain(
    '{"undone":{"kiln.kiln.update":2},"notUndone":[]}',
  );
});

describe('would_erase does not stop', () => {
  test.each([
    ['an envelope', (fields) => ({ kiln: fields }), (fields) => object({ kiln: fields })],
    [
      'JSON:API',
      (fields) => ({ data: { attributes: fields } }),
      (fields) => object({ data: object({ attributes: fields }) }),
    ],
  ])('a PATCH of one field in %s', async (_, nest, nestSchema) => {
    const { call, undo, state } = await openKilns({
      patchBody: json(nestSchema(KILN)),
      wrap: ({ id, revision, ...record }) => record,
    });
    state.kilns[1] = nest(kiln());
    const { meta } = await call('update', nest({ heat: 5 }));
    expect(Object.values(meta.changed)).toEqual([[900, 5]]);
    await expect(call('update', nest({ limits: { low: 2 } }))).rejects.toThrow('limits.high: 9');
    await undo(meta.changeId);
    expect(state.kilns[1]).toEqual(nest(kiln()));
  });

  test('one more item in a list whose items get their ids from the server', async () => {
    const rules = { type: 'array', items: object({ port: { type: 'integer' } }) };
    let count = 0;
    const number = (ports) => ports.map((rule) => ({ id: ++count, ...rule }));
    const { call, undo, state } = await openKilns({
      patchBody: json(withFields({ rules })),
      before: quietly((stored, given) => ({ ...stored, rules: number(given.rules) })),
    });
    state.kilns[1].rules = number([{ port: 1 }, { port: 2 }]);
    const { meta } = await call('update', { rules: [{ port: 1 }, { port: 2 }, { port: 3 }] });
    await expect(call('update', { rules: [{ port: 1 }] })).rejects.toThrow('"port":3');
    expect((await undo(meta.changeId)).notUndone).toEqual([]);
    expect(state.kilns[1].rules).toMatchObject([{ port: 1 }, { port: 2 }]);
  });
});

test("a PUT that takes further keys is stopped for those, and not for the server's", async () => {
  const { call, state } = await openKilns({
    putBody: json({ ...KILN, additionalProperties: true }),
    schema: withFields({ revision: { type: 'integer' } }),
  });
  state.kilns[1].colour = 'red';
  await expect(call('replace', kiln())).rejects.toMatchObject({
    details: { erased: [{ path: 'colour', value: 'red' }] },
  });
});

describe('a JSON Patch', () => {
  test('is checked against the record inside an envelope', async () => {
    const { call } = await openKilns({ patchBody: STEPS, wrap: (data) => ({ data }) });
    const body = [{ op: 'replace', path: '/shelves', value: [] }];
    await expect(call('update', { body })).rejects.toMatchObject({ code: 'would_erase' });
  });

  test.each([
    { op: 'copy', from: '/password', path: '/site' },
    { op: 'move', from: '/password', path: '/tags/0' },
    { op: 'test', path: '/password', value: 'guess' },
  ])('cannot $op a withheld value', async (step) => {
    const { call, methods } = await openKilns({ patchBody: STEPS });
    await expect(call('update', { body: [step] })).rejects.toThrow('would reveal');
    expect(methods()).toEqual(['GET']);
  });

  test.each([
    { op: 'copy', from: '/site', path: '/name' },
    { op: 'move', from: '/site', path: '/name' },
    { op: 'test', path: '/site', value: 'guess' },
    { op: 'test', path: '/mirrors/0', value: { site: 'guess' } },
    { op: 'copy', from: '/bank', path: '/name' },
    { op: 'move', from: '/old/bank/0', path: '/bank/-/old' },
    { op: 'copy', from: '', path: '/name' },
    { op: 'test', path: '/tax~1code', value: 'guess' },
    { op: 'copy', from: '/tax~1code', path: '/name' },
    { op: 'copy', from: '/pay~1roll', path: '/name' },
  ])('cannot $op a field under withhold where the record is not read first', async (step) => {
    const { call, methods } = await openKilns({
      patchBody: STEPS,
      manifest: '  withhold: [site, bank.iban, $.pin, tax/code, pay/roll.sum]\n',
      policy: 'allow: ["*"]\nask: [kiln.kiln.get]',
    });
    for (const surface of ['mcp', 'cli'])
      await expect(call('update', { body: [step] }, { surface })).rejects.toThrow('would reveal');
    expect(methods()).toEqual([]);
  });

  test.each([
    ['/mirrors/-1/password', []],
    ['/mirrors/00/password', []],
    ['/Password', []],
    ['/mirrors/0/password', [{ op: 'replace', path: '/mirrors/-1/name', value: 'z' }]],
    ['/mirrors', [{ op: 'replace', path: "/mirrors/@name=='a'/name", value: 'z' }]],
  ])('cannot copy %s after %j, which a lenient API resolves', async (from, earlier) => {
    const { call, state, methods } = await openKilns({ patchBody: STEPS });
    state.kilns[1].mirrors = ['a', 'b'].map((name) => ({ name, password: `secret-of-${name}` }));
    const body = [...earlier, { op: 'copy', from, path: '/name' }];
    await expect(call('update', { body })).rejects.toThrow('would reveal');
    expect(methods()).toEqual(['GET']);
  });

  test('is checked against the item that a negative index counts back to', async () => {
    const { call } = await openKilns({ patchBody: STEPS });
    const body = [{ op: 'replace', path: '/shelves/-1', value: { name: 'low', load: 5 } }];
    await expect(call('update', { body })).rejects.toThrow('"blue"');
  });

  test.each(['copy', 'move'])(
    "cannot %s an agent's unread field, which may be a credential",
    async (op) => {
      const policy = 'allow: ["*"]\nask: [kiln.kiln.get]';
      const before = quietly((stored) => stored);
      const { call, methods } = await openKilns({ patchBody: STEPS, policy, before });
      const body = [{ op, from: '/password', path: '/name' }];
      await expect(call('update', { body })).rejects.toThrow('could reveal a credential');
      expect(methods()).toEqual([]);
      await call('update', { body }, { surface: 'cli' });
      await call('update', { body: [{ op, from: '/mirrors/1', path: '/mirrors/0' }] });
      expect(methods()).toEqual(['PATCH', 'PATCH']);
    },
  );

  test('that removes or inserts an item gives no other item its secret', async () => {
    const before = quietly((stored) => stored);
    const { call, state, api } = await openKilns({ patchBody: STEPS, before });
    state.kilns[1].mirrors = ['a', 'b'].map((name) => ({ name, password: `secret-of-${name}` }));
    const value = { name: 'b', password: '[withheld]' };
    const patch = (removed, op) => [
      { op: 'remove', path: `/mirrors/${removed}` },
      { op, path: '/mirrors/0', value },
    ];
    await call('update', { body: patch(0, 'replace') });
    const { body } = api.requests.find(({ method }) => method === 'PATCH');
    expect(JSON.parse(body)[1].value).toEqual({ name: 'b', password: 'secret-of-b' });
    await expect(call('update', { body: patch(1, 'add') })).rejects.toThrow('nothing was sent');
    const selecting = [{ op: 'replace', path: "/mirrors/@name=='b'", value }];
    await expect(call('update', { body: selecting })).rejects.toThrow('nothing was sent');
  });

  test('that sets a password does not show it in the question', async () => {
    const before = quietly((stored) => stored);
    const { call, questions } = await connectAsPerson(
      await openKilns({ patchBody: STEPS, policy: '', before }),
    );
    const body = [{ op: 'replace', path: '/password', value: 'new-secret' }];
    await call('kiln_kiln_update', { id: '1', body });
    expect(questions[0]).toContain('"path":"/password","value":"[withheld]"');
    expect(questions[0]).not.toContain('-secret');
  });
});

test('a PUT of a file downloads nothing first, and says that it was not checked', async () => {
  const { call, methods } = await openKilns({
    putBody: { content: { 'text/plain': { schema: text } } },
    before: () => ({ status: 204, body: '' }),
  });
  expect((await call('replace', { body: 'Hello' })).meta.notes.join()).toContain('was not checked');
  expect(methods()).toEqual(['PUT']);
});

describe('a 412', () => {
  test('is no conflict where the ETag is unchanged, although the reply shows the time', async () => {
    let time = 0;
    const before = ({ method }, { kilns }) =>
      method === 'GET' && { json: { ...kilns[1], time: time++ }, headers: { etag: '"1-gzip"' } };
    const { call, state } = await openKilns({ before });
    await call('update', { heat: 1 });
    expect(state.kilns[1].heat).toBe(1);
  });

  test('after a retry does not claim that nothing was changed', async () => {
    const loseReply = ({ method }, state) => {
      if (method !== 'PATCH' || state.version > 1) return undefined;
      Object.assign(state, { version: 2, kilns: { 1: { ...kiln(), heat: 1 } } });
      return { status: 502 };
    };
    const manifest = '  rules: [{ match: { method: PATCH }, idempotent: true }]';
    const { call } = await openKilns({ before: loseReply, manifest });
    await expect(call('update', { heat: 1 })).rejects.toMatchObject({ writeOutcome: 'unknown' });
  });
});
