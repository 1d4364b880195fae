import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Decimal } from '../../runtime/core/numbers.js';
import { expectRefusal, newStore, openTasks, TASK_COLUMNS } from './synapse.js';

const tableName = 'tasks';
const COLUMNS = [
  ...TASK_COLUMNS,
  { name: 'cost', type: 'number' },
  { name: 'urgent', type: 'boolean' },
  { name: 'due', type: 'date' },
  { name: 'extra', type: 'json' },
];
const DATA = [
  {
    title: 'Ship 100%',
    status: 'open',
    points: 3,
    urgent: true,
    due: '2030-01-01T23:00:00-05:00',
    extra: { a: 1, b: [2] },
  },
  { title: 'ÉCRIRE', status: 'done', points: 5, urgent: false, due: '2030-01-02', extra: 'text' },
  {},
];
const open = (data = DATA) => openTasks(data, newStore(), COLUMNS);

describe('values', () => {
  test('of every type come back as they went in', async () => {
    const { app, rows } = await open([]);
    const data = {
      ...DATA[0],
      title: "007\0'); --\r\n🙂",
      points: '-9223372036854775808',
      cost: 0.1 + 0.2,
      extra: [null, '1', 1, {}],
    };
    expect(await app.databaseRowCreate({ tableName, data })).toEqual({
      affected: 1,
      rowId: 1,
      row: { id: 1, ...data },
    });
    expect(await rows(tableName, { where: data })).toEqual([{ id: 1, ...data }]);
  });

  test('a row id past 2^53 keeps its digits', async () => {
    const { app } = await open([{ id: '9007199254740992' }, { id: '9007199254740993' }]);
    expect((await app.databaseRowDelete({ tableName, rowId: '9007199254740993' })).rowId).toBe(
      '9007199254740993',
    );
  });

  test.each([
    { title: 5 },
    { title: '\ud800' },
    { status: 'Open' },
    { points: 1.5 },
    { points: '007' },
    { points: '9223372036854775808' },
    { cost: '9007199254740993' },
    { cost: '' },
    { urgent: 'yes' },
    { due: '31/01/2030' },
    { due: '2030-02-30' },
  ])('%j is refused', async (data) => {
    const { app } = await open([]);
    await expectRefusal(
      app.databaseRowCreate({ tableName, data }),
      'invalid_arguments',
      new RegExp(`"${Object.keys(data)}" takes`),
    );
  });
});

test('one row is updated and deleted by its id, which is never used again', async () => {
  const { app } = await openTasks([{ title: 'Ship', points: 1 }]);
  const row = { id: 1, title: 'Ship', status: 'done', points: null };
  expect(
    await app.databaseRowUpdate({ tableName, rowId: 1, data: { status: 'done', points: null } }),
  ).toEqual({
    affected: 1,
    rowId: 1,
    row,
  });
  expect(await app.databaseRowDelete({ tableName, rowId: 1 })).toEqual({
    affected: 1,
    rowId: 1,
    row,
  });
  await expectRefusal(
    app.databaseRowUpdate({ tableName, rowId: 1, data: { title: 'x' } }),
    'not_found',
    /no row 1/,
  );
  expect((await app.databaseRowCreate({ tableName, data: {} })).rowId).toBe(2);
});

test('filters', async () => {
  const { app, rows } = await open();
  const cases = [
    [{}, [1, 2, 3]],
    [{ status: 'open' }, [1]],
    [{ status: null }, [3]],
    [{ urgent: false, points: 5 }, [2]],
    [{ status: { $ne: 'open' } }, [2, 3]],
    [{ points: { $gt: 3 } }, [2]],
    [{ points: { gte: 3, lt: 4.5 } }, [1]],
    [{ points: { $in: [5, null] } }, [2, 3]],
    [{ points: { $in: [] } }, []],
    [{ points: { $notIn: [5] } }, [1, 3]],
    [{ title: { $contains: '%' } }, [1]],
    [{ title: { $startsWith: 'écr' } }, [2]],
    [{ due: { $gt: '2030-01-02T01:00:00Z' } }, [1]],
    [{ due: '2030-01-02T04:00Z' }, [1]],
    [{ extra: { b: [2], a: 1 } }, [1]],
    [{ extra: 'text' }, [2]],
    [{ $or: [{ points: 3 }, { title: null }] }, [1, 3]],
    [{ $not: { points: { $gt: 3 } }, $and: [{ id: { $gt: 1 } }] }, [3]],
  ];
  for (const [where, ids] of cases) {
    const found = (await rows(tableName, { where })).map(({ id }) => id);
    expect([where, found, await app.databaseRowCount({ tableName, where })]).toEqual([
      where,
      ids,
      { total: ids.length },
    ]);
  }
  await expectRefusal(
    rows(tableName, { where: { points: { $gtt: 1 } } }),
    'invalid_arguments',
    /where.points.\$gtt is not an operator/,
  );
  await expectRefusal(
    rows(tableName, { where: { points: { constructor: 1 } } }),
    'invalid_arguments',
    /not an operator/,
  );
  await expectRefusal(
    rows(tableName, { where: { $or: { points: 1 } } }),
    'invalid_arguments',
    /must be a list/,
  );
});

