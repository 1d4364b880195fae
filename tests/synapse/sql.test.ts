import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectRefusal, newStore, openSynapse, openTasks } from './synapse.js';

const tableName = 'tasks';
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

const escapes = (folder) => [
  `ATTACH '${join(folder, 'changes.db')}' AS other`,
  `/* SELECT */ attach '${join(folder, 'new.db')}' AS other`,
  `\ufeffATTACH '${join(folder, 'scheduler.db')}' AS other`,
  `; ATTACH '${join(folder, 'new.db')}' AS other`,
  `SELECT 1; ATTACH '${join(folder, 'new.db')}' AS other`,
  `VACUUM INTO '${join(folder, 'copy.db')}'`,
  'PRAGMA user_version = 0',
  'EXPLAIN PRAGMA foreign_keys = OFF',
  'PRAGMA writable_schema = ON',
  "UPDATE sqlite_schema SET sql = ''",
  'BEGIN IMMEDIATE',
  'COMMIT',
  'SAVEPOINT open',
  'DELETE FROM tasks; DELETE FROM tasks',
  'CREATE TRIGGER quiet AFTER INSERT ON tasks BEGIN DELETE FROM tasks; END',
  'CREATE TEMP TABLE passing (x)',
  "SELECT load_extension('x')",
  'SELECT * FROM entry',
  'SELECT * FROM task',
  '',
];

test('values are bound, from a list or an object', async () => {
  const { read } = openSynapse();
  const row = { a: "'; --", b: 'integer', c: 1, d: '{"x":1}', e: null };
  expect(
    await read('SELECT ? a, typeof(?) b, ? c, ? d, ? e; -- done', [row.a, 2, true, { x: 1 }, null]),
  ).toEqual([row]);
  expect(await read('SELECT ?2 a, ?1 b, ?2 c', [1, 2])).toEqual([{ a: 2, b: 1, c: 2 }]);
  expect(await read('SELECT :a a, @b b', { a: 1, '@b': 1.5 })).toEqual([{ a: 1, b: 1.5 }]);
  await expectRefusal(read('SELECT ?'), 'invalid_arguments', /parameter/);
});

test('results keep big integers, bytes and columns of one name, and are bounded', async () => {
  const { app, read } = openSynapse();
  expect(await read("SELECT 9007199254740993 a, x'00ff' a")).toEqual([
    { a: '9007199254740993', 'a:2': { base64: 'AP8=' } },
  ]);
  expect(await app.databaseSqlRead({ sql: `${ENDLESS} SELECT i FROM n` })).toMatchObject({
    columns: ['i'],
    total: 1000,
    truncated: true,
  });
  expect(await app.databaseSqlRead({ sql: 'VALUES (1), (2)', limit: 2 })).toMatchObject({
    total: 2,
    truncated: false,
  });
  expect(await app.databaseSqlRead({ sql: 'SELECT zeroblob(20000000)' })).toMatchObject({
    total: 0,
    truncated: true,
  });
  expect(await read('EXPLAIN QUERY PLAN SELECT 1')).toHaveLength(1);
});

