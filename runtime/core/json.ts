// JSON in which big integers keep every digit.
import { parse, stringify } from 'lossless-json';

const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16,}\s*(?:[,\]}]|$)/;
/** A string in valid JSON. The usual loop over its escapes overflows the stack on a few million of them. */
export const JSON_STRING = String.raw`"(?:[^"\\]*"|[^]*?(?<!\\)(?:\\\\)*")`;
const STRING_OR_SPACE = new RegExp(String.raw`(${JSON_STRING})|\s+`, 'g');

/** An integer past 2^53 becomes a bigint, or whatever `fromDigits` makes of it. */
export function parseJson(text: string, fromDigits: (digits: string) => unknown = BigInt): unknown {
  // The built-in parser is many times faster, and exact for anything shorter.
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  return parse(text, null, {
    parseNumber: (number) =>
      /^-?\d+$/.test(number) && !Number.isSafeInteger(Number(number))
        ? fromDigits(number)
        : Number(number),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** Writes a bigint as bare digits, and `undefined` as `null`. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent) ?? 'null';
  } catch (error) {
    if (!(error instanceof TypeError && error.message.includes('BigInt'))) throw error;
    return stringify(value, null, indent) ?? 'null';
  }
}

/** Throws a SyntaxError unless `text` is JSON. Numbers and strings keep their spelling. */
export function compactJson(text: string): string {
  JSON.parse(text);
  return /[\n\r\t]|[:,] /.test(text) ? text.replace(STRING_OR_SPACE, '$1') : text.trim();
}

/** A replacer with which equal values give the same text, whatever the order of their keys. */
export function inKeyOrder(_: string, value: unknown): unknown {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
    : value;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The key that one step of a JSON pointer stands for. */
export const keyInPointer = (step: string): string =>
  step.replaceAll('~1', '/').replaceAll('~0', '~');
