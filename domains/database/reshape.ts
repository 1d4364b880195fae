// Changes to a table's shape, none of which loses a value.
import { CapsmithError } from 'capsmith/runtime';
import type {
  DatabaseTableCreateArguments,
  DatabaseTableCreateOutput,
} from '../../generated/synapse/types.js';
import type { Change, Database } from './database.js';
import { changeColumnPart, columnPart, type Definition, printDefinition } from './definition.js';
import { comparable } from './filter.js';
import { checkNewName } from './names.js';
import { quoteName } from './sql-text.js';
import { type Column, nameList, type Table, toPublicTable } from './table.js';
import { convert, fromStored, type Stored, show, toStored, wantedBy } from './values.js';

export type NewColumn = DatabaseTableCreateArguments['columns'][number];

/** No table that Synapse names can clash with it, since it ends in a space. */
export const PASSING_NAME = quoteName('being changed ');

export function tableChange(database: Database, name: string): Change<DatabaseTableCreateOutput> {
  const table = database.table(name);
  return { table, answer: { affected: 1, table: toPublicTable(table) } };
}

/** Throws unless the column's settings agree with each other and can stand in a definition. */
function checkColumn(column: Column): Column {
  const refuse = (fault: string): never => {
    throw new CapsmithError('invalid_arguments', `Column ${JSON.stringify(column.name)} ${fault}.`);
  };
  if (column.type === 'choice' && !column.choices)
    refuse('is a choice column, so it needs choices: a list of its allowed values');
  if (column.type !== 'choice' && column.choices)
    refuse(`is of type ${column.type}, and only a choice column has choices`);
  const literals = [
    ...(column.choices ?? []),
    column.default === undefined ? null : toStored(column, column.default),
  ];
  if (literals.some((literal) => typeof literal === 'string' && /[\0\p{Cs}]/u.test(literal))) {
    refuse('has a NUL character or half a surrogate pair in its choices or default');
  }
  return column;
}

export function newColumn(given: NewColumn, others: readonly { name: string }[]): Column {
  checkNewName('column', given.name, others);
  return checkColumn({
    ...given,
    required: given.required ?? false,
    default: given.default ?? undefined,
  });
}

export function addColumn(database: Database, table: Table, given: NewColumn): void {
  const column = newColumn(given, table.columns);
  const name = quoteName(table.name);
  if (
    column.required &&
    column.default === undefined &&
    database.number(`SELECT EXISTS (SELECT 1 FROM ${name})`)
  ) {
    throw new CapsmithError(
      'conflict',
      `Column ${JSON.stringify(column.name)} is required and the table has rows, so it needs a default.`,
    );
  }
  database.store.prepare(`ALTER TABLE ${name} ADD COLUMN ${columnPart(column)}`).run();
}

/**
 * Refuses a deletion that would break a view. SQLite allows that, but then refuses every later
 * renaming because of it.
 */
export function sparingViews(database: Database, deletion: () => void): void {
  const works = ({ name }: { name: string }): boolean => {
    try {
      return database.store.prepare(`SELECT * FROM ${quoteName(name)}`).reader;
    } catch {
      return false;
    }
  };
  const working = database.relations().views.filter(works);
  deletion();
  const broken = working.find((view) => !works(view));
  if (broken)
    throw new CapsmithError(
      'conflict',
      `The view ${JSON.stringify(broken.name)} needs it. Drop the view first, with database.sql.execute.`,
    );
}

/** Its indexes go too, except a unique one over several columns, which also binds the others. */
export function dropColumn(database: Database, table: Table, column: Column): void {
  try {
    database.store
      .prepare(`ALTER TABLE ${quoteName(table.name)} DROP COLUMN ${quoteName(column.name)}`)
      .run();
  } catch (error) {
    // Only this message tells of an index that uses the column in an expression.
    const index = /^error in index (.+) after drop column/s.exec(Object(error).message)?.[1];
    const isRule =
      'SELECT count(*) > 1 FROM pragma_index_list(?) AS list, pragma_index_info(list.name) WHERE list.name = ? AND "unique"';
    if (index === undefined || database.number(isRule, [table.name, index])) throw error;
    database.store.prepare(`DROP INDEX ${quoteName(index)}`).run();
    dropColumn(database, table, column);
  }
}

/**
 * Makes the table anew, with its rows, indexes and id sequence, since ALTER TABLE cannot change a
 * column. The write must set `rebuilds`.
 */
