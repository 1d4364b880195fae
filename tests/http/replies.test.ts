import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readXml } from '../../plugins/formats/xml.js';
import { parseJson } from '../../runtime/core/json.js';
import { getData, toJsonText } from '../../runtime/core/result.js';
import { inTurn, rig } from './rig.js';

const typed = (type, body, more = {}) => ({ headers: { 'content-type': type }, body, ...more });
const json = (text) => ({ kind: 'json', data: parseJson(text) });
const text = (value) => ({ kind: 'text', text: value });
const bytes = (body, contentType) => ({ kind: 'bytes', bytes: Buffer.from(body), contentType });
const latin1 = (value) => Buffer.from(value, 'latin1');

// biome-ignore format: a table
test.each([
  ['big integers', typed('application/json', '{ "id": 9007199254740993,\n "n": 1.10 }'), json('{"id":9007199254740993,"n":1.10}')],
  ['a byte order mark', typed('application/vnd.x+json', '\ufeff[1]'), json('[1]')],
  ['JSON labelled as HTML', typed('text/html', '{"a": 1}'), json('{"a":1}')],
  ['JSON with no label', typed('', '[1]'), json('[1]')],
  ['digits as text', typed('text/plain', '007'), text('007')],
  ['invalid JSON', typed('application/json', 'Warning: {"a":'), text('Warning: {"a":')],
  ['JSON that is cut off', typed('application/json', '[{"a":1},'), { ...text('[{"a":1},'), meta: { notes: [expect.stringContaining('incomplete')] } }],
  ['JSON lines', typed('application/x-ndjson', '{}\n{}\n'), json('[{},{}]')],
  ['windows-1252', typed('text/plain; charset="windows-1252"', latin1('\x80 \xe9')), text('€ é')],
  ['Latin-1 JSON', typed('application/json;charset=ISO-8859-1', latin1('"a\xf1o"')), json('"año"')],
  ['Shift_JIS', typed('text/csv; charset=Shift_JIS', latin1('\x93\xfa\x96\x7b')), text('日本')],
  ['big-endian UTF-16', typed('text/csv; charset=utf-16', Buffer.from('\ufeffé', 'utf16le').swap16()), text('é')],
  ['an XML declaration', typed('text/xml', latin1('<?xml version="1.0" encoding="latin1"?>\xe9')), text('<?xml version="1.0" encoding="latin1"?>é')],
  ['an unknown charset', typed('text/plain; charset=none', 'é'), text('é')],
  ['text in no declared charset', typed('text/csv', latin1('\xe9')), { ...bytes(latin1('\xe9'), 'text/csv'), meta: { notes: [expect.stringContaining('"charset"')] } }],
  ['UTF-8 labelled as ASCII', typed('text/plain; charset=us-ascii', 'é'), text('é')],
  ['a replacement character that was sent', typed('application/json', '"\ufffd"'), json('"\ufffd"')],
  ['an image', typed('Image/PNG; q=1', 'PNG'), bytes('PNG', 'image/png')],
  ['audio', typed('audio/mpeg', 'ID3'), bytes('ID3', 'audio/mpeg')],
  ['an archive', typed('application/zip', 'PK\0'), bytes('PK\0', 'application/zip')],
  ['a download that holds JSON', typed('application/octet-stream', '{ }'), bytes('{ }', 'application/octet-stream')],
  ['204', { status: 204, body: '' }, { ...json('null'), meta: { status: 204 } }],
  ['an empty 201', { status: 201, body: '', headers: { 'content-encoding': 'gzip' } }, { ...json('null'), meta: { status: 201 } }],
])('%s', async (_, reply, result) => {
  expect(await (await rig('GET /x', { respond: () => reply })).call()).toEqual(result);
});

test.each([
  ['text/plain', 'text/plain', text('{ }')],
  ['application/json', 'application/octet-stream', json('{ }')],
])('where the document promises %s, JSON labelled %s', async (accept, type, result) => {
  const { call, requests } = await rig('GET /x', { accept, respond: () => typed(type, '{ }') });
  expect([await call(), requests[0].headers.accept]).toEqual([result, accept]);
});

test.each([
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
  ['deflate', deflateSync],
  ['Deflate', deflateRawSync],
  ['gzip, br', (body) => brotliCompressSync(gzipSync(body))],
  ['identity', (body) => body],
])('compressed as %s', async (coding, compress) => {
  const respond = ({ url }) => ({
    status: Number(url.slice(1)),
    headers: { 'content-encoding': coding },
    body: compress('["é"]'),
  });
  const { call, failure } = await rig('GET /{status}', {
    parameters: [{ in: 'path', name: 'status' }],
    respond,
  });
  expect(await call({ status: 200 })).toEqual(json('["é"]'));
  expect(await failure({ status: 409 })).toMatchObject({
    code: 'api_error',
    apiStatus: 409,
    message: 'The API answered 409 Conflict: ["é"]',
  });
});

