import { describe, expect, test } from 'vitest';
import { CapsmithError, dataOf } from '../../runtime/index.js';
import { connect } from '../support/mcp.js';
import { buildApp, runNode } from '../support/project.js';
import { KILN, kiln, openKilns } from './kilns.js';

const failureOf = (work) =>
  work.then(
    () => expect.fail('The call succeeded.'),
    (error) => error,
  );

describe('before an edit', () => {
  test('a PUT that leaves out stored fields is stopped, with their values and no secret', async () => {
    const { call, state, methods } = await openKilns({ wrap: (data) => ({ kiln: data }) });
    const error = await failureOf(
      call('replace', { name: 'South', limits: { low: 2 }, tags: [], shelves: kiln().shelves }),
    );
    expect(error.code).toBe('would_erase');
    expect(error.details.erased).toEqual([
      { path: 'site', value: 'Yard' },
      { path: 'heat', value: 900 },
      { path: 'limits.high', value: 9 },
    ]);
    expect(error.message).toContain('site: "Yard"');
    expect([methods(), state.kilns[1]]).toEqual([['GET'], kiln()]);
  });

  test('allowErase lets it through, and the withheld password stays', async () => {
    const { call, state } = await openKilns();
    await call('replace', {
      name: 'South',
      allowErase: ['site', 'heat', 'limits', 'tags', 'shelves'],
    });
    expect(state.kilns[1]).toEqual({ name: 'South', password: 'stored-secret' });
  });

  test('a patch that replaces a list is stopped for what its objects would lose', async () => {
    const { call } = await openKilns();
    const { details } = await failureOf(
      call('update', { shelves: [{ name: 'top', glaze: 'green' }] }),
    );
    expect(details.erased.map(({ path }) => path)).toEqual(['shelves[top].load', 'shelves[low]']);
  });

  test('an ordinary edit costs one read, and says what changed', async () => {
    const { call, api } = await openKilns({ put: 'keeps' });
    const { meta } = await call('replace', { heat: 950, site: 'Yard' });
    expect(meta).toMatchObject({ changed: { heat: [900, 950] }, changeId: expect.any(String) });
    expect(
      api.requests.map(({ method, headers }) => [
        method,
        headers['if-match'],
        headers['accept-encoding'],
      ]),
    ).toEqual([
      ['GET', undefined, 'identity'],
      ['PUT', '"1"', 'identity'],
    ]);
  });

  test('a 404 means that the write creates, and any other failed read stops it', async () => {
    const { call, state } = await openKilns({
      before: ({ url, method }) => method === 'GET' && url.endsWith('2') && { status: 403 },
    });
    await call('replace', { id: '9', name: 'New' });
    expect(state.kilns[9]).toEqual({ name: 'New' });
    await expect(call('update', { id: '2', heat: 1 })).rejects.toThrow('was not sent');
  });

  test('an edit whose read would wait is sent, and says that it was not checked', async () => {
    const { call, methods } = await openKilns({ policy: 'allow: ["*"]\nask: [kiln.kiln.get]' });
    expect((await call('update', { heat: 1 })).meta.notes.join()).toContain('was not checked');
    expect(methods()).toEqual(['PATCH']);
  });

  test("a script's hint for an unknown id names nothing that the policy bars", async () => {
    const { tool } = await openKilns({ policy: 'deny: [kiln.kiln.create]' });
    const { message } = await failureOf(
      tool('catalog_script_execute', { code: 'await api.kiln.create({})' }),
    );
    expect(message).toContain('no capability');
    expect(message).not.toContain('kiln.kiln.create');
  });

  test("an edit that is stopped uses up none of the policy's limit", async () => {
    const { call } = await openKilns({
      policy: 'allow: [{ id: kiln.kiln.replace, limit: { calls: 1, per: day } }]',
    });
    expect((await failureOf(call('replace', { name: 'South' }))).code).toBe('would_erase');
    await call('replace', { ...kiln(), name: 'South' });
    expect((await failureOf(call('replace', kiln()))).code).toBe('confirmation_required');
  });

  test.each(['cli', 'service'])('the %s surface sends what it is given', async (surface) => {
    const { call, state, methods } = await openKilns();
    await call('replace', { name: 'South' }, { surface });
    expect([methods(), state.kilns[1]]).toEqual([['PUT'], { name: 'South' }]);
  });
});

