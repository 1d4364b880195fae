import { expect, test } from 'vitest';
import { printLock } from '../../generator/import/lock.js';
import { writeFiles } from '../support/project.js';
import {
  argumentsOf,
  byEndpoint,
  documentOf,
  importOf,
  json,
  load,
  object,
  projectOf,
  query,
} from './documents.js';

const OPERATIONS = {
  'GET /orders': { tags: ['Orders'], parameters: [query('q'), query('page_size')] },
  'PUT /orders/{id}': { tags: ['Orders'], requestBody: json(object({ id: {} })) },
  'DELETE /orders/{id}': { tags: ['Orders'] },
  'GET /admin/users': { tags: ['Admin'] },
};
const LOCK = printLock({ main: (await importOf(OPERATIONS)).lock() });
const curate = (yaml) =>
  load(projectOf(OPERATIONS, yaml, { 'manifests/shop/names.lock.json': LOCK }));

test.each([
  ['include: [{ tag: admin }]', ['admin.user.list']],
  ['include: [{ method: get }]', ['admin.user.list', 'order.order.list']],
  ['include: [{ path: "/orders/{order}" }]', ['order.order.delete', 'order.order.update']],
  [
    'include: [{ tag: Orders, method: GET }, { id: "*.delete" }]',
    ['order.order.delete', 'order.order.list'],
  ],
  ['exclude: [{ path: /orders* }]', ['admin.user.list']],
  ['include: [{ id: order.* }]\n  exclude: [{ path: /*/* }]', ['order.order.list']],
  [
    'include: [{ id: sale.* }]\n  operations: { order.order.list: { id: sale.order.list } }',
    ['sale.order.list'],
  ],
])('%s', async (yaml, ids) =>
  expect((await curate(`  ${yaml}\n`)).map(({ id }) => id)).toEqual(ids),
);

test('arguments are renamed by wire name or by derived name, and may swap', async () => {
  const found = byEndpoint(
    await curate(
      '  operations:\n    GET /orders: { arguments: { page_size: limit } }\n    put /orders/{x}: { arguments: { id: bodyId, bodyId: id } }\n',
    ),
  );
  expect(argumentsOf(found['GET /orders'])).toEqual(['q', 'limit']);
  expect(found['PUT /orders/{id}'].signature).toMatchObject({
    positional: ['bodyId'],
    endpoint: { parameters: [{ in: 'path', argument: 'bodyId' }, { argument: 'id' }] },
  });
});

test('an approval is for one operation, so one that is added later starts hidden', async () => {
  const root = projectOf(
    OPERATIONS,
    '  operations:\n    order.order.delete: { approved: Orders can be restored. }\n',
  );
  await load(root);
  writeFiles(root, {
    'openapi.json': documentOf({ 'DELETE /old/orders/{id}': { tags: ['Orders'] }, ...OPERATIONS }),
  });
  expect(byEndpoint(await load(root))).toMatchObject({
    'DELETE /orders/{id}': { exposed: true, exposureReason: 'Orders can be restored.' },
    'DELETE /old/orders/{id}': { exposed: false },
  });
  writeFiles(root, {
    'openapi.json': documentOf({ 'DELETE /old/orders/{id}': { tags: ['Orders'] } }),
  });
  await expect(load(root)).rejects.toThrow(
    'DELETE /orders/{id} is no longer in it, so remove this entry',
  );
});

test.each([
  [
    'include: [{ tag: Ordres }]',
    /app.yaml:5:\d+: No operation has the tag "Ordres". Did you mean "Orders"/,
  ],
  ['exclude: [{ path: /admin/user }]', /:5:\d+: .*Did you mean "\/admin\/users"/],
  ['exclude: [{ tag: Admin, method: PUT }]', /:5:\d+: No operation fits all the keys/],
  [
    'operations:\n    order.order.lst: { exposed: false }',
    /:6:\d+: .*Did you mean "order.order.list"/,
  ],
  ['operations:\n    GET /order: { exposed: false }', /:6:\d+: .*Did you mean "GET \/orders"/],
  [
    'operations:\n    GET /orders: { title: A }\n    order.order.list: { title: B }',
    /:7:\d+: .*same operation/,
  ],
  [
    'operations:\n    GET /orders: { id: a.b.list }\n    a.b.list: { title: B }',
    /:7:\d+: .*under "GET \/orders"/,
  ],
  ['operations:\n    GET /orders: { id: admin.user.list }', /admin.user.list is also declared/],
  ['operations:\n    GET /orders: { id: mcp.order.list }', /:6:\d+: .*reserved/],
  [`operations:\n    GET /orders: { id: a.${'b'.repeat(60)}.list }`, /:6:\d+: .*64/],
  [
    'operations:\n    GET /orders: { arguments: { pagesize: n } }',
    /:6:\d+: .*Did you mean "pageSize"/,
  ],
  ['operations:\n    GET /orders: { arguments: { q: page_size } }', /:6:\d+: .*--page-size/],
  ['operations:\n    GET /orders: { arguments: { q: action } }', /:6:\d+: .*action API/],
  [
    'operations:\n    GET /orders: { fixed: { pageSize: 5 } }',
    /:6:\d+: .*Did you mean "page_size"/,
  ],
  ['operations:\n    GET /orders: { positional: [query] }', /:6:\d+: .*not an argument/],
  ['fixed: { page_sise: 5 }', /:5:\d+: .*Did you mean "page_size"/],
  ['paging: [{ style: offset, argument: pageSise }]', /:5:\d+: .*Did you mean "pageSize"/],
])('%s is an error', async (yaml, message) => {
  await expect(curate(`  ${yaml}\n`)).rejects.toThrow(message);
});
