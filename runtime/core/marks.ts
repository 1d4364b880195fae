// What stands in a result for a value that the caller may not see.

export const WITHHELD = '[withheld]';

/** Finds a mark as a caller may send it back, which can be inside an address. */
export function markFinder(word: string): { test(text: string): boolean } {
  const pattern = new RegExp(`\\[${word}\\]|%5B${word}%5D`, 'i');
  // A file in base64 has neither character, and looking for one is many times faster.
  return { test: (text) => (text.includes('[') || text.includes('%')) && pattern.test(text) };
}

export const ANY_WITHHELD = markFinder('withheld');
