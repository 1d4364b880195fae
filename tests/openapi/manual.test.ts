import { expect, test } from 'vitest';
import { loadApp } from '../../generator/load/load.js';
import { filesOf, readPage } from '../support/manual.js';
import { scratchProject } from '../support/project.js';

test("the manual's overlay hides and describes", async () => {
  const page = readPage('docs/openapi.md');
  const [overlays] = /overlays: [^`]+/.exec(page);
  const files = {
    ...Object.fromEntries(filesOf(page)),
    'manifests/shop/app.yaml': `name: shop\nversion: 1.0.0\napi: { openapi: documents/shop.yaml, ${overlays} }`,
  };
  const shop = {
    openapi: '3.1.0',
    paths: { '/orders': { get: {}, post: { 'x-internal': true } } },
  };
  const { domains } = await loadApp(
    scratchProject({ ...files, 'manifests/shop/documents/shop.yaml': shop }),
    'shop',
  );
  expect(domains.flatMap(({ capabilities }) => capabilities)).toMatchObject([
    { title: 'List the open orders' },
  ]);
});
