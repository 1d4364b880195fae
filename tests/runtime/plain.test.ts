import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createArgumentReader } from '../../runtime/core/router/validate.js';
import { fitsPlainly } from '../../runtime/core/schema/plain.js';

const name = fc.constantFrom('a', 'b', 'constructor');
const byName = (value) => fc.dictionary(name, value, { noNullPrototype: true });
const value = fc.constantFrom(
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 53,
  Number.POSITIVE_INFINITY,
  2n ** 60n,
  '',
  'a',
  '1',
  '[]',
  [],
  {},
);
const rule = fc.constantFrom(
  {},
  {},
  { description: 'd', default: 1 },
  { enum: ['a', 0] },
  { minimum: 0 },
  { format: 'date' },
);
const type = fc.subarray(['string', 'integer', 'number', 'boolean', 'null', 'array', 'object'], {
  minLength: 1,
});
const input = fc
  .tuple(
    byName(fc.tuple(type, rule).map(([types, more]) => ({ type: types, ...more }))),
    fc.constantFrom(
      {},
      {},
      { required: ['a'] },
      { additionalProperties: false },
      { dependentRequired: { a: ['b'] } },
    ),
  )
  .map(([properties, more]) => ({ type: 'object', properties, ...more }));

test('what the quick check accepts, the full check passes on unchanged', async () => {
  let accepted = 0;
  const agrees = fc.asyncProperty(
    input,
    fc.array(byName(value), { minLength: 60, maxLength: 60 }),
    async (schema, calls) => {
      const read = await createArgumentReader(schema, () => undefined);
      for (const given of calls.filter((each) => fitsPlainly(each, schema))) {
        accepted += Object.keys(given).length;
        expect(read(given)).toEqual(given);
      }
    },
  );
  await fc.assert(agrees, { seed: 1, numRuns: 400 });
  expect(accepted).toBeGreaterThan(100);
});
