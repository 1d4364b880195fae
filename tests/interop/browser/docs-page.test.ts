// The page that `capsmith docs` writes, in Chromium.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SHOP_FILES } from '../../cli/shop.js';
import { buildApp, capsmith, scratchProject } from '../../support/project.js';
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

const operation = (summary, more = {}) => ({
  summary,
  responses: {
    200: {
      description: 'OK',
      content: {
        'application/json': {
          schema: { properties: { salary: { type: 'number' }, password: { type: 'string' } } },
        },
      },
    },
  },
  ...more,
});
const body = (properties) => ({
  requestBody: { content: { 'application/json': { schema: { type: 'object', properties } } } },
});
const parameters = [{ name: 'index', in: 'path', required: true, schema: { type: 'integer' } }];
const merging = body({
  mergeWhenChecksSucceed: { type: 'boolean', description: 'Postpones until everything succeeds.' },
});
const FORGE_FILES = {
  'package.json': { type: 'module' },
  'openapi.json': {
    openapi: '3.1.0',
    info: { title: 'Forge', version: '1' },
    paths: {
      '/pulls': {
        get: operation('List pull requests'),
        post: operation('Create a pull request', body({ size: { type: 'integer' } })),
      },
      '/pulls/{index}': {
        parameters,
        patch: operation('Update a pull request'),
        delete: operation('Delete a pull request'),
      },
      '/pulls/{index}/merge': { parameters, post: operation('Merge a pull request', merging) },
      '/labels': { get: operation('List labels'), post: operation('Create a label') },
    },
  },
  'manifests/forge/app.yaml': {
    name: 'forge',
    version: '1.0.0',
    api: {
      openapi: '../../openapi.json',
      operations: {
        'GET /pulls': { id: 'code.pull.list', withhold: ['salary'] },
        'POST /pulls': { id: 'code.pull.create' },
        'PATCH /pulls/{index}': { id: 'code.pull.update' },
        'DELETE /pulls/{index}': { id: 'code.pull.delete' },
        'POST /pulls/{index}/merge': { id: 'code.pull.merge' },
        'GET /labels': { id: 'code.label.list' },
        'POST /labels': { id: 'code.label.create' },
      },
    },
  },
  'manifests/forge/app.policy.yaml': {
    groups: { maintainers: ['ada', MARKUP] },
    allow: [
      { id: 'code.pull.create', when: { size: { maximum: 50 } }, limit: { calls: 5, per: 'day' } },
      { id: 'code.pull.update', callers: ['group:maintainers'], reason: MARKUP },
    ],
    deny: [
      { id: 'code.label.list', reason: 'Labels are private.' },
      { id: 'code.pull.*', mutates: true, callers: ['group:guests'] },
    ],
  },
};

async function writePage(project, name) {
  const { code, stderr } = await capsmith(project, 'docs', name);
  expect(code, stderr).toBe(0);
  return pathToFileURL(join(project, `build/${name}/docs.html`)).href;
}

let browser: { close(): Promise<void>; newPage(options?) };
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
  address = await writePage(project, 'shop');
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

const listShown = (page) =>
  page.$$eval('main details', (rows) =>
    rows.filter((row) => row.checkVisibility()).map((row) => row.id),
  );

async function shownWith({ text = '', verdict = '', domain = '', access = '', risk = '' }) {
  await page.check(`[name=verdict][value="${verdict}"]`);
  await page.getByLabel('Search').fill(text);
  for (const [name, value] of Object.entries({ domain, access, risk }))
    await page.selectOption(`[name=${name}]`, value);
  return listShown(page);
}

