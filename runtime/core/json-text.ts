// Finds values in valid JSON text without parsing it, in slices, so that a huge reply holds up no
// other call.
import { runInTurns, SLICE_LENGTH, type Sliced } from './slices.js';

/** Where a value is in the text. A property's also has its name. */
export interface Span {
  start: number;
  end: number;
  key?: string;
}

/** A list or an object, with the children that were asked for. */
export interface Outline extends Span {
  count: number;
  children: Span[];
  last?: Span | undefined;
}

/** Given a child's position, and its name as it is written. */
export type ChildFilter = (index: number, rawKey: string) => boolean;

const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [34, 92, 44, 58, 32];
const PATH_STEP = /([A-Za-z_]\w*)|"(?:[^"\\]|\\.)*"/g;

/** The keys of a JMESPath expression that is only a path of keys. No expression is no keys. */
export function keysOfPath(expression: string | undefined): string[] | undefined {
  if (!expression || expression === '@') return [];
  if (!/^k(?:\.k)*$/.test(expression.replace(PATH_STEP, 'k'))) return undefined;
  return [...expression.matchAll(PATH_STEP)].map(([step, bare]) => bare ?? JSON.parse(step));
}

export function trimmed(text: string, from = 0, to = text.length): Span {
  let [start, end] = [from, to];
  while (start < end && text.charCodeAt(start) <= SPACE) start++;
  while (end > start && text.charCodeAt(end - 1) <= SPACE) end--;
  return { start, end };
}

/** The state of one pass over a list or an object. */
class Scanner {
  readonly outline: Outline;
  readonly #text: string;
  readonly #keeps: ChildFilter;
  #at: number;
  #depth = 0;
  #isInString = false;
  #childStart: number;
  #colon = -1;

  constructor(text: string, { start, end }: Span, keeps: ChildFilter) {
    this.outline = { start, end, count: 0, children: [] };
    this.#text = text;
    this.#keeps = keeps;
    this.#at = this.#childStart = start + 1;
  }

  /** Reads one slice, and gives whether any text is left. */
  advance(): boolean {
    const text = this.#text;
    const close = this.outline.end - 1;
    const stop = Math.min(close, this.#at + SLICE_LENGTH);
    let [at, depth, isInString] = [this.#at, this.#depth, this.#isInString];
    for (; at < stop; at++) {
      const code = text.charCodeAt(at);
      if (isInString) {
        if (code === BACKSLASH) at++;
        else if (code === QUOTE) isInString = false;
      } else if (code === QUOTE) isInString = true;
      // One bit tells a square bracket from a curly one.
      else if ((code | 32) === 123) depth++;
      else if ((code | 32) === 125) depth--;
      else if (depth === 0 && code === COLON) this.#colon = at;
      else if (depth === 0 && code === COMMA) this.#endChild(at, false);
    }
    [this.#at, this.#depth, this.#isInString] = [at, depth, isInString];
    if (at < close) return true;
    const rest = trimmed(text, this.#childStart, close);
    if (rest.start < rest.end) this.#endChild(close, true);
    return false;
  }

  #endChild(end: number, isLast: boolean): void {
    const { outline } = this;
    const rawKey = this.#colon < 0 ? '' : this.#text.slice(this.#childStart, this.#colon);
    const isKept = this.#keeps(outline.count++, rawKey);
    if (isKept || isLast) {
      const child = trimmed(this.#text, rawKey ? this.#colon + 1 : this.#childStart, end);
      if (rawKey) child.key = JSON.parse(rawKey);
      if (isKept) outline.children.push(child);
      if (isLast) outline.last = child;
    }
    this.#childStart = end + 1;
  }
}

export function* outlineOf(text: string, span: Span, keeps: ChildFilter): Sliced<Outline> {
  const scanner = new Scanner(text, span, keeps);
  while (scanner.advance()) yield;
  return scanner.outline;
}

function* findList(text: string, keys: string[], keeps: ChildFilter): Sliced<Outline | undefined> {
  let span: Span | undefined = trimmed(text);
  for (const key of keys) {
    if (text[span.start] !== '{') return undefined;
    const mayBeIt: ChildFilter = (_, raw) => raw.includes(key) || raw.includes('\\');
    const { children }: Outline = yield* outlineOf(text, span, mayBeIt);
    span = children.findLast((child) => child.key === key);
    if (!span) return undefined;
  }
  return text[span.start] === '[' ? yield* outlineOf(text, span, keeps) : undefined;
}

/** The list at a path of keys, if there is one. */
export const listAt = (
  text: string,
  keys: string[],
  keeps: ChildFilter = () => false,
): Promise<Outline | undefined> => runInTurns(findList(text, keys, keeps));
