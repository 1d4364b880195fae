// A withheld field cannot be read from a reply or an error, nor probed through the arguments.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Fields } from '../../plugins/withholding/fields.js';
import { withholdInError } from '../../plugins/withholding/replies.js';
import { Search } from '../../plugins/withholding/search.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { parseJson, stringifyJson } from '../../runtime/core/json.js';
import { getData, toJsonText } from '../../runtime/core/result.js';
import { runAtOnce } from '../../runtime/core/slices.js';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { rig } from '../http/rig.js';

const W = '[withheld]';
const withhold = ['salario', 'bank.iban', 'owner.id', 'año_alta'];
const credentialFields = ['apiKey', '$.key'];
const capability = { withhold, credentialFields };
const fields = new Fields(withhold, credentialFields);
const shown = (text, kind = 'json', among = fields) =>
  kind === 'text'
    ? runAtOnce(new Search(among).inText(text))
    : stringifyJson(runAtOnce(new Search(among).inData(parseJson(text))));
const asAgent = { surface: 'mcp' };
const typed = (type, body) => () => ({ headers: { 'content-type': type }, body });

test.each([
  [{ a: [{ salario: 52000, n: 1 }] }, { a: [{ salario: W, n: 1 }] }],
  [
    { SALARIO: null, Salario: { base: [1, '}'] } },
    { SALARIO: W, Salario: W },
  ],
  [
    { data: [{ bank: [{ iban: 'ES1' }], iban: 'kept' }] },
    { data: [{ bank: [{ iban: W }], iban: 'kept' }] },
  ],
  [
    { 'bank.iban': 'ES1', owner: { id: 1 }, id: 2 },
    { 'bank.iban': W, owner: { id: W }, id: 2 },
  ],
  [
    { añoAlta: 1999, 'an\u0303o_alta': 1 },
    { añoAlta: W, 'an\u0303o_alta': W },
  ],
  [{ log: '{"salario":52000,"n":1}' }, { log: `{"salario":"${W}","n":1}` }],
  [{ bank: JSON.stringify({ iban: 'ES1' }) }, { bank: `{"iban":"${W}"}` }],
  [
    [{ old: 1, field: 'salario', newValue: 2, by: 'ann' }],
    [{ old: W, field: 'salario', newValue: W, by: 'ann' }],
  ],
  [{ csv: 'name,salario\nAnn,52000' }, { csv: W }],
  [{ note: 'Review the salario in May', salarios_revisados: 3 }, undefined],
  [
    { api_key: 'k', more: { apiKey: ['k'], APIKEY: null, 'api-key': '' } },
    { api_key: W, more: { apiKey: [W], APIKEY: null, 'api-key': '' } },
  ],
  [[{ key: 'k', tags: [{ key: 'env' }] }], [{ key: W, tags: [{ key: 'env' }] }]],
])('in %j', (reply, want = reply) => {
  expect(JSON.parse(shown(JSON.stringify(reply)))).toEqual(want);
});

test('a name in a script without spaces is found as a key, a label and in an error', () => {
  const japanese = new Fields(['給与'], []);
  const reply = JSON.stringify({ 名前: '山田', 給与: 52000, メモ: '山田 給与：52000' });
  expect(shown(reply, 'json', japanese)).toBe(reply.replace('52000', `"${W}"`).replace('52000', W));
  const error = new CapsmithError('api_error', '社員の給与は52000です', 400);
  expect(withholdInError(error, japanese).message).not.toContain('52000');
});

test('escaped keys are found, and other numbers keep their digits', () => {
  expect(shown(String.raw`{"s\u0061lario":1,"a\u00f1o_alta":2,"n":9007199254740993.10}`)).toBe(
    `{"salario":"${W}","año_alta":"${W}","n":9007199254740993.10}`,
  );
});

test.each([
  [
    'got {"a":{"salario":52000}} and {"salario":52000',
    `got {"a":{"salario":"${W}"}} and {"salario":${W}`,
  ],
  [
    '<e><h:salario cur="52000">52000</h:salario><n>1</n></e>',
    `<e><h:salario>${W}</h:salario><n>1</n></e>`,
  ],
  ['<e salario="52000" n="1"/>', `<e salario="${W}" n="1"/>`],
  ['<bank><iban>ES1</iban></bank>', `<bank><iban>${W}</iban></bank>`],
  ['n=1&salario=52000&api_key=k', `n=1&salario=${W}&api_key=${W}`],
  ['e:\n  salario:\n    base: 52000\n  n: 1', `e:\n  salario:${W}\n  n: 1`],
  ["{'salario': '52000'}", `{'salario': '${W}'}`],
  ['Invalid api key: it has expired', undefined],
  ['Send <api_key>, as <ApiKey>k</ApiKey>', `Send <api_key>, as <ApiKey>${W}</ApiKey>`],
])('in the text %j', (text, want = text) => {
  expect(shown(text, 'text')).toBe(want);
  expect(JSON.parse(shown(JSON.stringify([text])))).toEqual([want]);
});

