// Reads long JSON a slice at a time. Only the brackets and commas between slices are read here;
// every slice goes through the ordinary parser.
import { compactJson, parseJson, setOwn, withoutSpace } from './json.js';
import { endOfString } from './json-limits.js';
import { PARSED, type Result } from './result.js';
import { runInTurns, SLICE_LENGTH, type Sliced } from './slices.js';

type Container = unknown[] | Record<string, unknown>;

/** Each level reads one slice twice, so anything deeper is parsed in one step. */
const MAX_SLICED_DEPTH = 32;
/** Data takes several times the memory of its text, so longer texts are read one at a time. */
const QUEUED_LENGTH = 8 * 1024 * 1024;
const [QUOTE, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [...'",[]{}'].map(
  (character) => character.charCodeAt(0),
);
const NOT_SPACE = /[^ \t\n\r]/g;

function skipSpace(text: string, from: number): number {
  NOT_SPACE.lastIndex = from;
  return NOT_SPACE.exec(text)?.index ?? text.length;
}

function append(whole: Container, members: Container): void {
  if (Array.isArray(whole)) for (const item of members as unknown[]) whole.push(item);
  else for (const [key, value] of Object.entries(members)) setOwn(whole, key, value);
}

/**
 * Where the slice of members that starts at `from` ends: at a comma, at the closing bracket, or at
 * the opening bracket of a first member that is itself longer than a slice.
 */
function endOfSlice(text: string, from: number, length: number, mayEnter: boolean): number {
  let [depth, comma, opening] = [0, -1, -1];
  for (let at = from; at < text.length; at++) {
    if (at - from > length) {
      if (comma >= 0) return comma;
      if (depth > 0 && mayEnter) return opening;
    }
    const unit = text.charCodeAt(at);
    if (unit === QUOTE) at = endOfString(text, at);
    else if (unit === COMMA) comma = depth === 0 ? at : comma;
    else if (unit === OPEN_LIST || unit === OPEN_OBJECT) opening = depth++ === 0 ? at : opening;
    else if ((unit === CLOSE_LIST || unit === CLOSE_OBJECT) && depth-- === 0) return at;
  }
  throw new SyntaxError('The JSON ends early.');
}

class Reader {
  /** The text so far, without white space. */
  readonly parts: string[] = [];
  readonly #text: string;
  readonly #keepsData: boolean;
  readonly #sliceLength: number;

  constructor(text: string, keepsData: boolean, sliceLength: number) {
    this.#text = text;
    this.#keepsData = keepsData;
    this.#sliceLength = sliceLength;
  }

  /** Reads the list or object that opens at `start`. `end` is just past it and any space. */
  *container(start: number, depth: number): Sliced<{ data: Container; end: number }> {
    const text = this.#text;
    const [open, close] = text[start] === '[' ? (['[', ']'] as const) : (['{', '}'] as const);
    const data: Container = open === '[' ? [] : {};
    this.parts.push(open);
    for (let from = start + 1; ; ) {
      let end = endOfSlice(text, from, this.#sliceLength, depth < MAX_SLICED_DEPTH);
      const slice = text.slice(from, end);
      const isEntered = text[end] === '[' || text[end] === '{';
      // An empty string stands in for the member that is read on its own.
      const parse = this.#keepsData ? parseJson : JSON.parse;
      const members = parse(`${open}${slice}${isEntered ? '""' : ''}${close}`) as Container;
      const written = withoutSpace(slice);
      this.parts.push(written);
      if (isEntered) {
        const inner = yield* this.container(end, depth + 1);
        setOwn(members, Object.keys(members)[0] ?? '', inner.data);
        end = inner.end;
      }
      const isLast = text[end] === close;
      const isMissing = written === '' && !isEntered && !(isLast && from === start + 1);
      if (isMissing || (!isLast && text[end] !== ','))
        throw new SyntaxError(`The JSON is not valid at position ${end}.`);
      if (this.#keepsData) append(data, members);
      this.parts.push(isLast ? close : ',');
      yield;
      if (isLast) return { data, end: skipSpace(text, end + 1) };
      from = end + 1;
    }
  }
}

function* read(text: string, keepsData: boolean, sliceLength: number): Sliced<Result> {
  const start = skipSpace(text, 0);
  if (text[start] !== '[' && text[start] !== '{') return { kind: 'json', text: compactJson(text) };
  const reader = new Reader(text, keepsData, sliceLength);
  const { data, end } = yield* reader.container(start, 0);
  if (end < text.length) throw new SyntaxError(`The JSON is not valid at position ${end}.`);
  const length = reader.parts.reduce((sum, part) => sum + part.length, 0);
  const compact = length === text.length ? text : reader.parts.join('');
  return { kind: 'json', text: compact, ...(keepsData && { [PARSED]: { text: compact, data } }) };
}

let queue: Promise<unknown> = Promise.resolve();

/**
 * Rejects with a SyntaxError unless the text is JSON. With `keepsData`, `dataOf` gives the result's
 * value without parsing it again.
 */
export function readLargeJson(
  text: string,
  keepsData: boolean,
  sliceLength = SLICE_LENGTH,
): Promise<Result> {
  const work = (): Promise<Result> => runInTurns(read(text, keepsData, sliceLength));
  if (text.length < QUEUED_LENGTH) return work();
  const reading = queue.then(work);
  queue = reading.then(
    () => {},
    () => {},
  );
  return reading;
}
