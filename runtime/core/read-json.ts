// Reads JSON from outside: within limits, and a slice at a time, so that other calls keep running.
import { CapsmithError } from './error.js';
import { type JsonRecord, keepKeyOrder, listKeys, parseJson, setOwn } from './json.js';
import { runAtOnce, runInTurns, SLICE_LENGTH, type Sliced } from './slices.js';

interface Limits {
  depth: number;
  /** Lists and objects. Each takes some 100 bytes of memory, from two of text. */
  containers: number;
  values: number;
}

/** A place between two members at which the text can be cut. */
interface Break {
  at: number;
  /** The lists and objects that are open there, outermost first, each with any `"key":` before it. */
  open: { isList: boolean; key: string }[];
}

/** The depth is above the router's limit for arguments, which can name the one at fault. */
const REQUEST_LIMITS: Limits = { depth: 128, containers: 5_000_000, values: 5_000_000 };
/** Much deeper data would overflow the stack when it is written. */
const REPLY_LIMITS: Limits = { depth: 1000, containers: 5_000_000, values: Infinity };
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [
  ...'"\\,[]{}',
].map((character) => character.charCodeAt(0));
/** A cut at any other comma would make invalid JSON valid. */
const BETWEEN_MEMBERS = /(?<![[{,]\s*),(?!\s*[\]},])/y;

/** Where the string that opens at `start` is closed, or else the text's length. */
export function findClosingQuote(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Throws a RangeError past a limit, because parsing millions of brackets takes gigabytes. */
function* findBreaks(text: string, limits: Limits, sliceLength: number): Generator<Break> {
  // For each open bracket, where it is and where the last string before it starts.
  const [brackets, keys]: [number[], number[]] = [[], []];
  const describe = (at: number, depth: number): Break['open'][number] => ({
    isList: text[at] === '[',
    key: text.slice(keys[depth], at),
  });
  let [lastString, lastBreak, containers, commas] = [0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit === QUOTE) {
      lastString = at;
      at = findClosingQuote(text, at);
    } else if (unit === OPEN_LIST || unit === OPEN_OBJECT) {
      keys[brackets.length] = lastString;
      if (brackets.push(at) > limits.depth)
        throw new RangeError(`is nested more than ${limits.depth} levels deep. Send flatter data`);
      if (++containers > limits.containers) break;
    } else if (unit === CLOSE_LIST || unit === CLOSE_OBJECT) brackets.pop();
    else if (unit === COMMA) {
      if (++commas > limits.values) break;
      if (at - lastBreak < sliceLength || brackets.length === 0) continue;
      BETWEEN_MEMBERS.lastIndex = at;
      if (!BETWEEN_MEMBERS.test(text)) continue;
      lastBreak = at;
      yield { at, open: brackets.map(describe) };
    }
  }
  if (containers > limits.containers || containers + commas > limits.values)
    throw new RangeError(`holds over ${limits.containers} values. Send it in parts`);
}

export function assertJsonLimits(text: string): void {
  try {
    findBreaks(text, REQUEST_LIMITS, Infinity).next();
  } catch (error) {
    throw new CapsmithError('too_large', `The request ${(error as RangeError).message}.`);
  }
}

/**
 * Each slice is made whole with the brackets that are open at its ends, goes through the ordinary
 * parser, and is merged into the data so far. Throws a SyntaxError, or a RangeError past a limit.
 */
export function* parseInSlices(text: string, sliceLength = SLICE_LENGTH): Sliced<unknown> {
  const breaks: Break[] = [];
  for (const found of findBreaks(text, REPLY_LIMITS, sliceLength)) yield void breaks.push(found);
  if (breaks.length === 0) return parseJson(text);

  // In a slice, this key stands for the member that the slice before left open.
  const continued = crypto.randomUUID();
  const keyOrders = new Map<JsonRecord, string[]>();
  const merge = (whole: unknown, slice: unknown, [, inner, ...rest]: Break['open']): void => {
    if (Array.isArray(whole)) {
      const items = slice as unknown[];
      if (inner) merge(whole.at(-1), items.shift(), [inner, ...rest]);
      for (const item of items) whole.push(item);
      return;
    }
    const [record, members] = [whole as JsonRecord, slice as JsonRecord];
    const keys = keyOrders.get(record) ?? listKeys(record);
    // The record may have an order already, whose hidden `toJSON` would swallow a member.
    if (typeof record.toJSON === 'function') delete record.toJSON;
    keyOrders.set(record, keys);
    if (inner)
      merge(record[JSON.parse(inner.key.trimEnd().slice(0, -1))], members[continued], [
        inner,
        ...rest,
      ]);
    for (const key of listKeys(members).slice(inner ? 1 : 0)) {
      if (!Object.hasOwn(record, key)) keys.push(key);
      setOwn(record, key, members[key]);
    }
  };

  let data: unknown;
  let start: Break = { at: -1, open: [] };
  for (const end of [...breaks, { at: text.length, open: [] }]) {
    const opening = start.open.map(({ isList }, depth) =>
      isList ? '[' : depth < start.open.length - 1 ? `{"${continued}":` : '{',
    );
    const closing = end.open.map(({ isList }) => (isList ? ']' : '}')).reverse();
    const slice = parseJson(opening.join('') + text.slice(start.at + 1, end.at) + closing.join(''));
    if (start.at < 0) data = slice;
    else merge(data, slice, start.open);
    start = end;
    yield;
  }
  for (const [record, keys] of keyOrders) keepKeyOrder(record, keys);
  return data;
}

/** For a short text, or where nothing else waits. */
export const parseReply = (text: string): unknown => runAtOnce(parseInSlices(text));

/** The list or object that `text` spells within the limits, or else the text. */
export function parseIfJson(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? parseReply(text) : text;
  } catch {
    return text;
  }
}

/** Rejects as `parseInSlices` throws. */
export const readJson = (text: string): Promise<unknown> => runInTurns(parseInSlices(text));
