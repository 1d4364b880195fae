import { expect, test } from 'vitest';
import { RESUME_SCHEMA } from '../../plugins/paging/resume-argument.js';
import { type Described, printSignatures } from '../../plugins/search/signature.js';

const described = (id, properties, { returns, ...flags }: Record<string, unknown> = {}) =>
  ({
    capability: { id, input: { properties }, ...flags },
    tool: { id, title: 'Does it.', description: '', inputSchema: { type: 'object', properties } },
    returns,
  }) as unknown as Described;
const text = { type: 'string' };

test.each([
  [{ ...text, enum: ['a', "it's"] }, `value?: 'a'|"it's"`],
  [{ type: 'array', items: { type: ['string', 'null'] } }, 'value?: (string|null)[]'],
  [{ type: ['integer', 'string'], format: 'int64' }, 'value?: number'],
  [{ anyOf: [text, { type: 'object', properties: { 'a-b': text } }] }, "value?: string|{'a-b'?}"],
  [{ type: 'object', additionalProperties: text }, 'value?: Record<string, string>'],
  [{ ...text, description: 'The value to use.' }, 'value?'],
  [{ ...text, description: 'In\nbase64 */' }, 'value? /* In base64 * / */'],
  [{ ...text, format: 'date' }, 'value? /* date */'],
])('%j is written as %s', (value, written) => {
  expect(printSignatures([described('a.b.get', { value })])).toEqual([
    `api.a.b.get({${written}}): unknown // Does it`,
  ]);
});

test('a shared result is written once, and a paged list says that it has .all', () => {
  const thing = `{${'field, '.repeat(12)}last}`;
  expect(
    printSignatures([
      described('a.b.list', {}, { returns: `${thing}[]`, paging: { style: 'link' } }),
      described('a.b.delete', {}, { returns: thing, destructive: true, risk: 'high' }),
    ]),
  ).toEqual([
    `type T1 = ${thing}`,
    'api.a.b.list(): T1[] // Does it. Paged: .all(arguments) gives every item',
    'api.a.b.delete(): T1 // Does it. Destructive. High risk',
  ]);
});

test('an argument is not taken for a bookmark by its description', () => {
  expect(printSignatures([described('a.b.list', { cursor: RESUME_SCHEMA })])[0]).toContain(
    '{cursor?',
  );
});

test("a bookmark is left out, and an API's own argument of that name is not", () => {
  expect(
    printSignatures([described('a.b.list', { resume: text, resumeList: RESUME_SCHEMA })]),
  ).toEqual(['api.a.b.list({resume?}): unknown // Does it']);
});
