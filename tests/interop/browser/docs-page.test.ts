// The page that `capsmith docs` writes, in Chromium.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SHOP_FILES } from '../../cli/shop.js';
import { capsmith, scratchProject } from '../../support/project.js';
import { debianProgram, npmPackages } from '../programs.js';

const MARKUP = `</p></details><img src=x onerror="window.ran=1"><script>window.ran=1</script> &amp; {{name}} '"`;
const BULK = 1200;
/** The shop's own capabilities, and the one with markup. */
const TOTAL = BULK + 13;

const bulk = Array.from({ length: BULK }, (_, index) => [
  `bulk.thing${index}.get`,
  {
    description: `Show thing ${index}.`,
    endpoint: `GET /things/${index}`,
    input: Object.fromEntries(
      [...'abcdefgh'].map((name) => [name, { type: 'string', description: `The ${name} of it.` }]),
    ),
  },
]);
const marked = {
  description: `Café menu. ${MARKUP}`,
  title: MARKUP.slice(0, 50),
  endpoint: 'GET /menu',
  input: { kind: { type: 'string', required: true, description: MARKUP, enum: [MARKUP] } },
};

let browser: { close(): Promise<void>; newPage() };
let page: ReturnType<typeof browser.newPage>;
let address: string;
const [requests, complaints] = [[], []];

beforeAll(async () => {
  npmPackages(fileURLToPath(new URL('.', import.meta.url)));
  const project = scratchProject({
    ...SHOP_FILES,
    'manifests/shop/bulk.yaml': { domain: 'bulk', capabilities: Object.fromEntries(bulk) },
    'manifests/shop/marked.yaml': {
      domain: 'marked',
      description: MARKUP,
      capabilities: { 'marked.menu.get': marked },
    },
  });
  expect(await capsmith(project, 'docs', 'shop')).toMatchObject({ code: 0 });
  const file = readdirSync(project, { recursive: true }).find((name) => name.endsWith('.html'));
  address = pathToFileURL(join(project, file)).href;
  const { chromium } = await import('playwright-core');
  browser = await chromium.launch({
    executablePath: debianProgram('chromium'),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND'],
  });
  page = await browser.newPage();
  page.on('request', (request) => requests.push(request.url()));
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  await page.goto(address);
});
afterAll(() => browser?.close());

async function shownWith({ text = '', domain = '', access = '', risk = '' }) {
  await page.getByLabel('Search').fill(text);
  for (const [name, value] of Object.entries({ domain, access, risk }))
    await page.selectOption(`[name=${name}]`, value);
  return page.$$eval('details', (rows) =>
    rows.filter((row) => row.checkVisibility()).map((row) => row.id),
  );
}

test.for([
  [{ risk: 'high' }, ['back_office.job.execute']],
  [{ access: 'hidden' }, ['stock.shelf.delete']],
  [{ access: 'destructive' }, ['stock.item.delete', 'stock.shelf.delete']],
  [{ domain: 'stock', access: 'write', text: 'PICTURE' }, ['stock.picture.create']],
  [{ domain: 'marked', access: 'read', risk: 'normal' }, ['marked.menu.get']],
  [{ text: '/things/1199' }, ['bulk.thing1199.get']],
  [{ text: 'menu cafe' }, ['marked.menu.get']],
  [{ text: 'stock_item_get' }, ['stock.item.get']],
  [{ text: 'where-json' }, ['stock.item.create']],
  [{ domain: 'bulk', risk: 'high' }, []],
])('filters by %j', async ([filters, ids]) => {
  expect(await shownWith(filters)).toEqual(ids);
  expect(await page.textContent('output')).toBe(`${ids.length} of ${TOTAL}`);
  expect(await page.isVisible('#nothing')).toBe(ids.length === 0);
});

test('a row opens to its arguments and its call on each of its surfaces', async () => {
  expect(await shownWith({})).toHaveLength(TOTAL);
  const row = (id) => page.locator(`[id="${id}"]`);
  await row('stock.item.get').locator('summary').click();
  expect(await row('stock.item.get').locator('tr').last().innerText()).toMatch(
    /itemId required\s+--item-id\s+integer/,
  );
  expect(await row('stock.item.get').locator('dd').allInnerTexts()).toEqual([
    '{"name":"stock_item_get","arguments":{"shelf":"SHELF","itemId":1}}',
    'shop stock item get SHELF 1',
    expect.stringContaining(`'{"action":"stock.item.get","shelf":"SHELF","itemId":1}'`),
    'await service.stockItemGet({"shelf":"SHELF","itemId":1});',
  ]);
  expect(await row('stock.secret_price.get').locator('dt').allTextContents()).toEqual(['MCP tool']);
  expect(await row('stock.shelf.delete').locator('dt').count()).toBe(0);
});

test('markup stays text, and the page loads nothing', async () => {
  await page.goto(`${address}#marked.menu.get`);
  const row = page.locator('[id="marked.menu.get"]');
  await row.locator('.description').waitFor();
  expect(await row.locator('.description').textContent()).toBe(marked.description);
  expect(await row.locator('kbd').textContent()).toBe(MARKUP);
  expect(
    await page.evaluate(() => [window.ran, document.images.length, document.scripts.length]),
  ).toEqual([undefined, 0, 1]);
  expect({ requests, complaints }).toEqual({ requests: [address], complaints: [] });
});
