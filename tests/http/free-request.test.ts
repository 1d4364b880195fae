import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/app.js';
import { inTurn, keyIn } from './rig.js';

async function site(respond = undefined, api = keyIn('path', 'TOKEN')) {
  const server = await mockApi(respond);
  const input = {
    type: 'object',
    properties: { method: {}, path: {}, query: {}, body: {}, headers: {}, form: {} },
  };
  const app = declareApp([
    {
      id: 'site.request.execute',
      mutates: true,
      input,
      handler: (wanted, { request }) => request(wanted),
    },
  ]);
  Object.assign(app.apis.main, api);
  const runtime = new Runtime(app, { BASE_URL: `${server.origin}/erp`, TOKEN: 'a/secret key' });
  onTestFinished(() => runtime.close());
  const request = (path, more = {}) =>
    runtime.call({
      id: 'site.request.execute',
      arguments: { method: 'GET', path, ...more },
      caller: runtime.localCaller,
      surface: 'cli',
    });
  return { ...server, runtime, request };
}

test.each([
  ['/list/{TOKEN}', {}, '/erp/list/a%2Fsecret%20key'],
  [
    'list?t={TOKEN}&a=b c#top',
    { query: { n: [1, 2] } },
    '/erp/list?t=a%2Fsecret%20key&a=b%20c&n=1&n=2',
  ],
  ['/{4-2}/{?x={y}', { query: {} }, '/erp/%7B4-2%7D/%7B?x=%7By%7D'],
  ['@elsewhere/año/a%2Fb/..c', {}, '/erp/@elsewhere/a%C3%B1o/a%2Fb/..c'],
  ['/x?back=../y', {}, '/erp/x?back=../y'],
])('%s', async (path, more, url) => {
  const { request, requests } = await site();
  await request(path, more);
  expect(requests.map((each) => each.url)).toEqual([url]);
});

test('takes a method and a JSON body', async () => {
  const { request, requests } = await site();
  await request('/x', { method: 'patch', body: { a: null } });
  expect(requests[0]).toMatchObject({
    method: 'PATCH',
    headers: { 'content-type': 'application/json' },
    body: Buffer.from('{"a":null}'),
  });
  await expect(request('/x', { method: 'TRACE' })).rejects.toThrow('method must be');
});

test('takes headers, forms, text and files', async () => {
  const { request, requests } = await site();
  const post = async (more) => {
    await request('/x', { method: 'POST', ...more });
    const { headers, body } = requests.at(-1);
    return { ...headers, body: `${body}` };
  };
  expect(
    await post({ headers: { 'If-Match': '"7"' }, form: { a: 'b c', n: [1, 2] } }),
  ).toMatchObject({
    'if-match': '"7"',
    'content-type': 'application/x-www-form-urlencoded',
    body: 'a=b%20c&n=1&n=2',
  });
  expect(await post({ form: { scan: { base64: 'QUJD', filename: 'a.txt' } } })).toMatchObject({
    'content-type': expect.stringContaining('multipart/form-data; boundary='),
    body: expect.stringMatching(/name="scan"; filename="a.txt"\r\n.*\r\n\r\nABC\r\n/),
  });
  expect(await post({ headers: { 'content-type': 'text/xml' }, body: '<a/>' })).toMatchObject({
    'content-type': 'text/xml',
    body: '<a/>',
  });
  expect(
    await post({ headers: { 'Content-Type': 'image/png' }, body: { base64: 'QUJD' } }),
  ).toMatchObject({ 'content-type': 'image/png', body: 'ABC' });
});

test.each([
  ['/users/{id}', {}, 'the placeholder {id}'],
  ['/x', { body: {}, form: {} }, 'not both'],
  ['/x', { headers: { 'x-key': 'mine' } }, 'which this app sets itself'],
  ['/x', { headers: { 'X-Note': 'a\r\nb' } }, 'line break'],
  ['/x', { headers: { 'X-HTTP-Method-Override': 'DELETE' } }, "override the request's method"],
])('%s with %j is refused', async (path, more, message) => {
  const { request, requests } = await site(undefined, keyIn('header', 'X-Key'));
  await expect(request(path, { method: 'POST', ...more })).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

test('a path that could leave the base URL is refused', async () => {
  const { request, requests, origin } = await site();
  const paths = [
    `${origin}/x`,
    origin.slice(5),
    '..',
    '/a/../../x',
    '/%2e%2E/x',
    '/..%2fx',
    '/%252e%252e/x',
    '/..;/x',
    '/..\\x',
    '/%5c',
    '/.\t./x',
    '/．．/x',
  ];
  for (const path of paths)
    await expect(request(path), path).rejects.toMatchObject({ code: 'invalid_arguments' });
  expect(requests).toEqual([]);
});

test('whatever is sent stays under the base path, even once decoded', async () => {
  const { request, requests, origin } = await site();
  const path = fc.string({
    unit: fc.constantFrom(
      '/',
      '/',
      '.',
      '..',
      '%2e',
      '%2f',
      '%25',
      '2e',
      '\\',
      '?',
      '#',
      '@',
      ';',
      'a',
      '{TOKEN}',
      '{',
    ),
  });
  const attempt = (text) =>
    request(text).then(
      () => true,
      ({ code }) => code === 'invalid_arguments',
    );
  await fc.assert(fc.asyncProperty(path, attempt), { seed: 11, numRuns: 400 });
  expect(requests.length).toBeGreaterThan(100);
  for (const { url } of requests) {
    for (const form of [url, decodeURIComponent(url)])
      expect(new URL(form, origin).pathname).toMatch(/^\/erp(\/|$)/);
  }
});

test("neither the path's query nor `query` replaces a credential", async () => {
  const { request, requests } = await site(undefined, keyIn('query', 'key'));
  await request('/x?key=other');
  await expect(request('/x', { query: { key: 'other' } })).rejects.toThrow('sets itself');
  expect(requests.map(({ url }) => url)).toEqual(['/erp/x?key=a%2Fsecret%20key']);
});

test.each([
  ['/erp/y', 2],
  ['/erp-admin', 1],
  ['/erp/../admin', 1],
  ['/erp/..%2fadmin', 1],
])('a redirect to %s makes %i requests', async (location, count) => {
  const { request, requests } = await site(inTurn({ status: 302, headers: { location } }, {}));
  await request('/x').catch(({ message }) => expect(message).toContain('leaves the base URL'));
  expect(requests).toHaveLength(count);
});

test('the gate and the probe carry no credential, and stay on their origin', async () => {
  const other = await mockApi();
  const { runtime, origin, requests } = await site(
    inTurn({ status: 500, body: 'down' }, { status: 302, headers: { location: other.origin } }),
    {},
  );
  const client = runtime.apiClient();
  expect(await client.get(`${origin}/check`, 20_000)).toEqual({ status: 500, text: 'down' });
  await expect(client.get(`${origin}/check`, 20_000)).rejects.toThrow('not followed');
  expect(await client.probe('main')).toEqual({ address: `${origin}/erp`, status: 302 });
  expect([other.requests, requests.filter(({ headers }) => headers.authorization)]).toEqual([
    [],
    [],
  ]);
});
