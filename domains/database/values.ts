// Values as callers see them, and as SQLite holds them.
import { CapsmithError, Decimal, parseJson, stringifyJson } from 'capsmith/runtime';
import type { Column, ColumnType } from './table.js';

export type Stored = string | number | bigint | Uint8Array | null;

const DATE =
  /^(\d{4}-\d\d-\d\d)(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d)?)?$/;
const LONE_SURROGATE = /\p{Cs}/u;
const MAX_SHOWN_LENGTH = 80;

function isDate(text: string): boolean {
  const day = DATE.exec(text)?.[1];
  // Date.parse rolls 30 February over into March.
  return day !== undefined && new Date(day).toJSON()?.startsWith(day) === true;
}

function toInteger(value: unknown): bigint | undefined {
  const isWhole =
    typeof value === 'string'
      ? /^(?:0|-?[1-9]\d{0,18})$/.test(value)
      : typeof value === 'bigint' || Number.isSafeInteger(value);
  const integer = isWhole ? BigInt(value as string | number | bigint) : undefined;
  return integer !== undefined && BigInt.asIntN(64, integer) === integer ? integer : undefined;
}

/** Digits are accepted where the number spells them again, so nothing is rounded. */
function toNumber(value: unknown): number | undefined {
  // Many programs print a double to 17 digits, and 19.989999999999998 is then simply 19.99.
  if (value instanceof Decimal)
    return Number(value).toPrecision(17) === value.digits ? Number(value) : undefined;
  if (typeof value !== 'number' && typeof value !== 'string' && typeof value !== 'bigint')
    return undefined;
  return Number.isFinite(Number(value)) && String(Number(value)) === String(value)
    ? Number(value)
    : undefined;
}

/**
 * For a place with no type of its own. A whole number becomes a bigint, since the driver would bind
 * it as a float. A long decimal becomes a double, as it would in the text of a statement.
 */
export function toBound(value: unknown): Stored {
  if (typeof value === 'boolean' || Number.isSafeInteger(value))
    return BigInt(value as boolean | number);
  if (value instanceof Decimal) return Number(value);
  if (typeof value === 'object' && value !== null) return stringifyJson(value);
  return (value ?? null) as Stored;
}

interface Rule {
  wanted(column: Column): string;
  /** Nothing if the value does not fit. */
  store(value: unknown, column: Column): Stored | undefined;
}

const RULES: Record<ColumnType, Rule> = {
  text: {
    wanted: () => 'text',
    store: (value) =>
      typeof value === 'string' && !LONE_SURROGATE.test(value) ? value : undefined,
  },
  integer: { wanted: () => 'an integer of at most 64 bits', store: toInteger },
  number: { wanted: () => 'a number that a double holds', store: toNumber },
  boolean: {
    wanted: () => 'true or false',
    store: (value) => (typeof value === 'boolean' ? BigInt(value) : undefined),
  },
  date: {
    wanted: () => 'an ISO 8601 date, such as "2030-01-31" or "2030-01-31T09:00:00Z"',
    store: (value) => (typeof value === 'string' && isDate(value) ? value : undefined),
  },
  json: { wanted: () => 'JSON', store: (value) => stringifyJson(value) },
  choice: {
    wanted: ({ choices = [] }) =>
      `one of ${choices.slice(0, 30).map(show).join(', ')}${choices.length > 30 ? ', …' : ''}`,
    store: (value, { choices }) => choices?.find((choice) => choice === value),
  },
  any: {
    wanted: () => 'any value but a number with more digits than a double holds',
    store: (value) => (value instanceof Decimal ? toNumber(value) : toBound(value)),
  },
};

/** A value for a message. A long one is described, since a cut secret would escape masking. */
export function show(value: unknown): string {
  const text = stringifyJson(value);
  return text.length > MAX_SHOWN_LENGTH ? `a value of ${text.length} characters` : text;
}

export function wantedBy(column: Column): string {
  return RULES[column.type].wanted(column);
}

export function toStored(column: Column, value: unknown): Stored {
  const stored = value === null ? null : RULES[column.type].store(value, column);
  if (stored !== undefined) return stored;
  throw new CapsmithError(
    'invalid_arguments',
    `Column ${JSON.stringify(column.name)} takes ${wantedBy(column)}, not ${show(value)}.`,
  );
}

function parseOrKeep(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** Never fails, since a table made with SQL may hold anything anywhere. */
export function fromStored(type: ColumnType, stored: Stored): unknown {
  if (typeof stored === 'string') return type === 'json' ? parseOrKeep(stored) : stored;
  if (typeof stored === 'number') return Number.isFinite(stored) ? stored : String(stored);
  if (typeof stored !== 'bigint')
    return stored && { base64: Buffer.from(stored).toString('base64') };
  if (type === 'boolean' && (stored === 0n || stored === 1n)) return stored === 1n;
  return Number.isSafeInteger(Number(stored)) ? Number(stored) : stored;
}

/** A value of another type, as `column` would hold it. Nothing if that would lose the value. */
export function convert(from: ColumnType, stored: Stored, column: Column): Stored | undefined {
  if (stored === null) return null;
  if (stored instanceof Uint8Array) return undefined;
  const value = fromStored(from, stored);
  const text =
    typeof value === 'string' ? value : typeof stored === 'string' ? stored : stringifyJson(value);
  // The text itself is kept, with its spacing and its numbers' spelling.
  if (
    column.type === 'json' &&
    from !== 'json' &&
    /^\s*[[{]/.test(text) &&
    parseOrKeep(text) !== text
  )
    return text;
  const { store } = RULES[column.type];
  const asBoolean =
    text === 'true' || text === '1' ? true : text === 'false' || text === '0' ? false : undefined;
  if (column.type === 'boolean') return store(asBoolean, column);
  return (
    store(value, column) ??
    store(text, column) ??
    (typeof value === 'boolean' ? store(Number(value), column) : undefined)
  );
}