describe('paging', () => {
  test('by cursor and by offset give the rows of one long page, in any order', async () => {
    const row = fc.record({
      title: fc.constantFrom(null, '', 'a', 'b'),
      points: fc.constantFrom(null, -1, '9007199254740992', '9007199254740993'),
      cost: fc.constantFrom(null, 0.1, 2),
      due: fc.constantFrom(null, '2030-01-02', '2030-01-01T23:00:00.5-05:00'),
    });
    const { app, rows } = await open(fc.sample(row, { seed: 1, numRuns: 40 }));
    const term = fc
      .tuple(fc.constantFrom('title', 'points', 'cost', 'due', 'id'), fc.constantFrom('', ' desc'))
      .map((words) => words.join(''));
    const property = fc.asyncProperty(
      fc.array(term, { maxLength: 3 }),
      fc.integer({ min: 1, max: 20 }),
      async (orderBy, limit) => {
        const [byCursor, byOffset] = [[], []];
        for (let cursor: string | null | undefined; cursor !== null; ) {
          const page = await app.databaseRowList({ tableName, orderBy, limit, cursor });
          byOffset.push(...(await rows(tableName, { orderBy, limit, offset: byCursor.length })));
          byCursor.push(...page.rows);
          expect(page.total).toBe(40);
          cursor = page.nextCursor;
        }
        const whole = await rows(tableName, { orderBy });
        expect([byCursor, byOffset]).toEqual([whole, whole]);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 40 });
  });

  test('orders dates by their instant, and picks columns', async () => {
    const { rows } = await open();
    for (const orderBy of ['due DESC', '-due'])
      expect(await rows(tableName, { orderBy, columns: ['points'], limit: 1 })).toEqual([
        { id: 1, points: 3 },
      ]);
  });

  test('after a change, a cursor keeps its place while an offset and the total are counted afresh', async () => {
    const { app, execute } = await openTasks([{}, {}, {}, {}, {}]);
    const page = async (more) => {
      const { rows, total } = await app.databaseRowList({ tableName, limit: 2, ...more });
      return [rows.map(({ id }) => id), total];
    };
    const { nextCursor: cursor } = await app.databaseRowList({ tableName, limit: 2 });
    await app.databaseRowDelete({ tableName, rowId: 1 });
    expect([await page({ offset: 2 }), await page({ cursor })]).toEqual([
      [[4, 5], 4],
      [[3, 4], 4],
    ]);
    await execute('DELETE FROM tasks WHERE id = 3');
    expect(await page({})).toEqual([[2, 4], 3]);
    await expectRefusal(page({ cursor, orderBy: 'id desc' }), 'invalid_arguments', /cursor/);
    await expectRefusal(page({ cursor: 'nonsense' }), 'invalid_arguments', /cursor/);
  });
});