describe('charsets', () => {
  const JOSE = latin1('{"name":"Jos\xe9 \x80"}');
  const api = { charset: 'ISO-8859-1' };

  test.each(['application/json', 'application/json; charset=utf-8', 'text/html'])(
    'Latin-1 JSON labelled %s is an error that names the setting, and is read with it',
    async (type) => {
      const respond = () => typed(type, JOSE);
      expect((await (await rig('GET /x', { respond })).failure()).message).toMatch(
        /not valid UTF-8.*"charset"/,
      );
      expect(await (await rig('GET /x', { respond, api })).call()).toEqual(
        json('{"name":"José €"}'),
      );
    },
  );

  test("a reply's own charset wins over the setting, and a file is left alone", async () => {
    const respond = inTurn(typed('text/plain; charset=utf-8', 'é'), typed('application/pdf', JOSE));
    const { call } = await rig('GET /x', { respond, api });
    expect([await call(), await call()]).toEqual([text('é'), bytes(JOSE, 'application/pdf')]);
  });

  test('a write whose reply cannot be read was still done', async () => {
    const respond = () => typed('text/plain; charset=Shift_JIS', latin1('\x93'));
    expect((await (await rig('POST /x', { respond })).failure()).message).toMatch(
      /not valid SHIFT_JIS.*write was done/s,
    );
  });

  test.each([
    [{}, 'Jos%E9'],
    [api, 'José'],
  ])("an error's body with %j", async (api, shown) => {
    const respond = () => typed('application/json', JOSE, { status: 400 });
    expect((await (await rig('GET /x', { respond, api })).failure()).message).toContain(shown);
  });
});

describe('as data', () => {
  const read = (reply, type, body) => rig('GET /x', { reply, respond: () => typed(type, body) });
  const [csv, xml] = [{ format: 'csv' }, { format: 'xml' }];

  // biome-ignore format: a table
  test.each([
    [csv, 'text/csv', '\ufeffid,name\r\n007,"a ""b"",\nc"\r\n', [{ id: '007', name: 'a "b",\nc' }]],
    [csv, 'application/octet-stream', 'id;price\n1;2,5\n2;3,75\n', [{ id: '1', price: '2,5' }, { id: '2', price: '3,75' }]],
    [csv, 'text/csv', 'a,a,a_2\n1,2,3', [{ a: '1', a_3: '2', a_2: '3' }]],
    [csv, 'text/csv', 'note\nx\n\ny\n', [{ note: 'x' }, { note: '' }, { note: 'y' }]],
    [{ ...csv, delimiter: ':' }, 'text/plain', 'a:b,c\n1:2,3', [{ a: '1', 'b,c': '2,3' }]],
    [csv, 'text/csv', 'id,name\n', []],
    [csv, 'text/html', '{"response":"NOK"}', { response: 'NOK' }],
    [xml, 'text/xml', '<r n="01">\n <a> x &amp; &#233;</a><a><![CDATA[<y>]]></a><b c="1">t</b><e/></r>', { r: { '@n': '01', a: [' x & é', '<y>'], b: { '@c': '1', '#text': 't' }, e: '' } }],
    [{ ...xml, lists: ['a'] }, 'application/xml', '<r><a>1</a></r>', { r: { a: ['1'] } }],
    [xml, 'text/xml', '<r><__proto__>1</__proto__><toString/></r>', JSON.parse('{"r":{"__proto__":"1","toString":""}}')],
    [{ format: 'lines' }, 'application/json', '{"a":1}\r\n\n{"a":2}', [{ a: 1 }, { a: 2 }]],
    [undefined, 'application/json-seq', '\x1e{"a":\n1}\n\x1e2\n', [{ a: 1 }, 2]],
    [undefined, 'text/event-stream', ': hi\n\nevent: a\nid: 1\ndata: {"n":\ndata: 1}\n\ndata: [DONE]\n\n', [{ event: 'a', id: '1', data: { n: 1 } }, { data: '[DONE]' }]],
  ])('%j %s %j', async (reply, type, body, data) => {
    expect(getData(await (await read(reply, type, body)).call())).toEqual(data);
  });

  test.each([999, 1000, 2500])('%i rows of CSV with line breaks in their values', async (count) => {
    const rows = Array.from({ length: count }, (_, id) => ({ id: `${id}`, note: `a\r\n"${id}"` }));
    const lines = rows.map(({ id }) => `${id},"a\r\n""${id}"""\r\n`);
    const { call } = await read(csv, 'text/csv', `id,note\r\n${lines.join('')}`);
    expect(getData(await call())).toEqual(rows);
  });

  test.each([
    [csv, 'text/csv', 'a,b\n1,2\n3', 'row 3 has 1 values'],
    [csv, 'text/csv', 'a,b\n1,"2', 'unterminated'],
    [csv, 'text/html', '<!DOCTYPE html>\n<p>Sign in', 'an HTML page'],
    [csv, 'text/csv', latin1('a\n\xe9'), '"charset"'],
    [xml, 'text/xml', '<r><a>1</a>', 'not the XML'],
    [xml, 'text/xml', '<!DOCTYPE r [<!ENTITY e "x">]><r>&e;</r>', 'not the XML'],
    [undefined, 'application/x-ndjson', '1\n{"a"', 'Item 2'],
    [xml, 'text/xml', '<a>'.repeat(600), 'levels deep'],
  ])('%j %s %j is refused', async (reply, type, body, why) => {
    expect((await (await read(reply, type, body)).failure()).message).toContain(why);
  });
});