export function rebuild(
  database: Database,
  table: Table,
  definition: Definition,
  copy = ({ name }: Column) => quoteName(name),
): void {
  const run = (sql: string, ...values: Stored[]): unknown =>
    database.store.prepare(sql).run(values);
  const name = quoteName(table.name);
  const attached = database
    .prepare(
      "SELECT sql FROM sqlite_schema WHERE tbl_name = ? COLLATE NOCASE AND type IN ('index', 'trigger') AND sql IS NOT NULL",
    )
    .all([table.name]);
  const hasSequences =
    database.number("SELECT count(*) FROM sqlite_schema WHERE name = 'sqlite_sequence'") > 0;
  const lastId = hasSequences
    ? database.prepare('SELECT seq FROM sqlite_sequence WHERE name = ?').get([table.name])?.[0]
    : undefined;
  const columns = table.columns.filter(({ isGenerated }) => !isGenerated);

  run(`ALTER TABLE ${name} RENAME TO ${PASSING_NAME}`);
  run(printDefinition(definition));
  if (lastId !== undefined) run('INSERT INTO sqlite_sequence VALUES (?, ?)', table.name, lastId);
  // OR ABORT overrules a table's own ON CONFLICT, which could drop rows.
  run(
    `INSERT OR ABORT INTO ${name} (${nameList(columns)}) SELECT ${columns.map(copy).join(', ')} FROM ${PASSING_NAME}`,
  );
  run(`DROP TABLE ${PASSING_NAME}`);
  for (const [sql] of attached) run(String(sql));
}

function countBrokenReferences(database: Database): number {
  return database.number('SELECT count(*) FROM pragma_foreign_key_check');
}

/** Throws if two different values, such as 7 and "7" in JSON, would become the same. */
function checkStillDistinct(
  database: Database,
  table: Table,
  old: Column,
  wanted: Column,
  rowId: string,
): void {
  const name = quoteName(old.name);
  const merged = database.store
    .prepare<[], Stored[]>(
      `SELECT min(value), max(value)
       FROM (SELECT ${name} COLLATE BINARY AS value, ${rowId} AS id FROM ${quoteName(table.name)})
       GROUP BY carry(value, id) HAVING count(DISTINCT ${comparable(old, 'value')}) > 1
       ORDER BY min(id) LIMIT 1`,
    )
    .safeIntegers()
    .raw()
    .get();
  if (!merged) return;
  const [one, other] = merged.map((stored) => show(fromStored(old.type, stored)));
  throw new CapsmithError(
    'conflict',
    `Column ${JSON.stringify(old.name)} holds both ${one} and ${other}, which would become the same ${wanted.type} value. Nothing was changed. Change one of them first.`,
  );
}

/** `renames` gives the new value for some old ones. */
export function changeColumn(
  database: Database,
  table: Table,
  old: Column,
  wanted: Column,
  renames = new Map<Stored, string>(),
): void {
  const name = JSON.stringify(old.name);
  if (old === table.key || old.isGenerated || old.position === undefined) {
    throw new CapsmithError(
      'invalid_arguments',
      `Column ${name} is the row id or is computed, so it cannot be changed.`,
    );
  }
  const isConverted = wanted.type !== old.type || wanted.type === 'choice';
  const carry = (stored: Stored, holder: () => string): Stored => {
    const carried = isConverted ? convert(old.type, renames.get(stored) ?? stored, wanted) : stored;
    if (carried !== undefined && (carried !== null || !wanted.required)) return carried;
    const fault =
      stored === null
        ? 'has no value'
        : `is ${show(fromStored(old.type, stored))}, which would be lost`;
    const rule = stored === null ? 'be required' : `take ${wantedBy(wanted)}`;
    throw new CapsmithError(
      'conflict',
      `Column ${name} would ${rule}, but ${holder()} ${fault}. Nothing was changed. Change that first.`,
    );
  };

  const keepsDefault = old.default !== undefined && wanted.default === old.default;
  const carriedDefault = (): unknown =>
    fromStored(
      wanted.type,
      carry(toStored(old, old.default), () => 'its default'),
    );
  checkColumn({ ...wanted, default: undefined });
  const column = checkColumn(keepsDefault ? { ...wanted, default: carriedDefault() } : wanted);

  database.store.function(
    'carry',
    { directOnly: true, safeIntegers: true },
    (stored: Stored, rowId: Stored) =>
      carry(stored, () => (rowId === null ? 'a row' : `row ${rowId}`)),
  );
  const rowId = table.key ? quoteName(table.key.name) : 'NULL';
  const parts = table.definition.parts.map((part, at) =>
    at === old.position ? changeColumnPart(part, old.type, column) : part,
  );
  if (wanted.type !== old.type) checkStillDistinct(database, table, old, wanted, rowId);
  const brokenBefore = countBrokenReferences(database);
  rebuild(database, table, { ...table.definition, parts }, (each) =>
    each === old ? `carry(${quoteName(each.name)}, ${rowId})` : quoteName(each.name),
  );
  if (countBrokenReferences(database) > brokenBefore) {
    throw new CapsmithError(
      'conflict',
      `Changing column ${name} would break a foreign key. Nothing was changed.`,
    );
  }
}
