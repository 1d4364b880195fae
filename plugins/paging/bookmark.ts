// The token with which a model goes on from a page that was cut, or to one that it may not see.
import {
  CapsmithError,
  fromBase64,
  isRecord,
  parseJson,
  stringifyJson,
  toBase64,
  utf8Bytes,
} from '../../runtime/core/index.js';

/** It grants nothing: whatever it holds, a caller could also have asked for. */
export interface Bookmark {
  /** The items of the page that were already shown: how many, where, and the last one's digest. */
  skip?: [count: number, keys: string[], digest: string] | undefined;
  /** The page's real cursor, where the bookmark travels in the cursor's argument. */
  cursor?: unknown;
  /** Names a place that this process remembers, since it may not be shown. */
  handle?: string | undefined;
}

const PREFIX = 'resume.';

export const isBookmark = (value: unknown): value is string =>
  typeof value === 'string' && value.startsWith(PREFIX);

export const writeBookmark = (bookmark: Bookmark): string =>
  PREFIX + toBase64(utf8Bytes(stringifyJson(bookmark))).replace(/=+$/, '');

function isSkip(skip: unknown): boolean {
  const [count, keys] = Array.isArray(skip) ? skip : [];
  const arePlain = Array.isArray(keys) && keys.every((key) => typeof key === 'string');
  return Number.isSafeInteger(count) && count > 0 && arePlain;
}

export function readBookmark(argument: string, value: unknown): Bookmark {
  try {
    const encoded = isBookmark(value) ? value.slice(PREFIX.length) : '';
    const bookmark = parseJson(new TextDecoder().decode(fromBase64(encoded)));
    if (isRecord(bookmark) && (bookmark.skip === undefined || isSkip(bookmark.skip)))
      return bookmark;
  } catch {
    // Whatever is wrong with it, the advice is the same.
  }
  throw new CapsmithError(
    'invalid_arguments',
    `${argument} is not a value that nextPage gave. Copy it exactly, or leave it out.`,
  );
}
