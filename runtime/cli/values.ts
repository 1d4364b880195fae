// Turns typed text into the value that a flag's schema asks for.
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { ValueType } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { isRecord, parseJson } from '../core/json.js';
import { exactNumber, isInteger, isNumeric, type Numeric } from '../core/numbers.js';
import { decodeTextFile } from '../core/text-file.js';
import { type Flag, isSwitch, spellFlag } from './flags.js';
import type { FlagToken } from './scan.js';
import { fileArgument } from './uploads.js';
import { usageError } from './usage.js';

interface FlagFacts {
  label: string;
  choices?: string[];
  isLoose?: boolean;
}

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

const isSource = (text: string): boolean => text === '-' || text.startsWith('@');
const nameSource = (source: string): string =>
  source === '-' ? 'standard input' : source.slice(1);

function fits(value: unknown, types: readonly ValueType[]): boolean {
  if (value === null || Array.isArray(value))
    return types.includes(value === null ? 'null' : 'array');
  if (isRecord(value)) return types.includes('object') || types.includes('file');
  if (isNumeric(value))
    return types.includes('number') || (types.includes('integer') && isInteger(value));
  return types.includes(typeof value as ValueType);
}

/** `source` is `@path`, or `-` for standard input. */
async function readSource<Value>(
  source: string,
  label: string,
  read: (source: string) => Promise<Value>,
): Promise<Value> {
  if (source === '-' && process.stdin.readableEnded)
    throw usageError(`${label} cannot read standard input, since another value already has.`);
  return read(source).catch((error) => {
    throw usageError(`${label} cannot read ${source}: ${CapsmithError.from(error).message}`);
  });
}

async function readText(source: string, label: string): Promise<string> {
  const bytes = await readSource(source, label, () =>
    source === '-' ? buffer(process.stdin) : readFile(source.slice(1)),
  );
  try {
    return decodeTextFile(bytes);
  } catch (error) {
    throw usageError(`${label}: ${nameSource(source)} ${(error as Error).message}`);
  }
}

async function readJson(text: string, label: string): Promise<unknown> {
  const json = isSource(text) ? await readText(text, label) : text;
  try {
    return parseJson(json);
  } catch (error) {
    const cause = CapsmithError.from(error).message;
    if (isSource(text))
      throw usageError(`${label} needs JSON, and ${nameSource(text)} is not: ${cause}`);
    throw usageError(
      `${label} is not valid JSON: ${cause}. Put it in single quotes, or give it as @file or - for standard input.`,
    );
  }
}

/**
 * The value that `text` spells exactly in JSON, so `7` is a number and `007` and `1.10` are not.
 */
function parseLiteral(text: string): unknown {
  try {
    const value = parseJson(text);
    return BRACKET.test(text) || (typeof value !== 'string' && String(value) === text)
      ? value
      : text;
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

async function readOne(
  text: string,
  types: readonly ValueType[],
  { label, choices, isLoose }: FlagFacts,
): Promise<unknown> {
  if (types.includes('file') && isSource(text)) return readSource(text, label, fileArgument);
  if (types.length === 0)
    return isSource(text) || /^\s*[[{"]/.test(text) ? readJson(text, label) : parseLiteral(text);
  const literal = parseLiteral(text);
  if (types.includes('string')) {
    // Where any text is allowed, "null" may be somebody's name. `--no-NAME` sends null there.
    const isText = literal === null && (!choices || choices.includes(text));
    return !isText && fits(literal, types) ? literal : text;
  }
  if (typeof literal !== 'string' && fits(literal, types)) return literal;
  const number = parseNumber(text);
  if (number !== undefined && fits(number, types)) return number;
  if (
    (types.includes('object') || types.includes('array')) &&
    (isSource(text) || BRACKET.test(text))
  )
    return readJson(text, label);
  if (isLoose) return readOne(text, [], { label });
  throw usageError(
    `${label} takes ${types.map((type) => WANTED[type]).join(' or ')}, not ${JSON.stringify(text)}.`,
  );
}

/** One word for a list is the whole list in JSON, or else its only item. */
async function readList(
  text: string,
  items: readonly ValueType[],
  facts: FlagFacts,
): Promise<unknown[]> {
  const holdsWords =
    items.includes('string') && items.every((type) => type === 'string' || type === 'null');
  // In a list of words, "@alice" and "[draft] notes" are items.
  const isJson = holdsWords
    ? /^(?:-|@.*\.json|\s*\[\s*".*|\s*\[.*\]\s*)$/is.test(text)
    : /^\s*\[/.test(text) || (isSource(text) && !items.includes('file'));
  const value = isJson ? await readJson(text, facts.label) : await readOne(text, items, facts);
  return Array.isArray(value) ? value : [value];
}

function readToken({ flag, text, negated }: FlagToken): string {
  const label = spellFlag(flag);
  if (negated)
    throw usageError(
      `--no-${label.slice(2)} takes no value, and cannot be given together with ${label}.`,
    );
  if (text === undefined && !isSwitch(flag))
    throw usageError(
      `${label} needs a value. Write one that starts with a dash as ${label}=VALUE.`,
    );
  return text ?? 'true';
}

/**
 * Where text may only be a fixed word, as in "an object, or empty to clear it", any other word is
 * one of the other types.
 */
function narrowTypes(text: string, { types, choices }: Flag): ValueType[] {
  const others = types.filter((type) => type !== 'string');
  return choices && !choices.includes(text) && others.some((type) => type !== 'null')
    ? others
    : types;
}

/** `tokens` are all the times that `flag` was given. */
export async function readValue(flag: Flag, tokens: readonly FlagToken[]): Promise<unknown> {
  const { items = [] } = flag;
  if (tokens.every(({ negated, text }) => negated && text === undefined))
    return flag.types.includes('boolean') ? false : null;
  const facts = { label: spellFlag(flag), choices: flag.choices, isLoose: flag.isLoose };
  const [text = '', ...more] = tokens.map(readToken);
  const types = narrowTypes(text, flag);
  if (!types.includes('array')) {
    if (more.some((other) => other !== text))
      throw usageError(`${facts.label} takes one value, and was given ${tokens.length}.`);
    return readOne(text, types, facts);
  }
  if (more.length > 0) {
    const list: unknown[] = [];
    for (const each of [text, ...more]) list.push(await readOne(each, items, facts));
    return list;
  }
  const isOnlyList = types.every(
    (type) => type === 'array' || (type === 'null' && text !== 'null'),
  );
  return isOnlyList ? readList(text, items, facts) : readOne(text, types, facts);
}
