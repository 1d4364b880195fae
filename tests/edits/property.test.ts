// Whatever an agent sends, no value that it did not name is lost, and undo gives the first record.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kiln, openKilns } from './kilns.js';

const word = fc.constantFrom('a', 'b', 'c');
const count = fc.integer({ min: 0, max: 3 });
const some = (fields, requiredKeys = []) =>
  fc.record(fields, { requiredKeys, noNullPrototype: true });
const fields = {
  name: word,
  site: word,
  heat: count,
  limits: some({ low: count, high: count }),
  tags: fc.array(word, { maxLength: 2 }),
  shelves: fc.uniqueArray(
    some({ name: fc.constantFrom('top', 'low', 'new'), glaze: word, load: count }, ['name']),
    { selector: ({ name }) => name },
  ),
};
// An agent often sends back what it read, with a few changes.
const edit = fc
  .tuple(
    fc.boolean(),
    some(fields).filter((given) => Object.keys(given).length > 0),
  )
  .map(([isWhole, given]) => (isWhole ? { ...kiln(), password: '[withheld]', ...given } : given));

/** Each value by its path. A shelf goes by its name, and a list of tags is one value. */
function flatten(value, path = '') {
  if (path === '.tags' || typeof value !== 'object') return [[path, JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, member]) =>
    flatten(member, `${path}.${Array.isArray(value) ? member.name : key}`),
  );
}

const wraps = { bare: (data) => data, wrapped: (data) => ({ ok: true, data: { kiln: data } }) };
const cases = [
  ['replace', 'replaces'],
  ['replace', 'keeps'],
  ['update', 'keeps'],
].flatMap((each) => Object.keys(wraps).map((wrap) => [...each, wrap]));

test.each(cases)('%s, where a PUT %s and replies are %s', async (action, put, wrap) => {
  let colleague: (() => void) | undefined;
  const before = ({ method }) => {
    if (method !== 'GET') colleague?.();
  };
  const { call, undo, state } = await openKilns({ put, wrap: wraps[wrap], before });
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(edit, fc.integer({ min: 0, max: 3 }), async (given, turn) => {
      state.kilns[1] = kiln();
      const first = turn === 0 ? { ...kiln(), site: 'Theirs', password: 'rotated' } : kiln();
      colleague = () => {
        colleague = undefined;
        if (turn === 0)
          Object.assign(state, {
            kilns: { 1: structuredClone(first) },
            version: state.version + 1,
          });
      };
      const { meta, code } = await call(action, given).catch((error) => error);
      outcomes.add(code ?? 'done');
      if (code === 'would_erase') return void expect(state.kilns[1]).toEqual(kiln());
      if (code) return void expect([code, state.kilns[1]]).toEqual(['conflict', first]);

      const named = new Map(flatten(given));
      named.delete('.password');
      const unnamed = flatten(first).filter(([path]) => !named.has(path));
      expect(flatten(state.kilns[1])).toEqual(expect.arrayContaining(unnamed));
      if (meta?.changeId) expect((await undo(meta.changeId)).notUndone).toEqual([]);
      expect(state.kilns[1]).toEqual(first);
    }),
    { seed: 24, numRuns: 80 },
  );
  expect([...outcomes].sort()).toEqual(['conflict', 'done', 'would_erase']);
});
