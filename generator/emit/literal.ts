// Data and text as TypeScript source. Whatever a document says stays data.
import { escapeUnit } from '../../runtime/core/text.js';

/** Source that is printed as it is. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const WIDTH = 120;
/** A text cannot be wrapped, so beyond this length it does not count towards a line's width. */
const TEXT_WIDTH = 30;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** Line separators, and the controls that make code read differently from how it runs. */
const INVISIBLE = /[\u0085\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/g;

/** For source in which these characters can stand only inside strings and comments. */
export const escapeInvisible = (source: string): string => source.replace(INVISIBLE, escapeUnit);

/** One line with no controls, and no half of a surrogate pair, which a file cannot hold. */
export const plainLine = (text: string): string =>
  escapeInvisible(text.replace(/[\s\p{Cc}\p{Cs}]{2,}|[^\S ]|[\p{Cc}\p{Cs}]/gu, ' ').trim());

/** One line that can neither close a comment nor hold a directive to the compiler. */
export const commentText = (text: string): string =>
  plainLine(text)
    .replaceAll('*/', '*\\/')
    .replace(/(?<!\w)@/g, '\\@');

/** A bare or quoted `__proto__` would set the object's prototype. */
function printLabel(key: string): string {
  if (key === '__proto__') return '["__proto__"]: ';
  return `${IDENTIFIER.test(key) ? key : JSON.stringify(key)}: `;
}

export const printMember = (holder: string, key: string): Code =>
  new Code(IDENTIFIER.test(key) ? `${holder}.${key}` : `${holder}[${JSON.stringify(key)}]`);

interface Printed {
  text: string;
  /** Infinite for a value of several lines. */
  width: number;
}

/** What fits in `room` goes on one line, but the outermost value has a line for each member. */
function print(value: unknown, indent: string, room: number): Printed {
  if (value instanceof Code) return { text: value.text, width: value.text.length };
  if (typeof value !== 'object' || value === null) {
    const text = JSON.stringify(value) ?? 'null';
    return { text, width: Math.min(text.length, TEXT_WIDTH) };
  }
  const isList = Array.isArray(value);
  const inner = `${indent}  `;
  const members: string[] = [];
  let width = 0;
  for (const key of Object.keys(value)) {
    const member = Reflect.get(value, key);
    if (member === undefined && !isList) continue;
    const label = isList ? '' : printLabel(key);
    const printed = print(member, inner, room);
    members.push(label + printed.text);
    width += label.length + printed.width + 2;
  }
  if (members.length === 0) return { text: isList ? '[]' : '{}', width: 2 };
  if (indent !== '' && width <= room)
    return { text: isList ? `[${members.join(', ')}]` : `{ ${members.join(', ')} }`, width };
  const lines = `\n${inner}${members.join(`,\n${inner}`)},\n${indent}`;
  return { text: isList ? `[${lines}]` : `{${lines}}`, width: Number.POSITIVE_INFINITY };
}

export const printLiteral = (value: unknown): string =>
  escapeInvisible(print(value, '', WIDTH).text);

/** Each member on one line, however long. */
export const printTable = (value: object): string =>
  escapeInvisible(print(value, '', Number.POSITIVE_INFINITY).text);
