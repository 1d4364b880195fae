// Data and text as TypeScript source. Whatever a document says stays data.
import { escapeUnit } from '../../runtime/core/text.js';
import { memoised } from '../memo.js';

/** Source that is printed as it is. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const WIDTH = 100;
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
const printKey = memoised((key) =>
  key === '__proto__' ? '["__proto__"]: ' : `${IDENTIFIER.test(key) ? key : JSON.stringify(key)}: `,
);

function print(value: unknown, indent: string): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (value instanceof Code) return value.text;
  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const members: string[] = [];
  if (isList) for (const item of value) members.push(print(item, inner));
  else
    for (const key in value) {
      const member = value[key as keyof object];
      if (member !== undefined) members.push(printKey(key) + print(member, inner));
    }
  if (members.length === 0) return isList ? '[]' : '{}';
  let width = 0;
  for (const member of members) width += member.length + 2;
  // What is short goes on one line, but never the outermost value, whose members should differ
  // line by line.
  const isShort = indent !== '' && width <= WIDTH;
  const separator = isShort ? ', ' : `,\n${inner}`;
  // `join` would copy the text again at every level of nesting, where `+` only links it.
  const text = members.reduce((joined, member) => joined + separator + member);
  if (isShort) return isList ? `[${text}]` : `{ ${text} }`;
  return `${isList ? '[' : '{'}\n${inner}${text},\n${indent}${isList ? ']' : '}'}`;
}

export const printLiteral = (value: unknown): string => escapeInvisible(print(value, ''));

export const printJson = (value: object): string => escapeInvisible(JSON.stringify(value, null, 2));
