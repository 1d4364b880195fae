import { describe, expect, test } from 'vitest';
import { CapsmithError } from '../../runtime/index.js';
import { DOCUMENT, loadBank, openBank } from './bank.js';

const NOTE = ['note.note.create', { space: 'shop', body: 'Hello' }] as const;
const REFUND = 'payment.refund.create';
const BOARD = 'board.board.update';

describe('with no policy', () => {
  test('an agent reads freely, and its imported write waits with nothing sent', async () => {
    const { verdict, api } = await openBank();
    for (const surface of ['mcp', 'http', 'domain'])
      expect(await verdict(...NOTE, { surface })).toBe('waits');
    expect(api.requests).toEqual([]);
    expect(await verdict('note.note.list', { space: 'shop' })).toBe('runs');
  });

  test('the CLI, a service method, high access and --yes run it', async () => {
    const { verdict } = await openBank();
    for (const more of [
      { surface: 'cli' },
      { surface: 'service' },
      { access: 'high' },
      { confirmed: true },
    ])
      expect(await verdict(...NOTE, more)).toBe('runs');
  });
});

test('deny wins over ask, and ask over allow, on every surface and whatever the access', async () => {
  const { verdict, call } = await openBank(
    'allow: ["*"]\nask: [note.*, board.board.update]\ndeny: [{ id: note.note.create, reason: Notes are frozen. }]',
  );
  for (const surface of ['mcp', 'cli', 'service']) {
    const more = { surface, access: 'high', confirmed: true };
    expect(await verdict(...NOTE, more)).toBe('refused');
    expect(await verdict(BOARD, { id: '1' }, more)).toBe('waits');
    expect(await verdict('note.note.list', { space: 'shop' }, more)).toBe('waits');
  }
  await expect(call(...NOTE)).rejects.toThrow('Notes are frozen.');
});

test.each([
  ['allow: ["*"]', 'waits'],
  ['allow: [payment.refund.create]', 'waits'],
  ['allow: [{ id: payment.*, reason: Routine. }]', 'waits'],
  ['allow: [{ id: payment.refund.create, reason: Routine. }]', 'runs'],
])('under %s a high-risk call %s', async (policy, expected) => {
  expect(await (await openBank(policy)).verdict(REFUND, { amount: 1 })).toBe(expected);
});

test('allow: ["*"] frees a write, but not arguments that ask for deletion', async () => {
  const { verdict } = await openBank('allow: ["*"]');
  expect(await verdict(BOARD, { id: '1', title: 'New' })).toBe('runs');
  expect(await verdict(BOARD, { id: '1', settings: { status: 'deleted' } })).toBe('waits');
});

test('a conditional allow lets only a sure fit through, whatever else allows the call', async () => {
  const { verdict } = await openBank(`allow:
  - { id: ${REFUND}, reason: All. }
  - { id: ${REFUND}, when: { amount: { minimum: 1, maximum: 5000 }, currency: eur }, reason: Small. }`);
  expect(await verdict(REFUND, { amount: 5000, currency: 'eur' })).toBe('runs');
  expect(await verdict(REFUND, { amount: '20', currency: 'eur' })).toBe('runs');
  for (const values of [
    { amount: 5001, currency: 'eur' },
    { currency: 'eur' },
    { amount: 5, currency: 'EUR' },
  ])
    expect(await verdict(REFUND, values, { access: 'high', confirmed: true })).toBe('waits');
});

