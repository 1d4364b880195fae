// Words as an id that is canonical and short enough, whatever the words are.
import { MAX_TOOL_NAME_LENGTH } from '../../runtime/core/names.js';
import type { Draft } from './draft.js';

const MAX_WORD_LENGTH = 16;
const MAX_DOMAIN_LENGTH = 28;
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

export function printId({ domain, resource, action }: Draft, number?: number): string {
  const whole = `${token(domain)}.${token(resource)}.${token([action])}`;
  if (!number && whole.length <= MAX_TOOL_NAME_LENGTH) return whole;
  const ending = `${number ? `_${number}` : ''}.${token([action.slice(0, MAX_WORD_LENGTH)])}`;
  const fitted = (words: string[], room: number): string => {
    // The first word tells a thing from its rivals and the last says what it is, so those between go first.
    const kept = words.toSpliced(MAX_WORDS, Math.max(0, words.length - MAX_WORDS - 1));
    while (kept.length > 2 && token(kept).length > room) kept.splice(1, 1);
    return token(kept).slice(0, room).replace(/_$/, '');
  };
  const start = `${fitted(domain, MAX_DOMAIN_LENGTH)}.`;
  return start + fitted(resource, MAX_TOOL_NAME_LENGTH - start.length - ending.length) + ending;
}
