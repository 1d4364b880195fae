// JSON in which numbers keep every digit, and objects the order of their keys.
import { canonicalNumber, Decimal, decimalsWritten, exactNumber, isNumeric } from './numbers.js';
import { once } from './once.js';

export type JsonRecord = Record<string, unknown>;

/** A string in valid JSON. The usual loop over its escapes overflows the stack on millions. */
const STRING = String.raw`"(?:[^"\\]*"|[^]*?(?<!\\)(?:\\\\)*")`;
/** A double holds any number of up to 15 digits with a short exponent. */
const LONG = String.raw`-?\d(?:[\d.]{15}[\d.]*(?:[eE][+-]?\d+)?|[\d.]*[eE][+-]?\d\d\d+)`;
const LONG_NUMBER = new RegExp(String.raw`(?:^|[:,[])\s*(${LONG})\s*(?=[,\]}]|$)`, 'g');
/** JavaScript puts such keys first, in ascending order. */
const INDEX_KEY = /"\d+"\s*:/;
const FRAGILE_TOKEN = new RegExp(String.raw`"(\d+)"(?=\s*:)|${STRING}|(?<![\d.])(${LONG})`, 'g');
const KEY_ORDER = Symbol('key order');
const HIDDEN = { configurable: true, writable: true };

/** Carries digits through the built-in parser and writer as text. No data can guess it. */
const marker = once((): string => crypto.randomUUID());

const isInexact = (digits: string): boolean => typeof exactNumber(digits) !== 'number';

/** It does not look for strings, which costs more, so the text inside one may also count. */
function mayBeChangedByParsing(text: string): boolean {
  if (text.search(LONG_NUMBER) >= 0)
    for (const [, digits = ''] of text.matchAll(LONG_NUMBER)) if (isInexact(digits)) return true;
  return INDEX_KEY.test(text);
}

/** The keys of parsed data, in the order in which they were written. */
export const listKeys = (record: JsonRecord): string[] =>
  (record as { [KEY_ORDER]?: string[] })[KEY_ORDER] ?? Object.keys(record);

/** Only a proxy can give `JSON.stringify` another order. A user's code may have changed the keys. */
function toOrderedJson(this: JsonRecord): JsonRecord {
  const keys = [...new Set([...listKeys(this), ...Object.keys(this)])];
  return new Proxy(this, { ownKeys: () => keys });
}

/** Makes `listKeys` and `stringifyJson` give this order. The record stays an ordinary object. */
export function keepKeyOrder(record: JsonRecord, keys: string[]): JsonRecord {
  if (!Object.hasOwn(record, 'toJSON'))
    Object.defineProperty(record, 'toJSON', { ...HIDDEN, value: toOrderedJson });
  return Object.defineProperty(record, KEY_ORDER, { ...HIDDEN, value: keys });
}

/** `Object.fromEntries` that keeps the order of keys such as "2024". */
export function createRecord(entries: [string, unknown][]): JsonRecord {
  const record = Object.fromEntries(entries);
  const isInOrder = Object.keys(record).every((key, index) => key === entries[index]?.[0]);
  return isInOrder ? record : keepKeyOrder(record, [...new Set(entries.map(([key]) => key))]);
}

export const listValues = (record: JsonRecord): unknown[] =>
  KEY_ORDER in record ? listKeys(record).map((key) => record[key]) : Object.values(record);

export const listEntries = (record: JsonRecord): [string, unknown][] =>
  listKeys(record).map((key) => [key, record[key]]);

/** A number that a double would change becomes a bigint or a Decimal, or what `read` makes it. */
export function parseJson(text: string, read: (digits: string) => unknown = exactNumber): unknown {
  // This also proves the text valid, which the replacing below relies on.
  const plain: unknown = JSON.parse(text);
  if (!mayBeChangedByParsing(text)) return plain;
  const mark = marker();
  const marked = text.replace(FRAGILE_TOKEN, (token, key?: string, digits?: string) =>
    key || (digits && isInexact(digits)) ? `"${mark}${key ?? digits}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) => {
    if (typeof value === 'string' && value.startsWith(mark)) return read(value.slice(mark.length));
    if (!isRecord(value) || !Object.keys(value).some((key) => key.startsWith(mark))) return value;
    return createRecord(Object.entries(value).map(([key, item]) => [key.replace(mark, ''), item]));
  });
}

/** Writes a bigint or a Decimal as bare digits, and `undefined` as `null`. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    const before = decimalsWritten;
    const text = JSON.stringify(value, null, indent) ?? 'null';
    if (decimalsWritten === before) return text;
  } catch (error) {
    // A bigint causes this. Any other cause is met again below.
    if (!(error instanceof TypeError)) throw error;
  }
  const mark = marker();
  function markDigits(this: Record<string, unknown>, key: string, item: unknown): unknown {
    const given = typeof item === 'number' ? this[key] : item;
    return typeof given === 'bigint' || given instanceof Decimal ? `${mark}${given}` : item;
  }
  return JSON.stringify(value, markDigits, indent).replace(
    new RegExp(`"${mark}([^"]+)"`, 'g'),
    '$1',
  );
}

/** A copy of whatever JSON can hold of a value, as `parseJson` would give it. */
export const copyJson = (value: unknown): unknown => parseJson(stringifyJson(value));

/** The same text for equal values, whatever their keys' order or their numbers' kind. */
export function canonicalJson(value: unknown): string {
  if (isNumeric(value)) return canonicalNumber(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson)}]`;
  if (!isRecord(value)) return JSON.stringify(value) ?? 'null';
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)}}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === 'object' &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof Decimal)
  );
}

export type JsonType = 'null' | 'boolean' | 'number' | 'string' | 'array' | 'object';

export function getJsonType(value: unknown): JsonType {
  if (value === null || value === undefined) return 'null';
  if (isNumeric(value)) return 'number';
  return Array.isArray(value) ? 'array' : (typeof value as JsonType);
}

export function isEqualJson(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  const type = getJsonType(one);
  if (type !== getJsonType(other) || type === 'string') return false;
  if (typeof one === 'number' && typeof other === 'number') return false;
  return canonicalJson(one) === canonicalJson(other);
}

/** Sets a key that data chose. Assigning to `__proto__` would change the prototype instead. */
export function setOwn(target: object, key: string | number, value: unknown): void {
  if (key !== '__proto__') (target as JsonRecord)[key] = value;
  else Object.defineProperty(target, key, { ...HIDDEN, enumerable: true, value });
}

/** The key that one step of a JSON pointer stands for. */
export const keyInPointer = (step: string): string =>
  step.replaceAll('~1', '/').replaceAll('~0', '~');
