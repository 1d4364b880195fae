// Runs the examples of docs/cli.md and the service example of docs/embedding.md in order, on one store.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { blocksOf, readPage } from '../support/manual.js';
import { BEARER, startServer } from '../support/mcp.js';
import { cleanEnv, ROOT, runNode, scratchProject, writeFiles } from '../support/project.js';
import { pathWith } from './shop.js';

const MANUAL = readPage('docs/cli.md');
const SYNAPSE = join(ROOT, 'build', 'synapse');
const commands = blocksOf(MANUAL, 'console').flatMap((block) => block.split(/^\$ /m).slice(1));

const cwd = scratchProject();
const store = { SYNAPSE_DATA_DIR: join(cwd, 'data') };
let server: Awaited<ReturnType<typeof startServer>>;
beforeAll(async () => {
  server = await startServer(join(SYNAPSE, 'main.mjs'), store);
});
afterAll(() => server.stop());

test.for(commands.map((text) => /^(.*?)\n(.*)$/s.exec(text).slice(1)))(
  '%s',
  async ([command, shown]) => {
    const env = cleanEnv({
      ...store,
      PATH: pathWith('synapse', join(SYNAPSE, 'main.mjs')),
      ORIGIN: server.origin,
      MCP_BEARER_TOKEN: BEARER,
    });
    const printed = await new Promise((resolve) =>
      execFile('sh', ['-c', `exec 2>&1; ${command}`], { cwd, env }, (_, stdout) => resolve(stdout)),
    );
    expect(printed.trimEnd()).toBe(shown.trimEnd());
  },
);

test('the service example prints what its comments say, and ends without close()', async () => {
  const [program] = blocksOf(readPage('docs/embedding.md'), 'js');
  writeFiles(cwd, { 'example.mjs': program });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(SYNAPSE, join(cwd, 'node_modules', 'synapse'), 'junction');
  const stdout = [...program.matchAll(/\/\/ (.*\n)/g)].map(([, line]) => line).join('');
  expect(await runNode(['example.mjs'], { cwd, env: store })).toEqual({
    code: 0,
    stdout,
    stderr: '',
  });
});
