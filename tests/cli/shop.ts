// A small app with every kind of argument and result, and the loopback API behind it.
import { chmodSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { startApi } from '../support/api.js';
import { buildApp, scratchProject, writeFiles } from '../support/project.js';

export const TOKEN = 'shop-secret-4f9a1c77';
export const PICTURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0x00, 0xff]);

const APP = `
name: shop
version: 1.2.3
description: A shop for tests.
api:
  auth:
    token: { type: bearer, variable: TOKEN }
`;

const STOCK = `
domain: stock
description: Things for sale.
capabilities:
  stock.item.list:
    description: List the items.
    endpoint: GET /items
    paging: { style: page, argument: page, first: 1, items: rows }
    input:
      page: integer
      state: { type: string, enum: [open, on hold, sold], description: Which items to list. }
      enabled: boolean
      sort: string
  stock.item.get:
    description: Show one item.
    endpoint: GET /shelves/{shelf}/items/{itemId}
    input:
      shelf: { type: string, required: true }
      itemId: { type: integer, format: int64, required: true }
  stock.item.create:
    description: Add an item.
    endpoint: POST /items
    mutates: true
    aliases: { where: where-json }
    input:
      code: string
      count: { type: integer, format: int64 }
      price: number
      enabled: boolean
      note: { type: [string, 'null'] }
      weight: { type: [number, 'null'] }
      colour: { enum: [red, blue, null] }
      tags: { type: array, items: { type: string } }
      sizes: { type: array, items: { type: integer } }
      parts: { type: array, items: { type: object, properties: { name: { type: string } } } }
      params: { type: array, items: { type: [string, number, 'null'] } }
      milestone: { anyOf: [{ type: string }, { type: integer }] }
      owners: { anyOf: [{ type: string }, { type: array, items: { type: string } }] }
      labels: { anyOf: [{ type: array, items: { type: string } }, { type: string, enum: [''] }] }
      where: { type: object }
      anything: { description: Any value. }
  stock.item.delete:
    description: Remove an item.
    endpoint: DELETE /items/{itemId}
    mutates: true
    approved: Clerks remove sold items.
    input:
      itemId: { type: integer, required: true }
  stock.shelf.delete:
    description: Remove a shelf.
    endpoint: DELETE /shelves
    mutates: true
  stock.secret_price.get:
    description: For agents alone.
    endpoint: GET /prices
    surfaces: [mcp]
  stock.picture.get:
    description: Fetch the picture.
    endpoint: GET /picture
  stock.picture.create:
    description: Upload pictures.
    endpoint: POST /pictures
    mutates: true
    contentType: multipart/form-data
    input:
      picture: { type: file, required: true }
      caption: string
  stock.reply.get:
    description: Answer with what is asked for.
    endpoint: GET /reply
    input: { text: string, mediaType: string, status: integer }
  stock.slow_report.get:
    description: Never answers.
    endpoint: GET /slow
`;

const OPERATIONS = `
domain: back_office
description: Jobs for operators.
capabilities:
  back_office.job.execute:
    description: Run a job whose arguments are named like the app's flags.
    endpoint: POST /jobs
    mutates: true
    risk: high
    input: { help: boolean, version: string, 'yes': boolean, dryRun: boolean, output: string, all: boolean, jmespath: string }
`;

const AGENTS = `
domain: agent_only
capabilities:
  agent_only.hint.get: { description: A hint., endpoint: GET /hint, surfaces: [mcp] }
`;

export const SHOP_FILES = {
  'manifests/shop/app.yaml': APP,
  'manifests/shop/stock.yaml': STOCK,
  'manifests/shop/back_office.yaml': OPERATIONS,
  'manifests/shop/agent_only.yaml': AGENTS,
};

const PAGES = [
  '[{"id":1,"name":"Tea"},{"id":2,"name":"抹茶"}]',
  '[{"id":9007199254740993,"name":"Cocoa"}]',
];

/** A write is answered with its own body, so a command's output shows what went out. */
export function answer({ method, url, body, headers }) {
  const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
  const asked = Object.fromEntries(searchParams);
  if (pathname === '/slow') return undefined;
  if (pathname === '/picture') return { headers: { 'content-type': 'image/png' }, body: PICTURE };
  if (pathname === '/reply')
    return {
      status: Number(asked.status ?? 200),
      headers: { 'content-type': asked.mediaType ?? 'application/json' },
      body: asked.text,
    };
  if (method === 'GET' && pathname === '/items')
    return { body: `{"rows":${PAGES[(asked.page ?? 1) - 1] ?? '[]'},"total":3}` };
  return headers['content-type'] === 'application/json' ? { body } : { json: { method, url } };
}

/** `env.PATH` finds the app as `shop`, as it would once linked. */
export async function startShop(respond = answer) {
  const project = scratchProject(SHOP_FILES);
  const [entry, api] = await Promise.all([buildApp(project, 'shop'), startApi(respond)]);
  return {
    project,
    entry,
    api,
    env: { BASE_URL: api.origin, TOKEN, PATH: pathWith('shop', entry) },
  };
}

export function pathWith(name, entry) {
  const bin = scratchProject();
  writeFiles(bin, { [name]: `#!/bin/sh\nexec node '${entry}' "$@"\n` });
  chmodSync(join(bin, name), 0o755);
  return [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
}
