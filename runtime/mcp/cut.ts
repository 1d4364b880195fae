// Shortens JSON to a number of characters, at whole items, and records what was left out. It works
// on the text, so what is kept has its own spelling and a huge reply is never parsed.
import { type Outline, outlineOf, type Span, trimmed } from '../core/json-text.js';
import { runInTurns, SLICE_LENGTH, type Sliced } from '../core/slices.js';
import { withoutHalfPair } from '../core/text.js';

export interface Omission {
  /** A JMESPath expression for the value that was shortened. */
  path: string;
  unit: 'items' | 'properties' | 'characters';
  kept: number;
  total: number;
}

export interface Cut {
  /** JSON. */
  text: string;
  omissions: Omission[];
}

/** Cuts one value to any room up to the limit that it was made for. */
export type Cutter = (room: number) => Promise<Cut>;

/** With less room than this for each large property, an object is treated as a list of entries. */
const MIN_USEFUL_SHARE = 400;
const MAX_CUT_DEPTH = 16;
/** The length of `\u00e9`. */
const LONGEST_ESCAPE = 6;

const lengthOf = ({ start, end }: Span): number => end - start;

function cutText(text: string, room: number): string {
  let kept = text.slice(0, Math.max(0, room - 2));
  while (kept && JSON.stringify(kept).length > room)
    kept = kept.slice(0, Math.floor((kept.length * (room - 2)) / JSON.stringify(kept).length));
  const lineEnd = kept.lastIndexOf('\n') + 1;
  return lineEnd > kept.length / 2 ? kept.slice(0, lineEnd) : withoutHalfPair(kept);
}

/** How many of the first `sizes` fit in `room`, with their brackets and commas. */
function countFitting(sizes: number[], room: number): number {
  let left = room - 1;
  const first = sizes.findIndex((size) => {
    left -= size + 1;
    return left < 0;
  });
  return first < 0 ? sizes.length : first;
}

/** The largest size such that everything fits when each larger entry is cut down to it. */
function fairShare(sizes: number[], room: number): number {
  let left = room;
  for (const [index, size] of sizes.toSorted((one, other) => one - other).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return room;
}

/** A JSON string's length, and its first `wanted` characters or more. */
function* readString(
  text: string,
  { start, end }: Span,
  wanted: number,
): Sliced<{ first: string; total: number }> {
  let [first, total] = ['', 0];
  for (let from = start + 1; from < end - 1; yield) {
    let to = from;
    const stop = Math.min(end - 1, from + SLICE_LENGTH);
    // A slice ends between escapes, never inside one.
    for (; to < stop; total++)
      to += text[to] !== '\\' ? 1 : text[to + 1] === 'u' ? LONGEST_ESCAPE : 2;
    if (first.length < wanted) first += JSON.parse(`"${text.slice(from, to)}"`);
    from = to;
  }
  return { first, total };
}

class JsonCutter {
  readonly #text: string;
  readonly #limit: number;
  /** By where they start. A cut is tried a few times, and each value is scanned only once. */
  readonly #outlines = new Map<number, Outline>();
  readonly #strings = new Map<number, { first: string; total: number }>();
  #omissions: Omission[] = [];

  constructor(text: string, limit: number) {
    this.#text = text;
    this.#limit = limit;
  }

  *cut(room: number): Sliced<Cut> {
    this.#omissions = [];
    return { text: yield* this.#fit(trimmed(this.#text), room, '', 0), omissions: this.#omissions };
  }

  #textOf({ start, end }: Span): string {
    return this.#text.slice(start, end);
  }

  #record(path: string, unit: Omission['unit'], kept: number, total: number): void {
    if (kept < total) this.#omissions.push({ path: path || '@', unit, kept, total });
  }

  *#fit(span: Span, room: number, path: string, depth: number): Sliced<string> {
    const opening = this.#text[span.start] ?? '';
    if (lengthOf(span) <= room || !'"[{'.includes(opening)) return this.#textOf(span);
    if (opening === '"') {
      const string =
        this.#strings.get(span.start) ?? (yield* readString(this.#text, span, this.#limit));
      this.#strings.set(span.start, string);
      if (JSON.stringify(string.first).length <= room && string.first.length === string.total)
        return JSON.stringify(string.first);
      const kept = cutText(string.first, room);
      this.#record(path, 'characters', kept.length, string.total);
      return JSON.stringify(kept);
    }
    const outline =
      this.#outlines.get(span.start) ??
      (yield* outlineOf(this.#text, span, (index) => index < this.#limit / 2));
    this.#outlines.set(span.start, outline);
    return yield* opening === '['
      ? this.#fitList(outline, room, path, depth)
      : this.#fitObject(outline, room, path, depth);
  }

  *#fitList(
    { children, count }: Outline,
    room: number,
    path: string,
    depth: number,
  ): Sliced<string> {
    const whole = countFitting(children.map(lengthOf), room);
    const [first] = children;
    if (whole > 0 || !first || depth >= MAX_CUT_DEPTH) {
      this.#record(path, 'items', whole, count);
      return `[${children.slice(0, whole).map((child) => this.#textOf(child))}]`;
    }
    this.#record(path, 'items', 1, count);
    return `[${yield* this.#fit(first, room - 2, `${path}[0]`, depth + 1)}]`;
  }

  *#fitObject(
    { children, count }: Outline,
    room: number,
    path: string,
    depth: number,
  ): Sliced<string> {
    const labelOf = ({ key }: Span): string => `${JSON.stringify(key)}:`;
    const roomForValues = children.reduce(
      (left, child) => left - labelOf(child).length - 1,
      room - 1,
    );
    const share =
      roomForValues > 0 && depth < MAX_CUT_DEPTH
        ? fairShare(children.map(lengthOf), roomForValues)
        : 0;
    const entries: string[] = [];
    if (share >= MIN_USEFUL_SHARE) {
      for (const child of children) {
        const step = /^[A-Za-z_]\w*$/.test(child.key ?? '') ? child.key : JSON.stringify(child.key);
        const inner = `${path ? `${path}.` : ''}${step}`;
        entries.push(labelOf(child) + (yield* this.#fit(child, share, inner, depth + 1)));
      }
      return `{${entries}}`;
    }
    const whole = countFitting(
      children.map((child) => labelOf(child).length + lengthOf(child)),
      room,
    );
    this.#record(path, 'properties', whole, count);
    return `{${children.slice(0, whole).map((child) => labelOf(child) + this.#textOf(child))}}`;
  }
}

export function jsonCutter(text: string, limit: number): Cutter {
  const cutter = new JsonCutter(text, limit);
  return (room) => runInTurns(cutter.cut(room));
}

export function textCutter(text: string): Cutter {
  return async (room) => {
    const kept = cutText(text, room);
    const omission: Omission = {
      path: '@',
      unit: 'characters',
      kept: kept.length,
      total: text.length,
    };
    return { text: JSON.stringify(kept), omissions: kept.length < text.length ? [omission] : [] };
  };
}
