import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf, readPage, runLines } from '../support/manual.js';
import { runNode, scratchProject } from '../support/project.js';

const PROGRAM = `import { createService } from 'hello';
const hello = createService();
console.log(await hello.helloGreetingGet({ name: 'Ada' }));
await hello.close();`;

test("the manual's examples run", async () => {
  const cwd = scratchProject();
  const page = readPage('docs/generating.md');
  const output = await runLines(blocksOf(page, 'sh')[0], cwd);
  expect(JSON.parse(output)).toEqual({ greeting: 'Hello, Ada!' });

  cpSync(join(cwd, 'build/hello'), join(cwd, 'node_modules/hello'), { recursive: true });
  expect((await runNode(['--input-type=module', '-e', PROGRAM], { cwd })).stdout).toContain(
    'Hello, Ada!',
  );
});
