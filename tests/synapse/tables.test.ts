import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectRefusal, newStore, openSynapse, openTasks } from './synapse.js';

const tableName = 'tasks';
const columnNamed = async (app, name) =>
  (await app.databaseTableDescribe({ tableName })).columns.find((column) => column.name === name);

describe('names', () => {
  test.each([
    '任务',
    'Ünï "quoted"',
    "it's; DROP TABLE x --",
    'select',
    'a.b',
    '[x]`y`',
    '/* (, */',
    '🙂',
    'constructor',
    '$or',
    '?',
    ':name',
  ])('%s works for a table, a column and a choice', async (name) => {
    const { app, rows } = openSynapse();
    await app.databaseTableCreate({
      tableName: name,
      description: name,
      columns: [{ name, type: 'choice', choices: [name, 'x'] }],
    });
    await app.databaseRowCreate({ tableName: name, data: { [name]: name } });
    await app.databaseChoiceUpdate({ tableName: name, columnName: name, choices: [name] });
    expect(await rows(name, { where: { [name]: name }, orderBy: name })).toEqual([
      { id: 1, [name]: name },
    ]);
    expect(await app.databaseTableDescribe({ tableName: name })).toMatchObject({
      description: name,
      columns: [{}, { choices: [name] }],
    });
  });

  test('any description, choice and default comes back from the definition', async () => {
    const { app } = openSynapse();
    const awkward = fc.constantFrom(
      "'",
      '"',
      '*/',
      '/*',
      '--',
      '\n',
      '\\',
      '(',
      ')',
      ',',
      ' ',
      'é',
      '\u0085',
      '\u2028',
      'DEFAULT',
      '1',
    );
    const text = fc.string({ unit: awkward, minLength: 1 });
    const property = fc.asyncProperty(text, text, async (description, value) => {
      const column = {
        name: 'c',
        type: 'choice',
        choices: [value],
        default: value,
        required: true,
        description,
      };
      await app.databaseTableCreate({ tableName, description, columns: [] });
      await app.databaseTableUpdate({
        tableName,
        addColumns: [column, { name: 'last', type: 'text', description }],
      });
      await app.databaseColumnDelete({ tableName, columnName: 'last' });
      const { table } = await app.databaseColumnUpdate({
        tableName,
        columnName: 'c',
        required: true,
      });
      await app.databaseTableDelete({ tableName });
      expect([table.description, table.columns[1]]).toEqual([description, column]);
    });
    await fc.assert(property, { seed: 4, numRuns: 30 });
  });

  test('names that differ only in case or composition are one name, in any script', async () => {
    const { app, rows } = openSynapse();
    await app.databaseTableCreate({ tableName: 'Été', columns: [{ name: 'Имя', type: 'text' }] });
    await expectRefusal(
      app.databaseTableCreate({ tableName: 'e\u0301tÉ', columns: [] }),
      'conflict',
      /already a table named "Été"/,
    );
    await expectRefusal(
      app.databaseColumnCreate({ tableName: 'ÉTÉ', columnName: 'имя', type: 'text' }),
      'conflict',
    );
    await expectRefusal(
      app.databaseRowCreate({ tableName: 'été', data: { имя: 'a', ИМЯ: 'b' } }),
      'invalid_arguments',
      /twice/,
    );
    await app.databaseRowCreate({ tableName: 'été', data: { ИМЯ: 'Лев' } });
    await app.databaseTableRename({ tableName: 'été', newName: 'ÉTé' });
    await app.databaseColumnRename({ tableName: 'été', columnName: 'Имя', newName: 'имя' });
    expect(await rows('été')).toEqual([{ id: 1, имя: 'Лев' }]);
    expect((await app.databaseTableList()).rows).toEqual([{ name: 'ÉTé', rowCount: 1 }]);
  });

  test.each(['sqlite_master', 'SQLITE_x', ' padded', 'nul\0', 'line\nbreak', '\ud800', ''])(
    '%j is refused',
    (name) =>
      expectRefusal(
        openSynapse().app.databaseTableCreate({ tableName: name, columns: [] }),
        'invalid_arguments',
      ),
  );

  test('an unknown name gets the nearest', async () => {
    const { app } = await openTasks();
    await expectRefusal(
      app.databaseRowList({ tableName: 'task' }),
      'not_found',
      /Did you mean "tasks"/,
    );
    await expectRefusal(
      app.databaseRowCreate({ tableName, data: { titel: 'x' } }),
      'invalid_arguments',
      /Did you mean "title"/,
    );
  });

  test("a caller's own id column", async () => {
    const { app } = openSynapse();
    await app.databaseTableCreate({ tableName: 'coded', columns: [{ name: 'ID', type: 'text' }] });
    await app.databaseTableCreate({
      tableName: 'numbered',
      columns: [{ name: 'id', type: 'integer' }],
    });
    expect(await app.databaseRowCreate({ tableName: 'coded', data: { id: 'A-7' } })).toEqual({
      affected: 1,
      rowId: 1,
      row: { rowId: 1, ID: 'A-7' },
    });
    expect(await app.databaseRowCreate({ tableName: 'numbered', data: { id: 40 } })).toEqual({
      affected: 1,
      rowId: 40,
      row: { id: 40 },
    });
    await expectRefusal(
      app.databaseRowCreate({ tableName: 'numbered', data: { id: 40 } }),
      'conflict',
    );
    await expectRefusal(
      app.databaseColumnDelete({ tableName: 'numbered', columnName: 'id' }),
      'invalid_arguments',
      /row id/,
    );
  });
});

