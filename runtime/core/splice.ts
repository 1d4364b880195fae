// Replaces parts of a text. JSON is changed in place, so it is not parsed and keeps its numbers.
import { SLICE_LENGTH, type Sliced } from './slices.js';

export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

const BACKSLASH = 92;
const EDITS_IN_A_SLICE = 10_000;

function isEscaped(text: string, index: number): boolean {
  let start = index;
  while (text.charCodeAt(start - 1) === BACKSLASH) start--;
  return (index - start) % 2 === 1;
}

/** Where the JSON string that opens at `open` is closed, or else the text's length. */
export function closingQuote(text: string, open: number): number {
  let close = text.indexOf('"', open + 1);
  while (close >= 0 && isEscaped(text, close)) close = text.indexOf('"', close + 1);
  return close < 0 ? text.length : close;
}

/** The escape in a JSON string that a cut at `index` would split. */
function escapeAround(text: string, index: number): Span | undefined {
  for (let start = index - 1; start > index - 6; start--) {
    if (text.charCodeAt(start) !== BACKSLASH || isEscaped(text, start)) continue;
    const end = start + (text[start + 1] === 'u' ? 6 : 2);
    return end > index ? { start, end } : undefined;
  }
  return undefined;
}

/** Edits that put `mark` at each of the sorted spans, and leave the text valid JSON. */
export function* jsonEdits(text: string, spans: Span[], mark: string): Sliced<Edit[]> {
  const edits: Edit[] = [];
  let open = -1;
  let close = -1;
  let pauseAt = SLICE_LENGTH;
  for (const { start, end } of spans) {
    while (close < start) {
      open = text.indexOf('"', close + 1);
      if (open < 0) open = text.length;
      close = closingQuote(text, open);
      if (close < pauseAt) continue;
      pauseAt = close + SLICE_LENGTH;
      yield;
    }
    if (start > open && end <= close) {
      edits.push({
        start: escapeAround(text, start)?.start ?? start,
        end: escapeAround(text, end)?.end ?? end,
        text: mark,
      });
    } else if (/^[\d.-]+$/.test(text.slice(start, end))) {
      const number = { start, end, text: `"${mark}"` };
      while (/[\d.eE+-]/.test(text[number.start - 1] ?? '')) number.start--;
      while (/[\d.eE+-]/.test(text[number.end] ?? '')) number.end++;
      edits.push(number);
    }
  }
  return edits;
}

/** `edits` are sorted by their start. One that overlaps the one before it is joined to it. */
export function* applyEdits(text: string, edits: Edit[]): Sliced<string> {
  const slices: string[] = [];
  let parts: string[] = [];
  let done = 0;
  for (const edit of edits) {
    if (edit.start >= done) parts.push(text.slice(done, edit.start), edit.text);
    done = Math.max(done, edit.end);
    if (parts.length < EDITS_IN_A_SLICE) continue;
    slices.push(parts.join(''));
    parts = [];
    yield;
  }
  return [...slices, ...parts, text.slice(done)].join('');
}
