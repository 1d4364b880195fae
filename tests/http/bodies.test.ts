import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { keyIn, rig } from './rig.js';

const JSON_BODY = { contentType: 'application/json', encoding: 'json' };
const FORM = { contentType: 'application/x-www-form-urlencoded', encoding: 'form' };
const MULTIPART = { contentType: 'multipart/form-data', encoding: 'multipart' };
const WHOLE = [{ in: 'body', name: '' }];
const field = (name, more = {}) => ({ in: 'body', name, ...more });
const formOf = ({ body, headers }) =>
  new Response(body, { headers: { 'content-type': headers['content-type'] } }).formData();

describe('JSON', () => {
  test.each(['GET', 'DELETE', 'PATCH', 'QUERY'])('goes out with %s', async (method) => {
    const body = { ...JSON_BODY, contentType: 'application/merge-patch+json' };
    const { call, dryRun, requests } = await rig(`${method} /x`, {
      body,
      parameters: [field('id'), field('tags'), field('due')],
    });
    const input = { id: 9007199254740993n, tags: [], due: null };
    expect(await dryRun(input)).toMatchObject({ method, body: input });
    // Node 20's server does not know QUERY.
    if (method === 'QUERY') return;
    await call(input);
    expect([requests[0].headers['content-type'], `${requests[0].body}`]).toEqual([
      body.contentType,
      '{"id":9007199254740993,"tags":[],"due":null}',
    ]);
  });

  test.each([
    [true, '{}'],
    [false, ''],
  ])('with no field given, required %s sends %j', async (required, text) => {
    const { body, headers } = await (
      await rig('POST /x', { body: { ...JSON_BODY, required }, parameters: [field('a')] })
    ).sent();
    expect([`${body}`, 'content-type' in headers]).toEqual([text, required]);
  });

  test.each([[null], [false], [''], ['text'], [[]], [JSON.parse('{"__proto__":1}')]])(
    'the whole body may be %j',
    async (body) => {
      const { sent } = await rig('POST /x', { body: JSON_BODY, parameters: WHOLE });
      expect(`${(await sent({ body })).body}`).toBe(JSON.stringify(body));
    },
  );

  test.each([JSON_BODY, FORM, MULTIPART])(
    'a whole $encoding body takes a credential, and cannot override it',
    async (body) => {
      const { sent, failure } = await rig('POST /x', {
        body,
        parameters: WHOLE,
        api: keyIn('body', 'token'),
        env: { TOKEN: 'the-real-key' },
      });
      const request = await sent({ body: { a: 'b' } });
      const fields =
        body === JSON_BODY ? JSON.parse(request.body) : Object.fromEntries(await formOf(request));
      expect(fields).toEqual({ token: 'the-real-key', a: 'b' });
      expect((await failure({ body: { token: 'x' } })).message).toContain('sets itself');
      expect((await failure({ body: 'token=x' })).message).toContain('must be an object');
    },
  );
});

describe('forms', () => {
  // biome-ignore format: a table
  test.each([
    [{}, [1, 2], [['f', '1'], ['f', '2']]],
    [{}, { a: [1] }, [['f', '{"a":[1]}']]],
    [{}, [{ a: 1 }, {}], [['f', '{"a":1}'], ['f', '{}']]],
    [{ contentType: 'application/json' }, [1, 2], [['f', '[1,2]']]],
    [{ explode: false }, ['a', 'b'], [['f', 'a,b']]],
    [{ style: 'form' }, { a: 1 }, [['a', '1']]],
    [{ style: 'deepObject' }, '', [['f', '']]],
    [{ style: 'deepObject' }, [{ price: 'p', tax: { rates: ['t'] } }], [['f[0][price]', 'p'], ['f[0][tax][rates][0]', 't']]],
  ])('%j writes %j', async (encoding, f, pairs) => {
    for (const body of [FORM, MULTIPART]) {
      const { sent } = await rig('POST /x', { body, parameters: [field('f', encoding)] });
      expect([...(await formOf(await sent({ f })))]).toEqual(pairs);
    }
  });

  test.each([[[]], [null], [[null]]])('%j would vanish, and is refused', async (f) => {
    for (const body of [FORM, MULTIPART]) {
      const { failure } = await rig('POST /x', { body, parameters: [field('f')] });
      expect((await failure({ f })).message).toContain('vanish');
    }
  });
});

