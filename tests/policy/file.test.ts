// The policy as a file: its mistakes, the matrix, `diff`, `policy review` and `serve`.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compareApps } from '../../generator/diff/apps.js';
import { loadApp } from '../../generator/load/load.js';
import { recordDecisions } from '../../generator/policy/record.js';
import { mockApi } from '../support/api.js';
import { connect, textOf } from '../support/mcp.js';
import { CAPSMITH, capsmith, read, writeFiles } from '../support/project.js';
import { bankProject, DOCUMENT, loadBank } from './bank.js';

const FILE = 'manifests/bank/app.policy.yaml';

test.each([
  [
    'allow:\n  - note.note.craete',
    ':2:5: No operation has the id "note.note.craete". Did you mean',
  ],
  ['alow: ["*"]', ':1:1: "alow" is not a known key here. Did you mean'],
  [
    'deny:\n  - id: note.*\n    when: { spcae: live }',
    ':3:13: No capability that this entry selects has the argument "spcae". Did you mean',
  ],
  ['deny:\n  - id: board.*\n    when: { rows.sise: 1 }', 'has the argument "rows.sise"'],
  ['deny:\n  - id: note.*\n    when: { space: [a, b] }', 'write { enum: [...] }'],
  [
    'allow:\n  - id: payment.*\n    when: { amount: { max: 5 } }',
    ':3:23: "max" is not a known key',
  ],
  ['ask:\n  - { id: note.*, limit: { calls: 1, per: day } }', 'belongs only in an "allow" entry'],
  ['allow:\n  - { id: note.*, limit: { calls: 1, per: week } }', 'must be one of: hour, day'],
  ['format: 2', 'needs a newer capsmith'],
])('%j is a mistake', async (policy, message) => {
  await expect(loadBank(policy)).rejects.toThrow(message);
});

test('a misspelt choice is a mistake, and one that the document lacks is not', async () => {
  const document = structuredClone(DOCUMENT);
  const { schema } = document.paths['/refunds'].post.requestBody.content['application/json'];
  schema.properties.currency = { type: 'string', enum: ['euro', 'dollar'] };
  const load = (value) =>
    loadBank(`deny: [{ id: payment.*, when: { currency: ${value} } }]`, document);
  await expect(load('{ enum: [Euro, dolar] }')).rejects.toThrow(
    'never "dolar". Did you mean "dollar"?',
  );
  await load('sterling');
});

test('a policy under a near name is never passed over', async () => {
  const root = bankProject();
  writeFiles(root, { 'manifests/bank/App.Policy.yml': 'deny: ["*"]' });
  await expect(loadApp(root, 'bank')).rejects.toThrow('must be named app.policy.yaml');
});

test('the matrix has each verdict, and the drift check covers the policy', async () => {
  const root = bankProject(
    '\ufeffdeny: [board.card.update]\r\nallow: [{ id: board.board.update, when: { private: true } }]\r\nask:\r\n',
  );
  expect((await capsmith(root, 'generate')).code).toBe(0);
  const { capabilities } = JSON.parse(read(root, 'generated/bank/capabilities.json'));
  expect(Object.fromEntries(capabilities.map(({ id, policy }) => [id, policy]))).toEqual({
    'board.board.update': 'conditional',
    'board.card.update': 'deny',
    'note.note.create': 'undecided',
    'note.note.list': 'allow',
    'payment.refund.create': 'ask',
  });
  writeFiles(root, { [FILE]: read(root, FILE).replace('true', 'false') });
  expect((await capsmith(root, 'generate', '--check')).code).toBe(1);
});