describe('SQL stays within the data', () => {
  const expectNoEffect = async (call, statementsFor) => {
    const synapse = await openTasks([{ title: 'Ship' }]);
    const { app, env } = synapse;
    await app.schedulerTaskList();
    const state = async () => [await app.databaseOverviewGet(), readdirSync(env.SYNAPSE_DATA_DIR)];
    const before = await state();
    for (const sql of statementsFor(env.SYNAPSE_DATA_DIR))
      await expectRefusal(synapse[call](sql), 'invalid_arguments');
    expect(await state()).toEqual(before);
    expect((await app.databaseRowCreate({ tableName, data: {} })).affected).toBe(1);
  };

  test('sql.read refuses all but a query', () =>
    expectNoEffect('read', (folder) => [
      ...escapes(folder),
      'DELETE FROM tasks',
      'INSERT INTO tasks DEFAULT VALUES RETURNING id',
      'WITH one AS (SELECT 1) DELETE FROM tasks',
      'DROP TABLE tasks',
      'SELECT 1); DELETE FROM tasks WHERE (1',
    ]));

  test('sql.execute refuses whatever could reach further', () =>
    expectNoEffect('execute', escapes));

  test("the data file holds nothing of Synapse's own", async () => {
    const { app, read } = await openTasks();
    await app.schedulerTaskCreate({ capability: 'database.table.list', intervalSeconds: 60 });
    expect(await read('SELECT name FROM sqlite_schema ORDER BY 1')).toEqual([
      { name: 'sqlite_sequence' },
      { name: 'tasks' },
    ]);
    expect(await read('SELECT name FROM pragma_database_list')).toEqual([{ name: 'main' }]);
  });
});

describe('sql.execute', () => {
  test('makes the whole change, however few rows it returns', async () => {
    const { app } = await openTasks([{}, {}, {}]);
    const answer = await app.databaseSqlExecute({
      sql: 'UPDATE tasks SET points = ? RETURNING points',
      params: [4],
      limit: 1,
    });
    expect(answer).toEqual({
      affected: 3,
      columns: ['points'],
      rows: [{ points: 4 }],
      total: 1,
      truncated: true,
    });
    expect(await app.databaseRowCount({ tableName, where: { points: 4 } })).toEqual({ total: 3 });
  });

  test("is held to the columns' types, and to all or nothing", async () => {
    const { execute, rows } = await openTasks();
    await expectRefusal(
      execute("INSERT OR FAIL INTO tasks (status) VALUES ('open'), ('lost')"),
      'conflict',
      /choice column/,
    );
    await expectRefusal(
      execute("INSERT INTO tasks (points) VALUES ('many')"),
      'conflict',
      /integer column/,
    );
    await execute('CREATE TABLE notes (task REFERENCES tasks)');
    const many = `${ENDLESS} INSERT INTO notes SELECT i FROM n LIMIT 2000 RETURNING task`;
    await expectRefusal(execute(many), 'conflict', /FOREIGN KEY/);
    expect(await rows(tableName)).toEqual([]);
  });

  test('a table that it alters keeps its types and choices', async () => {
    const { app, execute } = await openTasks([{ status: 'done' }]);
    for (const change of [
      'RENAME COLUMN status TO stage',
      'DROP COLUMN title',
      'ADD COLUMN late BOOLEAN DEFAULT 0',
      'RENAME TO chores',
    ]) {
      await execute(`ALTER TABLE tasks ${change}`);
    }
    await app.databaseChoiceUpdate({
      tableName: 'chores',
      columnName: 'stage',
      choices: ['done', 'new'],
    });
    expect((await app.databaseTableDescribe({ tableName: 'chores' })).columns).toMatchObject([
      { name: 'id' },
      { name: 'stage', type: 'choice', choices: ['done', 'new'] },
      { name: 'points', type: 'integer' },
      { name: 'late', type: 'boolean', default: false },
    ]);
  });

  test.each([
    ['(code TEXT, n)', 'rowId'],
    ['(code TEXT PRIMARY KEY, n INT) STRICT', 'rowId'],
    ['(k INTEGER, code TEXT, n, PRIMARY KEY (k))', 'k'],
    ['(code TEXT, n, rowid TEXT)', '_rowid_'],
    ['(code TEXT, n INT, PRIMARY KEY (code, n)) WITHOUT ROWID', null],
  ])('a table that it makes as %s is usable', async (shape, rowIdColumn) => {
    const { app, execute, rows } = openSynapse();
    await execute(`CREATE TABLE tasks ${shape}`);
    const { rowId } = await app.databaseRowCreate({ tableName, data: { code: 'a', n: 1 } });
    await app.databaseRowsCreate({ tableName, data: [{ code: 'b', n: 2 }] });
    await app.databaseColumnCreate({ tableName, columnName: 'due', type: 'date' });
    expect(
      (await app.databaseTableUpdate({ tableName, description: 'By SQL.' })).table.rowIdColumn,
    ).toBe(rowIdColumn);
    if (rowIdColumn) await app.databaseRowUpdate({ tableName, rowId, data: { due: '2030-01-01' } });
    else
      await app.databaseRowsUpdate({
        tableName,
        where: { code: 'a' },
        data: { due: '2030-01-01' },
      });
    const first = await app.databaseRowList({ tableName, limit: 1 });
    expect([...first.rows, ...(await rows(tableName, { cursor: first.nextCursor }))]).toMatchObject(
      [
        { code: 'a', n: 1, due: '2030-01-01' },
        { code: 'b', n: 2, due: null },
      ],
    );
  });

  test('a column goes with its index, and a table that a view needs stays', async () => {
    const { app, execute, read } = await openTasks();
    await execute('CREATE INDEX plain ON tasks (points, title)');
    await execute('CREATE UNIQUE INDEX lowered ON tasks (lower(title))');
    await execute('CREATE UNIQUE INDEX rule ON tasks (points, status)');
    await execute('CREATE VIEW scores AS SELECT points FROM tasks');
    await app.databaseColumnDelete({ tableName, columnName: 'title' });
    await expectRefusal(
      app.databaseColumnDelete({ tableName, columnName: 'status' }),
      'invalid_arguments',
      /index rule/,
    );
    expect(await read("SELECT name FROM pragma_index_list('tasks')")).toEqual([{ name: 'rule' }]);
    await expectRefusal(
      app.databaseTableDelete({ tableName }),
      'conflict',
      /view "scores" needs it/,
    );
    expect(await read('SELECT * FROM scores')).toEqual([]);
  });

  test('views and virtual tables are for sql.read', async () => {
    const { app, execute, rows } = openSynapse();
    await execute('CREATE VIEW one AS SELECT 1');
    await execute('CREATE VIRTUAL TABLE words USING fts5(body)');
    expect(await app.databaseOverviewGet()).toMatchObject({ tables: [], views: ['one', 'words'] });
    await expectRefusal(rows('one'), 'not_found', /sql.read/);
  });
});

