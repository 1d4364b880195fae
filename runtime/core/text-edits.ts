// Replaces parts of a text.
import type { Sliced } from './slices.js';

export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

const EDITS_IN_A_SLICE = 10_000;

/** `edits` are sorted by their start. One that overlaps the one before it is joined to it. */
export function* applyEdits(text: string, edits: Edit[]): Sliced<string> {
  let [edited, done] = ['', 0];
  for (const [count, edit] of edits.entries()) {
    if (edit.start >= done) edited += text.slice(done, edit.start) + edit.text;
    done = Math.max(done, edit.end);
    if ((count + 1) % EDITS_IN_A_SLICE === 0) yield;
  }
  return edited + text.slice(done);
}
