// Generated code says each thing once, and means by it what a build and `serve` mean.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { declareCatalog } from '../../generator/declare/catalog.js';
import { compactCapability, expandCapability } from '../../generator/declare/declaration.js';
import { loadApp } from '../../generator/load/load.js';
import { startApi } from '../support/api.js';
import { capsmith, scratchProject, writeFiles } from '../support/project.js';
import { linkToolkit, typeErrors } from '../support/typecheck.js';
import { documentOf, edit, replying, snapshot } from './shop.js';

const api = await startApi(({ url }) => ({ json: { url } }));
afterAll(api.close);

const string = { type: 'string' };
const shared = (name) => ({ $ref: `#/components/parameters/${name}` });
const ADDRESS = { type: 'object', properties: { town: { ...string, description: 'The town.' } } };

function createDocument(change = (_) => {}) {
  const document = documentOf(
    {
      '/shops/{shop_id}/orders': {
        get: {
          summary: 'List the orders',
          description: 'Newest first.',
          parameters: [shared('shop'), shared('state'), { name: 'v', in: 'query', schema: string }],
          responses: replying({}),
        },
        post: {
          summary: 'Place an order',
          parameters: [shared('shop')],
          requestBody: {
            content: {
              'application/json': {
                schema: { properties: { to: { $ref: '#/components/schemas/Address' } } },
              },
            },
          },
          responses: replying({}),
        },
      },
      '/shops/{shop_id}/refunds': {
        get: {
          summary: 'List the refunds',
          parameters: [shared('shop'), shared('state')],
          responses: replying({}),
        },
      },
    },
    { Address: ADDRESS },
  );
  document.components.parameters = {
    shop: {
      name: 'shop_id',
      in: 'path',
      required: true,
      description: 'Which shop.',
      schema: string,
    },
    state: { name: 'state', in: 'query', description: 'How far along.', schema: string },
  };
  change(document.paths);
  return document;
}

let folder = '';
beforeAll(async () => {
  folder = scratchProject({
    'package.json': { type: 'module' },
    'api.json': createDocument(),
    'manifests/shop/app.yaml': `name: shop
version: 1.0.0
api:
  openapi: ../../api.json
  fixed: { v: "2" }
  operations:
    GET /shops/{shop_id}/orders: { id: sales.order.list, aliases: { state: status } }
    POST /shops/{shop_id}/orders: { id: sales.order.create }
    GET /shops/{shop_id}/refunds: { id: sales.refund.list }
`,
  });
  expect(await capsmith(folder, 'generate')).toMatchObject({ code: 0 });
});

const load = (name, root = folder) =>
  import(pathToFileURL(join(root, `generated/shop/${name}.ts`)).href);

test('each description is declared once', () => {
  const { 'types.ts': types, ...others } = snapshot(join(folder, 'generated/shop'));
  const count = (text, words) => text.split(words).length - 1;
  for (const words of ['Which shop.', 'How far along.', 'The town.'])
    expect([count(Object.values(others).join(), words), count(types, words)], words).toEqual([
      1, 1,
    ]);
  expect(count(Object.values(others).join(), 'Newest first.')).toBe(1);
});

test('the modules give what a build stores', async () => {
  const { sales } = (await load('app')).app.domains;
  const stored = declareCatalog(await loadApp(folder, 'shop')).domains.sales;
  expect(await sales.tools()).toEqual(await stored.tools());
  expect(await sales.commands()).toEqual(await stored.commands());
  const declared = await sales.capabilities();
  expect(declared.map(({ title, description, keywords, ...capability }) => capability)).toEqual(
    await stored.capabilities(),
  );
});

test('the routes are those of a build, hidden ones and spanning values included', async () => {
  const project = scratchProject(snapshot(folder));
  edit(
    project,
    'manifests/shop/app.yaml',
    'sales.order.create',
    'sales.order.create, exposed: false',
  );
  edit(project, 'manifests/shop/app.yaml', 'refund.list', 'refund.list, multiSegment: [shop_id]');
  expect(await capsmith(project, 'generate')).toMatchObject({ code: 0 });
  const sorted = async (app) => (await app.routes()).map((route) => JSON.stringify(route)).sort();
  const routes = await sorted((await load('app', project)).app);
  expect(routes).toEqual(await sorted(declareCatalog(await loadApp(project, 'shop'))));
  expect(routes).toHaveLength(3);
});