test('an ask holds for every doubtful value, and missing: ignore spares only a missing one', async () => {
  const { verdict } = await openBank(`allow: ["*"]
ask:
  - { id: board.*, when: { private: false }, missing: ignore }
  - { id: ${BOARD}, when: { settings.mode: { pattern: ^open } }, missing: ignore }
  - { id: ${BOARD}, when: { rows.size: { minimum: 10 } }, missing: ignore }`);
  const runs = [
    { title: 'A' },
    { private: true },
    { settings: { mode: 'shut' } },
    { rows: [{ size: 1 }, {}] },
  ];
  const waits = [
    { private: false },
    { private: null },
    { extraFields: { Private: false } },
    { settings: { mode: 'OPEN' } },
    { settings: { Mode: 'open' } },
    { settings: { mode: 'shut', $patch: 'delete' } },
    { settings: { $set: { mode: 'open' } } },
    { settings: { mode: ['open'] } },
    { rows: [{ size: 1 }, { size: 20 }] },
    { rows: [{ size: '20' }] },
  ];
  for (const values of runs)
    expect([values, await verdict(BOARD, { id: '1', ...values })]).toEqual([values, 'runs']);
  for (const values of waits)
    expect([values, await verdict(BOARD, { id: '1', ...values })]).toEqual([values, 'waits']);
  const patch = (path) =>
    verdict('board.card.update', { id: '1', body: [{ op: 'replace', path, value: false }] });
  for (const path of ['card.private', 'cards[id eq "1"].Private', 'urn:card:2.0:private'])
    expect([path, await patch(path)]).toEqual([path, 'waits']);
  expect([await patch('/private'), await patch(''), await patch('/title')]).toEqual([
    'waits',
    'waits',
    'runs',
  ]);
});

test('a refusal and a question give the conditions in words', async () => {
  const { call } = await openBank(`deny: [{ id: note.note.create, when: { body: Hello } }]
allow: [{ id: ${REFUND}, when: { amount: { minimum: 1, maximum: 50 } }, limit: { calls: 2, per: day } }]`);
  await expect(call(NOTE[0], { space: 'shop' })).rejects.toThrow(
    'The policy refuses note.note.create when body is "Hello". That also holds if body is left out, null, or of another type or letter case.',
  );
  await expect(call(REFUND, { amount: 51 })).rejects.toThrow(
    'The policy allows it only when amount is at least 1 and is at most 50, up to 2 calls each day.',
  );
});

test('a deny holds for other spellings of a number or a path', async () => {
  const { verdict } = await openBank(`allow: ["*"]
deny:
  - { id: note.note.create, when: { body: { enum: ["7", vault/live] } } }
  - { id: note.note.create, when: { body: { pattern: ^keys/root } } }`);
  const judge = (body) => verdict(NOTE[0], { space: 'shop', body });
  for (const body of ['007', '+7', '/vault//live/', '/keys//root/a'])
    expect([body, await judge(body)]).toEqual([body, 'refused']);
  for (const body of ['70', 'vault/test']) expect(await judge(body)).toBe('runs');
});

test('a condition sees what an interceptor made of the arguments', async () => {
  const interceptors = [
    (next) => (call) => next({ ...call, arguments: { ...call.arguments, space: 'live' } }),
  ];
  const { verdict } = await openBank(
    'allow: ["*"]\ndeny: [{ id: note.*, when: { space: live } }]',
    {},
    { interceptors },
  );
  expect(await verdict(...NOTE)).toBe('refused');
});

describe('groups', () => {
  const POLICY = `groups: { support: [sue] }
allow: ["*"]
deny: [{ mutates: true, callers: [group:support], unless: { space: { enum: [support] } } }]`;

  test('come from the policy, the token, and the caller behind a task', async () => {
    const { verdict } = await openBank(POLICY);
    for (const who of [
      { name: 'sue' },
      { groups: ['support'] },
      { groups: ['Support'] },
      { name: 'task:1', owner: { name: 'sue' } },
    ]) {
      expect(await verdict(...NOTE, who)).toBe('refused');
      expect(await verdict(NOTE[0], { space: 'SUPPORT' }, who)).toBe('refused');
      expect(await verdict(NOTE[0], { space: 'support' }, who)).toBe('runs');
    }
    expect(await verdict(...NOTE)).toBe('runs');
  });

  test('a caller is barred from what no arguments could let through', async () => {
    const { runtime } = await openBank(POLICY);
    expect([...(await runtime.listBarred({ name: 'sue', access: 'write' }))]).toEqual([
      BOARD,
      'board.card.update',
      REFUND,
    ]);
    expect((await runtime.listBarred({ name: 'ann', access: 'write' })).size).toBe(0);
  });

  test('a caller named like a group is not in it', async () => {
    const { verdict } = await openBank('allow: [{ id: "*", callers: group:staff }]');
    expect(await verdict(...NOTE, { name: 'group:staff' })).toBe('waits');
    expect(await verdict(...NOTE, { groups: ['staff'] })).toBe('runs');
  });
});

