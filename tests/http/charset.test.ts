import { expect, test } from 'vitest';
import { mistakesIn } from '../manifest/app.js';
import { keyIn, rig, runtimeFor } from './rig.js';

const FORM = 'application/x-www-form-urlencoded';
const LATIN_1 = { charset: 'ISO-8859-1' };
const NAME = [{ in: 'body', name: 'name' }];
const WHOLE = [{ in: 'body', name: '' }];
const XML = '<?xml version="1.0" encoding="ISO-8859-15"?><a>€</a>';

test.each([
  [LATIN_1, FORM, 'form', 'José', 'name=Jos%E9', `${FORM}; charset=ISO-8859-1`],
  [{}, `${FORM}; charset=ISO-8859-1`, 'form', 'año', 'name=a%F1o', `${FORM}; charset=ISO-8859-1`],
  [LATIN_1, `${FORM};charset=UTF-8`, 'form', 'ñ', 'name=%C3%B1', `${FORM};charset=UTF-8`],
  [LATIN_1, FORM, 'form', 'plain', 'name=plain', FORM],
  [{ charset: 'cp1252' }, FORM, 'form', '€', 'name=%80', `${FORM}; charset=cp1252`],
  [{ charset: 'Shift_JIS' }, FORM, 'form', '表', 'name=%95%5C', `${FORM}; charset=Shift_JIS`],
  [
    LATIN_1,
    'application/json',
    'json',
    'é',
    '{"name":"é"}',
    'application/json; charset=ISO-8859-1',
  ],
])('with %j, %s carries %s %j as %s', async (api, contentType, encoding, name, bytes, label) => {
  const { sent } = await rig('POST /x', { api, parameters: NAME, body: { contentType, encoding } });
  const { body, headers } = await sent({ name });
  expect([body.toString('latin1'), headers['content-type']]).toEqual([bytes, label]);
});

test('XML goes out in the encoding that it declares', async () => {
  const body = { contentType: 'application/xml', encoding: 'text' };
  const request = await (await rig('POST /x', { parameters: WHOLE, body })).sent({ body: XML });
  expect(request.body.toString('latin1')).toBe(XML.replace('€', '\xa4'));
});

test('the path and the query are in the charset, and escapes that are already written stay', async () => {
  const parameters = [
    { in: 'path', name: 'id' },
    { in: 'query', name: 'año', argument: 'year' },
  ];
  const { sent } = await rig('GET /%F1/{id}', { api: LATIN_1, parameters });
  expect((await sent({ id: 'é', year: 'ü' })).url).toBe('/%F1/%E9?a%F1o=%FC');
});

test("a multipart body's text and names are in the charset, and its files stay as they are", async () => {
  const { sent } = await rig('POST /x', {
    api: LATIN_1,
    parameters: [...NAME, { in: 'body', name: 'scan' }],
    body: { contentType: 'multipart/form-data', encoding: 'multipart' },
  });
  const request = await sent({ name: 'é', scan: { base64: 'w6k=', filename: 'ñ.txt' } });
  const text = request.body.toString('latin1');
  expect(text).toContain('Content-Type: text/plain; charset=ISO-8859-1\r\n\r\né\r\n');
  expect(text).toMatch(/filename="ñ.txt"\r\n.*\r\n\r\nÃ©\r\n/);
});

test.each([
  ['query', LATIN_1, FORM, 'form', '"charset" in app.yaml'],
  ['body', LATIN_1, 'application/json', 'json', '"charset" in app.yaml'],
  ['body', LATIN_1, 'multipart/form-data', 'multipart', '"charset" in app.yaml'],
  ['body', {}, `${FORM}; charset=ISO-8859-1`, 'form', 'its media type'],
])(
  'in the %s, with %j and %s, a character that does not fit is refused',
  async (location, api, contentType, encoding, setting) => {
    const parameters = [{ in: location, name: 'name' }];
    const made = await rig('POST /x', { api, parameters, body: { contentType, encoding } });
    const { code, message } = await made.failure({ name: '5 €' });
    expect([code, made.requests]).toEqual(['invalid_arguments', []]);
    expect(message).toContain('name holds "€", which ISO-8859-1 cannot carry');
    expect(message).toContain(setting);
  },
);

test("a credential's character that does not fit is not shown", async () => {
  const api = { ...LATIN_1, ...keyIn('query', 'key') };
  const { message } = await (await rig('GET /x', { api, env: { TOKEN: 'abc€def' } })).failure();
  expect(message).toContain('TOKEN holds a character, which');
});

test('a charset that requests cannot be written in is a mistake in the manifest', async () => {
  expect(await mistakesIn({ app: 'api: {charset: ISO-8895-1}' })).toEqual([
    expect.stringMatching(/^app.yaml:3:7: .*"ISO-8895-1"/),
  ]);
});

test('an address that still holds a placeholder is refused', async () => {
  const { failure } = runtimeFor('GET /x', { env: { BASE_URL: 'http://127.0.0.1:1/{tenant}' } });
  expect((await failure()).message).toContain('BASE_URL still holds a placeholder');
});
