// What a Hunspell dictionary knows of a word. It is searched where it lies, since building an
// index of its 50,000 entries would take longer than naming a large API.
import dictionary from 'dictionary-en';
import { memoised } from '../memo.js';

const decode = (bytes: Uint8Array): string => Buffer.from(bytes).toString('latin1');

/** Sorted lines such as `verify/DSNG`, after one that counts them. */
const ENTRIES = decode(dictionary.dic);
const RULES = decode(dictionary.aff);

/** An entry that has `flag` may take the affix in place of `removed`, if it has that `ending`. */
const readAffixes = (type: 'PFX' | 'SFX') =>
  [...RULES.matchAll(new RegExp(`^${type} (\\w) +0?(\\w*) +(\\S+) +(\\S+)$`, 'gm'))].map(
    ([, flag = '', removed = '', text = '', ending]) => ({
      flag,
      removed,
      text,
      ending: new RegExp(`${ending}$`),
    }),
  );
const PREFIXES = readAffixes('PFX');
const SUFFIXES = readAffixes('SFX');

/** The flags of a word that is an entry. */
function findFlags(word: string): string | undefined {
  let low = 0;
  let high = ENTRIES.length;
  while (low < high) {
    const start = ENTRIES.lastIndexOf('\n', (low + high) >> 1) + 1;
    const end = ENTRIES.indexOf('\n', start);
    if (end >= 0 && ENTRIES.slice(start, end) < word) low = end;
    else high = start - 1;
  }
  // Forms with an apostrophe sort between `word` and `word/FLAGS`.
  const lines = ENTRIES.slice(low, low + 200).split('\n', 9);
  return lines.find((line) => line === word || line.startsWith(`${word}/`))?.slice(word.length);
}

function hasFlags(word: string, wanted: string): boolean {
  const flags = findFlags(word);
  return flags !== undefined && [...wanted].every((flag) => flags.includes(flag));
}

/** Whether the word is an entry, or a prefix and an entry, that has this flag. */
const hasEntry = (word: string, wanted = ''): boolean =>
  hasFlags(word, wanted) ||
  PREFIXES.some(
    ({ text, flag }) => word.startsWith(text) && hasFlags(word.slice(text.length), wanted + flag),
  );

export const isEnglish = memoised(
  (word): boolean =>
    hasEntry(word) ||
    SUFFIXES.some(({ flag, removed, text, ending }) => {
      const stem = word.endsWith(text) && word.slice(0, -text.length) + removed;
      return stem && ending.test(stem) && hasEntry(stem, flag);
    }),
);

/** Only nouns have a possessive. */
export const isEnglishNoun = (word: string): boolean => isEnglish(`${word}'s`);

/** True for a verb that is no noun too: it takes "-ing", and has no possessive. */
export const isOnlyVerb = memoised((word) => hasEntry(word, 'G') && !isEnglishNoun(word));
