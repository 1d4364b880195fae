import { CapsmithError } from 'capsmith/runtime';
import type { DatabaseHandlers } from '../../generated/synapse/handlers.js';
import type {
  DatabaseRowCreateOutput,
  DatabaseRowsCreateOutput,
} from '../../generated/synapse/types.js';
import type { Change, Database, WriteRequest } from './database.js';
import { explainSqliteError } from './errors.js';
import { type Condition, compileWhere, sourceOf } from './filter.js';
import { createRowLister } from './row-list.js';
import { watchSideEffects } from './side-effects.js';
import { quoteName } from './sql-text.js';
import { type Column, columnOf, nameList, type Row, type Table, toRow } from './table.js';
import { fromStored, type Stored, toStored } from './values.js';

type RowHandlers = Pick<DatabaseHandlers, Extract<keyof DatabaseHandlers, `databaseRow${string}`>>;
type RowId = DatabaseRowCreateOutput['rowId'];
type Values = { columns: Column[]; values: Stored[] };

const PREVIEWED_ROWS = 10;

function valuesOf(table: Table, data: Row): Values {
  const columns = Object.keys(data).map((name) => columnOf(table, name));
  if (new Set(columns).size < columns.length) {
    throw new CapsmithError(
      'invalid_arguments',
      'data names one column twice, in different cases. Keep one of them.',
    );
  }
  const given = Object.values(data);
  return { columns, values: columns.map((column, at) => toStored(column, given[at])) };
}

function insertSql(table: Table, { columns }: Values): string {
  const values =
    columns.length === 0
      ? 'DEFAULT VALUES'
      : `(${nameList(columns)}) VALUES (${columns.map(() => '?').join(', ')})`;
  return `INSERT INTO ${quoteName(table.name)} ${values}`;
}

function updateSql(table: Table, { columns }: Values, { sql }: Condition): string {
  if (columns.length === 0)
    throw new CapsmithError(
      'invalid_arguments',
      'data is empty. Give at least one column and its new value.',
    );
  return `UPDATE ${quoteName(table.name)} SET ${columns.map(({ name }) => `${quoteName(name)} = ?`).join(', ')} WHERE ${sql}`;
}

function rowChange(table: Table, row: Row, before?: Row): Change<DatabaseRowCreateOutput> {
  const rowId = (table.key ? row[table.key.name] : null) as RowId;
  return { table, answer: { affected: 1, rowId, row }, details: { rowId, before } };
}

