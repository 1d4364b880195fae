import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterEach, expect, test, vi } from 'vitest';
import { newStore, openTasks, TASK_COLUMNS } from './synapse.js';

const tableName = 'tasks';
const start = Date.now();
const setDay = (day) => void vi.spyOn(Date, 'now').mockReturnValue(start + day * 86_400_000);
afterEach(() => void vi.restoreAllMocks());

const idsOf = async (app, more = {}) => {
  const { rows, total } = await app.databaseLogList(more);
  expect(total).toBe(rows.length);
  return rows.map(({ id }) => id);
};

test('it keeps all that a row held, however long, and the overview stays short', async () => {
  const title = 'x'.repeat(100_000);
  const { app } = await openTasks([{ title }, { title }]);
  await app.databaseRowUpdate({ tableName, rowId: 1, data: { title: 'short' } });
  await app.databaseRowDelete({ tableName, rowId: 2 });
  const { rows } = await app.databaseLogList({ limit: 2 });
  expect(rows.map(({ details }) => details.before.title)).toEqual([title, title]);
  expect(JSON.stringify(await app.databaseOverviewGet()).length).toBeLessThan(2000);
});

test('it follows a table through renames, and does not pass to the next of its name', async () => {
  const { app, execute } = await openTasks([{}]);
  await app.databaseTableRename({ tableName, newName: 'Äpfel' });
  expect(await idsOf(app, { tableName })).toEqual([3, 2, 1]);
  await app.databaseTableCreate({ tableName, columns: TASK_COLUMNS });
  await app.databaseTableRename({ tableName: 'äpfel', newName: 'ÄPFEL' });
  await execute('ALTER TABLE "ÄPFEL" RENAME TO chores');
  await app.databaseRowCreate({ tableName: 'chores', data: {} });
  expect(await idsOf(app, { tableName: 'CHORES' })).toEqual([7, 6, 5, 3, 2, 1]);
  expect(await idsOf(app, { tableName })).toEqual([4]);
  const page = await app.databaseLogList({ tableName: 'chores', offset: 2, limit: 2 });
  expect(page).toMatchObject({ rows: [{ id: 5 }, { id: 3 }], total: 6 });

  await app.databaseTableDelete({ tableName: 'chores' });
  await app.databaseTableRename({ tableName, newName: 'chores' });
  expect(await idsOf(app, { tableName: 'chores' })).toEqual([9, 8, 7, 6, 5, 4, 3, 2, 1]);
});

test.each([
  [{}, 90],
  [{ SYNAPSE_LOG_DAYS: '400' }, 400],
])('with %j it keeps an entry for %i days, and says how many are gone', async (env, days) => {
  const { app } = await openTasks([{}], newStore(env));
  const write = () => app.databaseRowCreate({ tableName, data: {} });
  setDay(days - 1);
  await write();
  expect(await idsOf(app)).toEqual([3, 2, 1]);
  setDay(days + 1);
  await write();
  expect(await idsOf(app)).toEqual([4, 3]);
  expect(await app.databaseLogList({ offset: 1 })).toMatchObject({ rows: [{ id: 3 }], expired: 2 });
  setDay(days * 3);
  await write();
  expect(await idsOf(app, { tableName })).toEqual([5]);
});

test('a backlog of expired entries goes a little with each write', async () => {
  const { app, env } = await openTasks();
  const log = new Sqlite(join(env.SYNAPSE_DATA_DIR, 'changes.db'));
  const copy = `INSERT INTO entry SELECT NULL, counter, time, caller, capability, tableName,
    foldedName, affected, details FROM entry`;
  log.exec(Array(8).fill(copy).join(';')).close();
  setDay(91);
  const totals = [];
  for (const _ of [1, 2, 3]) {
    await app.databaseRowCreate({ tableName, data: {} });
    totals.push((await app.databaseLogList()).total);
  }
  expect(totals).toEqual([157, 58, 3]);
});
