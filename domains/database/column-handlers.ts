import { CapsmithError } from 'capsmith/runtime';
import type { DatabaseHandlers } from '../../generated/synapse/handlers.js';
import type { Database } from './database.js';
import { checkNewName, offerNames } from './names.js';
import { addColumn, changeColumn, dropColumn, tableChange } from './reshape.js';
import { quoteName } from './sql-text.js';
import { type Column, columnOf, type Table } from './table.js';
import type { Stored } from './values.js';

type ColumnHandlers = Pick<
  DatabaseHandlers,
  Extract<keyof DatabaseHandlers, `database${'Column' | 'Choice'}${string}`>
>;

function choicesOf({ name, type, choices }: Column): string[] {
  if (choices) return choices;
  throw new CapsmithError(
    'invalid_arguments',
    `Column ${JSON.stringify(name)} is of type ${type}, not choice. database.column.update can change that.`,
  );
}

function checkAmong(value: string, choices: string[], which: string): void {
  if (choices.includes(value)) return;
  throw new CapsmithError(
    'invalid_arguments',
    `renames has ${JSON.stringify(value)}, which is not among the ${which} choices.${offerNames(value, choices)}`,
  );
}

export function createColumnHandlers(database: Database): ColumnHandlers {
  const find = ({
    tableName,
    columnName,
  }: {
    tableName: string;
    columnName: string;
  }): [Table, Column] => {
    const table = database.table(tableName);
    return [table, columnOf(table, columnName)];
  };

  return {
    databaseColumnCreate: (input, context) =>
      database.write({ capability: 'database.column.create', input, context }, () => {
        const { tableName, columnName, ...settings } = input;
        addColumn(database, database.table(tableName), { name: columnName, ...settings });
        return tableChange(database, tableName);
      }),

    databaseColumnUpdate: (input, context) =>
      database.write(
        { capability: 'database.column.update', input, context, rebuilds: true },
        () => {
          const { tableName, columnName, ...changes } = input;
          const [table, column] = find(input);
          if (Object.keys(changes).length === 0) {
            throw new CapsmithError(
              'invalid_arguments',
              'Give at least one of type, choices, required, default and description.',
            );
          }
          const choices = (changes.type ?? column.type) === 'choice' ? column.choices : undefined;
          const fallback =
            changes.default === undefined
              ? {}
              : { default: changes.default ?? undefined, defaultSql: undefined };
          changeColumn(database, table, column, { ...column, choices, ...changes, ...fallback });
          return tableChange(database, tableName);
        },
      ),

    databaseColumnRename: (input, context) =>
      database.write({ capability: 'database.column.rename', input, context }, () => {
        const [table, column] = find(input);
        const others = table.columns.filter((other) => other !== column);
        checkNewName('column', input.newName, others);
        database.store
          .prepare(
            `ALTER TABLE ${quoteName(table.name)} RENAME ${quoteName(column.name)} TO ${quoteName(input.newName)}`,
          )
          .run();
        return tableChange(database, table.name);
      }),

    databaseColumnDelete: (input, context) =>
      database.write({ capability: 'database.column.delete', input, context }, () => {
        const [table, column] = find(input);
        if (column === table.key)
          throw new CapsmithError(
            'invalid_arguments',
            `Column ${JSON.stringify(column.name)} is the row id, so it stays.`,
          );
        dropColumn(database, table, column);
        return tableChange(database, table.name);
      }),

    databaseChoiceUsageGet: (input, context) =>
      database.read(context, () => {
        const [table, column] = find(input);
        const choices = choicesOf(column);
        const groups = database
          .prepare(
            `SELECT ${quoteName(column.name)}, count(*) FROM ${quoteName(table.name)} GROUP BY 1`,
          )
          .all([]);
        const counts = new Map(groups as [Stored, bigint][]);
        const countOf = (value: Stored): number => Number(counts.get(value) ?? 0);
        return {
          rows: choices.map((value) => ({ value, count: countOf(value) })),
          total: choices.length,
          unset: countOf(null),
        };
      }),

    databaseChoiceUpdate: (input, context) =>
      database.write(
        { capability: 'database.choice.update', input, context, rebuilds: true },
        () => {
          const [table, column] = find(input);
          const before = choicesOf(column);
          const renames = Object.entries(input.renames ?? {});
          for (const [from, to] of renames) {
            checkAmong(from, before, 'present');
            checkAmong(to, input.choices, 'new');
          }
          changeColumn(
            database,
            table,
            column,
            { ...column, choices: input.choices },
            new Map(renames),
          );
          return { ...tableChange(database, table.name), details: { before } };
        },
      ),
  };
}
