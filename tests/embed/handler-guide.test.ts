// docs/testing-handlers.md, as a reader would follow it.
import { expect, test } from 'vitest';
import { blocksOf, filesOf, readPage, runLines } from '../support/manual.js';
import { scratchProject } from '../support/project.js';

const page = readPage('docs/testing-handlers.md');
const sources = [...blocksOf(page, 'ts'), ...blocksOf(page, 'js')].map((block) =>
  /^\/\/ (\S+)\n(.*)/s.exec(block).slice(1),
);

test("the guide's tests pass", async () => {
  const cwd = scratchProject(Object.fromEntries([...filesOf(page), ...sources]));
  expect(await runLines(blocksOf(page, 'sh')[0], cwd)).toMatch(/pass 2\n. fail 0/);
});