test('a 5 MB reply comes through unchanged', async () => {
  const body = JSON.stringify(
    Array.from({ length: 100_000 }, (_, id) => ({ id, name: 'é'.repeat(15) })),
  );
  expect(
    toJsonText(await (await rig('GET /x', { respond: () => ({ body }) })).call()) === body,
  ).toBe(true);
});

describe('a web page', () => {
  const PAGE = '<!DOCTYPE html><html><title>Sign in</title></html>';
  const FORM = '<html><input name="p" type="password"></html>';
  const accept = 'application/json';
  const imported = { capability: { imported: true } };

  test.each([
    ['GET', { accept }, 'text/html', PAGE, undefined],
    ['GET', { accept }, 'application/json', PAGE, undefined],
    ['POST', { accept }, 'text/html; charset=utf-8', PAGE, 'unknown'],
    ['DELETE', imported, 'text/html', PAGE, 'unknown'],
    ['GET', imported, 'text/html', FORM, undefined],
    ['GET', { accept: 'application/xml' }, 'text/html', PAGE, undefined],
    ['GET', { accept: 'application/pdf' }, 'text/html', PAGE, undefined],
    ['POST', { accept }, 'text/plain', PAGE, 'unknown'],
    ['POST', { accept }, 'text/html', 'Please <a href="/in">sign in</a>', 'unknown'],
    ['POST', { reply: { format: 'xml' } }, 'text/html', PAGE, 'unknown'],
  ])('for %s with %j, labelled %s, is a failure', async (method, options, type, page, outcome) => {
    const { failure } = await rig(`${method} /x`, { ...options, respond: () => typed(type, page) });
    const { code, message, writeOutcome } = await failure();
    expect([code, writeOutcome, message]).toEqual([
      'api_error',
      outcome,
      expect.stringMatching(/(web|HTML) page/),
    ]);
  });

  test('after a redirect is no proof of a write', async () => {
    const respond = inTurn({ status: 303, headers: { location: '/in' } }, typed('text/html', PAGE));
    const { failure } = await rig('POST /x', { accept, respond });
    expect((await failure()).writeOutcome).toBe('unknown');
  });

  test.each([
    [{ accept: 'text/html' }, 'text/html'],
    [{ accept }, 'text/plain'],
    [{ accept: 'application/octet-stream' }, 'text/html'],
    [imported, 'text/html'],
    [{}, 'text/html'],
  ])('with %j, labelled %s, is text', async (options, type) => {
    const { call } = await rig('GET /x', { ...options, respond: () => typed(type, PAGE) });
    expect(await call()).toEqual(text(PAGE));
  });
});

test('304 answers only a read that has a condition', async () => {
  const { call, failure } = await rig('GET /x', {
    parameters: [{ in: 'header', name: 'If-None-Match', argument: 'version' }],
    respond: () => ({ status: 304, headers: { etag: '"v1"' } }),
  });
  expect(await call({ version: '"v1"' })).toMatchObject({
    data: null,
    meta: {
      status: 304,
      headers: { etag: '"v1"' },
      notes: [expect.stringContaining('not changed')],
    },
  });
  expect((await failure()).apiStatus).toBe(304);
});

test('a long XML reply is read in slices, and comes out whole', async () => {
  const rows = Array.from({ length: 20_000 }, (_, id) => ({ '@id': `${id}`, name: `😀 & ${id}` }));
  const body = `<r>${rows.map((row) => `<row id="${row['@id']}"><name>😀 &amp; ${row['@id']}</name></row>`).join('\r\n')}</r>`;
  expect([...readXml(body)].length).toBeGreaterThan(10);
  const { call } = await rig('GET /x', { reply: { format: 'xml' }, respond: () => ({ body }) });
  expect(getData(await call())).toEqual({ r: { row: rows } });
});
