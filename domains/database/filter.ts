// Turns a `where` object into an SQL condition, with every value bound.
import { CapsmithError, isRecord, stringifyJson } from 'capsmith/runtime';
import type { Store } from '../store.js';
import { findNamed, fold, offerNames } from './names.js';
import { quoteName } from './sql-text.js';
import { type Column, columnOf, type Table } from './table.js';
import { fromStored, type Stored, show, toStored } from './values.js';

export interface Condition {
  sql: string;
  values: Stored[];
}

const COMPARISONS: Record<string, string> = {
  $eq: 'IS',
  $ne: 'IS NOT',
  $gt: '>',
  $gte: '>=',
  $lt: '<',
  $lte: '<=',
};
const OPERATORS = [...Object.keys(COMPARISONS), '$in', '$notIn', '$contains', '$startsWith'];

function sortKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, sortKeys(value[key])]));
}

export function defineFilterFunctions(store: Store): void {
  const options = { deterministic: true, directOnly: true, safeIntegers: true };
  store.function('fold', options, (text: Stored) => (text === null ? null : fold(String(text))));
  store.function('canonical_json', options, (text: Stored) =>
    text === null ? null : stringifyJson(sortKeys(fromStored('json', text))),
  );
}

/**
 * `operand` in the form in which a column's values are compared: dates by their instant, and JSON
 * whatever its keys' order.
 */
export function comparable({ type }: Column, operand: string): string {
  if (type === 'date') return `unixepoch(${operand}, 'subsec')`;
  return type === 'json' ? `canonical_json(${operand})` : operand;
}

export function joinConditions(conditions: Condition[], joiner: 'AND' | 'OR'): Condition {
  const sql = conditions.map((condition) => `(${condition.sql})`).join(` ${joiner} `);
  return {
    sql: sql || (joiner === 'AND' ? '1' : '0'),
    values: conditions.flatMap(({ values }) => values),
  };
}

/** A row with no value fails a comparison, so it passes the opposite. */
function negate({ sql, values }: Condition): Condition {
  return { sql: `NOT coalesce(${sql}, 0)`, values };
}

function refuse(message: string): never {
  throw new CapsmithError('invalid_arguments', message);
}

/**
 * With `narrows`, no part of the filter may be empty, since an empty part can make it match every
 * row.
 */
export function compileWhere(
  table: Table,
  where: unknown = {},
  { narrows = false } = {},
): Condition {
  const filled = <Part extends { length: number }>(part: Part, path: string): Part =>
    narrows && part.length === 0
      ? refuse(
          `${path} is empty, and a bulk change refuses an empty filter. Say which rows you mean; {"id": {"$gt": 0}} means all.`,
        )
      : part;
  const listAt = (value: unknown, path: string): unknown[] =>
    Array.isArray(value)
      ? filled(value, path)
      : refuse(`${path} must be a list, not ${show(value)}.`);

  const operation = (
    column: Column,
    operator: string,
    operand: unknown,
    path: string,
  ): Condition => {
    const [left, right] = [comparable(column, quoteName(column.name)), comparable(column, '?')];
    const comparison = COMPARISONS[operator];
    if (comparison) {
      if (!comparison.startsWith('IS') && (operand === null || column.type === 'json'))
        refuse(`${path} cannot order null or JSON.`);
      if (operand === null)
        return { sql: `${quoteName(column.name)} ${comparison} NULL`, values: [] };
      // An integer column may be compared with a fraction.
      return {
        sql: `${left} ${comparison} ${right}`,
        values: [
          column.type === 'integer' && typeof operand === 'number'
            ? operand
            : toStored(column, operand),
        ],
      };
    }
    if (operator === '$in' || operator === '$notIn') {
      const list = listAt(operand, path);
      const values = list.filter((item) => item !== null).map((item) => toStored(column, item));
      const sql = `${left} IN (${values.map(() => right).join(', ')})${list.includes(null) ? ` OR ${left} IS NULL` : ''}`;
      return operator === '$in' ? { sql, values } : negate({ sql, values });
    }
    if (!OPERATORS.includes(operator))
      refuse(`${path} is not an operator.${offerNames(operator, OPERATORS)}`);
    if (typeof operand !== 'string') refuse(`${path} must be text, not ${show(operand)}.`);
    const place = operator === '$contains' ? '> 0' : '= 1';
    return {
      sql: `instr(fold(${quoteName(column.name)}), ?) ${place}`,
      values: [fold(filled(operand, path))],
    };
  };

  const onColumn = (column: Column, wanted: unknown, path: string): Condition => {
    // An object can be a value of a json column, so only there an operator needs its dollar sign.
    const hasOperators =
      isRecord(wanted) &&
      (column.type !== 'json' || Object.keys(wanted).some((key) => key.startsWith('$')));
    if (!hasOperators) return operation(column, '$eq', wanted, path);
    const operations = filled(Object.entries(wanted), path).map(([key, operand]) =>
      operation(column, key.startsWith('$') ? key : `$${key}`, operand, `${path}.${key}`),
    );
    return joinConditions(operations, 'AND');
  };

  const filter = (given: unknown, path: string): Condition => {
    if (!isRecord(given)) refuse(`${path} must be an object of conditions, not ${show(given)}.`);
    const conditions = filled(Object.entries(given), path).map(([key, wanted]) => {
      const at = `${path}.${key}`;
      if (!['$and', '$or', '$not'].includes(key) || findNamed(key, table.columns))
        return onColumn(columnOf(table, key), wanted, at);
      if (key === '$not') return negate(filter(wanted, at));
      const parts = listAt(wanted, at).map((part, index) => filter(part, `${at}.${index}`));
      return joinConditions(parts, key === '$or' ? 'OR' : 'AND');
    });
    return joinConditions(conditions, 'AND');
  };

  return filter(where, 'where');
}

/** The FROM and WHERE clauses. Without a WHERE, SQLite counts a table several times faster. */
export function sourceOf(table: Table, { sql }: Condition): string {
  return `FROM ${quoteName(table.name)}${sql === '1' ? '' : ` WHERE ${sql}`}`;
}
