import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { rig } from './rig.js';

const typed = (type, body, more = {}) => ({ headers: { 'content-type': type }, body, ...more });
const json = (text) => ({ kind: 'json', text });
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
  ['JSON lines', typed('application/x-ndjson', '{}\n{}\n'), text('{}\n{}\n')],
  ['windows-1252', typed('text/plain; charset="windows-1252"', latin1('\x80 \xe9')), text('€ é')],
  ['Latin-1 JSON', typed('application/json;charset=ISO-8859-1', latin1('"a\xf1o"')), json('"año"')],
  ['Shift_JIS', typed('text/csv; charset=Shift_JIS', latin1('\x93\xfa\x96\x7b')), text('日本')],
  ['big-endian UTF-16', typed('text/csv; charset=utf-16', Buffer.from('\ufeffé', 'utf16le').swap16()), text('é')],
  ['an XML declaration', typed('text/xml', latin1('<?xml version="1.0" encoding="latin1"?>\xe9')), text('<?xml version="1.0" encoding="latin1"?>é')],
  ['an unknown charset', typed('text/plain; charset=none', 'é'), text('é')],
  ['text in no declared charset', typed('text/csv', latin1('\xe9')), bytes(latin1('\xe9'), 'text/csv')],
  ['an image', typed('Image/PNG; q=1', 'PNG'), bytes('PNG', 'image/png')],
  ['audio', typed('audio/mpeg', 'ID3'), bytes('ID3', 'audio/mpeg')],
  ['an archive', typed('application/zip', 'PK\0'), bytes('PK\0', 'application/zip')],
  ['a download that holds JSON', typed('application/octet-stream', '{ }'), bytes('{ }', 'application/octet-stream')],
  ['204', { status: 204, body: '' }, json('null')],
  ['an empty 201', { status: 201, body: '', headers: { 'content-encoding': 'gzip' } }, json('null')],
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

test.each([
  ['<?page=1>; rel="prev", <?ids=1,2>; title="a, b"; rel="next last"', '/x?ids=1,2'],
  [['</a>; rel=first', '</b>; REL=NEXT'], '/b'],
  ['</next>; rel="prev"', undefined],
  ['next page', undefined],
])('Link: %s', async (link, next) => {
  const { call, origin } = await rig('GET /x', { respond: () => ({ headers: { link } }) });
  expect((await call()).nextUrl).toBe(next && origin + next);
});

test('a 5 MB reply comes through unchanged', async () => {
  const body = JSON.stringify(
    Array.from({ length: 100_000 }, (_, id) => ({ id, name: 'é'.repeat(15) })),
  );
  expect((await (await rig('GET /x', { respond: () => ({ body }) })).call()).text === body).toBe(
    true,
  );
});
