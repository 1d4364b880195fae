// The rows that a change alters without naming them: through foreign keys that cascade or set a
// value, and through ON CONFLICT REPLACE. SQLite leaves them out of a statement's count, so
// temporary triggers watch the tables in reach for the length of the change.
import type { DatabaseRowsDeleteOutput } from '../../generated/synapse/types.js';
import type { Database } from './database.js';
import { fold } from './names.js';
import { quoteName, tokensOf } from './sql-text.js';
import { type Row, type Table, toRow } from './table.js';
import type { Stored } from './values.js';

type Summary = Pick<DatabaseRowsDeleteOutput, 'sideEffects'>;
export type SideEffect = Required<NonNullable<Summary['sideEffects']>[number]>;

/** What the change did to its own table on purpose. */
interface Intent {
  kind: 'created' | SideEffect['change'];
  affected: number;
}

/** Selects the rows of `pragma_foreign_key_list` that change a referring row. */
export const HAS_ACTION = `on_delete NOT IN ('NO ACTION', 'RESTRICT')
  OR on_update NOT IN ('NO ACTION', 'RESTRICT')`;

const EVENTS = { deleted: 'DELETE', updated: 'UPDATE' } as const;

/** A table is read afresh whenever the schema changes, so this never goes stale. */
const knownReach = new WeakMap<Table, Table[]>();

/** The tables whose rows a change to `table` may alter unasked. It is usually none. */
function reachOf(database: Database, table: Table): Table[] {
  const references = database
    .prepare(
      `SELECT tables.name, "table" FROM sqlite_schema AS tables, pragma_foreign_key_list(tables.name)
       WHERE tables.type = 'table' AND (${HAS_ACTION})`,
    )
    .all([]) as [child: string, parent: string][];
  const replaces = tokensOf(table.definition.parts.join()).some((word) => /^REPLACE$/i.test(word));
  const reached = new Set(replaces ? [table.name] : []);
  const parents = new Set([fold(table.name)]);
  for (const parent of parents) {
    for (const [child] of references.filter(([, name]) => fold(name) === parent)) {
      reached.add(child);
      parents.add(fold(child));
    }
  }
  return [...reached].map((name) => database.table(name));
}

/**
 * Starts watching, inside a transaction. The function that it gives stops, and tells what was seen,
 * with up to `keptRows` rows of each effect as they were. A rollback also stops it.
 */
export function watchSideEffects(
  database: Database,
  table: Table,
  keptRows: number,
): (intent?: Intent) => SideEffect[] {
  const reach = knownReach.get(table) ?? reachOf(database, table);
  knownReach.set(table, reach);
  if (reach.length === 0) return () => [];

  const { store } = database;
  const watches = reach.flatMap((watched) =>
    (['deleted', 'updated'] as const).map((change) => ({
      watched,
      change,
      count: 0,
      rows: [] as Stored[][],
    })),
  );
  // A trigger first asks whether its row is wanted, then hands over one value at a time, since a
  // table may have more columns than a function may have arguments.
  let values: Stored[] = [];
  store.function('note_row', (at: number) => {
    const watch = watches[at] as (typeof watches)[number];
    if (++watch.count > keptRows) return 0;
    values = [];
    return watch.rows.push(values);
  });
  store.function('note_value', { safeIntegers: true }, (value: Stored) => values.push(value));
  for (const [at, { watched, change }] of watches.entries()) {
    const notes = watched.columns.map(({ name }) => `SELECT note_value(OLD.${quoteName(name)});`);
    store.exec(
      `CREATE TEMP TRIGGER watch_${at} AFTER ${EVENTS[change]} ON main.${quoteName(watched.name)}
       WHEN note_row(${at}) BEGIN ${notes.join(' ')} END`,
    );
  }

  return (intent) => {
    for (const at of watches.keys()) store.exec(`DROP TRIGGER IF EXISTS temp.watch_${at}`);
    return watches.flatMap(({ watched, change, count, rows }): SideEffect[] => {
      // The triggers on the change's own table also saw the rows that it named.
      const isOwn = watched.name === table.name && change === intent?.kind;
      const affected = count - (isOwn ? intent.affected : 0);
      if (affected <= 0) return [];
      const kept: Row[] = rows.map((stored) => toRow(watched.columns, stored));
      return [{ tableName: watched.name, change, affected, rows: kept }];
    });
  };
}

/** The effects as an answer gives them. Only a preview shows their rows. */
export function summarize(effects: SideEffect[], preview = false): Summary {
  if (effects.length === 0) return {};
  return { sideEffects: preview ? effects : effects.map(({ rows, ...counts }) => counts) };
}
