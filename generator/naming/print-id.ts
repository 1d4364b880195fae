// Words as an id that is canonical and short enough, whatever the words are.
import type { Draft } from './distinctions.js';

/** Claude Code sends `mcp__APP__TOOL` within 64 characters, and Cursor allows the two names 60. */
const MAX_LENGTH_WITH_APP = 57;
/** Any shorter name counts as this long, so that most apps give an operation the same id. */
const USUAL_APP_LENGTH = 7;
const MIN_ROOM = 24;
const MAX_WORDS = 8;
const DIGITS = 'zero one two three four five six seven eight nine'.split(' ');

/** A token cannot open with a digit. */
export const token = (words: string[]): string =>
  (words[0] ?? '') >= 'a'
    ? words.join('_')
    : words
        .join('_')
        .replace(/^(\d)(?!\d)_?/, (_, digit) => `${DIGITS[digit]}_`)
        .replace(/^(?=\d)/, 'n')
        .replace(/_$/, '');

/** The length that a new id may have in an app of this name. */
export const roomBeside = (app = ''): number =>
  Math.max(MIN_ROOM, MAX_LENGTH_WITH_APP - Math.max(app.length, USUAL_APP_LENGTH));

export function printId(
  { domain, resource, action }: Draft,
  room: number,
  number?: number,
): string {
  const whole = `${token(domain)}.${token(resource)}.${token([action])}`;
  if (!number && whole.length <= room) return whole;
  const ending = `${number ? `_${number}` : ''}.${token([action.slice(0, room / 3)])}`;
  const fitted = (words: string[], length: number): string => {
    // The first word tells a thing from its rivals and the last says what it is, so those between
    // go first.
    const kept = words.toSpliced(MAX_WORDS, Math.max(0, words.length - MAX_WORDS - 1));
    while (kept.length > 2 && token(kept).length > length) kept.splice(1, 1);
    // A whole word reads better than two that are cut.
    if (kept.length > 1 && token(kept).length > length) kept.shift();
    return token(kept).slice(0, length).replace(/_$/, '');
  };
  const start = `${fitted(domain, Math.floor((room - ending.length) * 0.6))}.`;
  // What the domain says already is the first to go, but for the noun.
  const unsaid = resource.filter((word) => !domain.slice(0, -1).includes(word));
  const words = whole.length > room && unsaid.length > 0 ? unsaid : resource;
  return start + fitted(words, room - start.length - ending.length) + ending;
}