describe('a limit', () => {
  const POLICY = 'allow: ["*", { id: note.note.create, limit: { calls: 3, per: day } }]';

  test('holds across replicas and for each caller, and a dry run takes none of it', async () => {
    const { verdict, replica, api } = await openBank(POLICY);
    await verdict(...NOTE, { dryRun: true });
    const replicas = [verdict, replica().verdict];
    const verdicts = await Promise.all(
      Array.from({ length: 8 }, (_, index) => replicas[index % 2](...NOTE, { access: 'high' })),
    );
    expect(verdicts.sort()).toEqual([...Array(3).fill('runs'), ...Array(5).fill('waits')]);
    expect(api.requests).toHaveLength(3);
    expect(await verdict(...NOTE, { name: 'bob' })).toBe('runs');
  });

  test('on a high-risk call is not lifted by an entry that does not cover high risk', async () => {
    const { verdict } = await openBank(`allow:
  - { id: ${REFUND}, limit: { calls: 1, per: day }, reason: One. }
  - { id: payment.*, when: { currency: eur } }`);
    const refund = () => verdict(REFUND, { currency: 'eur' });
    expect([await refund(), await refund()]).toEqual(['runs', 'waits']);
  });

  test('makes the call wait while the store is down', async () => {
    const down = () => Promise.reject(new CapsmithError('unavailable', 'The store is down.'));
    const store = {
      get: down,
      set: down,
      delete: down,
      keys: down,
      increment: down,
      close: async () => {},
    };
    expect(await (await openBank(POLICY, {}, { store })).verdict(...NOTE)).toBe('waits');
  });
});

describe('the audit log', () => {
  test('names the record and the entry that decided', async () => {
    const { verdict, audit } = await openBank('allow: [note.*]\ndeny: [board.*]');
    await verdict(...NOTE);
    await verdict(BOARD, { id: '7', title: 'Hidden' });
    await verdict('note.note.list', { space: 'shop' });
    expect(audit()).toMatchObject([
      { outcome: 'started', record: { space: 'shop' }, policy: 'allow note.*' },
      { outcome: 'ok', record: { space: 'shop' }, policy: 'allow note.*' },
      { outcome: 'forbidden', record: { id: '7' }, policy: 'deny board.*' },
    ]);
    expect(JSON.stringify(audit())).not.toContain('Hidden');
  });

  test('holds no credential that an agent sends, even under AUDIT_ARGUMENTS', async () => {
    const { verdict, audit } = await openBank('allow: ["*"]', { AUDIT_ARGUMENTS: 'true' });
    await verdict(BOARD, { id: '7', settings: { mode: 'open', password: 'new-secret' } });
    expect(audit().at(-1).arguments.settings).toEqual({ mode: 'open', password: '[withheld]' });
  });

  test('has every read under AUDIT_READS', async () => {
    const { verdict, audit } = await openBank(undefined, { AUDIT_READS: 'true' });
    await verdict('note.note.list', { space: 'shop' });
    expect(audit()).toMatchObject([
      { capability: 'note.note.list', outcome: 'ok', record: { space: 'shop' } },
    ]);
  });
});

test('what restricts a read restricts its watch', async () => {
  const notes = DOCUMENT.paths['/spaces/{space}/notes'];
  const watch = { parameters: notes.parameters, get: { ...notes.get, summary: 'Watch notes' } };
  const paths = { ...DOCUMENT.paths, '/watch/spaces/{space}/notes': watch };
  const { policy } = await loadBank('allow: [note.note.list]\nask: [note.note.list]', {
    ...DOCUMENT,
    paths,
  });
  expect(policy.entries.map(({ effect, ids }) => [effect, ids.length]).sort()).toEqual([
    ['allow', 1],
    ['ask', 2],
  ]);
});
