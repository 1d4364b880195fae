// Synapse on a scratch store: in this process through its service, or as the built app.
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { createService } from '../../generated/synapse/service.js';
import { ROOT, runNode, scratchProject } from '../support/project.js';

export const ENTRY = join(ROOT, 'build/synapse/main.mjs');

export const TASK_COLUMNS = [
  { name: 'title', type: 'text' },
  { name: 'status', type: 'choice', choices: ['open', 'done'] },
  { name: 'points', type: 'integer' },
];

export const newStore = (more = {}) => ({ SYNAPSE_DATA_DIR: scratchProject(), ...more });

/** A service that is closed when the test ends. */
export function openSynapse(env = newStore()) {
  const app = createService({ env, access: 'high' });
  onTestFinished(() => app.close());
  const rows = async (tableName, more = {}) =>
    (await app.databaseRowList({ tableName, ...more })).rows;
  const execute = (sql, params = undefined) => app.databaseSqlExecute({ sql, params });
  const read = async (sql, params = undefined) => (await app.databaseSqlRead({ sql, params })).rows;
  return { app, env, rows, execute, read };
}

/** With a table named tasks, which holds `data`. */
export async function openTasks(data = [], env = newStore(), columns = TASK_COLUMNS) {
  const synapse = openSynapse(env);
  await synapse.app.databaseTableCreate({ tableName: 'tasks', columns });
  if (data.length > 0) await synapse.app.databaseRowsCreate({ tableName: 'tasks', data });
  return synapse;
}

export async function expectRefusal(call, code, message = /./) {
  const error = await call.then(
    (answer) => expect.unreachable(`answered ${JSON.stringify(answer)}`),
    (thrown) => thrown,
  );
  expect({ code: error.code, message: error.message }).toEqual({
    code,
    message: expect.stringMatching(message),
  });
}

/** Runs the built CLI, and gives its data. */
export async function cli(env, ...words) {
  const { code, stdout, stderr } = await runNode([ENTRY, ...words], { env });
  if (code !== 0) throw new Error(`synapse ${words.join(' ')} exited with ${code}: ${stderr}`);
  return JSON.parse(stdout);
}
