import { CapsmithError } from 'capsmith/runtime';
import type { DatabaseHandlers } from '../../generated/synapse/handlers.js';
import type { DatabaseTableDescribeOutput } from '../../generated/synapse/types.js';
import { abridge } from './change-log.js';
import type { Database } from './database.js';
import { columnPart, type Definition, describedAs, printDefinition } from './definition.js';
import { checkNewName, findNamed, fold } from './names.js';
import {
  addColumn,
  type NewColumn,
  newColumn,
  PASSING_NAME,
  rebuild,
  sparingViews,
  tableChange,
} from './reshape.js';
import { watchSideEffects } from './side-effects.js';
import { quoteName } from './sql-text.js';
import { toPublicTable } from './table.js';

type TableHandlers = Pick<
  DatabaseHandlers,
  Extract<keyof DatabaseHandlers, `database${'Table' | 'Overview' | 'Log'}${string}`>
>;

const RECENT_CHANGES = 5;

/**
 * A caller's own integer `id` is the row id. Any other `id` is an ordinary column, and the row id
 * takes another name.
 */
function defineTable(name: string, given: NewColumn[]): Definition {
  const columns = given.map((column, at) => newColumn(column, given.slice(0, at)));
  const ownKey = columns.find((column) => fold(column.name) === 'id' && column.type === 'integer');
  const keyName =
    ownKey?.name ?? ['id', 'rowId', '_rowid_'].find((spelling) => !findNamed(spelling, columns));
  if (!keyName)
    throw new CapsmithError(
      'conflict',
      'The row id needs one of the names id, rowId and _rowid_. Rename one of those columns.',
    );
  // AUTOINCREMENT keeps a deleted row's id from ever meaning another row.
  const key = columnPart({
    name: keyName,
    type: 'any',
    required: false,
    description: ownKey?.description,
  });
  const parts = [
    `${key}INTEGER PRIMARY KEY AUTOINCREMENT`,
    ...columns.filter((column) => column !== ownKey).map(columnPart),
  ];
  return {
    head: `CREATE TABLE ${quoteName(name)} (`,
    parts: parts.map((part) => `\n  ${part}`),
    tail: ')',
  };
}

export function createTableHandlers(database: Database): TableHandlers {
  const run = (sql: string): unknown => database.store.prepare(sql).run();
  const countRows = (name: string): number =>
    database.number(`SELECT count(*) FROM ${quoteName(name)}`);
  const describe = (name: string): DatabaseTableDescribeOutput => {
    const table = database.table(name);
    return { ...toPublicTable(table), rowCount: countRows(table.name) };
  };
  const describeAll = (): DatabaseTableDescribeOutput[] =>
    database.relations().tables.map(({ name }) => describe(name));
  const takenNames = (): { name: string }[] => Object.values(database.relations()).flat();

  return {
    databaseOverviewGet: (_, context) =>
      database.read(context, () => {
        // First, since the log must be looked at before the data file is.
        const recentChanges = database.log
          .list({ limit: RECENT_CHANGES }, database.store)
          .rows.map((entry) => ({ ...entry, details: abridge(entry.details) }));
        return {
          tables: describeAll(),
          views: database.relations().views.map(({ name }) => name),
          recentChanges,
        };
      }),

    databaseLogList: (input, context) =>
      database.read(context, () => database.log.list(input, database.store)),

    databaseTableList: (_, context) =>
      database.read(context, () => {
        const rows = describeAll().map(({ name, description, rowCount }) => ({
          name,
          description,
          rowCount,
        }));
        return { rows, total: rows.length };
      }),

    databaseTableDescribe: ({ tableName }, context) =>
      database.read(context, () => describe(tableName)),

    databaseTableCreate: (input, context) =>
      database.write({ capability: 'database.table.create', input, context }, () => {
        checkNewName('table', input.tableName, takenNames());
        run(
          printDefinition(
            describedAs(defineTable(input.tableName, input.columns), input.description),
          ),
        );
        return tableChange(database, input.tableName);
      }),

    databaseTableUpdate: (input, context) =>
      database.write(
        { capability: 'database.table.update', input, context, rebuilds: true },
        () => {
          const { tableName, description, addColumns } = input;
          const table = database.table(tableName);
          if (description === undefined && !addColumns)
            throw new CapsmithError('invalid_arguments', 'Give description, addColumns or both.');
          if (description !== undefined)
            rebuild(database, table, describedAs(table.definition, description));
          for (const column of addColumns ?? [])
            addColumn(database, database.table(table.name), column);
          return tableChange(database, table.name);
        },
      ),

    databaseTableRename: (input, context) =>
      database.write({ capability: 'database.table.rename', input, context }, () => {
        const table = database.table(input.tableName);
        const others = takenNames().filter(({ name }) => name !== table.name);
        checkNewName('table', input.newName, others);
        // In two steps, since SQLite refuses a new name that differs only in case.
        run(`ALTER TABLE ${quoteName(table.name)} RENAME TO ${PASSING_NAME}`);
        run(`ALTER TABLE ${PASSING_NAME} RENAME TO ${quoteName(input.newName)}`);
        return { ...tableChange(database, input.newName), table };
      }),

    databaseTableDelete: (input, context) =>
      database.write({ capability: 'database.table.delete', input, context }, () => {
        const table = database.table(input.tableName);
        const deletedRows = countRows(table.name);
        const finish = watchSideEffects(database, table, 0);
        sparingViews(database, () => run(`DROP TABLE ${quoteName(table.name)}`));
        const others = finish()
          .filter(({ tableName }) => tableName !== table.name)
          .map(
            ({ tableName, change, affected }) =>
              `${affected} ${change} in ${JSON.stringify(tableName)}`,
          );
        if (others.length > 0) {
          throw new CapsmithError(
            'conflict',
            `Deleting ${JSON.stringify(table.name)} would change other tables' rows through their foreign keys: ${others.join(', ')}. Nothing was changed. Delete those tables first, or empty this one with database.rows.delete.`,
          );
        }
        return { table, answer: { affected: 1, deletedRows }, details: { deletedRows } };
      }),
  };
}
