// The order of a list of rows, and a place in that order.
import { createHash } from 'node:crypto';
import { CapsmithError } from 'capsmith/runtime';
import { type Condition, comparable, joinConditions } from './filter.js';
import { findNamed } from './names.js';
import { quoteName } from './sql-text.js';
import { columnOf, type Table } from './table.js';
import type { Stored } from './values.js';

export interface SortKey {
  sql: string;
  descending: boolean;
  nullable: boolean;
}

/** Ends with the table's identity, so that no two rows tie. */
export function sortKeysOf(table: Table, orderBy: string | string[] = []): SortKey[] {
  const chosen = [orderBy].flat().map((term) => {
    const [, name = term, direction = ''] = findNamed(term, table.columns)
      ? []
      : (/^(.*) (asc|desc)$/is.exec(term.replace(/^-(.*)/s, '$1 desc')) ?? []);
    return { column: columnOf(table, name), descending: direction.toLowerCase() === 'desc' };
  });
  const ties = table.identity
    .filter((column) => !chosen.some((key) => key.column === column))
    .map((column) => ({ column, descending: false }));
  return [...chosen, ...ties].map(({ column, descending }) => {
    const isPlain = table.identity.includes(column) || column.type !== 'date';
    const sql = isPlain ? quoteName(column.name) : comparable(column, quoteName(column.name));
    return { sql, descending, nullable: column !== table.key && !(isPlain && column.required) };
  });
}

export function orderClause(keys: SortKey[]): string {
  return keys.map(({ sql, descending }) => (descending ? `${sql} DESC` : sql)).join(', ');
}

/**
 * The rows that come after `place`, as ranges in their order, since SQLite can seek to each in an
 * index. Nulls sort first.
 */
export function rangesAfter(
  [key, ...laterKeys]: SortKey[],
  [value = null, ...laterValues]: Stored[],
): Condition[] {
  if (!key) return [];
  const ties = rangesAfter(laterKeys, laterValues).map((range) =>
    joinConditions([{ sql: `${key.sql} IS ?`, values: [value] }, range], 'AND'),
  );
  if (value === null)
    return key.descending ? ties : [...ties, { sql: `${key.sql} IS NOT NULL`, values: [] }];
  const beyond = { sql: `${key.sql} ${key.descending ? '<' : '>'} ?`, values: [value] };
  return key.descending && key.nullable
    ? [...ties, beyond, { sql: `${key.sql} IS NULL`, values: [] }]
    : [...ties, beyond];
}

function fingerprint(table: Table, keys: SortKey[]): string {
  return createHash('sha256')
    .update(`${table.name} ${orderClause(keys)}`)
    .digest('base64url')
    .slice(0, 8);
}

/**
 * JSON has no bigint, infinity or bytes, so each value goes as text behind a letter for its kind.
 */
export function printStored(value: Stored): string | null {
  if (value instanceof Uint8Array) return `x${Buffer.from(value).toString('hex')}`;
  return value === null ? null : `${(typeof value)[0]}${value}`;
}

function parseStored(printed: string | null): Stored {
  if (printed === null) return null;
  const text = printed.slice(1);
  if (printed[0] === 'x') return Buffer.from(text, 'hex');
  return printed[0] === 'b' ? BigInt(text) : printed[0] === 'n' ? Number(text) : text;
}

export function toCursor(table: Table, keys: SortKey[], place: Stored[]): string {
  return Buffer.from(
    JSON.stringify([fingerprint(table, keys), ...place.map(printStored)]),
  ).toString('base64url');
}

export function fromCursor(table: Table, keys: SortKey[], cursor: string): Stored[] {
  try {
    const [madeFor, ...place] = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    if (madeFor === fingerprint(table, keys) && place.length === keys.length)
      return place.map(parseStored);
  } catch {
    // Refused below, as a cursor of another list is.
  }
  throw new CapsmithError(
    'invalid_arguments',
    'cursor is not a nextCursor of this table in this order. Keep orderBy, or start again without it.',
  );
}
