import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bindArguments } from '../../generator/model/arguments.js';
import { inputKey, nameArguments } from '../../generator/naming/argument-names.js';
import { argumentToFlag } from '../../runtime/core/names.js';
import { createArgumentReader } from '../../runtime/core/router/validate.js';

const input = (key, required = false) => {
  const [, place, name] = /^(\S+) ?(.*)$/s.exec(key);
  return { in: place, name, required, schema: { type: 'string' } };
};
const namesOf = (keys) =>
  bindArguments(keys.map((key) => input(key))).parameters.map(({ argument }) => argument);

test.each([
  ['user_id', 'userId'],
  ['X-Trace-Id', 'xTraceId'],
  ['page[size]', 'pageSize'],
  ['$filter', 'filter'],
  ['SentOn<', 'sentOnLt'],
  ['SentOn>=', 'sentOnGte'],
  ['state!=', 'stateNe'],
  ['ContactIDs', 'contactIds'],
  ['HTMLBody', 'htmlBody'],
  ['IPv6Address', 'ipv6Address'],
  ['address_line1', 'addressLine1'],
  ['match[]', 'match'],
  ['2fa', '_2fa'],
  ['-1', 'minus1'],
  ['__proto__', 'proto'],
  ['constructor', 'constructor'],
  ['año', 'ano'],
  ['an\u0303o', 'ano'],
  ['имя_файла', 'imiaFaila'],
  ['🙂', 'value'],
  ['x'.repeat(80), 'x'.repeat(64)],
])('%s is %s', (wire, name) => expect(namesOf([`query ${wire}`])).toEqual([name]));

test.each([
  [
    ['body id', 'query id', 'path id'],
    ['bodyId', 'queryId', 'id'],
  ],
  [
    ['cookie key', 'header Key'],
    ['cookieKey', 'key'],
  ],
  [
    ['query action', 'body action'],
    ['queryAction', 'bodyAction'],
  ],
  [
    ['path id', 'body id', 'body body_id'],
    ['id', 'bodyId2', 'bodyId'],
  ],
  [
    ['query user_id', 'query userId'],
    ['queryUserId', 'userId'],
  ],
  [
    ['query body', 'body'],
    ['body', 'bodyBody'],
  ],
  [
    ['body name', 'body name '],
    ['name', 'bodyName'],
  ],
])('%j are %j', (keys, names) => expect(namesOf(keys)).toEqual(names));

test('a transliterated argument shows its wire name', () => {
  expect(Object.values(bindArguments([input('query 名前')]).input.properties)).toEqual([
    { type: 'string', title: '名前' },
  ]);
});

test("an optional body's fields are demanded only when it is sent", async () => {
  const inputs = [input('query dry'), input('body title', true), input('body note')];
  const read = await createArgumentReader(bindArguments(inputs).input, () => undefined);
  expect(read({ dry: 'yes' })).toEqual({ dry: 'yes' });
  expect(read({ title: 'a' })).toEqual({ title: 'a' });
  expect(() => read({ note: 'a' })).toThrow(/title/);
  expect(bindArguments(inputs, { bodyRequired: true }).input.required).toEqual(['title']);
  expect(bindArguments(inputs, { fixed: { note: 'always' } }).input.required).toEqual(['title']);
});

test('a fixed parameter is no argument, in any location and in any case of a header', () => {
  const inputs = [
    input('path tenant', true),
    input('header X-Tenant', true),
    input('body tenant'),
    input('path id', true),
  ];
  const bound = bindArguments(inputs, {
    fixed: { tenant: 'acme', 'x-tenant': { variable: 'TENANT' } },
  });
  expect(bound.input).toMatchObject({ required: ['id'], additionalProperties: false });
  expect(Object.keys(bound.input.properties)).toEqual(['id']);
  expect(bound.positional).toEqual(['id']);
  expect(bound.parameters.map(({ fixed }) => fixed)).toEqual([
    { value: 'acme' },
    { variable: 'TENANT', secret: false },
    { value: 'acme' },
    undefined,
  ]);
});

test('any wire names give valid names and distinct flags, in any order', () => {
  const piece = fc.constantFrom(
    'id',
    'Id',
    'ID',
    '_',
    '-',
    'a',
    'B',
    '1',
    'body',
    'action',
    '<',
    '[',
    'é',
    '名',
    'x'.repeat(40),
  );
  const name = fc.oneof(
    fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join('')),
    fc.string({ unit: 'binary' }),
  );
  const wire = fc.record({
    in: fc.constantFrom('path', 'query', 'header', 'cookie', 'body'),
    name,
    schema: fc.constant({}),
  });
  fc.assert(
    fc.property(
      fc.uniqueArray(wire, { selector: inputKey, maxLength: 30, size: 'max' }),
      (inputs) => {
        const names = nameArguments(inputs);
        for (const argument of Object.values(names))
          expect(argument).toMatch(/^(?!action$)[A-Za-z_][A-Za-z0-9_]{0,63}$/);
        expect(new Set(Object.values(names).map(argumentToFlag)).size).toBe(inputs.length);
        expect(nameArguments(inputs.toReversed())).toEqual(names);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