describe('a change of type', () => {
  const retype = async (from, value, type) => {
    const synapse = await openTasks([{ v: value }, { v: null }], newStore(), [
      { name: 'v', type: from },
    ]);
    const choices = type === 'choice' ? ['a'] : undefined;
    return {
      ...synapse,
      change: synapse.app.databaseColumnUpdate({ tableName, columnName: 'v', type, choices }),
    };
  };

  test.each([
    ['text', '42', 'integer', 42],
    ['text', '9223372036854775807', 'integer', '9223372036854775807'],
    ['text', '1.5', 'number', 1.5],
    ['text', 'true', 'boolean', true],
    ['text', '2030-01-31', 'date', '2030-01-31'],
    ['text', 'a', 'choice', 'a'],
    ['text', '{"a": [1]}', 'json', { a: [1] }],
    ['text', '007', 'json', '007'],
    ['integer', 7, 'text', '7'],
    ['integer', 7, 'number', 7],
    ['integer', 0, 'boolean', false],
    ['number', 2, 'integer', 2],
    ['number', 0.1 + 0.2, 'text', '0.30000000000000004'],
    ['boolean', true, 'integer', 1],
    ['boolean', true, 'text', 'true'],
    ['json', { a: 1 }, 'text', '{"a":1}'],
  ])('carries %s %j to %s', async (from, value, type, carried) => {
    const { change, rows } = await retype(from, value, type);
    await change;
    expect((await rows(tableName)).map(({ v }) => v)).toEqual([carried, null]);
  });

  test.each([
    ['text', '007', 'integer'],
    ['text', '', 'integer'],
    ['text', '1.50', 'number'],
    ['text', '2030-02-30', 'date'],
    ['text', 'b', 'choice'],
    ['number', 1.5, 'integer'],
    ['integer', '9007199254740993', 'number'],
    ['integer', 2, 'boolean'],
    ['json', [1], 'integer'],
  ])('refuses to lose %s %j to %s', async (from, value, type) => {
    const { app, change, rows } = await retype(from, value, type);
    await expectRefusal(change, 'conflict', /row 1 is .* which would be lost/);
    expect([(await rows(tableName))[0].v, (await columnNamed(app, 'v')).type]).toEqual([
      value,
      from,
    ]);
  });

  test('keeps what SQL gave the table, and the rows that refer to it', async () => {
    const { app, execute, read, rows } = openSynapse();
    await execute(`CREATE TABLE tasks ( -- made by hand, (really
      id INTEGER PRIMARY KEY AUTOINCREMENT, code VARCHAR(8) NOT NULL UNIQUE DEFAULT '1', made TEXT DEFAULT (date('now')),
      parent INT REFERENCES tasks ON DELETE SET NULL, twice AS (id * 2), CHECK (code <> 13))`);
    await execute('CREATE TABLE notes (task INTEGER REFERENCES tasks ON DELETE CASCADE)');
    await execute('CREATE INDEX by_made ON tasks (made)');
    await execute('CREATE VIEW codes AS SELECT code FROM tasks');
    await app.databaseRowsCreate({ tableName, data: [{ code: '5' }, { code: '6' }] });
    await app.databaseRowCreate({ tableName: 'notes', data: { task: 1 } });
    await app.databaseRowDelete({ tableName, rowId: 2 });

    await app.databaseColumnUpdate({ tableName, columnName: 'code', type: 'integer' });
    await app.databaseColumnUpdate({ tableName, columnName: 'made', type: 'date' });
    await app.databaseColumnUpdate({ tableName, columnName: 'parent', description: 'Its parent.' });

    expect(await read('SELECT * FROM codes')).toEqual([{ code: 5 }]);
    expect(await read("SELECT tbl_name FROM sqlite_schema WHERE name = 'by_made'")).toEqual([
      { tbl_name: 'tasks' },
    ]);
    const { row } = await app.databaseRowCreate({ tableName, data: { parent: 1 } });
    expect(row).toEqual({
      id: 3,
      code: 1,
      made: expect.stringMatching(/^\d{4}-/),
      parent: 1,
      twice: 6,
    });
    await expectRefusal(
      app.databaseRowCreate({ tableName, data: { code: 5 } }),
      'conflict',
      /UNIQUE/,
    );
    await expectRefusal(
      app.databaseRowCreate({ tableName, data: { code: 13 } }),
      'conflict',
      /CHECK/,
    );
    expect(await rows('notes')).toHaveLength(1);
    await app.databaseRowDelete({ tableName, rowId: 1 });
    expect([await rows('notes'), (await rows(tableName))[0].parent]).toEqual([[], null]);
  });
});

