import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseJson, stringifyJson } from '../../runtime/core/json.js';
import { Secrets } from '../../runtime/core/secrets/secrets.js';
import { runAtOnce, SLICE_LENGTH } from '../../runtime/core/slices.js';

const SECRET = 'p4ss/w0rd+é "q"&=';
const base64 = (text) => Buffer.from(text).toString('base64');
const maskJson = (secrets, value) => secrets.maskData(value);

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

describe.each(['test', 'airflow', 'administrator', 'Internationalization', 'contraseñas', '54321'])(
  'the ordinary secret %s',
  (word) => {
    const secrets = new Secrets([word]);
    test.each([
      '%',
      '/opt/%/dags',
      'a % run',
      'Basic % plan',
      '{"owner":"%","key":"%"}',
      '?user=%',
      'password: %x',
      'token=%-2',
    ])('is data in %j', (template) => {
      const text = template.replaceAll('%', word);
      const texts = [text, base64(text), base64(`#!/opt/${word}/bin/python`)];
      expect(maskJson(secrets, texts)).toEqual(texts);
    });
    test.each([
      'Bearer % was sent',
      'Authorization: Token %',
      '/list?key=%&page=2',
      '/list?access_token=%',
      '{"password":"%"}',
      '{"X-Api-Key": ["%"]}',
      '<password>%</password>',
      'Invalid API key provided: %.',
      'The password "%" is wrong',
      'token % has expired',
      'postgres://ann:%@db/main',
    ])('is a credential in %j', (template) => {
      const [text, want] = [word, '[masked]'].map((value) => template.replace('%', value));
      expect(secrets.mask(text)).toBe(want);
      expect(maskJson(secrets, [text])).toEqual([want]);
    });
  },
);

test('an ordinary secret is masked where the app itself sends it', () => {
  const text = '/list/test?k=test&x=test';
  expect(new Secrets([{ value: 'test', name: 'k' }]).mask(text)).toBe(
    '/list/test?k=[masked]&x=test',
  );
  expect(new Secrets([{ value: 'test', inPath: true }]).mask(text)).toBe(
    '/list/[masked]?k=test&x=test',
  );
});

test.each([
  ['abc123', 'Token abc123 has expired;\nabc123.', 'Token [masked] has expired;\n[masked].'],
  ['abc123', 'xabc123 abc1234', 'xabc123 abc1234'],
  ['54321', 'PIN 54321 is wrong, unlike 654321', 'PIN [masked] is wrong, unlike 654321'],
  ['20481234', '20481234 at 1720481234567', '[masked] at 1720481234567'],
  ['airflow:airflow', `/opt/airflow ${base64('airflow:airflow')}`, '/opt/airflow [masked]'],
  ['my-server:my-server', 'my-server, password=my-server', 'my-server, password=[masked]'],
  ['qwhfkdjslapeoriu', 'got qwhfkdjslapeoriu', 'got [masked]'],
  ['supersecret', 'got supersecret', 'got [masked]'],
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

test('a number is masked only if all of it is a secret too long to be chance', () => {
  const numbers = [20481234, 1720481234567, 20481234.5, 54321];
  expect(maskJson(new Secrets(['20481234', '54321']), numbers)).toEqual(
    numbers.with(0, '[masked]'),
  );
});

test('a string with millions of escapes is masked', () => {
  const lines = 'x\n'.repeat(8_000_000);
  const { csv } = new Secrets(['horse-battery']).maskData({ csv: `${lines}horse-battery\\` });
  expect(csv.slice(lines.length)).toBe('[masked]\\');
});

test('masked JSON is still JSON, and its other numbers keep their digits', () => {
  const data = parseJson('{"a":123456789,"b":9007199254740993,"123456789":1}');
  const text = stringifyJson(new Secrets(['123456789']).maskData(data));
  expect(text).toBe('{"a":"[masked]","b":9007199254740993,"[masked]":1}');
});

test('an ordinary secret is masked as the value of a field that names a credential', () => {
  const data = { password: 'test', 'X-Api-Key': ['test'], owner: 'test' };
  expect(new Secrets(['test']).maskData(data)).toEqual({
    password: '[masked]',
    'X-Api-Key': ['[masked]'],
    owner: 'test',
  });
});

test('a secret is found wherever it lies across two slices', () => {
  const secrets = new Secrets([SECRET]);
  const spelt = encodeURIComponent(SECRET);
  for (let back = 0; back <= spelt.length; back += 3) {
    const start = ' '.repeat(SLICE_LENGTH - back);
    expect(secrets.mask(`${start}${spelt}.`).slice(start.length)).toBe('[masked].');
    expect(runAtOnce(secrets.isInBytes(Buffer.from(start + spelt)))).toBe(true);
  }
});

test('overlapping secrets leave nothing of either', () => {
  expect(new Secrets(['horse-battery', 'battery-staple']).mask('horse-battery-staple!')).toBe(
    '[masked]!',
  );
});

describe('tokens that arrive while running', () => {
  const tokenOf = (seed) => createHash('sha256').update(`${seed}`).digest('base64url');

  test('none of thousands is forgotten', () => {
    const secrets = new Secrets([]);
    const tokens = Array.from({ length: 2000 }, (_, index) => tokenOf(index));
    for (const token of tokens) secrets.add(token);
    const some = tokens.filter((_, index) => index % 40 === 0);
    expect(maskJson(secrets, [...some, ...some.map(base64), tokenOf('other')])).toEqual([
      ...Array(100).fill('[masked]'),
      tokenOf('other'),
    ]);
  });

  test("one caller's token is masked for that caller and in logs, even mid-call", () => {
    const secrets = new Secrets([]);
    const [ann, bob] = [secrets.of({ name: 'ann' }), secrets.of({ name: 'bob' })];
    secrets.add(tokenOf(1), { owner: 'ann' });
    expect([ann, secrets, bob].map((masker) => masker.mask(tokenOf(1)))).toEqual([
      '[masked]',
      '[masked]',
      tokenOf(1),
    ]);
  });

  test('one is forgotten only a while after it expires or is released', () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const secrets = new Secrets([]);
    for (let index = 0; index < 20; index++) secrets.add(tokenOf(`filler ${index}`));
    const tokens = [1, 2, 3].map(tokenOf);
    secrets.add(tokens[0], { expiresAt: Date.now() + 1000, owner: 'ann' });
    secrets.add(tokens[1]);
    secrets.release(tokens[1]);
    secrets.add(tokens[2]);
    const after = (minutes) => {
      vi.advanceTimersByTime(minutes * 60_000);
      secrets.add(tokenOf(`at ${minutes}`));
      return maskJson(secrets, tokens);
    };
    expect(after(5)).toEqual(['[masked]', '[masked]', '[masked]']);
    expect(after(60)).toEqual([tokens[0], tokens[1], '[masked]']);
  });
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
