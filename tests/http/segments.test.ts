import { expect, onTestFinished, test } from 'vitest';
import { Runtime } from '../../runtime/runtime.js';
import { documentOf, loadShop, mistakesIn } from '../manifest/app.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/plugins.js';

const get = (name, more = {}) => ({
  get: { parameters: [{ name, in: 'path', required: true, schema: { type: 'string', ...more } }] },
});
const files = {
  'manifests/shop/api.json': documentOf({
    '/files/{path}': get('path'),
    '/files/private/{+rest}': get('rest'),
    '/files/{+path}:history': get('path'),
    '/v1/{+name}': get('name'),
    '/v1/{secret}': get('secret', { pattern: 'projects/[^/]+/secrets/[^/]+' }),
  }),
};
const app = `api:
  openapi: api.json
  exclude: [{path: /files/private/*}]
  operations:
    GET /files/{path}: {id: shop.file.get, multiSegment: [path]}
    GET /files/{+path}:history: {exposed: false}
    GET /v1/{secret}: {exposed: false}
    GET /v1/{+name}: {id: shop.resource.get}`;

/** Gives the path that goes out, or the error. */
async function shopOf(parts) {
  const api = await mockApi();
  const runtime = new Runtime(declareApp(await loadShop(parts)), { BASE_URL: api.origin });
  onTestFinished(() => runtime.close());
  return (id, given) =>
    runtime.call({ id, arguments: given, caller: runtime.localCaller, surface: 'mcp' }).then(
      () => api.requests.at(-1).url,
      ({ message }) => message,
    );
}

test('a value that spans segments cannot reach a hidden or excluded operation', async () => {
  const call = await shopOf({ app, files });
  for (const path of ['private/a', 'Private/a/b/c', 'a:history', 'a/b/c:history'])
    expect(await call('shop.file.get', { path })).toContain('something else');
  expect(await call('shop.resource.get', { name: 'projects/a/secrets/b' })).toContain(
    'something else',
  );
  for (const path of ['private', 'a/private/b', 'a/history'])
    expect(await call('shop.file.get', { path })).toBe(`/files/${path}`);
  expect(await call('shop.resource.get', { name: 'projects/a/topics/b' })).toBe(
    '/v1/projects/a/topics/b',
  );
});

test('a hand-written endpoint spans segments by its template or by a rule', async () => {
  const call = await shopOf({
    app: 'api: {rules: [{match: {method: GET}, multiSegment: [key]}]}',
    shop: `shop.page.get: {description: Read a page., endpoint: "GET /wiki/{+slug}"}
shop.blob.get: {description: Read a blob., endpoint: "GET /blobs/{key}"}`,
  });
  expect(await call('shop.page.get', { slug: 'a/b' })).toBe('/wiki/a/b');
  expect(await call('shop.blob.get', { key: 'a/b' })).toBe('/blobs/a/b');
});

test('multiSegment must name a placeholder', async () => {
  expect(await mistakesIn({ app: app.replace('[path]', '[pth]'), files })).toEqual([
    expect.stringContaining('The path has no {pth}. Did you mean "path"?'),
  ]);
});

test('an argument keeps the name that a lock gave to its placeholder as it was spelled', async () => {
  const entry = { id: 'shop.resource.get', arguments: { 'path +name': 'resource' } };
  const lock = { version: 1, apis: { main: { 'GET /v1/{+name}': entry } } };
  const call = await shopOf({ app, files: { ...files, 'manifests/shop/names.lock.json': lock } });
  expect(await call('shop.resource.get', { resource: 'a/b' })).toBe('/v1/a/b');
});
