import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compactJson } from '../../runtime/core/json.js';
import { Secrets } from '../../runtime/core/secrets/secrets.js';

const SECRET = 'p4ss/w0rd+é "q"&=';
const base64 = (text) => Buffer.from(text).toString('base64');
const maskJson = (secrets, value) =>
  JSON.parse(secrets.maskResult({ kind: 'json', text: JSON.stringify(value) }).text);

test.each([
  ['raw', SECRET],
  ['percent', encodeURIComponent(SECRET)],
  ['lower-case percent', encodeURIComponent(SECRET).replace(/%../g, (hex) => hex.toLowerCase())],
  ['twice percent', encodeURIComponent(encodeURIComponent(SECRET))],
  ['form', new URLSearchParams({ a: SECRET }).toString().slice(2)],
  ['partly percent', encodeURI(SECRET)],
  ['JSON', JSON.stringify(SECRET).slice(1, -1)],
  ["PHP's JSON", JSON.stringify(SECRET).slice(1, -1).replace('/', '\\/').replace('é', '\\u00e9')],
  ['JSON in JSON', JSON.stringify(JSON.stringify(SECRET)).slice(3, -3)],
  ['HTML', SECRET.replace('&', '&amp;').replaceAll('"', '&quot;').replace('/', '&#x2F;')],
  ['base64', base64(SECRET)],
  ['base64url', Buffer.from(SECRET).toString('base64url')],
  ['percent base64', encodeURIComponent(base64(SECRET))],
])('masks the %s form', (_, form) => {
  expect(new Secrets([SECRET]).mask(`got <${form}> here`)).toBe('got <[masked]> here');
});

test('masks a secret at any offset inside longer base64', () => {
  for (const before of ['', 'a', 'ab', 'user:']) {
    const masked = new Secrets([SECRET]).mask(base64(`${before}${SECRET} and more`));
    expect(masked).toContain('[masked]');
    expect(masked.length).toBeLessThan(35);
  }
});

test('the password of user:password is a secret by itself', () => {
  expect(new Secrets(['clerk:horse-battery']).mask('clerk typed horse-battery')).toBe(
    'clerk typed [masked]',
  );
});

test('a short secret is masked only as a whole value', () => {
  const secrets = new Secrets(['test']);
  const reply = {
    test: 'test',
    note: 'a test run',
    word: 'latest',
    url: '/list/test?key=test&x=tests',
    header: 'Bearer test',
  };
  expect(maskJson(secrets, reply)).toEqual({
    ...reply,
    test: '[masked]',
    url: '/list/[masked]?key=[masked]&x=tests',
    header: 'Bearer [masked]',
  });
});

test.each([
  ['abc123', 'Token abc123 has expired;\nabc123.', 'Token [masked] has expired;\n[masked].'],
  ['abc123', 'xabc123 abc1234', 'xabc123 abc1234'],
  [
    '54321',
    'PIN 54321 is wrong, unlike 0.54321 or 654321',
    'PIN [masked] is wrong, unlike 0.54321 or 654321',
  ],
  ['secret', 'Invalid token: secret. Keep it secret.', 'Invalid token: [masked]. Keep it secret.'],
  ['ann:pw', `got ${base64('ann:pw')} back`, 'got [masked] back'],
  ['k3y', `sent Basic ${base64('k3y:')}, twice`, 'sent Basic [masked], twice'],
  ['Bearer horse-battery', 'got horse-battery', 'got [masked]'],
  ['Token token="horse-battery"', 'got horse-battery', 'got [masked]'],
  ['sk_0123456789abcdef:', 'got sk_0123456789abcdef', 'got [masked]'],
  ['sk_0123456789abcdef:x', 'sk_0123456789abcdef is at /x', '[masked] is at /x'],
  ['accounts@example.com:pw', 'accounts@example.com', 'accounts@example.com'],
])('the secret %j in %j', (secret, text, want) => {
  const secrets = new Secrets([secret]);
  expect(secrets.mask(text)).toBe(want);
  expect(maskJson(secrets, [text])).toEqual([want]);
});

test('a short number is masked as a whole number, unless it is too short to tell', () => {
  expect(maskJson(new Secrets(['54321', '7']), [54321, 54321.5, 7])).toEqual([
    '[masked]',
    54321.5,
    7,
  ]);
});

test('a string with millions of escapes is masked', () => {
  const lines = 'x\n'.repeat(8_000_000);
  const text = compactJson(JSON.stringify({ csv: `${lines}horse-battery\\`, empty: '' }, null, 1));
  const { csv } = JSON.parse(
    new Secrets(['horse-battery']).maskResult({ kind: 'json', text }).text,
  );
  expect(csv.slice(lines.length)).toBe('[masked]\\');
});

test('masked JSON is still JSON, and its other numbers keep their digits', () => {
  const { text } = new Secrets(['123456789']).maskResult({
    kind: 'json',
    text: '{"a":123456789,"b":9007199254740993,"123456789":1}',
  });
  expect(text).toBe('{"a":"[masked]","b":9007199254740993,"[masked]":1}');
});

test('bytes keep their length', () => {
  const { bytes } = new Secrets(['horse-battery']).maskResult({
    kind: 'bytes',
    contentType: 'a/b',
    bytes: Buffer.from('\xff horse-battery \x00', 'latin1'),
  });
  expect(bytes).toEqual(Buffer.from('\xff ************* \x00', 'latin1'));
});

test('no secret survives in a JSON reply', () => {
  const texts = fc.string({ unit: 'grapheme', maxLength: 12 });
  fc.assert(
    fc.property(
      fc.string({
        unit: fc.oneof(
          fc.string({ minLength: 1, maxLength: 1 }),
          fc.constantFrom('\n', 'é', '鍵', '🔑'),
        ),
        minLength: 8,
      }),
      texts,
      texts,
      (secret, before, after) => {
        const masked = maskJson(new Secrets([secret]), [
          before + secret + after,
          encodeURIComponent(secret),
          base64(secret),
        ]);
        expect(masked[0]).not.toContain(secret);
        expect(masked.slice(1)).toEqual(['[masked]', '[masked]']);
      },
    ),
    { seed: 7, numRuns: 300 },
  );
});