describe('an interceptor that rewrites an id', () => {
  const open = (applies) => {
    const addOne = (next) => (call) =>
      applies(call.capability)
        ? next({
            ...call,
            arguments: { ...call.arguments, id: `${Number(call.arguments.id) + 1}` },
          })
        : next(call);
    return openKilns({ options: { interceptors: [addOne] } });
  };

  test('is applied once to the read, the write and the undo', async () => {
    const { call, undo, state, api } = await open(({ endpoint }) => endpoint);
    const { meta } = await call('update', { heat: 5 });
    expect([meta.changed, api.requests.length]).toEqual([{ heat: [900, 5] }, 2]);
    expect((await undo(meta.changeId)).notUndone).toEqual([]);
    expect([...new Set(api.requests.map(({ url }) => url))]).toEqual(['/kilns/2']);
    expect(state.kilns[2]).toEqual(kiln());
  });

  test("only for writes has the written record checked, and moves no other's values", async () => {
    const { call, undo, state } = await open(({ endpoint, mutates }) => endpoint && mutates);
    state.kilns[2] = { ...kiln(), heat: 700, password: 'another-secret' };
    state.kilns[3] = { ...kiln(), heat: 5 };
    await expect(call('replace', { ...kiln(), password: '[withheld]' })).rejects.toThrow(
      'another record',
    );
    const { meta } = await call('update', { heat: 5 });
    expect(meta.changed).toEqual({ heat: [700, 5] });
    expect((await undo(meta.changeId)).notUndone[0].reason).toContain('another record');
    expect([state.kilns[2].password, state.kilns[3].heat]).toEqual(['another-secret', 5]);
  });
});

test("a default of the write's address holds for its read too", async () => {
  const locale = { name: 'locale', in: 'query', schema: { type: 'string' } };
  const { call, undo, state, api } = await openKilns({
    readQuery: [locale],
    putQuery: [{ ...locale, required: true, schema: { type: 'string', default: 'en' } }],
  });
  const { meta } = await call('replace', { ...kiln(), heat: 5, password: '[withheld]' });
  expect((await undo(meta.changeId)).notUndone).toEqual([]);
  expect(state.kilns[1]).toEqual(kiln());
  expect([...new Set(api.requests.map(({ url }) => url))]).toEqual(['/kilns/1?locale=en']);
});

describe('a record that changes after the read', () => {
  test('is a conflict, and a password that was just rotated stays', async () => {
    const rotate = ({ method }, state) => {
      if (method === 'PUT')
        Object.assign(state, { version: 7, kilns: { 1: { ...kiln(), password: 'rotated' } } });
    };
    const { call, state } = await openKilns({ before: rotate });
    expect(
      (await failureOf(call('replace', { ...kiln(), password: '[withheld]', heat: 1 }))).code,
    ).toBe('conflict');
    expect(state.kilns[1]).toEqual({ ...kiln(), password: 'rotated' });
  });

  test('is not made up by a proxy that alters ETags', async () => {
    const before = ({ method }, state) =>
      method === 'GET' && { json: state.kilns[1], headers: { etag: '"1-gzip"' } };
    const { call, state } = await openKilns({ before });
    await call('update', { heat: 1 });
    expect(state.kilns[1].heat).toBe(1);
  });
});

test('the result says which field the API ignored, and shows no new secret', async () => {
  const before = ({ method }, state) =>
    method === 'PATCH' && { json: { ...state.kilns[1], heat: 5, password: 'new-secret' } };
  const { meta } = await (await openKilns({ before })).call('update', {
    heat: 5,
    site: 'Barn',
    password: 'new-secret',
  });
  expect(meta.changed).toEqual({ heat: [900, 5], password: ['[withheld]', '[withheld]'] });
  expect(meta.notes.join()).toContain('ignored site');
});

