// What a Hunspell dictionary knows of a word. It is searched where it lies, since building an
// index of its 50,000 entries would take longer than naming a large API.
import dictionary from 'dictionary-en';
import { once } from '../../runtime/core/once.js';
import { memoised } from '../memo.js';

const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/** Sorted lines such as `verify/DSNG`, after one that counts them. */
const loadEntries = once(() => decode(dictionary.dic).trimEnd().split('\n').slice(1));

/** An entry that has `flag` may take the affix in place of `removed`, if it has that `ending`. */
const AFFIXES = [
  ...decode(dictionary.aff).matchAll(/^([PS]FX) (\w) +0?(\w*) +(\S+) +(\S+)$/gm),
].map(([, type, flag = '', removed = '', text = '', ending]) => ({
  type,
  flag,
  removed,
  text,
  ending,
}));

function hasFlags(word: string, flags: string): boolean {
  const entries = loadEntries();
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((entries[middle] as string) < word) low = middle + 1;
    else high = middle;
  }
  // Forms with an apostrophe sort between `word` and `word/FLAGS`.
  const entry = entries.slice(low, low + 8).find((each) => `${each}/`.startsWith(`${word}/`));
  return entry !== undefined && [...flags].every((flag) => entry.includes(flag, word.length));
}

/** Whether the word is an entry, or a prefix and an entry, that has this flag. */
const hasEntry = (word: string, wanted = ''): boolean =>
  hasFlags(word, wanted) ||
  AFFIXES.some(
    ({ type, text, flag }) =>
      type === 'PFX' && word.startsWith(text) && hasFlags(word.slice(text.length), wanted + flag),
  );

export const isEnglish = memoised(
  (word): boolean =>
    hasEntry(word) ||
    AFFIXES.some(({ type, flag, removed, text, ending }) => {
      const stem = type === 'SFX' && word.endsWith(text) && word.slice(0, -text.length) + removed;
      return stem && new RegExp(`${ending}$`).test(stem) && hasEntry(stem, flag);
    }),
);

/** Only nouns have a possessive. */
export const isEnglishNoun = (word: string): boolean => isEnglish(`${word}'s`);

/** True for a verb that is no noun too: it takes "-ing", and has no possessive. */
export const isOnlyVerb = (word: string): boolean => hasEntry(word, 'G') && !isEnglishNoun(word);
