import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseJson } from '../../runtime/core/json.js';
import { readLargeJson } from '../../runtime/core/large-json.js';
import { dataOf, withData } from '../../runtime/core/result.js';

const RUNS = { seed: 12, numRuns: 400 };
const texts = fc
  .tuple(fc.jsonValue({ depthSize: 'large', maxDepth: 5 }), fc.constantFrom(0, 1))
  .map(([value, indent]) => JSON.stringify([value, { value }], null, indent));
const sliceLengths = fc.integer({ min: 1, max: 60 });

// Nothing else waits here, so the pauses between slices need take no time.
vi.stubGlobal('setTimeout', queueMicrotask);

test('reads what JSON.parse reads, wherever the slices fall', () =>
  fc.assert(
    fc.asyncProperty(texts, sliceLengths, async (text, length) => {
      const result = await readLargeJson(text, true, length);
      const compact = JSON.stringify(JSON.parse(text));
      expect([result.text, dataOf(result)]).toEqual([compact, parseJson(text)]);
    }),
    RUNS,
  ));

test('refuses what JSON.parse refuses', () =>
  fc.assert(
    fc.asyncProperty(
      texts,
      sliceLengths,
      fc.nat(),
      fc.constantFrom('', ',', ',,', ']', '}', '[', '{', '"', ':', '1', ' ', '[]', '\u00a0'),
      fc.constantFrom(0, 1),
      async (whole, length, place, added, removed) => {
        const at = place % (whole.length + 1);
        const text = whole.slice(0, at) + added + whole.slice(at + removed);
        const outcome = (read) =>
          read().then(
            () => 'valid',
            ({ name }) => name,
          );
        expect(await outcome(() => readLargeJson(text, false, length))).toBe(
          await outcome(async () => JSON.parse(text)),
        );
      },
    ),
    { ...RUNS, numRuns: 4000 },
  ));

test('keeps every digit, and a key named __proto__', async () => {
  const data = dataOf(
    await readLargeJson('{"a":[9007199254740993,1],"__proto__":[1,2,3]}', true, 4),
  );
  expect(Object.entries(data)).toEqual([
    ['a', [9007199254740993n, 1]],
    ['__proto__', [1, 2, 3]],
  ]);
});

test('the value is parsed once, and never outlives a change to the text', async () => {
  const result = await withData({ kind: 'json', text: JSON.stringify(['x'.repeat(300_000)]) });
  expect(dataOf(await withData({ ...result }))).toBe(dataOf(result));
  expect(dataOf({ ...result, text: '["masked"]' })).toEqual(['masked']);
});