test.for([
  [{ risk: 'high' }, ['back_office.job.execute']],
  [{ verdict: 'hidden' }, ['stock.shelf.delete']],
  [{ access: 'destructive' }, ['stock.item.delete', 'stock.shelf.delete']],
  [{ domain: 'stock', access: 'write', text: 'PICTURE' }, ['stock.picture.create']],
  [{ domain: 'marked', access: 'read', risk: 'normal' }, ['marked.menu.get']],
  [{ text: '/things/1199' }, ['bulk.thing1199.get']],
  [{ text: 'menu cafe' }, ['marked.menu.get']],
  [{ text: 'stock_item_get' }, ['stock.item.get']],
  [{ text: 'where-json' }, ['stock.item.create']],
  [{ text: 'zeppelin' }, []],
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
  expect(await row('stock.item.get').locator('dd code').allInnerTexts()).toEqual([
    '{"name":"stock_item_get","arguments":{"shelf":"SHELF","itemId":1}}',
    'node build/shop/main.mjs stock item get SHELF 1',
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
  ).toEqual([undefined, 0, 2]);
  expect({ requests, complaints }).toEqual({ requests: [address], complaints: [] });
});

test('the bar never hides the row that has the focus', async () => {
  await page.goto(address);
  await page.locator('[id="bulk.thing500.get"] summary').focus();
  for (const key of [...Array(25).fill('Shift+Tab'), ...Array(25).fill('Tab')]) {
    await page.keyboard.press(key);
    const isInView = () => {
      const { top } = document.activeElement.getBoundingClientRect();
      return top >= document.forms[0].getBoundingClientRect().bottom && top < innerHeight;
    };
    await page.waitForFunction(isInView, undefined, { timeout: 10_000 });
  }
});

test('a search from far down the page shows its first result', async () => {
  await page.locator('[id="bulk.thing900.get"] summary').focus();
  await page.getByLabel('Search').fill('show');
  const [bar, first] = [page.locator('form'), page.locator('#best details').first()];
  expect((await first.boundingBox()).y).toBeGreaterThan((await bar.boundingBox()).height);
});

describe('with a policy that has groups', () => {
  const project = scratchProject(FORGE_FILES);
  const MERGE = '[id="code.pull.merge"]';
  let forge: string;
  beforeAll(async () => {
    forge = await writePage(project, 'forge');
  });

  async function open(options = {}) {
    const page = await browser.newPage(options);
    await page.goto(forge);
    return page;
  }

  test('a closed row says its verdict, why, and what it withholds', async () => {
    const page = await open();
    const read = async (id) =>
      (await page.locator(`[id="code.${id}"] :is(.verdict, .why)`).allInnerTexts()).join(': ');
    expect(await read('pull.list')).toBe(
      'allow: It only reads.\nWithholds salary.\nWithholds from agents password.',
    );
    expect(await read('label.list')).toMatch(/^deny: Policy: deny. Labels are private/);
    expect(await read('label.create')).toMatch(/^undecided: Nobody has allowed this write/);
    expect(await read('pull.delete')).toMatch(/^hidden: No surface offers it.*method is DELETE/s);
    expect(await read('pull.merge')).toMatch(/high risk, so it waits.*says "merge"/s);
    expect(await read('pull.create')).toContain(
      'allow when size is at most 50, up to 5 calls each day.\nAny other call waits for a person.',
    );
    await page.selectOption('[name=access]', 'withholds');
    expect(await listShown(page)).not.toContain('code.pull.delete');
  });

  test('a group changes the verdicts, their counts and their filter', async () => {
    const page = await open();
    const counts = async () => (await page.innerText('fieldset')).replace(/\s+/g, ' ');
    const anyone = 'all 7 allow 1 conditional 3 ask 0 undecided 1 deny 1 hidden 1';
    expect(await counts()).toBe(anyone);
    await page.getByLabel('Group').selectOption('maintainers');
    expect(await counts()).toBe('all 7 allow 2 conditional 1 ask 1 undecided 1 deny 1 hidden 1');
    expect(await page.innerText('.group:visible')).toContain(`lists ada, ${MARKUP}.`);
    expect(await page.innerText('[id="code.pull.update"] .ruling')).toBe(
      `Policy: allow for group:maintainers. ${MARKUP}`,
    );
    await page.check('[value=deny]');
    expect(await listShown(page)).toEqual(['code.label.list']);
    // Only an entry names this group.
    await page.getByLabel('Group').selectOption('guests');
    expect(await listShown(page)).toEqual(
      ['label.list', 'pull.create', 'pull.merge', 'pull.update'].map((id) => `code.${id}`),
    );
    await page.getByLabel('Group').selectOption('');
    expect(await counts()).toBe(anyone);
    expect(await page.evaluate(() => [window.ran, document.images.length])).toEqual([undefined, 0]);
  });

  test("search is the agents', and also finds what is hidden from them", async () => {
    const page = await open();
    const all = await listShown(page);
    await page.getByLabel('Search').fill('merge pull requests');
    expect((await listShown(page))[0]).toBe('code.pull.merge');
    await page.getByLabel('Search').fill('remove a pull request');
    expect((await listShown(page))[0]).toBe('code.pull.delete');
    await page.getByLabel('Search').fill('');
    expect(await listShown(page)).toEqual(all);
  });

  test('the keyboard alone reaches and copies every call, and the command works', async () => {
    const page = await open({ permissions: ['clipboard-read', 'clipboard-write'] });
    const hasFocus = () => page.locator(`${MERGE} summary:focus`).count();
    for (let presses = 0; presses < 20 && !(await hasFocus()); presses++)
      await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    const calls = await page.locator(`${MERGE} dd code`).allTextContents();
    expect(calls).toHaveLength(4);
    for (const call of calls) {
      await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
      await page.locator('button:focus', { hasText: 'Copied' }).waitFor();
      expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(call);
    }
    await buildApp(project, 'forge');
    const env = { PATH: process.env.PATH, BASE_URL: 'http://127.0.0.1:9' };
    const output = execSync(`${calls[1]} --dry-run`, { cwd: project, env, encoding: 'utf8' });
    expect(output).toContain('/pulls/1/merge');
  });

  test('on a phone nothing is wider than the screen, and no word of an argument is broken', async () => {
    const page = await open({ viewport: { width: 320, height: 700 } });
    await page.click(`${MERGE} summary`);
    const broken = await page.locator(`${MERGE} table`).evaluate((table) => {
      const walker = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
      const words = [];
      for (let node = walker.nextNode(); node; node = walker.nextNode())
        for (const { 0: word, index } of node.data.matchAll(/\w+/g)) {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + word.length);
          if (range.getClientRects().length > 1) words.push(word);
        }
      return words;
    });
    expect(broken).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });

  test.for([
    [1280, 'light'],
    [1280, 'dark'],
    [375, 'light'],
    [375, 'dark'],
  ])('axe finds no fault at a width of %i, in %s colours', async ([width, colorScheme]) => {
    // The window is tall, since a row that is off the screen has no colours to check.
    const page = await open({ viewport: { width, height: 6000 }, colorScheme });
    await page.evaluate(
      readFileSync(new URL('node_modules/axe-core/axe.js', import.meta.url), 'utf8'),
    );
    const listFaults = () =>
      page.evaluate(async () =>
        (await axe.run()).violations.flatMap(({ id, nodes }) =>
          nodes.map(({ target, failureSummary }) => `${id} ${target} ${failureSummary}`),
        ),
      );
    expect(await listFaults()).toEqual([]);
    await page.$$eval('details', (rows) => rows.map((row) => row.toggleAttribute('open')));
    await page.getByLabel('Group').selectOption('maintainers');
    expect(await listFaults()).toEqual([]);
    await page.getByLabel('Search').fill('merge pull requests');
    expect(await listFaults()).toEqual([]);
    await page.close();
  });
});
