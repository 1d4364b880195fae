import { describe, expect, test } from 'vitest';
import { expectRefusal, openSynapse, openTasks } from './synapse.js';

async function openShop() {
  const synapse = openSynapse();
  for (const sql of [
    'CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT UNIQUE ON CONFLICT REPLACE)',
    `CREATE TABLE orders (id INTEGER PRIMARY KEY,
       customer INTEGER REFERENCES Customers ON DELETE CASCADE ON UPDATE CASCADE)`,
    'CREATE TABLE notes (about INTEGER REFERENCES orders ON DELETE SET NULL)',
    "INSERT INTO customers VALUES (1, 'Ana'), (2, 'Bo')",
    'INSERT INTO orders VALUES (10, 1), (11, 1), (12, 2)',
    'INSERT INTO notes VALUES (10)',
  ])
    await synapse.execute(sql);
  return synapse;
}

const tableName = 'customers';
const ANAS_ORDERS = [
  { id: 10, customer: 1 },
  { id: 11, customer: 1 },
];
const CASCADE = [
  { tableName: 'orders', change: 'deleted', affected: 2 },
  { tableName: 'notes', change: 'updated', affected: 1 },
];

describe('rows that a change does not name', () => {
  test('table.delete refuses to change them, until they are gone', async () => {
    const { app, rows } = await openShop();
    await expectRefusal(
      app.databaseTableDelete({ tableName }),
      'conflict',
      /3 deleted in "orders", 1 updated in "notes"\. Nothing was changed/,
    );
    expect(await rows('orders')).toHaveLength(3);
    await app.databaseRowsDelete({ tableName, where: { id: { $gt: 0 } } });
    expect(await app.databaseTableDelete({ tableName })).toEqual({ affected: 1, deletedRows: 0 });
  });

  test('a preview shows them, and the change then reports the same', async () => {
    const { app, rows } = await openShop();
    const call = { tableName, where: { name: 'Ana' } };
    expect((await app.databaseRowsDelete({ ...call, preview: true })).sideEffects).toEqual([
      { ...CASCADE[0], rows: ANAS_ORDERS },
      { ...CASCADE[1], rows: [{ rowId: 1, about: 10 }] },
    ]);
    expect(await rows('orders')).toHaveLength(3);
    expect(await app.databaseRowsDelete(call)).toEqual({ affected: 1, sideEffects: CASCADE });
    // Nothing is left watching, which would stand in the way of this.
    await app.databaseColumnCreate({ tableName: 'orders', columnName: 'x', type: 'text' });
    await app.databaseColumnDelete({ tableName: 'orders', columnName: 'x' });
  });

  test('row.delete keeps them in the log of their own table', async () => {
    const { app } = await openShop();
    expect((await app.databaseRowDelete({ tableName, rowId: 1 })).sideEffects).toEqual(CASCADE);
    expect((await app.databaseLogList({ tableName: 'orders' })).rows).toMatchObject([
      { affected: 2, details: { sideEffectOf: tableName, change: 'deleted', before: ANAS_ORDERS } },
    ]);
  });

  test('a changed key, a replaced row and SQL report them too', async () => {
    const { app, execute } = await openShop();
    expect(
      (await app.databaseRowUpdate({ tableName, rowId: 2, data: { id: 3 } })).sideEffects,
    ).toEqual([{ tableName: 'orders', change: 'updated', affected: 1 }]);
    expect((await app.databaseRowCreate({ tableName, data: { name: 'Bo' } })).sideEffects).toEqual([
      { tableName, change: 'deleted', affected: 1 },
      { tableName: 'orders', change: 'deleted', affected: 1 },
    ]);
    expect(await execute('DROP TABLE customers')).toMatchObject({ affected: 2, alsoAffected: 3 });
  });

  test('a table that refers to itself counts each row once', async () => {
    const { app, execute } = openSynapse();
    await execute(
      'CREATE TABLE tree (id INTEGER PRIMARY KEY, up INTEGER REFERENCES tree ON DELETE CASCADE)',
    );
    await execute('INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, NULL), (5, 4)');
    expect(await app.databaseRowDelete({ tableName: 'tree', rowId: 1 })).toMatchObject({
      affected: 1,
      sideEffects: [{ tableName: 'tree', change: 'deleted', affected: 2 }],
    });
    expect(await app.databaseTableDelete({ tableName: 'tree' })).toMatchObject({ deletedRows: 2 });
  });

  test('a change that fails at its commit leaves none of its entries', async () => {
    const { app, execute } = await openShop();
    await execute('CREATE TABLE bills (o REFERENCES orders DEFERRABLE INITIALLY DEFERRED)');
    await execute('INSERT INTO bills VALUES (11)');
    const before = await app.databaseLogList();
    await expectRefusal(app.databaseRowDelete({ tableName, rowId: 1 }), 'conflict', /FOREIGN/);
    expect(await app.databaseLogList()).toEqual(before);
    await app.databaseRowCreate({ tableName: 'notes', data: {} });
    expect((await app.databaseLogList()).rows.slice(1)).toEqual(before.rows);
  });
});

test.each([
  ['json', [7, '7'], 'text'],
  ['json', [7, '7'], 'integer'],
  ['json', [{ a: 1 }, '{"a":1}'], 'text'],
  ['json', [true, 1], 'number'],
  ['text', ['true', '1'], 'boolean'],
])('a %s column of %j does not become %s, where they would be one', async (from, values, type) => {
  const data = values.map((value) => ({ value }));
  const { app, rows } = await openTasks(data, undefined, [{ name: 'value', type: from }]);
  const change = () => app.databaseColumnUpdate({ tableName: 'tasks', columnName: 'value', type });
  await expectRefusal(change(), 'conflict', /holds both .* would become the same/);
  expect(await rows('tasks')).toMatchObject(data);
  await app.databaseRowUpdate({ tableName: 'tasks', rowId: 2, data: data[0] });
  expect((await change()).affected).toBe(1);
});
