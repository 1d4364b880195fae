// A small project, and ways to look at what was generated in it.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { read } from '../support/project.js';

export const SHOP = {
  'manifests/shop/app.yaml': 'name: shop\nversion: 1.2.0\ndescription: A shop.\napi: {}\n',
  'manifests/shop/sales.yaml': `domain: sales
description: Orders.
capabilities:
  sales.order.get:
    description: Get one order.
    endpoint: GET /orders/{id}
    input:
      id: { type: string, required: true }
  sales.order.create:
    description: Place an order.
    endpoint: POST /orders
    input:
      item: { type: string, required: true }
  sales.order.delete:
    description: Remove an order for good.
    endpoint: DELETE /orders/{id}
    input:
      id: { type: string, required: true }
`,
  'manifests/shop/stock.yaml': `domain: stock
capabilities:
  stock.item.list:
    description: List the items.
    endpoint: GET /items
`,
};

export function edit(folder, path, from, to) {
  const text = read(folder, path);
  if (!text.includes(from)) throw new Error(`${path} does not hold ${from}`);
  writeFileSync(join(folder, path), text.replace(from, to));
}

/** Every file under `folder`, by its path from there. */
export function snapshot(folder) {
  const entries = existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true })
    : [];
  const paths = entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  return Object.fromEntries(
    paths.sort().map((path) => [path.replaceAll('\\', '/'), read(folder, path)]),
  );
}

export const documentOf = (paths, schemas = {}) => ({
  openapi: '3.1.0',
  info: { title: 'Sample', version: '1' },
  paths,
  components: { schemas },
});

export const replying = (schema, type = 'application/json') => ({
  200: { description: 'Done.', content: { [type]: { schema } } },
});
