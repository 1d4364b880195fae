import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../runtime/core/json.js';
import { mapJson } from '../../runtime/core/map-json.js';
import { parseInSlices } from '../../runtime/core/read-json.js';
import { runAtOnce } from '../../runtime/core/slices.js';
import { stringifyWithin, writeJson } from '../../runtime/core/write-json.js';

const RUNS = { seed: 12, numRuns: 400 };
const read = (text, length) => runAtOnce(parseInSlices(text, length));
const keys = fc.constantFrom('a', '', '2024', '7', '007', '__proto__', 'a":,\\');
/** Compact JSON, written by hand so that JavaScript cannot reorder its keys. */
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 5 },
    fc.oneof(
      fc.constantFrom('9007199254740993', '0.10000000000000000001', '"12"', 'null', '1.5'),
      fc.string().map((text) => JSON.stringify(text)),
    ),
    fc.array(tie('json'), { maxLength: 4 }).map((items) => `[${items}]`),
    fc
      .uniqueArray(fc.tuple(keys, tie('json')), { selector: ([key]) => key, maxLength: 4 })
      .map((entries) => `{${entries.map(([key, value]) => `${JSON.stringify(key)}:${value}`)}}`),
  ),
}));
const sliceLengths = fc.integer({ min: 1, max: 60 });

test('keeps every digit and the order of keys, wherever the slices fall', () =>
  fc.assert(
    fc.property(json, sliceLengths, fc.constantFrom(0, 1), (text, length, indent) => {
      expect(stringifyJson(read(stringifyJson(parseJson(text), indent), length))).toBe(text);
    }),
    RUNS,
  ));

test('refuses what JSON.parse refuses', () =>
  fc.assert(
    fc.property(
      json,
      sliceLengths,
      fc.nat(),
      fc.constantFrom('', ',', ',,', ']', '}', '[', '{', '"', ':', '1', ' ', '[]', '\u00a0'),
      fc.constantFrom(0, 1),
      (whole, length, place, added, removed) => {
        const at = place % (whole.length + 1);
        const text = whole.slice(0, at) + added + whole.slice(at + removed);
        const outcome = (parse) => {
          try {
            return stringifyJson(parse());
          } catch ({ name }) {
            return name;
          }
        };
        expect(outcome(() => read(text, length))).toBe(outcome(() => parseJson(text)));
      },
    ),
    { ...RUNS, numRuns: 4000 },
  ));

test('a repeated key, and one named toJSON, are read as JSON.parse reads them', () => {
  const text = '{"b":[1,2],"1":0,"toJSON":1,"b":[3,{"c":4,"d":5}]}';
  for (let length = 1; length < text.length; length++)
    expect(read(text, length)).toEqual(JSON.parse(text));
});

test('a record that keeps its order is an ordinary object, which may be changed', () => {
  const record = parseJson('{"b":1,"2":2,"1":3}');
  expect(structuredClone(record)).toStrictEqual({ 1: 3, 2: 2, b: 1 });
  delete record[2];
  record.c = 4;
  expect(JSON.stringify(record)).toBe('{"b":1,"1":3,"c":4}');
});

test('a change copies only what holds it, and keeps the order of keys', () => {
  const text = '{"9":{"x":"old"},"1":[true]}';
  const data = parseJson(text);
  const changed = runAtOnce(mapJson(data, (value) => (value === 'old' ? 'new' : value)));
  expect([stringifyJson(data), stringifyJson(changed)]).toEqual([text, text.replace('old', 'new')]);
  expect(changed[1]).toBe(data[1]);
});

test('large data is written in pieces', () => {
  const data = { 2: 1n, rows: Array.from({ length: 50_000 }, (_, id) => ({ id, name: 'é"' })) };
  const pieces = [...writeJson(data)];
  expect([pieces.length > 3, pieces.join('') === stringifyJson(data)]).toEqual([true, true]);
  expect([stringifyWithin(['é"'], 7), stringifyWithin(['é"'], 6)]).toEqual(['["é\\""]', undefined]);
});
