import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileFilter } from '../../plugins/filters/jmespath.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { parseJson, stringifyJson } from '../../runtime/core/json.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { Runtime } from '../../runtime/runtime.js';
import { startApi } from '../support/api.js';
import { declareApp } from '../support/app.js';

async function callTool(entry, input = {}, env = {}) {
  const runtime = new Runtime(declareApp([{ id: 'a.b.list', ...entry }]), env);
  const { content } = await new Toolset(runtime)
    .call('a_b_list', { arguments: input, caller: runtime.localCaller })
    .finally(() => runtime.close());
  return content;
}
const answer = async (data, input = {}, entry = {}, env = {}) =>
  (await callTool({ handler: () => data, ...entry }, input, env))[0].text;
const rows = Array.from({ length: 5000 }, (_, id) => ({ id, name: `row ${id}`, tags: ['a', 'b'] }));

test.each([1000, 1001, 5000])(
  'an error cut to %i characters still says that the write was done',
  async (limit) => {
    const handler = () => {
      throw new CapsmithError('api_error', `It began so. ${'x'.repeat(20_000)}`).afterWrite('done');
    };
    const env = { MAX_RESULT_CHARACTERS: `${limit}` };
    const { message } = await callTool({ handler, mutates: true }, {}, env).catch((error) => error);
    expect(message.length).toBeLessThanOrEqual(limit);
    expect(message).toMatch(/^It began so\..*characters left out.*must not be repeated\.$/s);
  },
);

describe('a long result', () => {
  test('is cut at whole items, keeps the fields around them and says how to go on', async () => {
    const text = await answer({ rows, name: 'c-9' });
    const { data, truncated } = JSON.parse(text);
    expect(text.length).toBeLessThanOrEqual(40_000);
    expect(text.length).toBeGreaterThan(38_000);
    expect(data).toEqual({ rows: rows.slice(0, data.rows.length), name: 'c-9' });
    expect(truncated.leftOut).toEqual([
      { path: 'rows', unit: 'items', kept: data.rows.length, total: 5000 },
    ]);
    const [slice] = /rows\[\d+:\d+\]/.exec(truncated.note);
    const next = JSON.parse(await answer({ rows }, { jmespath: `${slice}.id` }));
    expect(next[0]).toBe(data.rows.length);
  });

  test('of a write says that the write was done', async () => {
    const { truncated } = JSON.parse(await answer(rows, {}, { mutates: true }));
    expect(truncated.note).toContain('The write was done and must not be repeated');
    expect(truncated.note).not.toContain('jmespath');
  });

  test('keeps big integers', async () => {
    expect(await answer(rows.map(() => 9007199254740993n))).toContain('"data":[9007199254740993,');
  });

  test('is valid JSON within the limit, whatever its shape', async () => {
    const long = fc
      .string({ unit: 'binary', minLength: 1, maxLength: 4 })
      .map((text) => text.repeat(400));
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.integer(),
        long,
        fc.array(tie('value')),
        fc.dictionary(fc.oneof(fc.string(), long), tie('value'), { maxKeys: 6 }),
      ),
    }));
    await fc.assert(
      fc.asyncProperty(value, async (data) => {
        const text = await answer(data, {}, {}, { MAX_RESULT_CHARACTERS: '3000' });
        expect(text.length).toBeLessThanOrEqual(3000);
        if (text !== JSON.stringify(data))
          expect(JSON.parse(text).truncated.leftOut.length).toBeGreaterThan(0);
      }),
      { seed: 11, numRuns: 150 },
    );
  });
});

test('bytes become a block of their kind, or a note when too large', async () => {
  const bytes = (contentType, length) =>
    callTool({ handler: () => ({ contentType, bytes: Buffer.alloc(length, 1) }) });
  expect(await bytes('audio/wav', 3)).toEqual([
    { type: 'audio', mimeType: 'audio/wav', data: 'AQEB' },
  ]);
  expect((await bytes('application/pdf', 3))[0].resource).toMatchObject({
    mimeType: 'application/pdf',
    blob: 'AQEB',
  });
  expect((await bytes('application/pdf', 100_000))[0].text).toContain(
    '100000 bytes of application/pdf',
  );
});

test("a Link header's next page reaches the model as arguments, without the credential", async () => {
  const api = await startApi(() => ({
    json: [1],
    headers: { link: '</items?page_no=2&tag=7&key=horse-battery>; rel="next"' },
  }));
  const parameters = [
    { in: 'query', name: 'page_no', argument: 'pageNo' },
    { in: 'query', name: 'tag', argument: 'tag' },
  ];
  const input = {
    type: 'object',
    properties: { pageNo: { type: 'integer' }, tag: { type: 'string' } },
  };
  const content = await callTool(
    { input, endpoint: { api: 'main', method: 'GET', path: '/items', parameters } },
    {},
    { BASE_URL: api.origin, TOKEN: 'horse-battery' },
  );
  api.close();
  expect(content[0].text).toBe('[1]');
  expect(JSON.parse(content[1].text).nextPage.arguments).toEqual({ pageNo: 2, tag: '7' });
  expect(content[1].text).not.toContain('horse-battery');
});

describe('jmespath', () => {
  test('sees the whole reply', async () => {
    expect(await answer({ rows }, { jmespath: 'rows[-1].name' })).toBe('"row 4999"');
  });

  test.each(['rows[', 'lenght(rows)', 'rows[].length(a, b)', Array(20).fill('[@,@]').join('|')])(
    '%s is refused before the call',
    async (jmespath) => {
      let calls = 0;
      await expect(callTool({ handler: () => calls++ }, { jmespath })).rejects.toMatchObject({
        code: 'invalid_arguments',
      });
      expect(calls).toBe(0);
    },
  );

  test('that fails on the reply of a write says that the write was done', async () => {
    await expect(answer({ a: 1 }, { jmespath: 'length(a)' }, { mutates: true })).rejects.toThrow(
      'The write was done',
    );
  });

  test('cannot take a secret apart', async () => {
    expect(
      await answer(
        { key: 'horse-battery' },
        { jmespath: 'reverse(key)' },
        {},
        { TOKEN: 'horse-battery' },
      ),
    ).toBe('"]deksam["');
  });

  test("gives way to a capability's own argument of that name", async () => {
    const entry = {
      input: { type: 'object', properties: { jmespath: { type: 'string' } } },
      handler: (input) => input,
    };
    expect((await callTool(entry, { jmespath: '[' }))[0].text).toBe('{"jmespath":"["}');
  });

  const ids = parseJson(
    '[{"id":9007199254740993},{"id":9007199254740992},{"id":18446744073709551615},{"id":5}]',
  );
  test.each([
    ['[0].id', '9007199254740993'],
    ['[?id == `9007199254740993`].id', '[9007199254740993]'],
    ['[?id > `9007199254740992`].id', '[9007199254740993,18446744073709551615]'],
    ['sort_by(@, &id)[].id', '[5,9007199254740992,9007199254740993,18446744073709551615]'],
    ['max([].id)', '18446744073709551615'],
    ['[0].to_string(id)', '"9007199254740993"'],
  ])('%s keeps every digit', (expression, want) => {
    expect(stringifyJson(compileFilter(expression)(ids))).toBe(want);
  });

  test('refuses an average that would be rounded', () => {
    expect(() => compileFilter('avg([].id)')(ids)).toThrow('lose digits');
  });
});
