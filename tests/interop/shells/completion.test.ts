import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { shellWord } from '../../../runtime/cli/shell-word.js';
import { startShop } from '../../cli/shop.js';
import { writeFiles } from '../../support/project.js';
import { debianProgram, runProgram } from '../programs.js';
import { openTerminal } from './terminal.js';

const SET_UP = {
  bash: 'eval "$(shop completion bash)"',
  zsh: 'eval "$(shop completion zsh)"',
  fish: 'shop completion fish | source',
};

let shop: Awaited<ReturnType<typeof startShop>>;
beforeAll(async () => {
  shop = await startShop();
  writeFiles(shop.project, { 'photos/cat.png': 'cat', 'odd $(touch ran).png': 'odd' });
});
afterAll(() => shop.api.close());

describe.for(Object.keys(SET_UP))('%s', (shell) => {
  let terminal: Awaited<ReturnType<typeof openTerminal>>;
  beforeAll(async () => {
    terminal = await openTerminal(shell, shop.project, shop.env);
    terminal.type(SET_UP[shell], 'Enter');
  });
  afterAll(() => terminal.close());

  test.for([
    ['back', 'back-office'],
    ['stock pi', 'stock picture'],
    ['-o json stock item cr', '-o json stock item create'],
    ['--output y', '--output yaml'],
    ['stock item get task:1 --dr', 'stock item get task:1 --dry-run'],
    ['stock item create --no-e', 'stock item create --no-enabled'],
    ['stock item list --state=so', 'stock item list --state=sold'],
    ['stock item list --state on', 'stock item list --state on\\ hold'],
    ['stock picture create --picture @photos/c', 'stock picture create --picture @photos/cat.png'],
    ['mcp config open', 'mcp config opencode'],
    ['help sto', 'help stock'],
  ])('completes %s', async ([typed, completed]) => {
    await terminal.clear();
    terminal.type(`shop ${typed}`, 'Tab');
    await terminal.shows(`> shop ${completed}`);
  });

  test("a folder's name takes no space after it, and a candidate is never run", async () => {
    await terminal.clear();
    terminal.type('shop stock picture create --picture @ph', 'Tab');
    await terminal.shows('@photos/');
    terminal.type('c', 'Tab');
    await terminal.shows('@photos/cat.png');
    await terminal.clear();
    terminal.type('shop stock picture create --picture @od', 'Tab');
    await terminal.shows('.png');
    terminal.type('', 'Enter');
    await terminal.shows('/pictures');
    expect(shop.api.requests.at(-1).body.toString()).toContain('filename="odd $(touch ran).png"');
    expect(existsSync(join(shop.project, 'ran'))).toBe(false);
  });

  test("reads an example's words back unchanged", async () => {
    const words = [
      "it's",
      'a\\\\b\\',
      '$(x) `y` *',
      '{"a":"b"}',
      '',
      '=x',
      '~',
      '%self',
      'two\nlines',
      '@a/b.c',
    ];
    const { stdout } = await runProgram(debianProgram(shell), [
      '-c',
      `printf '%s\\0' ${words.map(shellWord).join(' ')}`,
    ]);
    expect(stdout.split('\0').slice(0, -1)).toEqual(words);
  });
});
