// A table as SQLite's schema describes it, whoever made it.
import { CapsmithError } from 'capsmith/runtime';
import type { DatabaseTableCreateOutput } from '../../generated/synapse/types.js';
import type { Store } from '../store.js';
import {
  type Definition,
  parseDefinition,
  readColumnPart,
  tableDescription,
} from './definition.js';
import { findNamed, fold, offerNames } from './names.js';
import { groupsOf, quoteName, unquoteValue } from './sql-text.js';
import { fromStored, type Stored } from './values.js';

export type PublicTable = DatabaseTableCreateOutput['table'];
export type ColumnType = PublicTable['columns'][number]['type'];
export type Row = Record<string, unknown>;

export interface Column {
  name: string;
  type: ColumnType;
  choices?: string[];
  required: boolean;
  default?: unknown;
  /** A default that SQL gave as an expression. */
  defaultSql?: string;
  description?: string;
  /** Its place in the definition. SQLite's implicit rowid has none. */
  position?: number;
  isGenerated?: boolean;
}

export interface Table {
  name: string;
  definition: Definition;
  columns: Column[];
  /** The column that holds the rowId. */
  key: Column | undefined;
  /** The columns that tell any two rows apart. */
  identity: Column[];
}

interface ColumnInfo {
  cid: number;
  name: string;
  type: string;
  notnull: number;
  dflt_value: string | null;
  pk: number;
  hidden: number;
}

const DECLARED_TYPES: [RegExp, ColumnType][] = [
  [/BOOL/i, 'boolean'],
  [/DATE|TIMESTAMP/i, 'date'],
  [/JSON/i, 'json'],
  [/INT/i, 'integer'],
  [/CHAR|CLOB|TEXT/i, 'text'],
  [/REAL|FLOA|DOUB|NUM|DEC/i, 'number'],
];

function readColumn(info: ColumnInfo, part: string): Column {
  const {
    type = DECLARED_TYPES.find(([pattern]) => pattern.test(info.type))?.[1] ?? 'any',
    choices,
    description,
  } = readColumnPart(part);
  const given = info.dflt_value ?? undefined;
  const literal = given === undefined ? undefined : unquoteValue(given);
  // SQLite reports an expression without the parentheses that it needs.
  const defaultSql = given === undefined || groupsOf(given).length === 1 ? given : `(${given}\n)`;
  return {
    name: info.name,
    type,
    choices,
    required: info.notnull === 1,
    ...(literal === undefined ? { defaultSql } : { default: fromStored(type, literal) }),
    description,
    position: info.cid,
    isGenerated: info.hidden > 0,
  };
}

export function readTable(store: Store, name: string): Table {
  const sql = store
    .prepare("SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?")
    .pluck()
    .get(name) as string;
  const definition = parseDefinition(sql);
  const infos = store.pragma(`table_xinfo(${quoteName(name)})`) as ColumnInfo[];
  const columns = infos.map((info) => readColumn(info, definition.parts[info.cid] ?? ''));
  const primary = columns.filter((_, at) => infos[at]?.pk);
  if (/\bWITHOUT\b/i.test(definition.tail))
    return { name, definition, columns, key: undefined, identity: primary };

  // A primary key is the rowid itself exactly when it has no index of its own.
  const indexes = store.pragma(`index_list(${quoteName(name)})`) as { origin: string }[];
  const alias = indexes.some(({ origin }) => origin === 'pk') ? undefined : primary[0];
  if (alias) return { name, definition, columns, key: alias, identity: [alias] };
  const free = ['rowId', '_rowid_', 'oid'].find(
    (spelling) => !columns.some((column) => fold(column.name) === fold(spelling)),
  );
  if (!free) return { name, definition, columns, key: undefined, identity: columns };
  const key: Column = { name: free, type: 'integer', required: false };
  return { name, definition, columns: [key, ...columns], key, identity: [key] };
}

export function columnOf(table: Table, name: string): Column {
  const column = findNamed(name, table.columns);
  if (column) return column;
  const offer = offerNames(
    name,
    table.columns.map((other) => other.name),
  );
  throw new CapsmithError(
    'invalid_arguments',
    `Table ${JSON.stringify(table.name)} has no column ${JSON.stringify(name)}.${offer}`,
  );
}

export function toPublicTable({ name, definition, key, columns }: Table): PublicTable {
  return {
    name,
    description: tableDescription(definition),
    rowIdColumn: key?.name ?? null,
    columns: columns.map(({ defaultSql, position, isGenerated, ...shown }) => shown),
  };
}

export function nameList(columns: readonly Column[]): string {
  return columns.map(({ name }) => quoteName(name)).join(', ');
}

export function toRow(columns: readonly Column[], stored: Stored[]): Row {
  return Object.fromEntries(
    columns.map(({ name, type }, at) => [name, fromStored(type, stored[at] ?? null)]),
  );
}
