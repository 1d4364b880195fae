import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf, readPage, runLines } from '../support/manual.js';
import { runNode, scratchProject } from '../support/project.js';

test("the manual's examples run", async () => {
  const cwd = scratchProject();
  const page = readPage('docs/generating.md');
  const output = await runLines(blocksOf(page, 'sh')[0], cwd);
  expect(JSON.parse(output)).toEqual({ greeting: 'Hello, Ada!' });

  cpSync(join(cwd, 'build/hello'), join(cwd, 'node_modules/hello'), { recursive: true });
  expect(
    (await runNode(['--input-type=module', '-e', blocksOf(page, 'js')[0]], { cwd })).stdout,
  ).toContain('Hello, Ada!');
});
