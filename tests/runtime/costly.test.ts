// Arguments and replies that would take a naive check or cut years, or more stack than there is.
import { expect, test } from 'vitest';
import { compileFilter } from '../../plugins/filters/jmespath.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { Runtime } from '../../runtime/runtime.js';
import { rig } from '../http/rig.js';
import { declareApp } from '../support/app.js';

const branch = (kind) => ({
  type: 'object',
  properties: { child: { $ref: '#/$defs/Node' }, kind: { const: kind } },
});
const nested = (depth, leaf) =>
  depth === 0 ? leaf : { child: nested(depth - 1, leaf), kind: 'b' };

function check(schema, value, more = {}) {
  const input = { type: 'object', properties: { value: schema } };
  const definitions = async () => ({ Node: { anyOf: [branch('a'), branch('b')] } });
  const runtime = new Runtime(
    declareApp([{ id: 'a.b.get', input, handler: () => 1, ...more }], { definitions }),
    {},
  );
  return runtime
    .call({ id: 'a.b.get', arguments: { value }, caller: runtime.localCaller, surface: 'mcp' })
    .then(
      () => 'accepted',
      ({ message }) => message,
    );
}

const SLOW = `${'a'.repeat(60)}!`;
const ids = { type: 'array', uniqueItems: true, items: { type: 'integer', format: 'int64' } };

test.each([
  [
    "a document's backtracking pattern is left to the API",
    { pattern: '^(a+)+$' },
    SLOW,
    {},
    'accepted',
  ],
  [
    'the rules beside it still hold',
    { allOf: [{ pattern: '^(a+)+$' }, { maxLength: 9 }] },
    SLOW,
    {},
    'more than 9',
  ],
  ['the pattern holds where it is quick', { pattern: '^(a+)+$' }, 'aa!', {}, 'must match'],
  [
    'a hand-written one refuses',
    { pattern: '^(a+)+$' },
    SLOW,
    { validation: 'strict' },
    'takes too long',
  ],
  ['a quadratic pattern', { pattern: '\\s+$' }, `${' '.repeat(2e6)}!`, {}, 'accepted'],
  ['a repeated group over megabytes', { pattern: '^(a|b)*$' }, 'ab'.repeat(2e7), {}, 'accepted'],
  ['brackets inside JSON text', { type: 'array' }, '['.repeat(1e7), {}, 'nested more than'],
  [
    'many unique objects',
    { uniqueItems: true },
    Array.from({ length: 100_000 }, (_, id) => ({ id })),
    {},
    'accepted',
  ],
  [
    'equal objects in another order',
    { uniqueItems: true },
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
    {},
    'same item twice',
  ],
  ['big integers that round alike', ids, ['9007199254740992', '9007199254740993'], {}, 'accepted'],
  [
    'alternatives that share a recursive property',
    { $ref: '#/$defs/Node' },
    nested(50, {}),
    {},
    'accepted',
  ],
  [
    'the same with a fault at the bottom',
    { $ref: '#/$defs/Node' },
    nested(50, { kind: 'c' }),
    {},
    'child.kind must be one of "a", "b"',
  ],
])('%s', async (_, schema, value, more, want) => {
  expect(await check(schema, value, more)).toContain(want);
});

const wide = JSON.stringify(
  Object.fromEntries(Array.from({ length: 100_000 }, (_, index) => [`k${index}`, index])),
);

test.each([
  ['deep', `${'['.repeat(1e5)}1${']'.repeat(1e5)}`],
  ['deep, with a big integer', `${'{"a":'.repeat(1e5)}12345678901234567890${'}'.repeat(1e5)}`],
  ['wide under several levels', `${'{"a":'.repeat(14)}${wide}${'}'.repeat(14)}`],
])("a write's reply that is %s is cut", async (_, body) => {
  const { runtime } = await rig('POST /items', { respond: () => ({ body }) });
  const { content } = await new Toolset(runtime).call('shop_item_get', {
    arguments: {},
    caller: runtime.localCaller,
  });
  expect(content[0].text.length).toBeLessThanOrEqual(40_000);
  expect(JSON.parse(content[0].text).truncated.note).toContain('The write was done');
});

test('a reply of millions of brackets is delivered as text, since parsing it would take gigabytes', async () => {
  const body = `[${'[],'.repeat(6e6)}1]`;
  const { kind, text } = await (await rig('GET /items', { respond: () => ({ body }) })).call();
  expect([kind, text.length]).toEqual(['text', body.length]);
});

test('a filter that doubles its text again and again is refused', () => {
  expect(() => compileFilter(Array(30).fill('to_string([@])').join('|'))).toThrow('too many times');
});