test('a declaration loses nothing, whatever the order of its parameters', () => {
  const names = fc.shuffledSubarray(['a', 'b', '7', '__proto__', 'constructor']);
  const property = fc.property(names, names, fc.nat(5), fc.string(), (given, sent, at, words) => {
    const parameters = sent
      .filter((name) => given.includes(name))
      .map((argument) => ({ in: 'query', name: argument === 'b' ? '' : argument, argument }))
      .toSpliced(at, 0, { in: 'header', name: 'v', fixed: { value: 1 } });
    const capability = {
      id: 'a.b.get',
      title: 'Get',
      description: ['Get', `Get\n\n${words}`, words][at % 3],
      ...{ mutates: false, risk: 'normal', destructive: false, idempotent: true },
      endpoint: { api: 'main', method: 'GET', path: '/', parameters },
      input: {
        type: 'object',
        properties: Object.fromEntries(given.map((name) => [name, string])),
      },
    };
    expect(expandCapability('a.b.get', compactCapability(capability))).toEqual(capability);
  });
  fc.assert(property, { seed: 1 });
});

test('it runs unbuilt, with search, and exports the error that it throws', async () => {
  const { createService, createTools, CapsmithError } = await load('index');
  const env = { BASE_URL: api.origin, MCP_TOOLS: 'search' };
  const service = createService({ env });
  expect(await service.salesOrderList({ shopId: '7', state: 'new' })).toEqual({
    url: '/shops/7/orders?v=2&state=new',
  });
  await expect(service.salesOrderList({})).rejects.toBeInstanceOf(CapsmithError);
  await service.close();

  const tools = await createTools({ env });
  const search = tools.find(({ name }) => name === 'catalog_capability_search');
  expect(JSON.stringify(await search.execute({ query: 'refunds' }))).toContain('sales.refund.list');
});

test('a shared parameter keeps its type, and whether it is required', async () => {
  const project = scratchProject({
    ...snapshot(folder),
    'use.ts': `import { CapsmithError, createService } from './generated/shop/index.js';
      const shop = createService();
      shop.salesRefundList({ shopId: '7' }).catch((error) => error instanceof CapsmithError);
      shop.salesOrderCreate({ shopId: '7', to: { town: 'Leeds' } });
      // @ts-expect-error the shop is missing
      shop.salesRefundList({ state: 'new' });
      // @ts-expect-error it takes no state
      shop.salesOrderCreate({ shopId: '7', state: 'new' });`,
  });
  linkToolkit(project);
  expect(await typeErrors(project, undefined, { noUnusedLocals: true })).toBe('');
});

test('the others that share a parameter stay as they are when one drops or renames it', async () => {
  const project = scratchProject(snapshot(folder));
  const dropState = (paths) => paths['/shops/{shop_id}/orders'].get.parameters.splice(1, 1);
  writeFiles(project, { 'api.json': createDocument(dropState) });
  edit(
    project,
    'manifests/shop/app.yaml',
    'aliases: { state: status }',
    'arguments: { shopId: store }',
  );
  expect(await capsmith(project, 'generate')).toMatchObject({ code: 0 });
  const [before, after] = [folder, project].map((each) => snapshot(join(each, 'generated/shop')));
  const withoutOrderList = (text) =>
    text
      .replace(/^ {2}"sales\.order\.list": \{\n.*?^ {2}\},\n/ms, '')
      .replace(/^export type SalesOrderListInput .*?\n\n/ms, '')
      .replace(/^.*sales\.order\.list.*\n/gm, '');
  expect(after).not.toEqual(before);
  for (const path of Object.keys(after))
    expect(withoutOrderList(after[path]), path).toBe(withoutOrderList(before[path]));
});
