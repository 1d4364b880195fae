// JSON in which numbers keep every digit.
import { endOfString } from './json-limits.js';
import { canonicalNumber, Decimal, decimalsWritten, exactNumber, isNumeric } from './numbers.js';
import { once } from './once.js';

/** A string in valid JSON. The usual loop over its escapes overflows the stack on millions. */
const JSON_STRING = String.raw`"(?:[^"\\]*"|[^]*?(?<!\\)(?:\\\\)*")`;
const STRING_OR_SPACE = new RegExp(String.raw`(${JSON_STRING})|\s+`, 'g');
/** A double holds any number of up to 15 digits with a short exponent. */
const LONG = String.raw`-?\d(?:[\d.]{15}[\d.]*(?:[eE][+-]?\d+)?|[\d.]*[eE][+-]?\d\d\d+)`;
const LONG_NUMBER = new RegExp(String.raw`(?:^|[:,[])\s*(${LONG})\s*(?=[,\]}]|$)`, 'g');
const STRING_OR_LONG_NUMBER = new RegExp(String.raw`${JSON_STRING}|(?<![\d.])(${LONG})`, 'g');

/** Carries digits through the built-in parser and writer as text. No data can guess it. */
const marker = once((): string => crypto.randomUUID());

const isInexact = (digits: string): boolean => typeof exactNumber(digits) !== 'number';

const LONG_STRING_LENGTH = 2 ** 16;
const MAX_STRINGS_PASSED = 200;

/** Valid JSON with the long ones among its first strings emptied, such as a file in base64. */
function withoutLongStrings(text: string): string {
  let kept = '';
  let from = 0;
  for (let count = 0, end = -1; count < MAX_STRINGS_PASSED; count++) {
    const start = text.indexOf('"', end + 1);
    if (start < 0) break;
    end = endOfString(text, start);
    if (end - start < LONG_STRING_LENGTH) continue;
    kept += text.slice(from, start + 1);
    from = end;
  }
  return kept + text.slice(from);
}

/** Done before looking for strings, which costs more, so digits inside one may also count. */
function mayBeInexact(whole: string): boolean {
  const text = whole.length > LONG_STRING_LENGTH ? withoutLongStrings(whole) : whole;
  if (text.search(LONG_NUMBER) < 0) return false;
  for (const [, digits = ''] of text.matchAll(LONG_NUMBER)) if (isInexact(digits)) return true;
  return false;
}

/** A number that a double would change becomes a bigint or a Decimal, or what `read` makes it. */
export function parseJson(text: string, read: (digits: string) => unknown = exactNumber): unknown {
  // This also proves the text valid, which the replacing below relies on.
  const rounded: unknown = JSON.parse(text);
  if (!mayBeInexact(text)) return rounded;
  const mark = marker();
  const marked = text.replace(STRING_OR_LONG_NUMBER, (token, digits?: string) =>
    digits && isInexact(digits) ? `"${mark}${digits}"` : token,
  );
  const root = { value: JSON.parse(marked) as unknown };
  const pending: Record<string, unknown>[] = [root];
  for (let holder = pending.pop(); holder; holder = pending.pop()) {
    for (const key of Object.keys(holder)) {
      const item = holder[key];
      if (typeof item === 'object' && item !== null) pending.push(item as typeof holder);
      else if (typeof item === 'string' && item.startsWith(mark))
        holder[key] = read(item.slice(mark.length));
    }
  }
  return root.value;
}

/** Writes a bigint or a Decimal as bare digits, and `undefined` as `null`. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    const before = decimalsWritten;
    const text = JSON.stringify(value, null, indent) ?? 'null';
    if (decimalsWritten === before) return text;
  } catch (error) {
    if (!(error instanceof TypeError && error.message.includes('BigInt'))) throw error;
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

/** Throws a SyntaxError unless `text` is JSON. Numbers and strings keep their spelling. */
export function compactJson(text: string): string {
  JSON.parse(text);
  return withoutSpace(text);
}

/** For valid JSON, or a run of whole tokens from it. */
export const withoutSpace = (text: string): string =>
  /[\n\r\t]|[:,] /.test(text) ? text.replace(STRING_OR_SPACE, '$1') : text.trim();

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

export function jsonTypeOf(value: unknown): JsonType {
  if (value === null || value === undefined) return 'null';
  if (isNumeric(value)) return 'number';
  return Array.isArray(value) ? 'array' : (typeof value as JsonType);
}

export function isEqualJson(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  const type = jsonTypeOf(one);
  if (type !== jsonTypeOf(other) || type === 'string') return false;
  if (typeof one === 'number' && typeof other === 'number') return false;
  return canonicalJson(one) === canonicalJson(other);
}

/** Sets a key that data chose. Assigning to `__proto__` would change the prototype instead. */
export function setOwn(target: object, key: string | number, value: unknown): void {
  if (key !== '__proto__') (target as Record<string | number, unknown>)[key] = value;
  else
    Object.defineProperty(target, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
}

/** The key that one step of a JSON pointer stands for. */
export const keyInPointer = (step: string): string =>
  step.replaceAll('~1', '/').replaceAll('~0', '~');