test('any JSON gives what a walk over its data gives', () => {
  const key = fc.constantFrom('salario', 'bank', 'iban', 'a', 'b"\\');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value')),
    ),
  }));
  const walk = (data, parent) => {
    if (Array.isArray(data)) return data.map((item) => walk(item, parent));
    if (typeof data !== 'object' || data === null) return data;
    const isWithheld = (name) => name === 'salario' || (name === 'iban' && parent === 'bank');
    return Object.fromEntries(
      Object.entries(data).map(([name, member]) => [
        name,
        isWithheld(name) ? W : walk(member, name),
      ]),
    );
  };
  const check = (data, indent) =>
    void expect(JSON.stringify(JSON.parse(shown(JSON.stringify(data, null, indent))))).toBe(
      JSON.stringify(walk(data, '')),
    );
  fc.assert(fc.property(value, fc.constantFrom(0, 1), check), { seed: 3, numRuns: 300 });
});

describe('through the router', () => {
  const json = { name: 'Ann', salario: 52000, apiKey: 'k-123' };

  test.each([
    [{ surface: 'mcp' }, W],
    [{ surface: 'http' }, W],
    [{ surface: 'domain' }, W],
    [{ surface: 'mcp', confirmed: true }, W],
    [{ surface: 'cli' }, 'k-123'],
    [{ surface: 'service' }, 'k-123'],
  ])('%j sees the credential as %s, and never the withheld field', async (how, apiKey) => {
    const { call } = await rig('GET /staff', { capability, respond: () => ({ json }) });
    const result = await call({}, how);
    expect(getData(result)).toEqual({ name: 'Ann', salario: W, apiKey });
    expect(result.meta.notes[0]).toContain('salario');
  });

  test("an agent's filter sees only the mark", async () => {
    const { runtime } = await rig('GET /staff', { capability, respond: () => ({ json: [json] }) });
    const { content } = await new Toolset(runtime).call('shop_item_get', {
      arguments: { jmespath: '[?salario == `52000`].name' },
      caller: runtime.localCaller,
    });
    expect(content[0].text).toBe('[]');
  });

  test.each([
    ['CSV', typed('text/csv', 'name,salario\nAnn,52000\n')],
    ['HTML', typed('text/html', '<tr><th>Salario</th><td>52000</td></tr>')],
    ['columns', () => ({ json: { columns: ['name', 'salario'], rows: [['Ann', 52000]] } })],
    ['columns with types', () => ({ json: { columns: [{ name: 'salario' }], rows: [[52000]] } })],
    [
      'rows',
      () => ({
        json: {
          values: [
            ['name', 'salario'],
            ['Ann', 52000],
          ],
        },
      }),
    ],
    [
      'UTF-16',
      typed('application/vnd.ms-excel', Buffer.from('\ufeffn\tsalario\nA\t52000', 'utf16le')),
    ],
    [
      'UTF-16 with no byte order mark',
      typed('text/csv', Buffer.from('n\tsalario\nA\t52000', 'utf16le')),
    ],
    [
      'the same, big-endian',
      typed('text/csv', Buffer.from('名前\tsalario\né\t52000', 'utf16le').swap16()),
    ],
    [
      'the same, labelled UTF-8',
      typed('text/csv; charset=utf-8', Buffer.from('n\tsalario\nA\t52000', 'utf16le')),
    ],
    ['a file', typed('application/octet-stream', 'name;salario\nAnn;52000\n')],
  ])('a reply in %s is refused', async (_, respond) => {
    const { failure } = await rig('GET /staff', { capability, respond, accept: 'text/*' });
    const { code, message } = await failure();
    expect([code, message.includes('52000')]).toEqual(['forbidden', false]);
  });

  test.each([
    ['xml', '<e salario="52000"/>'],
    ['xml', '<e xmlns:h="u"><h:bank><h:iban>52000</h:iban></h:bank></e>'],
    ['xml', '<e><bank iban="52000"/></e>'],
    ['xml', '<e><f name="salario">52000</f><f name="salario" value="52000"/></e>'],
    ['csv', 'n,salario,salario,Salario (EUR)\na,52000,52000,52000'],
  ])('%s that is read as data: %s', async (format, text) => {
    const respond = typed(`text/${format}`, text);
    const { call } = await rig('GET /staff', { capability, respond, reply: { format } });
    expect(toJsonText(await call())).toMatch(/^(?!.*52000).*\[withheld\]/);
  });

  test.each(['Report,\nn,salario\na,52000', 'concepto,importe\nsalario,52000'])(
    'CSV that names the field below its first row is refused: %j',
    async (text) => {
      const respond = typed('text/csv', text);
      const { failure } = await rig('GET /staff', {
        capability,
        respond,
        reply: { format: 'csv' },
      });
      expect((await failure()).code).toBe('forbidden');
    },
  );

  test.each([
    [{ when: 'length(n)' }, { n: 1, salario: 52000 }, 'outcome is unknown'],
    [{ when: 'n', message: 'bank' }, { n: 1, bank: { iban: 'ES52000' } }, 'Check that no part'],
    [{ when: 'n', message: 'salario' }, { n: 1, salario: 52000 }, 'Check that no part'],
    [{ when: 'n', message: 'n' }, { n: 'The salario is 52000' }, 'Check that no part'],
  ])('the failure rule %j shows no value, and keeps its advice', async (rule, json, advice) => {
    const options = { capability: { ...capability, failure: rule }, respond: () => ({ json }) };
    const { message } = await (await rig('POST /staff', options)).failure();
    expect([message.includes('52000'), message]).toEqual([false, expect.stringContaining(advice)]);
  });

  test('a withheld value that is part of a secret does not keep that from being masked', async () => {
    const TOKEN = 'a1b2c3d4520e5f6a7b8';
    const respond = () => ({ status: 400, json: { seen: TOKEN, salario: 520 } });
    const { failure } = await rig('GET /staff', { capability, respond, env: { TOKEN } });
    expect((await failure()).message).toContain(`{"seen":"[masked]","salario":"${W}"}`);
  });

  test('a link that holds a value is followed, and not shown', async () => {
    const link = '</staff?after_salario=52000>; rel="next"';
    const { runtime, requests } = await rig('GET /staff', {
      capability: { ...capability, paging: { style: 'link' } },
      respond: ({ url }) => ({
        json: [{ url: url.length }],
        headers: url === '/staff' && { link },
      }),
    });
    const tools = new Toolset(runtime);
    const read = (values) =>
      tools.call('shop_item_get', { arguments: values, caller: runtime.localCaller });
    const { text } = (await read({})).content[1];
    expect(text).not.toContain('52000');
    await read(JSON.parse(text).nextPage.arguments);
    expect(requests[1].url).toBe('/staff?after_salario=52000');
  });

  test.each([
    [{ error: 'Conflict', current: json }, 'Conflict'],
    [{ error: 'The salario of 52000 is too high' }, 'names salario'],
    [{ detail: [{ loc: ['body', 'salario'], input: 52000 }] }, 'names salario'],
    [{ error: 'max_salario 52000 was passed' }, 'names salario'],
  ])('the error %j', async (body, kept) => {
    const respond = () => ({ status: 500, json: body });
    const { failure } = await rig('POST /staff', { capability, respond });
    const { message, apiStatus } = await failure({}, asAgent);
    expect(message).not.toMatch(/52000|k-123/);
    expect(message).toContain(kept);
    expect(message).toContain('The outcome is unknown');
    expect(apiStatus).toBe(500);
  });

  const parameters = [
    ...['sort', 'q', 'salario__gt', 'minSalario', 'api_key__isw', 'api_key'].map((name) => ({
      in: 'query',
      name,
    })),
    ...['where', 'salario', 'note'].map((name) => ({ in: 'body', name })),
  ];
  const body = { contentType: 'application/json', encoding: 'json' };

  test.each([
    { sort: '-salario' },
    { sort: 'name,SALARIO:desc' },
    { q: 'sal%61rio>5' },
    { q: "startswith(bank/iban,'ES')" },
    { salario__gt: 5 },
    { minSalario: 5 },
    { where: { and: [{ salario: { gt: 5 } }] } },
    { note: '{"filter":{"salario":5}}' },
    { sort: 'api_key' },
    { api_key__isw: 'k' },
  ])('%j is refused, in a read and in a write', async (values) => {
    for (const mutates of [false, true]) {
      const { failure, requests } = await rig('POST /staff', {
        capability: { ...capability, mutates },
        parameters,
        body,
      });
      expect((await failure(values, asAgent)).message).toContain('would reveal it');
      expect(requests).toEqual([]);
    }
  });

  test('a write may set the field, and other arguments pass', async () => {
    const { sent } = await rig('POST /staff', { capability, parameters, body });
    const values = { salario: 1, note: 'new salario', sort: 'id', api_key: 'k' };
    expect(JSON.parse((await sent(values, asAgent)).body)).toEqual({
      salario: 1,
      note: 'new salario',
    });
  });

  test('`fields` in a write is data if it is an object, and a selection if it is not', async () => {
    const options = { capability, parameters: [{ in: 'body', name: 'fields' }], body };
    const { sent, failure } = await rig('POST /staff', options);
    expect(JSON.parse((await sent({ fields: { salario: 1 } })).body)).toEqual({
      fields: { salario: 1 },
    });
    expect((await failure({ fields: ['pay:salario'] })).code).toBe('forbidden');
  });

  test("a read of the field's own address is refused", async () => {
    const { failure } = await rig('GET /staff/1/salario', { capability });
    expect((await failure()).code).toBe('forbidden');
  });
});
