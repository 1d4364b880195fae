// A signal that arrives while `generate` is writing.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CAPSMITH, capsmith, runNode, scratchProject } from '../support/project.js';
import { SHOP } from './shop.js';

/** Sends the process `signal` as soon as it has staged its first file. */
const signalOnWrite = (signal) => `import fs from 'node:fs';
  import { syncBuiltinESMExports } from 'node:module';
  const write = fs.writeFileSync;
  let isSent = false;
  fs.writeFileSync = (file, ...rest) => {
    write(file, ...rest);
    if (String(file).endsWith('.tmp') && !isSent) isSent = process.kill(process.pid, '${signal}');
  };
  syncBuiltinESMExports();`;

async function interrupted(signal) {
  const cwd = scratchProject({ ...SHOP, 'hook.mjs': signalOnWrite(signal) });
  await runNode(['--import', './hook.mjs', CAPSMITH, 'generate'], { cwd });
  return {
    cwd,
    staged: () => readdirSync(cwd, { recursive: true }).filter((file) => file.endsWith('.tmp')),
  };
}

test.concurrent('Ctrl-C waits until every file is in place', async () => {
  const { cwd, staged } = await interrupted('SIGINT');
  expect([staged(), (await capsmith(cwd, 'generate', '--check')).code]).toEqual([[], 0]);
});

test.concurrent('what a killed run staged is removed by the next', async () => {
  const { cwd, staged } = await interrupted('SIGKILL');
  expect(staged()).toHaveLength(1);
  await capsmith(cwd, 'generate');
  expect(staged()).toEqual([]);
});
