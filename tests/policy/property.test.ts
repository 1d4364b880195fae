// Restricting a policy, or telling it less, never lets more through.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { declareCapability } from '../../generator/declare/capability.js';
import { toSelectable } from '../../generator/load/written.js';
import { listCapabilities } from '../../generator/model/model.js';
import { resolvePolicy } from '../../generator/policy/resolve.js';
import { ruleOn } from '../../generator/policy/verdicts.js';
import { countCall, PolicyJudge } from '../../plugins/policy/judge.js';
import { decide, isWaiting } from '../../runtime/core/router/verdict.js';
import { loadBank } from './bank.js';

const model = await loadBank();
const items = listCapabilities(model).map(({ id, http }) => toSelectable(id, http));
const capabilities = listCapabilities(model).map((each) => declareCapability(each, model));
const OPTIONS = { seed: 22, numRuns: 4000 };

const scalar = fc.constantFrom(1, 5, 9000, '5', 'eur', 'EUR', 'usd', true, false, 'false');
const schema = fc.oneof(
  scalar,
  fc.constantFrom(
    { maximum: 5 },
    { minimum: 5 },
    { enum: ['eur', 'usd'] },
    { not: { const: 'eur' } },
    { pattern: '^e' },
    { properties: { mode: { const: 'eur' } } },
  ),
);
const conditions = fc.dictionary(
  fc.constantFrom('amount', 'currency', 'private', 'settings', 'settings.mode', 'rows.size'),
  schema,
  { minKeys: 1, maxKeys: 2 },
);
const id = fc.constantFrom('*', 'board.*', 'board.board.update', 'payment.refund.create');
const terms = {
  id,
  callers: fc.constantFrom('ann', 'group:staff'),
  when: conditions,
  unless: conditions,
  reason: fc.constant('Agreed.'),
};
const entry = (more = {}) => fc.record({ ...terms, ...more }, { requiredKeys: ['id'] });
const sparse = (arbitrary) => fc.array(arbitrary, { maxLength: 2 });
const policy = (more = {}) =>
  fc.record({
    allow: sparse(
      entry({
        ...more,
        limit: fc.record({ calls: fc.constantFrom(1, 9), per: fc.constant('day') }),
      }),
    ),
    ask: fc.oneof(fc.constant([]), sparse(entry(more))),
    deny: fc.oneof(fc.constant([]), sparse(entry(more))),
  });
const value = fc.oneof(scalar, fc.constant(null));
const values = fc.record(
  {
    amount: value,
    currency: value,
    private: value,
    settings: fc.record({ mode: value }, { requiredKeys: [] }),
    rows: sparse(fc.record({ size: value }, { requiredKeys: [] })),
  },
  { requiredKeys: [] },
);
const call = fc.record({
  capability: fc.constantFrom(...capabilities),
  arguments: values,
  caller: fc.record({
    name: fc.constantFrom('ann', 'bob'),
    access: fc.constantFrom('write', 'high'),
    groups: fc.subarray(['staff']),
  }),
  surface: fc.constantFrom('mcp', 'service'),
});

/** 0 is refused, 1 waits and 2 runs. This is the caller's fifth call of the day. */
async function freedom(manifest, { arguments: given, ...rest }) {
  const context = { store: async () => ({ increment: async () => 5 }) };
  const judge = new PolicyJudge(context, resolvePolicy({ manifest, model, items }).policy);
  const { properties } = rest.capability.input;
  const own = Object.fromEntries(Object.entries(given).filter(([name]) => name in properties));
  const routed = { ...rest, id: rest.capability.id, arguments: own, record: {} };
  return decide(judge)(countCall(async (decided) => (isWaiting(decided) ? 1 : 2)))(routed).catch(
    (error) => {
      expect(error.code).toBe('forbidden');
      return 0;
    },
  );
}

test('adding a deny or an ask never lets more through', async () => {
  const lenient = { missing: fc.constant('ignore') };
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(
      policy(lenient),
      fc.constantFrom('ask', 'deny'),
      entry(lenient),
      call,
      async (before, effect, added, made) => {
        const after = { ...before, [effect]: [...before[effect], added] };
        const [was, is] = [await freedom(before, made), await freedom(after, made)];
        seen.add(`${was}${is}`);
        expect(is).toBeLessThanOrEqual(was);
      },
    ),
    OPTIONS,
  );
  expect([...seen].sort()).toEqual(['00', '10', '11', '20', '21', '22']);
});

test('leaving out an argument never lets more through', async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(policy(), call, async (manifest, made) => {
      const whole = await freedom(manifest, made);
      for (const name of Object.keys(made.arguments)) {
        const { [name]: _, ...rest } = made.arguments;
        const less = await freedom(manifest, { ...made, arguments: rest });
        seen.add(`${whole}${less}`);
        expect(less).toBeLessThanOrEqual(whole);
      }
    }),
    OPTIONS,
  );
  expect([...seen]).toEqual(expect.arrayContaining(['21', '20', '22']));
});

test('the verdict shown for anyone, or for a group, is what their calls get', async () => {
  const FREEDOM = { deny: 0, ask: 1, undecided: 1, allow: 2 };
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(policy(), call, async (written, { caller, ...made }) => {
      const manifest = { ...written, groups: { owners: ['ann'], clerks: ['bob'] } };
      const ruled = { ...model, policy: resolvePolicy({ manifest, model, items }).policy };
      const capability = listCapabilities(model).find(({ id }) => id === made.capability.id);
      const [name, listed] = caller.name === 'ann' ? ['ann', 'owners'] : ['bob', 'clerks'];
      const views = [
        [undefined, caller],
        [listed, { name }],
        ['staff', { name: 'cy', groups: ['staff'] }],
      ];
      for (const [group, member] of views) {
        const { verdict } = ruleOn(capability, ruled, group);
        if (verdict === 'conditional') continue;
        const own = { ...made, surface: 'mcp', caller: { ...member, access: 'write' } };
        expect(await freedom(manifest, own)).toBe(FREEDOM[verdict]);
        seen.add(`${group} ${verdict}`);
      }
    }),
    { ...OPTIONS, numRuns: 1000 },
  );
  expect(seen.size).toBe(16);
});