export function createRowHandlers(database: Database): RowHandlers {
  const listRows = createRowLister(database);

  /** A change to the rows of one table, with whatever it does to other rows. */
  const write = <Answer extends { affected: number }>(
    request: WriteRequest,
    kind: 'created' | 'updated' | 'deleted',
    change: (table: Table) => Change<Answer>,
  ): Promise<Answer> =>
    database.write(request, () => {
      const { capability, input } = request;
      const table = database.table(input.tableName);
      // The log keeps all that a change to one row destroys. A bulk change has its preview instead.
      const isSingle = capability.startsWith('database.row.');
      const keptRows = isSingle ? Infinity : input.preview ? PREVIEWED_ROWS : 0;
      const finish = watchSideEffects(database, table, keptRows);
      const made = change(table);
      return { ...made, sideEffects: finish({ kind, affected: made.answer.affected }) };
    });

  const select = (table: Table, condition: Condition, limit: number): Row[] =>
    database
      .prepare(`SELECT ${nameList(table.columns)} ${sourceOf(table, condition)} LIMIT ${limit}`)
      .all(condition.values)
      .map((stored) => toRow(table.columns, stored));

  const writeOne = (table: Table, sql: string, values: Stored[]): Row => {
    const [stored] = database.prepare(`${sql} RETURNING ${nameList(table.columns)}`).all(values);
    if (stored) return toRow(table.columns, stored);
    throw new CapsmithError(
      'conflict',
      'The row clashes with another, and this table ignores such rows. Nothing was changed.',
    );
  };

  const findRow = (table: Table, rowId: unknown): { condition: Condition; row: Row } => {
    const name = JSON.stringify(table.name);
    if (!table.key)
      throw new CapsmithError(
        'invalid_arguments',
        `Table ${name} has no row ids. Use database.rows.update or rows.delete.`,
      );
    const condition = {
      sql: `${quoteName(table.key.name)} = ?`,
      values: [toStored(table.key, rowId)],
    };
    const [row] = select(table, condition, 1);
    if (!row)
      throw new CapsmithError(
        'not_found',
        `Table ${name} has no row ${rowId}. database.row.list gives the ids.`,
      );
    return { condition, row };
  };

  /** Calls `insert` for each row, and says which row an error is about. */
  const eachRow = <Written>(
    table: Table,
    rows: Row[],
    insert: (given: Values) => Written,
  ): Written[] =>
    rows.map((data, at) => {
      try {
        return insert(valuesOf(table, data));
      } catch (thrown) {
        const { code, message } = CapsmithError.from(explainSqliteError(thrown));
        throw new CapsmithError(code, `No row was created, because of data.${at}. ${message}`);
      }
    });

  return {
    databaseRowList: (input, context) => database.read(context, () => listRows(input)),

    databaseRowCount: ({ tableName, where }, context) =>
      database.read(context, () => {
        const table = database.table(tableName);
        const condition = compileWhere(table, where);
        return {
          total: database.number(`SELECT count(*) ${sourceOf(table, condition)}`, condition.values),
        };
      }),

    databaseRowCreate: (input, context) =>
      write({ capability: 'database.row.create', input, context }, 'created', (table) => {
        const given = valuesOf(table, input.data);
        return rowChange(table, writeOne(table, insertSql(table, given), given.values));
      }),

    databaseRowUpdate: (input, context) =>
      write({ capability: 'database.row.update', input, context }, 'updated', (table) => {
        const given = valuesOf(table, input.data);
        const { condition, row } = findRow(table, input.rowId);
        const before = Object.fromEntries(given.columns.map(({ name }) => [name, row[name]]));
        return rowChange(
          table,
          writeOne(table, updateSql(table, given, condition), [
            ...given.values,
            ...condition.values,
          ]),
          before,
        );
      }),

    databaseRowDelete: (input, context) =>
      write({ capability: 'database.row.delete', input, context }, 'deleted', (table) => {
        const { condition, row } = findRow(table, input.rowId);
        database.prepare(`DELETE ${sourceOf(table, condition)}`).run(condition.values);
        return rowChange(table, row, row);
      }),

    databaseRowsCreate: (input, context) =>
      write<DatabaseRowsCreateOutput>(
        { capability: 'database.rows.create', input, context },
        'created',
        (table) => {
          const rows: Row[] = [];
          const outcomes = eachRow(table, input.data, (given) => {
            const outcome = database.prepare(insertSql(table, given)).run(given.values);
            const id = table.key && outcome.changes > 0 ? outcome.lastInsertRowid : null;
            if (input.preview && rows.length < PREVIEWED_ROWS)
              rows.push(id === null ? toRow(given.columns, given.values) : findRow(table, id).row);
            return { changes: outcome.changes, rowId: fromStored('integer', id) as RowId };
          });
          const affected = outcomes.reduce((sum, { changes }) => sum + changes, 0);
          return {
            table,
            answer: input.preview
              ? { affected, preview: true, rows }
              : { affected, rowIds: outcomes.map(({ rowId }) => rowId) },
          };
        },
      ),

    databaseRowsUpdate: (input, context) =>
      write({ capability: 'database.rows.update', input, context }, 'updated', (table) => {
        const condition = compileWhere(table, input.where, { narrows: true });
        const given = valuesOf(table, input.data);
        const changed = toRow(given.columns, given.values);
        const shown = input.preview && {
          preview: true,
          rows: select(table, condition, PREVIEWED_ROWS).map((row) => ({ ...row, ...changed })),
        };
        const { changes } = database
          .prepare(updateSql(table, given, condition))
          .run([...given.values, ...condition.values]);
        return { table, answer: { affected: changes, ...shown } };
      }),

    databaseRowsDelete: (input, context) =>
      write({ capability: 'database.rows.delete', input, context }, 'deleted', (table) => {
        const condition = compileWhere(table, input.where, { narrows: true });
        const shown = input.preview && {
          preview: true,
          rows: select(table, condition, PREVIEWED_ROWS),
        };
        const { changes } = database
          .prepare(`DELETE ${sourceOf(table, condition)}`)
          .run(condition.values);
        return { table, answer: { affected: changes, ...shown } };
      }),
  };
}
