// Turns typed text into the value that a flag's schema asks for.
import { createReadStream } from 'node:fs';
import type { ValueType } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { parseJson } from '../core/json.js';
import { exactNumber, type Numeric } from '../core/numbers.js';
import { hasType } from '../core/schema/rules.js';
import { decodeTextFile, NotTextError } from '../core/text-file.js';
import { type Flag, isSwitch, spellFlag } from './flags.js';
import type { FlagUse } from './scan.js';
import { fileArgument } from './uploads.js';
import { usageError } from './usage.js';

const WANTED: Record<ValueType, string> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  object: 'a JSON object',
  array: 'a JSON list',
  null: 'null',
  file: 'a file, as @path or - for standard input',
};
const NUMBER = /^(?:\+|(-))?(?=\.?\d)(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i;
const BRACKET = /^\s*[[{]/;

/** `@path`, or `-` for standard input. */
const isSource = (text: string): boolean => text === '-' || text.startsWith('@');

const fits = (value: unknown, types: ValueType[]): boolean =>
  types.some((type) => hasType(value, type === 'file' ? 'object' : type));

async function readSource(
  source: string,
  flag: Flag,
  read: (source: string) => Promise<unknown>,
): Promise<unknown> {
  const failure = `${spellFlag(flag)} cannot read ${source === '-' ? 'standard input' : source}`;
  if (source === '-' && process.stdin.readableEnded)
    throw usageError(`${failure}, since another value already has.`);
  return read(source).catch((error) => {
    const subject = error instanceof NotTextError ? 'it ' : '';
    throw usageError(`${failure}: ${subject}${CapsmithError.from(error).message}`);
  });
}

async function parseSource(source: string): Promise<unknown> {
  const stream = source === '-' ? process.stdin : createReadStream(source.slice(1));
  return parseJson(decodeTextFile(Buffer.concat(await stream.toArray())));
}

function readJson(text: string, flag: Flag): unknown {
  try {
    return isSource(text) ? readSource(text, flag, parseSource) : parseJson(text);
  } catch (error) {
    throw usageError(
      `${spellFlag(flag)} is not valid JSON: ${(error as Error).message}. Put it in single quotes, or give it as @file or - for standard input.`,
    );
  }
}

/** The value that `text` spells exactly in JSON, so `7` is a number and `007` and `1.10` are not. */
function parseLiteral(text: string): unknown {
  try {
    const value = parseJson(text);
    return BRACKET.test(text) || String(value) === text ? value : text;
  } catch {
    return text;
  }
}

/** Also reads what JSON would not: `+5`, `007` and `.5`. */
function parseNumber(text: string): Numeric | undefined {
  const [isNumber, sign = '', whole = '', fraction, exponent = ''] = NUMBER.exec(text) ?? [];
  if (!isNumber) return undefined;
  const point = fraction ? `.${fraction}` : '';
  return exactNumber(`${sign}${whole.replace(/^0+/, '') || 0}${point}${exponent}`);
}

async function readOne(text: string, types: ValueType[], flag: Flag): Promise<unknown> {
  if (types.includes('file') && isSource(text)) return readSource(text, flag, fileArgument);
  const literal = parseLiteral(text);
  if (types.includes('string')) {
    // Where any text is allowed, "null" may be somebody's name. `--no-NAME` sends null there.
    const isText = literal === null && (flag.choices?.includes(text) ?? true);
    return !isText && fits(literal, types) ? literal : text;
  }
  const value = parseNumber(text) ?? literal;
  if (fits(value, types)) return value;
  const takesAny = types.length === 0 || flag.isLoose;
  const takesJson = takesAny || types.includes('object') || types.includes('array');
  if (takesJson && (isSource(text) || BRACKET.test(text))) return readJson(text, flag);
  if (takesAny) return /^\s*"/.test(text) ? readJson(text, flag) : literal;
  // A switch's value is not shown, since that of `login --token=…` is a secret.
  const shown = isSwitch(flag) ? '' : `, not ${JSON.stringify(text)}`;
  const wanted = types.map((type) => WANTED[type]).join(' or ');
  throw usageError(`${spellFlag(flag)} takes ${wanted}${shown}.`);
}

/** One word for a list is the whole list in JSON, or else its only item. */
async function readList(text: string, items: ValueType[], flag: Flag): Promise<unknown[]> {
  const holdsWords =
    items.includes('string') && items.every((type) => type === 'string' || type === 'null');
  // In a list of words, "@alice" and "[draft] notes" are items.
  const isJson = holdsWords
    ? /^(?:-|@.*\.json|\s*\[\s*".*|\s*\[.*\]\s*)$/is.test(text)
    : /^\s*\[/.test(text) || (isSource(text) && !items.includes('file'));
  const value = await (isJson ? readJson(text, flag) : readOne(text, items, flag));
  return Array.isArray(value) ? value : [value];
}

function readText({ flag, text, negated }: FlagUse): string {
  const label = spellFlag(flag);
  if (negated)
    throw usageError(
      `--no-${label.slice(2)} takes no value, and cannot be given together with ${label}.`,
    );
  if (text !== undefined || isSwitch(flag)) return text ?? 'true';
  throw usageError(`${label} needs a value. Write one that starts with a dash as ${label}=VALUE.`);
}

/** Where text may only be a fixed word, such as "" to clear a list, any other word is no text. */
function narrowTypes(text: string, { types, choices }: Flag): ValueType[] {
  const others = types.filter((type) => type !== 'string');
  const isOtherWord = choices && !choices.includes(text);
  return isOtherWord && others.some((type) => type !== 'null') ? others : types;
}

/** `uses` are all the times that `flag` was given. */
export async function readValue(flag: Flag, uses: FlagUse[]): Promise<unknown> {
  const { items = [] } = flag;
  if (uses.every(({ negated, text }) => negated && text === undefined))
    return flag.types.includes('boolean') ? false : null;
  const [text = '', ...more] = uses.map(readText);
  const types = narrowTypes(text, flag);
  if (more.length > 0 && types.includes('array')) {
    const list: unknown[] = [];
    for (const each of [text, ...more]) list.push(await readOne(each, items, flag));
    return list;
  }
  if (more.some((other) => other !== text))
    throw usageError(`${spellFlag(flag)} takes one value, and was given ${uses.length}.`);
  const isOnlyList = types.filter((type) => type !== 'null' || text === 'null').join() === 'array';
  return isOnlyList ? readList(text, items, flag) : readOne(text, types, flag);
}