describe('choices', () => {
  const status = { tableName, columnName: 'status' };
  const DATA = [{ status: 'done' }, { status: 'done' }, {}];

  test('usage counts every allowed value', async () => {
    const { app } = await openTasks(DATA);
    const rows = [
      { value: 'open', count: 0 },
      { value: 'done', count: 2 },
    ];
    expect(await app.databaseChoiceUsageGet(status)).toEqual({ rows, total: 2, unset: 1 });
    await expectRefusal(
      app.databaseChoiceUsageGet({ tableName, columnName: 'title' }),
      'invalid_arguments',
      /not choice/,
    );
  });

  test('a value in use, or a default, can be renamed and not dropped', async () => {
    const { app, rows } = await openTasks(DATA);
    await app.databaseColumnUpdate({ ...status, default: 'open' });
    await expectRefusal(
      app.databaseChoiceUpdate({ ...status, choices: ['open'] }),
      'conflict',
      /row 1 is "done"/,
    );
    await expectRefusal(
      app.databaseColumnUpdate({ ...status, choices: ['open'] }),
      'conflict',
      /row 1 is "done"/,
    );
    await expectRefusal(
      app.databaseChoiceUpdate({ ...status, choices: ['done'] }),
      'conflict',
      /its default is "open"/,
    );
    await expectRefusal(
      app.databaseChoiceUpdate({ ...status, choices: ['new'], renames: { don: 'new' } }),
      'invalid_arguments',
      /"done"/,
    );
    await app.databaseChoiceUpdate({
      ...status,
      choices: ['new', 'closed'],
      renames: { open: 'new', done: 'closed' },
    });
    await app.databaseRowCreate({ tableName, data: {} });
    expect((await rows(tableName)).map((row) => row.status)).toEqual([
      'closed',
      'closed',
      null,
      'new',
    ]);
  });

  test('go with a choice column and no other', async () => {
    const { app } = await openTasks();
    await expectRefusal(
      app.databaseColumnCreate({ tableName, columnName: 'c', type: 'choice' }),
      'invalid_arguments',
      /needs choices/,
    );
    await expectRefusal(
      app.databaseColumnUpdate({ tableName, columnName: 'title', choices: ['a'] }),
      'invalid_arguments',
      /only a choice/,
    );
    await app.databaseColumnUpdate({ ...status, type: 'text' });
    expect(
      (await app.databaseRowCreate({ tableName, data: { status: 'anything' } })).affected,
    ).toBe(1);
  });
});

test('a required column always has a value', async () => {
  const { app, rows } = await openTasks([{}]);
  const flag = { tableName, columnName: 'flag', type: 'boolean', required: true };
  await expectRefusal(
    app.databaseColumnUpdate({ tableName, columnName: 'title', required: true }),
    'conflict',
    /row 1 has no value/,
  );
  await expectRefusal(app.databaseColumnCreate(flag), 'conflict', /needs a default/);
  await app.databaseColumnCreate({ ...flag, default: false });
  await app.databaseColumnUpdate({ tableName, columnName: 'flag', default: null });
  expect((await rows(tableName))[0].flag).toBe(false);
  await expectRefusal(
    app.databaseRowCreate({ tableName, data: {} }),
    'conflict',
    /required for tasks.flag/,
  );
});

test('a table update is all or nothing', async () => {
  const { app } = await openTasks();
  const before = await app.databaseOverviewGet();
  const addColumns = [
    { name: 'notes', type: 'text' },
    { name: 'TITLE', type: 'text' },
  ];
  await expectRefusal(
    app.databaseTableUpdate({ tableName, description: 'Work.', addColumns }),
    'conflict',
  );
  expect(await app.databaseOverviewGet()).toEqual(before);
});
