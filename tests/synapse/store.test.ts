import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { openStore } from '../../domains/store.js';
import { scratchProject } from '../support/project.js';
import { cli, expectRefusal, newStore, openSynapse, openTasks } from './synapse.js';

const tableName = 'tasks';

describe('versions', () => {
  const MIGRATIONS = [
    "CREATE TABLE note (text TEXT); INSERT INTO note VALUES ('kept')",
    'ALTER TABLE note ADD COLUMN stars DEFAULT 0',
  ];
  const notesAfter = async (env, migrations) => {
    const store = await openStore(env, 'notes.db', migrations);
    const notes = store.prepare('SELECT * FROM note').all();
    store.close();
    return notes;
  };

  test('an older store is brought up to date, once, with its data', async () => {
    const env = newStore();
    expect(await notesAfter(env, MIGRATIONS.slice(0, 1))).toEqual([{ text: 'kept' }]);
    for (const _ of [1, 2])
      expect(await notesAfter(env, MIGRATIONS)).toEqual([{ text: 'kept', stars: 0 }]);
  });

  test('a migration that fails leaves the older version whole', async () => {
    const env = newStore();
    await notesAfter(env, MIGRATIONS.slice(0, 1));
    await expectRefusal(
      notesAfter(env, [...MIGRATIONS, 'DELETE FROM note; NONSENSE']),
      'misconfigured',
    );
    expect(await notesAfter(env, MIGRATIONS.slice(0, 1))).toEqual([{ text: 'kept' }]);
  });

  test.each([
    ['changes.db', 'databaseTableList'],
    ['scheduler.db', 'schedulerTaskList'],
  ])('a newer %s is refused', async (file, method) => {
    const { app, env } = openSynapse();
    new Sqlite(join(env.SYNAPSE_DATA_DIR, file)).exec('PRAGMA user_version = 99').close();
    await expectRefusal(app[method](), 'misconfigured', /schema version 99.*Upgrade Synapse/);
  });
});

test('a file that is no database is named, and left as it is', async () => {
  const { app, env } = openSynapse();
  const [file, text] = [join(env.SYNAPSE_DATA_DIR, 'data.db'), 'Not a database. '.repeat(20)];
  writeFileSync(file, text);
  await expectRefusal(app.databaseTableList(), 'misconfigured', /data\.db: file is not a database/);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test.runIf(process.platform === 'linux')(
  "the default folder is the user's data folder, and ~ is their home",
  async () => {
    const HOME = scratchProject();
    await Promise.all([
      cli({ HOME, XDG_DATA_HOME: undefined }, 'database', 'table', 'list'),
      cli({ HOME, SYNAPSE_DATA_DIR: '~/mine' }, 'database', 'table', 'list'),
    ]);
    expect(
      ['.local/share/synapse', 'mine'].map((folder) => existsSync(join(HOME, folder, 'data.db'))),
    ).toEqual([true, true]);
  },
);

test('a write waits for the lock without holding up reads', async () => {
  const { app, env } = await openTasks();
  const other = new Sqlite(join(env.SYNAPSE_DATA_DIR, 'data.db')).exec('BEGIN IMMEDIATE');
  const waiting = app.databaseRowCreate({ tableName, data: {} });
  for (const _ of [1, 2]) expect(await app.databaseRowCount({ tableName })).toEqual({ total: 0 });
  other.close();
  expect((await waiting).rowId).toBe(1);
});

test('a change that fails at its commit, after its entry was written, is not in the log', async () => {
  const { app, execute } = await openTasks();
  await execute('CREATE TABLE notes (task REFERENCES tasks DEFERRABLE INITIALLY DEFERRED)');
  const logged = async () =>
    (await app.databaseLogList()).rows.map(({ id, capability }) => `${id} ${capability}`);
  const before = await logged();
  await expectRefusal(
    app.databaseRowCreate({ tableName: 'notes', data: { task: 9 } }),
    'conflict',
    /FOREIGN KEY/,
  );
  await expectRefusal(execute('INSERT INTO notes VALUES (9)'), 'conflict', /FOREIGN KEY/);
  expect(await logged()).toEqual(before);
  await app.databaseRowsCreate({ tableName, data: [{}] });
  expect(await logged()).toEqual(['3 database.rows.create', ...before]);
});

test('a change that cannot be logged is not made', async () => {
  const { app, env, execute } = await openTasks();
  const refusal =
    "CREATE TRIGGER broken BEFORE INSERT ON entry BEGIN SELECT raise(ABORT, 'no room'); END";
  new Sqlite(join(env.SYNAPSE_DATA_DIR, 'changes.db')).exec(refusal).close();
  await expect(app.databaseRowCreate({ tableName, data: {} })).rejects.toThrow('no room');
  await expect(execute('INSERT INTO tasks DEFAULT VALUES')).rejects.toThrow('no room');
  expect(await app.databaseRowCount({ tableName })).toEqual({ total: 0 });
});