describe('files', () => {
  test('any bytes and text arrive whole, as parts', async () => {
    const { sent } = await rig('POST /x', {
      body: MULTIPART,
      parameters: [field('files'), field('note')],
    });
    const roundTrip = async (contents, note) => {
      const files = contents.map((bytes, index) => ({
        base64: Buffer.from(bytes).toString('base64'),
        filename: `日本 "${index}"\r\n.bin`,
      }));
      const form = await formOf(await sent({ files, note }));
      const got = await Promise.all(
        form
          .getAll('files')
          .map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())]),
      );
      expect(got).toEqual(contents.map((bytes, index) => [files[index].filename, bytes]));
      expect(form.get('note')).toBe(note);
    };
    const note = fc.string({ unit: fc.constantFrom('\r\n', '--', 'é', '"') });
    await fc.assert(
      fc.asyncProperty(fc.array(fc.uint8Array(), { minLength: 1 }), note, roundTrip),
      { seed: 7, numRuns: 50 },
    );
  });

  test.each([
    [undefined, undefined, 'application/octet-stream'],
    ['image/png', undefined, 'image/png'],
    ['image/*', undefined, 'application/octet-stream'],
    ['image/png, image/jpeg', 'image/jpeg', 'image/jpeg'],
  ])('declared %s and given %s, the type is %s', async (declared, contentType, type) => {
    const file = { base64: 'AQID', contentType };
    const asPart = await rig('POST /x', {
      body: MULTIPART,
      parameters: [field('file', { contentType: declared })],
    });
    expect((await formOf(await asPart.sent({ file }))).get('file')).toMatchObject({
      name: 'file',
      type,
    });
    const asBody = await rig('PUT /x', {
      body: { contentType: declared ?? '*/*', encoding: 'bytes' },
      parameters: WHOLE,
    });
    expect(await asBody.sent({ body: file })).toMatchObject({
      headers: { 'content-type': type },
      body: Buffer.from([1, 2, 3]),
    });
  });

  test('base64 may be wrapped, unpadded or in the URL alphabet, and nothing else', async () => {
    const { sent, failure } = await rig('PUT /x', {
      body: { contentType: '*/*', encoding: 'bytes' },
      parameters: WHOLE,
    });
    for (const base64 of ['+/8=', '-_8', '+/\r\n8=\n'])
      expect((await sent({ body: { base64 } })).body).toEqual(Buffer.from([251, 255]));
    for (const base64 of [
      'hello world',
      'AQIDB',
      'AQ==AQ==',
      'AQ=',
      'data:image/png;base64,AQID',
      '====',
    ]) {
      expect((await failure({ body: { base64 } })).message).toContain('base64 that is not valid');
    }
    expect((await failure({ body: { base64: '', contentType: 'a/b\r\nX: y' } })).message).toContain(
      'media type',
    );
  });

  test('a 50 MB file arrives', async () => {
    const bytes = Buffer.alloc(50_000_000, 'capsmith');
    const { sent } = await rig('POST /x', { body: MULTIPART, parameters: [field('file')] });
    const { body } = await sent({ file: { base64: bytes.toString('base64') } });
    const start = body.indexOf('\r\n\r\n') + 4;
    expect(body.subarray(start, body.lastIndexOf('\r\n--')).equals(bytes)).toBe(true);
  });
});

test.each([
  ['text/plain', 'a\r\nb', 'text/plain', 'a\r\nb'],
  ['text/csv', 'é', 'text/csv; charset=utf-8', 'é'],
  ['application/xml', '<a>é</a>', 'application/xml', '<a>é</a>'],
  ['application/x-ndjson', [{ a: 1 }, { a: 2 }], 'application/x-ndjson', '{"a":1}\n{"a":2}\n'],
])('text as %s', async (contentType, body, label, text) => {
  const request = await (
    await rig('POST /x', { body: { contentType, encoding: 'text' }, parameters: WHOLE })
  ).sent({ body });
  expect([request.headers['content-type'], `${request.body}`]).toEqual([label, text]);
});