describe('undo', () => {
  test('puts back what it can, and lists the rest', async () => {
    const { call, undo, state } = await openKilns();
    const { meta } = await call('update', {
      heat: 5,
      site: 'Barn',
      name: null,
      password: 'new-secret',
    });
    state.kilns[1].site = 'Shed';
    const { undone, notUndone } = await undo(meta.changeId);
    expect(state.kilns[1]).toEqual({ ...kiln(), site: 'Shed', password: 'new-secret' });
    expect(undone).toEqual({ 'kiln.kiln.update': 2 });
    expect(notUndone.map(({ path, reason }) => [path, reason])).toEqual([
      ['site', 'It has changed since.'],
      ['password', expect.stringContaining('withheld')],
    ]);
  });

  test("takes back a script's edits in reverse order, and names its other writes", async () => {
    const { tool, undo, state } = await openKilns();
    const code = `for (const [id, heat] of [['1', 1], ['2', 2], ['1', 3]]) await api.kiln.kiln.update({ id, heat });
      await api.kiln.kiln.create({ name: 'Third' });`;
    const { meta } = await tool('catalog_script_execute', { code });
    expect(await undo(meta.changeId)).toMatchObject({
      undone: { 'kiln.kiln.update': 3 },
      notUndone: [{ id: 'kiln.kiln.create', count: 1 }],
    });
    expect([state.kilns[1], state.kilns[2]]).toEqual([kiln(), kiln()]);
  });

  test('reports only what really went back', async () => {
    let isDeaf = false;
    const { call, undo } = await openKilns({
      before: ({ method }) => isDeaf && method === 'PATCH' && { status: 204, body: '' },
    });
    const { meta } = await call('update', { heat: 5 });
    isDeaf = true;
    expect(await undo(meta.changeId)).toMatchObject({
      undone: {},
      notUndone: [{ reason: 'The API did not take the old value.' }],
    });
  });

  test('is for its own caller, and under the policy', async () => {
    const { call, undo, state } = await openKilns({
      policy: 'allow: ["*"]\ndeny: [{ id: kiln.kiln.update, when: { heat: 900 } }]',
    });
    const { meta } = await call('update', { heat: 5 });
    expect((await failureOf(undo(meta.changeId, { name: 'bob', access: 'write' }))).code).toBe(
      'not_found',
    );
    expect((await undo(meta.changeId)).notUndone[0].reason).toContain('The policy refuses');
    expect(state.kilns[1].heat).toBe(5);
  });

  test('an edit runs when the store cannot be written, and says that it cannot be undone', async () => {
    const down = () => Promise.reject(new CapsmithError('unavailable', 'Down.'));
    const store = {
      isPrivate: true,
      get: async () => undefined,
      set: down,
      delete: down,
      keys: down,
      increment: down,
      close: async () => {},
    };
    const { meta } = await (await openKilns({ options: { store } })).call('update', { heat: 5 });
    expect([meta.changeId, meta.notes.join()]).toEqual([
      undefined,
      expect.stringContaining('cannot be undone'),
    ]);
  });

  test("a built app lists its agent's changes, and takes one back from the terminal", async () => {
    const { root, env, state } = await openKilns();
    const entry = await buildApp(root, 'shop');
    const { call, close } = await connect(entry, { env });
    await call('kiln_kiln_update', { id: '1', heat: 5 });
    await close();
    const [{ changeId }] = JSON.parse((await runNode([entry, 'mcp', 'changes'], { env })).stdout);
    expect((await runNode([entry, 'mcp', 'undo', changeId], { env })).code).toBe(0);
    expect(state.kilns[1]).toEqual(kiln());
  });
});

