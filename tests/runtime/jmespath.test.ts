import { search } from '@jmespath-community/jmespath';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileFilter } from '../../plugins/filters/jmespath.js';
import { parseJson, stringifyJson } from '../../runtime/core/json.js';
import { canonicalNumber } from '../../runtime/core/numbers.js';

const filter = (expression, json) => stringifyJson(compileFilter(expression)(parseJson(json)));
const ROWS =
  '[{"id":1,"qty":null,"day":"2030-02-01","state":"open","ok":true},{"id":2,"qty":5,"day":"2030-03-01","state":"shut"},{"id":3,"qty":"7","day":"2029-12-01","state":"shut"}]';
const LONG = '[1.000000000000000002,1,1.000000000000000001]';

test.each([
  ["(@[?state=='shut'])[0].id", ROWS, '2'],
  ["[?contains(@.state, 'p')].id", ROWS, '[1]'],
  ['[].{n: id}[0]', ROWS, '{"n":1}'],
  ['length(@[?ok])', ROWS, '1'],
  ['a.*.b.c', '{"a":{"x":{"b":{"c":1}}}}', '[1]'],
  [
    '[keys(@), *, {"2": b, "1": b}, toJSON]',
    '{"b":0,"9":1}',
    '[["b","9"],[0,1],{"2":0,"1":0},null]',
  ],
  ['sort(@)', '[9,100,20]', '[9,20,100]'],
  ['[sort(@), @]', '[2,1]', '[[1,2],[2,1]]'],
  ['sort(@)', '["😀","～","a","B"]', '["B","a","～","😀"]'],
  ['[max(@), min(@)]', '["a","B"]', '["a","B"]'],
  ['[length(@), reverse(@)]', '"a😀"', '[2,"😀a"]'],
  ['[max_by(@, &day).id, min_by(@, &day).id]', ROWS, '[2,3]'],
  ['[max_by(@, &a), avg(@), sum(@)]', '[]', '[null,null,0]'],
  ['[?qty < `10`].id', ROWS, '[2]'],
  ["[?day >= '2030-02-01'].id", ROWS, '[1,2]'],
  ['[?id == "id"].id', ROWS, '[1,2,3]'],
  ['[?state == @."gone"].id', ROWS, '[]'],
  ['[constructor, a.length]', '{"a":[]}', '[null,null]'],
  ['{"__proto__": a}', '{"a":{"b":1}}', '{"__proto__":{"b":1}}'],
  ['contains(@, `{"a":[1]}`)', '[{"a":[1]}]', 'true'],
  ['map(&to_number(@), @)', '["","0x10","007","1e2"]', '[null,null,7,100]'],
  ["'a\\'b\\'c\\\\'", '1', '"a\'b\'c\\\\\\\\"'],
  ['[[::-2], [-2:], [5:]]', '[1,2,3]', '[[3,1],[2,3],[]]'],
  ['sort(@)', LONG, '[1,1.000000000000000001,1.000000000000000002]'],
  ['[?@ > `1.000000000000000001`]', LONG, '[1.000000000000000002]'],
  ['sum(@)', LONG, '3.000000000000000003'],
  ['sum(@)', '[0.1,0.2]', '0.3'],
  ['sum(@)', '[9007199254740991,2]', '9007199254740993'],
  ['[ceil(@), floor(@), abs(@)]', '-1.000000000000000001', '[-1,-2,1.000000000000000001]'],
])('%s of %s', (expression, json, want) => {
  expect(filter(expression, json)).toBe(want);
});

test.each([
  ['[?state=="open"]', "Write the value as 'open'"],
  ['[?state==open]', "Write the value as 'open'"],
  ['[?ok==true]', 'Write the value as `true`'],
  ['[?day > "2030"]', "Write the value as '2030'"],
  ['[?starts_with(state, "op")]', "Write the value as 'op'"],
  ['[?id > 0]', 'put a number in backticks'],
  ["[?state = 'open']", 'compare with =='],
  ["[?ok and state == 'open']", 'write &&'],
  ['[].first-name', 'in double quotes'],
  ['[?!a[?b]]', 'as in !(user.active)'],
  ['[?!a.b]', 'as in !(user.active)'],
  ['sort_by(@, id)', 'put & before'],
  ['sort_by(@, &qty)', 'all numbers or all strings'],
  ['lenght(@)', 'Did you mean "length"'],
  ["[?state == 'open]", 'never closed'],
  ...[
    '@=',
    '@``',
    '(@',
    '@(a)',
    '[:::]',
    '[:1@]',
    '((&',
    'a.',
    '(a b)',
    '[a b]',
    '[1-2]',
    '[-]',
  ].map((expression) => [expression, 'not a usable expression']),
])('%s is refused', (expression, want) => {
  expect(() => filter(expression, ROWS)).toThrow(want);
});

const pick = (...choices) => fc.constantFrom(...choices);
const fill = (template, ...parts) =>
  fc.tuple(...parts).map(([...values]) => template.replace(/%/g, () => values.shift()));
const name = pick('a', 'b', '"c"');
const { expression } = fc.letrec((tie) => {
  const inner = tie('expression');
  const step = fc.oneof(fill('.%', name), pick('[0]', '[-1]', '[*]', '[]'), fill('[?%]', inner));
  const start = fc.oneof(
    { maxDepth: 3 },
    fc.oneof(name, pick('@', '*', '[0]', '[*]', '[]')),
    fill('(%)', inner),
    fill('to_array(%)', inner),
    // The other implementation also slices text, which the specification does not.
    fill('(to_array(%)%)', inner, pick('[1:]', '[::-1]', '[:2].a', '[-2:][0]')),
    fill('not_null(%, %)', inner, inner),
    fill('map(&%, to_array(%))', inner, inner),
  );
  const path = fill('%%%', start, fc.option(step, { nil: '' }), fc.option(step, { nil: '' }));
  return {
    expression: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(name, pick('@', '@.a', '@[0]', '`1`', "'x'", '`[1,2]`')),
      path,
      path,
      fill('% % %', inner, pick('|', '||', '&&'), inner),
      fill('% % (%)', path, pick('==', '!='), pick('`1`', '@', '@.a', "'x'")),
      fill('!(%) || `null`', inner),
      fill('type(%)', inner),
      fill('to_array(%).[%, %]', inner, inner, inner),
      fill('to_array(%).{x: %}', inner, inner),
    ),
  };
});

test('generated expressions give what a second implementation gives', () => {
  const row = { a: [1, [2], { b: 1 }], b: { a: 'x', c: [] }, c: 1 };
  const data = { a: [row, { a: 1, b: 'x' }, [row]], b: row, c: [[1, 2], [row]] };
  fc.assert(
    fc.property(expression, (text) => {
      expect(compileFilter(text)(data)).toEqual(search(data, text));
    }),
    { seed: 5, numRuns: 3000 },
  );
});

test('any number keeps its value through parsing and writing, and text stays text', () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?([eE][+-]?\d{1,3})?$/);
  fc.assert(
    fc.property(number, (digits) => {
      const text = stringifyJson(parseJson(`{"a\\"":[ ${digits} ],"b":":${digits},"}`));
      const [, written] = /^\{"a\\"":\[(.*)\],/.exec(text);
      expect(canonicalNumber(written)).toBe(canonicalNumber(digits));
      expect(JSON.parse(text)).toEqual({ 'a"': [expect.any(Number)], b: `:${digits},` });
    }),
    { seed: 1, numRuns: 2000 },
  );
});