describe('bulk changes', () => {
  test('are all or nothing', async () => {
    const { app, execute, rows } = await openTasks([{ points: 1 }, { points: 2 }]);
    await execute('CREATE UNIQUE INDEX one_each ON tasks (points)');
    const before = await rows(tableName);
    await expectRefusal(
      app.databaseRowsCreate({ tableName, data: [{ points: 3 }, { status: 'x' }] }),
      'invalid_arguments',
      /data\.1/,
    );
    await expectRefusal(
      app.databaseRowsCreate({ tableName, data: [{ points: 3 }, { points: 1 }] }),
      'conflict',
      /data\.1/,
    );
    await expectRefusal(
      app.databaseRowsUpdate({ tableName, where: { id: { $gt: 0 } }, data: { points: 9 } }),
      'conflict',
    );
    expect(await rows(tableName)).toEqual(before);
  });

  test('a preview says what the change then does, and leaves no trace', async () => {
    const { app } = await openTasks([{ status: 'open' }, { status: 'open' }, { status: 'done' }]);
    const blank = { title: null, status: null, points: null };
    const changes = [
      [
        'databaseRowsCreate',
        { data: [{ title: 'new' }] },
        [{ ...blank, id: 4, title: 'new' }],
        { rowIds: [4] },
      ],
      [
        'databaseRowsUpdate',
        { where: { status: 'open' }, data: { status: null } },
        [1, 2].map((id) => ({ ...blank, id })),
      ],
      ['databaseRowsDelete', { where: { status: 'done' } }, [{ ...blank, id: 3, status: 'done' }]],
    ];
    for (const [method, input, rows, more] of changes) {
      const before = await app.databaseOverviewGet();
      expect(await app[method]({ tableName, ...input, preview: true })).toEqual({
        affected: rows.length,
        preview: true,
        rows,
      });
      expect(await app.databaseOverviewGet()).toEqual(before);
      expect(await app[method]({ tableName, ...input })).toEqual({
        affected: rows.length,
        ...more,
      });
    }
  });

  test('refuse a filter that is empty, or empty in effect', async () => {
    const { app } = await open();
    const filters = [
      {},
      { status: undefined },
      { status: {} },
      { $and: [] },
      { $and: [{}] },
      { $or: [{ points: 3 }, {}] },
      { $not: { $or: [] } },
      { $not: { points: { $in: [] } } },
      { points: { $notIn: [] } },
      { title: { $contains: '' } },
    ];
    for (const where of filters) {
      await expectRefusal(
        app.databaseRowsDelete({ tableName, where }),
        'invalid_arguments',
        /empty filter/,
      );
      await expectRefusal(
        app.databaseRowsUpdate({ tableName, where, data: { points: 0 } }),
        'invalid_arguments',
        /empty filter/,
      );
    }
    await expectRefusal(
      app.databaseRowsDelete({ tableName }),
      'invalid_arguments',
      /where is required/,
    );
    expect(await app.databaseRowCount({ tableName })).toEqual({ total: 3 });
  });
});

test('the log has each change once, newest first, and no failed one', async () => {
  const { app, execute } = await openTasks([{ title: 'x'.repeat(20_000) }, { title: 'Ship' }]);
  await app.databaseRowUpdate({ tableName, rowId: 2, data: { title: 'Sail' } });
  await expectRefusal(app.databaseRowCreate({ tableName, data: { id: 1 } }), 'conflict');
  await execute('DELETE FROM tasks WHERE id > ?', [0]);
  expect(await app.databaseLogList()).toMatchObject({
    total: 4,
    rows: [
      {
        capability: 'database.sql.execute',
        tableName: null,
        affected: 2,
        details: { params: [0] },
      },
      {
        capability: 'database.row.update',
        caller: 'local',
        details: { rowId: 2, data: { title: 'Sail' }, before: { title: 'Ship' } },
      },
      {
        capability: 'database.rows.create',
        affected: 2,
        details: { data: expect.stringContaining('left out') },
      },
      { capability: 'database.table.create', tableName },
    ],
  });
  expect(await app.databaseLogList({ tableName: 'TASKS', limit: 1, offset: 2 })).toMatchObject({
    total: 3,
    rows: [{ id: 1 }],
  });
});

test('a decimal with more digits than a double is kept whole or refused', async () => {
  const columns = ['number', 'json'].map((type) => ({ name: type, type }));
  const { app, read } = await openTasks([], undefined, columns);
  const create = (data) => app.databaseRowCreate({ tableName, data });
  const long = new Decimal('1.000000000000000001');
  await expectRefusal(create({ number: long }), 'invalid_arguments', /double holds, not 1\.0+1/);
  await create({ number: new Decimal('19.989999999999998'), json: [long] });
  expect(await read('SELECT number, json, typeof(?) AS bound FROM tasks', [long])).toEqual([
    { number: 19.99, json: '[1.000000000000000001]', bound: 'real' },
  ]);
});
