// How deep and how crowded JSON text may be.
import { CapsmithError } from './error.js';

/** Above the router's limit for arguments, which can name the one at fault. */
const MAX_DEPTH = 128;
const MAX_VALUES = 5_000_000;

export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Done on the text, because parsing millions of brackets takes seconds and gigabytes. */
export function assertJsonLimits(text: string): void {
  let depth = 0;
  let values = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = endOfString(text, index);
    else if (character === '}' || character === ']') depth--;
    else if (character === '{' || character === '[' || character === ',') {
      if (character !== ',' && ++depth > MAX_DEPTH)
        throw new CapsmithError(
          'too_large',
          `The request is nested more than ${MAX_DEPTH} levels deep. Send flatter data.`,
        );
      if (++values > MAX_VALUES)
        throw new CapsmithError(
          'too_large',
          `The request holds over ${MAX_VALUES} values. Send it in parts.`,
        );
    }
  }
}

/**
 * For a reply, where only a long one is looked at. Each list or object takes some 100 bytes to
 * parse, from two of text.
 */
export function isTooCrowded(text: string): boolean {
  if (text.length <= 2 * MAX_VALUES) return false;
  let count = 0;
  for (const bracket of '[{')
    for (let at = text.indexOf(bracket); at >= 0; at = text.indexOf(bracket, at + 1)) count++;
  return count > MAX_VALUES;
}
