// Pages of rows, each at the cost of that page alone.
import type {
  DatabaseRowListArguments,
  DatabaseRowListOutput,
} from '../../generated/synapse/types.js';
import type { Database } from './database.js';
import { compileWhere, joinConditions, sourceOf } from './filter.js';
import {
  fromCursor,
  orderClause,
  printStored,
  rangesAfter,
  sortKeysOf,
  toCursor,
} from './order.js';
import { columnOf, nameList, toRow } from './table.js';
import type { Stored } from './values.js';

const MAX_WALKS = 32;

/**
 * What a list's last page has told us. It spares the next page from counting, and from stepping
 * over `offset` rows.
 */
interface Walk {
  version: string;
  total: number;
  next?: { offset: number; place: Stored[] };
}

export function createRowLister(
  database: Database,
): (input: DatabaseRowListArguments) => DatabaseRowListOutput {
  const walks = new Map<string, Walk>();

  return ({ tableName, where, orderBy, columns: names, limit, offset = 0, cursor }) => {
    const table = database.table(tableName);
    const columns = names
      ? [...new Set([...table.identity, ...names.map((name) => columnOf(table, name))])]
      : table.columns;
    const filter = compileWhere(table, where);
    const keys = sortKeysOf(table, orderBy);

    const id = JSON.stringify([
      sourceOf(table, filter),
      filter.values.map(printStored),
      orderClause(keys),
    ]);
    const version = database.version();
    let walk = walks.get(id);
    if (walk?.version !== version) {
      walk = {
        version,
        total: database.number(`SELECT count(*) ${sourceOf(table, filter)}`, filter.values),
      };
      if (walks.size >= MAX_WALKS) walks.clear();
      walks.set(id, walk);
    }

    const start = cursor
      ? fromCursor(table, keys, cursor)
      : walk.next?.offset === offset
        ? walk.next.place
        : undefined;
    const ranges = start
      ? rangesAfter(keys, start).map((range) => joinConditions([filter, range], 'AND'))
      : [filter];
    const selected = [nameList(columns), ...keys.map(({ sql }) => sql)].join(', ');
    // The one row too many tells whether there is a next page.
    const found: Stored[][] = [];
    for (const range of ranges) {
      if (found.length > limit) break;
      const query = database.prepare(
        `SELECT ${selected} ${sourceOf(table, range)} ORDER BY ${orderClause(keys)} LIMIT ? OFFSET ?`,
      );
      found.push(...query.all([...range.values, limit + 1 - found.length, start ? 0 : offset]));
    }
    const rows = found.slice(0, limit).map((stored) => toRow(columns, stored));

    const place = found.length > limit ? found[limit - 1]?.slice(columns.length) : undefined;
    if (!cursor) walk.next = place && { offset: offset + limit, place };
    return { rows, total: walk.total, nextCursor: place ? toCursor(table, keys, place) : null };
  };
}