describe('diff', () => {
  const limited = (calls, per) =>
    `allow: [{ id: note.note.create, limit: { calls: ${calls}, per: ${per} } }]`;
  const refunds = (effect, terms) => `${effect}: [{ id: payment.*, ${terms} }]`;
  const grouped = (members, list) => `groups: { g: [${members}] }\n${list}`;
  const changes = async (before, after, document = undefined) =>
    compareApps('bank', await loadBank(before), await loadBank(after, document));

  test.each([
    ['', 'allow: [note.note.create]'],
    ['deny: [note.*]', 'ask: [note.*]'],
    ['ask: [note.note.list]', ''],
    ['ask: [note.*]', 'ask: [{ id: note.*, callers: ann }]'],
    ['ask: [{ id: note.*, approvers: [a] }]', 'ask: [{ id: note.*, approvers: [a, b] }]'],
    ['allow: [payment.*]', 'allow: [{ id: payment.refund.create, reason: Routine. }]'],
    [limited(5, 'day'), limited(6, 'day')],
    [limited(5, 'day'), limited(5, 'hour')],
    [limited(5, 'day'), 'allow: [note.note.create]'],
    [limited(5, 'day'), limited(5, 'day').replace(/\[(.*)\]/, '[$1, $1]')],
    [
      refunds('allow', 'when: { amount: { maximum: 5 } }'),
      refunds('allow', 'when: { amount: { maximum: 6 } }'),
    ],
    [
      refunds('allow', 'when: { amount: 1, currency: eur }'),
      refunds('allow', 'when: { currency: { enum: [eur, usd] } }'),
    ],
    [
      refunds('deny', 'when: { amount: { minimum: 5 } }'),
      refunds('deny', 'when: { amount: { minimum: 6 } }'),
    ],
    [
      refunds('deny', 'unless: { currency: eur }'),
      refunds('deny', 'unless: { currency: { enum: [eur, usd] } }'),
    ],
    [
      grouped('a', 'allow: [{ id: note.*, callers: group:g }]'),
      grouped('a, b', 'allow: [{ id: note.*, callers: group:g }]'),
    ],
    [
      grouped('a, b', 'deny: [{ id: note.*, callers: group:g }]'),
      grouped('a', 'deny: [{ id: note.*, callers: group:g }]'),
    ],
  ])('from %j to %j is wider, and the way back is not', async (before, after) => {
    expect((await changes(before, after)).map(({ kind }) => kind)).toContain('wider');
    expect((await changes(after, before)).map(({ kind }) => kind)).not.toContain('wider');
  });

  test('names a new undecided write, and the fields that an allowed one has gained', async () => {
    const document = structuredClone(DOCUMENT);
    const { post } = document.paths['/spaces/{space}/notes'];
    document.paths['/labels'] = { post: { ...structuredClone(post), summary: 'Create a label' } };
    post.requestBody.content['application/json'].schema.properties.owner = { type: 'string' };
    const policy = 'allow: [note.note.create]';
    const said = (await changes(policy, policy, document)).map(
      ({ kind, sentence }) => `${kind}: ${sentence.join('')}`,
    );
    expect(said).toContain(
      'wider: The policy allows it, and its request has gained the fields owner.',
    );
    expect(said.join()).toContain(
      'It is undecided, so an agent must ask. To decide, run capsmith policy review bank',
    );
  });
});

test('review lists the undecided writes, and records full ids beside what the file holds', async () => {
  const root = bankProject('# Ours.\r\nallow: [note.note.create] # Harmless.\r\n');
  const review = (...words) => capsmith(root, 'policy', 'review', 'bank', ...words);
  expect(JSON.parse((await review('--json')).stdout).undecided).toMatchObject([
    {
      id: 'board.board.update',
      suggestion: 'ask',
      riskyFields: expect.arrayContaining([expect.objectContaining({ path: 'private' })]),
    },
    { id: 'board.card.update' },
  ]);
  expect((await review('--allow', 'nothing.*')).code).toBe(1);
  expect((await review('--allow', '*', '--ask', '*.board.*')).stderr).toContain(
    '0 undecided writes',
  );
  expect(read(root, FILE)).toMatch(
    /^# Ours.\r\nallow:.*# Harmless.*- note.note.create\r\n {2}- board.card.update\r\n.*ask:\r\n {2}- board.board.update\r\n$/s,
  );
  expect((await capsmith(root, 'generate', '--check')).code).toBe(0);
});

test('review keeps the comments after a list that is still empty', () => {
  const root = bankProject('allow: # None yet.\n# Why we ask.\nask:\ndeny: [note.*]\n');
  recordDecisions(root, 'bank', new Map([['board.card.update', 'allow']]));
  expect(read(root, FILE)).toBe(
    'allow:\n  # None yet.\n  - board.card.update\n# Why we ask.\nask:\ndeny: [ note.* ]\n',
  );
});

test('serve takes --allow and --policy, and lists no tool that is denied', async () => {
  const [api, root] = [await mockApi(), bankProject()];
  writeFiles(root, { 'team.yaml': 'deny: [{ path: /refunds }]' });
  const words = [
    CAPSMITH,
    'serve',
    join(root, 'manifests/bank/openapi.json'),
    '--allow',
    'note.*',
    '--policy',
    join(root, 'team.yaml'),
  ];
  const { tools, call } = await connect(words, { env: { BASE_URL: api.origin } });
  const names = (await tools()).map(({ name }) => name);
  expect(names.filter((name) => name.includes('refund'))).toEqual([]);
  expect(
    (
      await call(
        names.find((name) => /^note.*create$/.test(name)),
        { space: 'a' },
      )
    ).isError,
  ).toBeFalsy();
  const waiting = await call(
    names.find((name) => /board_update$/.test(name)),
    { id: '1' },
  );
  expect(waiting.isError).toBe(true);
  expect(textOf(waiting)).not.toMatch(/MCP_ACCESS|--yes/);
  expect(api.requests.filter(({ method }) => method !== 'GET')).toHaveLength(1);
});
