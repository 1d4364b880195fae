// Runs the example that each command's help ends with, as a shell would.
import { execFile } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { pathWith } from '../cli/shop.js';
import { ENTRY as NOTERP, startSite } from '../noterp/site.js';
import { cleanEnv, ROOT } from '../support/project.js';
import { cli, ENTRY, newStore, TASK_COLUMNS } from './synapse.js';

const commandsOf = (app) =>
  JSON.parse(readFileSync(join(ROOT, 'generated', app, 'capabilities.json'), 'utf8'))
    .capabilities.filter(({ exposed }) => exposed)
    .map(({ cli }) => cli);

async function runExample(app, entry, command, env) {
  const script = `eval "$(${app} ${command} --help | tail -n 1) --yes"`;
  const { stdout } = await promisify(execFile)('sh', ['-c', script], {
    env: cleanEnv({ ...env, PATH: pathWith(app, entry) }),
  });
  return JSON.parse(stdout);
}

const seeded = newStore();
beforeAll(async () => {
  await cli(
    seeded,
    'database',
    'table',
    'create',
    'tasks',
    '--columns',
    JSON.stringify(TASK_COLUMNS),
  );
  await cli(
    seeded,
    'database',
    'row',
    'create',
    'tasks',
    '--data',
    '{"title":"Plan","status":"open"}',
  );
  await cli(
    seeded,
    'scheduler',
    'task',
    'create',
    '--capability',
    'database.table.list',
    '--interval-seconds',
    '60',
  );
});

test.concurrent.for(commandsOf('synapse'))('synapse %s', async (command) => {
  const store = newStore();
  if (command !== 'database table create')
    cpSync(seeded.SYNAPSE_DATA_DIR, store.SYNAPSE_DATA_DIR, { recursive: true });
  expect(await runExample('synapse', ENTRY, command, store)).toBeTypeOf('object');
});

test.for(commandsOf('noterp'))('noterp %s', async (command) => {
  const site = await startSite();
  await runExample('noterp', NOTERP, command, site.env);
  expect(site.calls()).toHaveLength(1);
});