describe('a runaway statement', () => {
  test('leaves other calls answered, until it is cancelled', async () => {
    const { app, read } = await openTasks([], newStore({ SYNAPSE_SQL_TIMEOUT_MS: '25000' }));
    await read('SELECT 1');
    const controller = new AbortController();
    const runaway = app.databaseSqlRead(
      { sql: `${ENDLESS} SELECT count(*) FROM n` },
      { signal: controller.signal },
    );
    const cancelled = expectRefusal(runaway, 'cancelled');
    await app.databaseRowCreate({ tableName, data: {} });
    expect(await read('SELECT count(*) n FROM tasks')).toEqual([{ n: 1 }]);
    controller.abort();
    await cancelled;
  });

  test('is stopped at the time limit, with its changes undone and its lock released', async () => {
    const { app, env, execute, read } = await openTasks(
      [],
      newStore({ SYNAPSE_SQL_TIMEOUT_MS: '400' }),
    );
    await Promise.all([
      expectRefusal(read(`${ENDLESS} SELECT count(*) FROM n`), 'timeout', /time limit of 0.4 s/),
      expectRefusal(
        execute(`${ENDLESS} INSERT INTO tasks (points) SELECT i FROM n`),
        'timeout',
        /nothing was changed/,
      ),
    ]);
    await app.databaseRowCreate({ tableName, data: {} });
    expect(
      await openSynapse({ ...env, SYNAPSE_SQL_TIMEOUT_MS: '' }).read(
        'SELECT count(*) n FROM tasks',
      ),
    ).toEqual([{ n: 1 }]);
    expect((await app.databaseLogList()).total).toBe(2);
  });
});