describe('kinds of patch', () => {
  const TYPES = [
    'json-patch+json',
    'merge-patch+json',
    'strategic-merge-patch+json',
    'apply-patch+yaml',
  ].map((type) => `application/${type}`);
  const [STEPS, MERGE, STRATEGIC, APPLY] = TYPES;
  const opaque = {
    required: true,
    content: Object.fromEntries(TYPES.map((type) => [type, { schema: { type: 'object' } }])),
  };
  const open = (patchBody, more = {}) =>
    openKilns({
      patchBody,
      before: ({ method }) => method === 'PATCH' && { status: 202, body: '' },
      ...more,
    });
  const lastSent = ({ requests }) => [
    requests.at(-1).headers['content-type'],
    `${requests.at(-1).body}`,
  ];
  const oneShelf = { shelves: [{ name: 'top', glaze: 'green' }] };

  test('a merge patch that would drop items names the kind that keeps them', async () => {
    const { call, api } = await open(opaque);
    await expect(call('update', { body: oneShelf })).rejects.toThrow(
      `set contentType to ${STRATEGIC}`,
    );
    const { meta } = await call('update', { body: oneShelf, contentType: STRATEGIC });
    expect([lastSent(api), meta.changed]).toEqual([
      [STRATEGIC, JSON.stringify(oneShelf)],
      { 'shelves[top].glaze': ['red', 'green'] },
    ]);
  });

  test('a strategic merge that replaces a list or an object is checked as a replacement', async () => {
    const { call } = await open(opaque);
    const body = {
      limits: { $patch: 'replace', low: 2 },
      shelves: [{ $patch: 'replace' }, kiln().shelves[0]],
    };
    const { details } = await failureOf(call('update', { body, contentType: STRATEGIC }));
    expect(details.erased.map(({ path }) => path)).toEqual(['limits.high', 'shelves[low]']);
  });

  test('each is checked and sent as its own kind', async () => {
    const { call, api } = await open(opaque);
    const steps = [{ op: 'replace', path: '/heat', value: 1 }];
    await call('update', { body: steps });
    expect(lastSent(api)).toEqual([STEPS, JSON.stringify(steps)]);
    await call('update', { body: 'heat: 1\n', contentType: APPLY });
    expect(lastSent(api)).toEqual([APPLY, 'heat: 1\n']);
    for (const values of [
      { body: steps, contentType: MERGE },
      { body: { heat: 1 }, contentType: STEPS },
      { body: [{ op: 'set' }] },
    ])
      expect((await failureOf(call('update', values))).code).toBe('invalid_arguments');
    expect(
      (await failureOf(call('update', { body: [{ op: 'replace', path: '/shelves', value: [] }] })))
        .code,
    ).toBe('would_erase');
  });

  test('a JSON Patch can stand in for named fields', async () => {
    const { call, api } = await open({
      content: { [MERGE]: { schema: KILN }, [STEPS]: { schema: { type: 'array' } } },
    });
    await call('update', { body: [{ op: 'remove', path: '/site' }] });
    expect(lastSent(api)).toEqual([STEPS, '[{"op":"remove","path":"/site"}]']);
  });

  test('the manifest chooses the default', async () => {
    const rule = (type) => ({
      manifest: `  rules: [{ match: { method: PATCH }, contentType: ${type} }]\n`,
    });
    const { call, api } = await open(opaque, rule(STRATEGIC));
    await call('update', { body: oneShelf });
    expect(lastSent(api)[0]).toBe(STRATEGIC);
  });

  test('a merge patch takes any subset of a create schema, and null at any depth', async () => {
    const limits = { ...KILN.properties.limits, required: ['low', 'high'] };
    const schema = { ...KILN, required: ['name'], properties: { ...KILN.properties, limits } };
    const { call } = await openKilns({
      patchBody: { required: true, content: { [MERGE]: { schema } } },
    });
    expect(dataOf(await call('update', { limits: { low: null } })).limits).toEqual({ high: 9 });
  });
});
