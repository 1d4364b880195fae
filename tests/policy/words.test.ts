// A policy in words, as the matrix, the docs page and `diff` show it.
import { expect, test } from 'vitest';
import { listCapabilities } from '../../generator/model/model.js';
import { explainDefault, explainRuling, ruleOn } from '../../generator/policy/verdicts.js';
import { describeConditions } from '../../generator/policy/words.js';
import { loadBank } from './bank.js';

test.for([
  [{ const: '5' }, 'is "5"'],
  [{ minimum: 1, exclusiveMaximum: 9 }, 'is at least 1 and is below 9'],
  [{ not: { enum: ['eur', 'usd'] } }, 'is not one of "eur", "usd"'],
  [{ not: { minimum: 1, maximum: 2 } }, 'is no value that (is at least 1 and is at most 2)'],
  [{ anyOf: [{ const: 0 }, { minimum: 5 }] }, '(is 0, or is at least 5)'],
  [{ contains: { pattern: '^a' } }, 'has an item that (matches the pattern "^a")'],
  [
    { maxItems: 2, uniqueItems: true },
    'has an item count of at most 2 and fits {"uniqueItems":true}',
  ],
])('the condition %j is read out whole', ([schema, words]) => {
  expect(describeConditions({ value: schema })).toBe(`value ${words}`);
});

const [REFUND, LIST] = ['payment.refund.create', 'note.note.list'];

test.for([
  [
    LIST,
    { allow: [{ id: LIST, limit: { calls: 1, per: 'day' } }] },
    'conditional: Policy: allow up to 1 call each day. Any other call waits for a person.',
  ],
  [LIST, { ask: ['note.*'] }, 'ask: Policy: ask. The entry "ask note.*" gives no reason.'],
  [
    REFUND,
    { allow: [{ id: 'payment.*', callers: 'group:staff' }] },
    'ask: Policy: allow for group:staff. It is high risk, so it waits for a person. An allow entry frees it only by naming its full id, with a reason.',
  ],
  [
    REFUND,
    {
      allow: [{ id: REFUND, when: { amount: { maximum: 5 } }, approvers: 'bo', reason: 'Small.' }],
    },
    'conditional: Policy: allow when amount is at most 5 and otherwise with approval by bo. Small. Any other call waits for a person.',
  ],
  [
    LIST,
    { allow: [{ id: LIST, callers: 'ann', when: { space: 'own' } }] },
    'conditional: Policy: allow for ann when space is "own". Other calls by ann wait for a person. Any other call runs.',
  ],
])('%s under %j says what becomes of every call', async ([id, policy, words]) => {
  const model = await loadBank(policy);
  const capability = listCapabilities(model).find((each) => each.id === id);
  const ruling = ruleOn(capability, model);
  const sentences = [...explainRuling(ruling), ...explainDefault(capability, ruling)];
  expect(`${ruling.verdict}: ${sentences.join(' ')}`).toBe(words);
});

test('a group is conditional where an entry names only some of its members', async () => {
  const model = await loadBank({
    groups: { staff: ['ann', 'bo'], interns: ['bo'], board: ['cy'] },
    deny: [{ id: LIST, callers: 'group:interns' }],
  });
  const capability = listCapabilities(model).find((each) => each.id === LIST);
  expect(
    ['staff', 'interns', 'board'].map((group) => ruleOn(capability, model, group).verdict),
  ).toEqual(['conditional', 'deny', 'allow']);
});
