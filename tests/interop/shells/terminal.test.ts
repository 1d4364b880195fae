// What the CLI does only on a terminal.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { answer, PICTURE, startShop } from '../../cli/shop.js';
import { openTerminal } from './terminal.js';

let shop: Awaited<ReturnType<typeof startShop>>;
let terminal: Awaited<ReturnType<typeof openTerminal>>;
let secondPage = Promise.resolve();

beforeAll(async () => {
  shop = await startShop(async (request) => {
    if (request.url.includes('page=2')) await secondPage;
    return answer(request);
  });
  terminal = await openTerminal('bash', shop.project, shop.env);
});
afterAll(() => {
  terminal.close();
  shop.api.close();
});
beforeEach(async () => {
  await terminal.clear();
  shop.api.requests.length = 0;
});

const enter = (command) => terminal.type(`shop ${command}; echo "exit $?"`, 'Enter');

test('shows a table, and rows too wide for one in full', async () => {
  enter('stock item list');
  await terminal.shows('rows\n  id  name\n  ──  ────\n  1   Tea\n  2   抹茶\ntotal  3\n');
  await terminal.shows('add --all.\nexit 0');
  const [left, right] = ['a'.repeat(60), 'b'.repeat(60)];
  enter(`stock reply get -o table --text '${JSON.stringify([{ left, right }])}'`);
  await terminal.shows(`\nleft   ${left}\nright  ${right}\nexit 0`);
});

test('control characters in text and JSON do not reach the terminal', async () => {
  enter("stock reply get --media-type text/plain --text $'a\\e[2Jb'");
  await terminal.shows('\na\\u001b[2Jb\nexit 0');
  enter(`stock reply get -o json --text '["\\u009b2J"]'`);
  await terminal.shows('[\n  "\\u009b2J"\n]\nexit 0');
});

test('bytes are kept in a file', async () => {
  enter('stock picture get');
  await terminal.shows('exit 0');
  expect(readFileSync(/Saved 10 bytes of image\/png to (.*)/.exec(terminal.screen())[1])).toEqual(
    PICTURE,
  );
});

test.for([
  ['stock item delete 7', ['y', 'Enter'], 'exit 0', 1],
  ['stock item delete 7', ['Enter'], 'Nothing was done.\nexit 1', 0],
  ['stock item delete 7', ['C-d'], 'Nothing was done.\nexit 1', 0],
  ['stock item delete 7', ['C-c'], /\^C\n(exit 130\n)?>$/, 0],
  ['back-office job execute --yes', ['y', 'Enter'], 'exit 0', 1],
])('%s asks, and is answered with %j', async ([command, keys, outcome, sent]) => {
  enter(command);
  await terminal.shows(/\n(itemId: 7|yes: true)\nRun it\? \[y\/N\]$/);
  expect(shop.api.requests).toEqual([]);
  terminal.type('', ...keys);
  await terminal.shows(outcome);
  expect(shop.api.requests).toHaveLength(sent);
});

test('--all shows progress, and clears it for the table', async () => {
  let release: () => void;
  secondPage = new Promise((resolve) => {
    release = resolve;
  });
  enter('stock item list --all');
  await terminal.shows('Fetching page 2 (2 items so far)');
  release();
  await terminal.shows('9007199254740993  Cocoa\nexit 0');
  expect(terminal.screen()).not.toContain('Fetching');
});

test("Ctrl-C stops a shell's loop, and not only its current command", async () => {
  terminal.type('for n in 1 2; do shop stock slow-report get; done', 'Enter');
  await vi.waitFor(() => expect(shop.api.requests).toHaveLength(1), 20_000);
  terminal.type('', 'C-c');
  await terminal.shows(/cancelled.*\n+>$/);
  expect(shop.api.requests).toHaveLength(1);
});
