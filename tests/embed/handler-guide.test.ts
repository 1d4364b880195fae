// docs/handlers.md, as a reader would follow it.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf, filesOf, readPage, runLines } from '../support/manual.js';
import { ROOT, runNode, scratchProject } from '../support/project.js';

const page = readPage('docs/handlers.md');
const sources = [...blocksOf(page, 'ts'), ...blocksOf(page, 'js')].map((block) =>
  /^\/\/ (\S+)\n(.*)/s.exec(block).slice(1),
);

test("the guide's handler compiles, and its test passes", async () => {
  const cwd = scratchProject({
    ...Object.fromEntries([...filesOf(page), ...sources]),
    'manifests/shop/app.yaml': 'name: shop\nversion: 1.0.0\n',
    'package.json': { type: 'module' },
    'tsconfig.json': {
      extends: join(ROOT, 'tsconfig.json'),
      compilerOptions: { incremental: false, tsBuildInfoFile: null },
      include: ['domains/order/index.ts'],
    },
  });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  const commands = page.match(/(?<=`)(npx capsmith|node --test) [^`]+/g);
  expect(await runLines(commands.join('\n'), cwd)).toMatch(/pass 1\n. fail 0/);
  const compiled = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
  expect(compiled).toMatchObject({ code: 0, stdout: '' });
});
