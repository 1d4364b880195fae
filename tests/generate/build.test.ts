import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startApi } from '../support/api.js';
import { connect, startServer, textOf } from '../support/mcp.js';
import {
  buildApp,
  CAPSMITH,
  capsmith,
  ROOT,
  read,
  runNode,
  scratchProject,
  writeFiles,
} from '../support/project.js';
import { documentOf, edit, replying, SHOP, snapshot } from './shop.js';

const api = await startApi(({ url }) => ({ json: { url } }));
const env = { BASE_URL: api.origin };
afterAll(api.close);

const HANDLED = {
  'manifests/desk/app.yaml': 'name: desk\nversion: 1.0.0\n',
  'manifests/desk/note.yaml':
    'domain: note\ncapabilities:\n  note.text.get: { description: Get the text., handler: true }\n',
};

describe.concurrent('a built app', () => {
  let project = '';
  let copy = '';
  beforeAll(async () => {
    project = scratchProject(SHOP);
    await buildApp(project, 'shop');
    copy = join(scratchProject(), 'node_modules', 'shop');
    cpSync(join(project, 'build/shop'), copy, { recursive: true });
  });

  test('serves when it is copied alone', async () => {
    const client = await connect(join(copy, 'main.mjs'), { env });
    const tools = await client.tools();
    expect(tools.map(({ name }) => name)).toEqual([
      'sales_order_create',
      'sales_order_get',
      'stock_item_list',
    ]);
    expect(tools[1]).toMatchObject({
      title: expect.any(String),
      annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true },
    });
    expect(textOf(await client.call('sales_order_get', { id: '7' }))).toBe('{"url":"/orders/7"}');
  });

  test('holds no path of the machine that built it', () => {
    const files = readdirSync(copy, { recursive: true }).filter((file) =>
      /\.(?:[cm]js|json)$/.test(file),
    );
    const places = [relative(project, ROOT).replaceAll('\\', '/'), ROOT, project];
    expect(
      files.filter((file) => places.some((place) => read(copy, file).includes(place))),
    ).toEqual([]);
  });

  test('runs through a link to its bin', async () => {
    const { bin } = JSON.parse(read(copy, 'package.json'));
    const link = join(scratchProject(), 'shop');
    symlinkSync(join(copy, bin.shop), link);
    expect(read(copy, bin.shop)).toMatch(/^#!\/usr\/bin\/env node\n/);
    expect(
      JSON.parse((await runNode([link, 'sales', 'order', 'get', '8'], { env })).stdout),
    ).toEqual({ url: '/orders/8' });
  });

  test('has a service that can be imported by name', async () => {
    const script = `import { createService, CapsmithError } from 'shop';
      const shop = createService();
      console.log(JSON.stringify([await shop.stockItemList(), await shop.salesOrderGet({}).catch((error) => error instanceof CapsmithError)]));
      await shop.close();`;
    const { stdout } = await runNode(['--input-type=module', '-e', script], {
      cwd: join(copy, '../..'),
      env,
    });
    expect(JSON.parse(stdout)).toEqual([{ url: '/items' }, true]);
  });

  test('can be required from CommonJS', async () => {
    const script = `const shop = require('shop').createService();
      shop.stockItemList().then(({ url }) => console.log(url)).finally(() => shop.close());`;
    const { stdout } = await runNode(['-e', script], { cwd: join(copy, '../..'), env });
    expect(stdout).toBe('/items\n');
  });

  test('answers as its OpenAPI document says', async () => {
    const document = JSON.parse(read(project, 'build/shop/actions.openapi.json'));
    const ajv = new Ajv2020({ strict: false }).addSchema(document, 'document');
    const fits = (part, value) =>
      ajv.validate(`document#/paths/~1api/post/${part}/content/application~1json/schema`, value);
    const server = await startServer(join(copy, 'main.mjs'), env);
    for (const [request, isValid] of [
      [{ action: 'sales.order.get', id: '7' }, true],
      [{ action: 'sales.order.get' }, false],
      [{ action: 'sales.order.get', id: '7', other: 1 }, false],
      [{ action: 'sales.order.delete', id: '7' }, false],
    ]) {
      const response = await server.post('/api', request);
      expect([fits('requestBody', request), response.ok]).toEqual([isValid, isValid]);
      expect(fits(`responses/${response.ok ? 200 : 'default'}`, await response.json())).toBe(true);
    }
  });

  test('keeps no trace of what the manifest has since hidden, and leaves other files alone', async () => {
    const folder = scratchProject({ ...snapshot(project), 'build/shop/notes.txt': 'mine' });
    edit(
      folder,
      'manifests/shop/sales.yaml',
      'Place an order.',
      'Place an order.\n    exposed: false',
    );
    expect((await capsmith(folder, 'build')).stderr).toContain('out of date');
    const built = snapshot(join(folder, 'build'));
    expect(Object.keys(built).filter((path) => /sales.?order.?create/i.test(built[path]))).toEqual(
      [],
    );
    expect(built['shop/notes.txt']).toBe('mine');
  });

  test("leaves a handler's packages outside, and names one that is missing", async () => {
    const folder = scratchProject(HANDLED);
    writeFiles(folder, {
      'domains/note/index.ts':
        "import text from '@acme/text';\nexport default () => ({ handlers: { noteTextGet: () => ({ text }) } });",
    });
    expect((await capsmith(folder, 'build')).stderr).toMatch(
      /domains\/note\/index\.ts:1:\d+: .*npm install @acme\/text/,
    );
    expect(existsSync(join(folder, 'build'))).toBe(false);

    const installed = {
      'package.json': { name: '@acme/text', version: '2.1.0' },
      'index.js': 'module.exports = "before"',
    };
    writeFiles(join(folder, 'node_modules/@acme/text'), installed);
    await capsmith(folder, 'build');
    edit(folder, 'node_modules/@acme/text/index.js', 'before', 'after');
    expect(
      JSON.parse(
        (await runNode([join(folder, 'build/desk/main.mjs'), 'note', 'text', 'get'])).stdout,
      ),
    ).toEqual({ text: 'after' });
    expect(JSON.parse(read(folder, 'build/desk/package.json'))).toMatchObject({
      version: '1.0.0',
      dependencies: { '@acme/text': '^2.1.0' },
    });
  });
});

describe.concurrent('serve', () => {
  const operation = { responses: replying({}) };
  const files = {
    'api.json': documentOf({ '/pets': { get: operation, delete: operation } }),
    '.env': 'MCP_ACCESS=read',
  };

  test('hides what is destructive, reads ENV_FILE, and writes nothing', async () => {
    const cwd = scratchProject({ ...files, 'chosen.env': `BASE_URL=${api.origin}` });
    const before = snapshot(cwd);
    const client = await connect([CAPSMITH, 'serve', 'api.json'], {
      cwd,
      env: { ENV_FILE: 'chosen.env' },
    });
    const tools = await client.tools();
    expect(tools).toHaveLength(1);
    expect(textOf(await client.call(tools[0].name))).toBe('{"url":"/pets"}');
    expect(snapshot(cwd)).toEqual(before);
  });

  test("exposes it on request, whatever the working folder's .env says", async () => {
    const client = await connect([CAPSMITH, 'serve', 'api.json', '--allow-destructive'], {
      cwd: scratchProject(files),
      env,
    });
    expect(await client.tools()).toHaveLength(2);
  });
});
