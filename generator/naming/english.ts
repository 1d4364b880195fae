// What a Hunspell dictionary knows of a word. It is searched where it lies, since building an
// index of its 50,000 entries would take longer than naming a large API.
import dictionary from 'dictionary-en';
import { once } from '../../runtime/core/once.js';
import { memoised } from '../memo.js';

/** An entry that has `flag` may take the affix in place of `removed`, if it fits `condition`. */
interface Affix {
  flag: string;
  removed: string;
  text: string;
  condition: RegExp;
}

const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/** Sorted lines such as `verify/DSNG`, after one that counts them. */
const loadEntries = once(() => decode(dictionary.dic).trimEnd().split('\n').slice(1));

function readAffixes(type: 'PFX' | 'SFX'): Affix[] {
  const rules = decode(dictionary.aff).matchAll(/^([PS]FX) (\w) +(\w+) +(\S+) +(\S+)$/gm);
  return [...rules]
    .filter((rule) => rule[1] === type)
    .map(([, , flag = '', removed = '', text = '', condition]) => ({
      flag,
      removed: removed.replace('0', ''),
      text,
      condition: new RegExp(`${condition}$`),
    }));
}
const PREFIXES = readAffixes('PFX');
const SUFFIXES = readAffixes('SFX');

function findEntry(word: string): string | undefined {
  const entries = loadEntries();
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((entries[middle] as string) < word) low = middle + 1;
    else high = middle;
  }
  // A possessive sorts between `word` and `word/FLAGS`.
  return entries
    .slice(low, low + 3)
    .find((entry) => entry === word || entry.startsWith(`${word}/`));
}

/** Whether the word is an entry, or a prefix and an entry, that has this flag. */
function hasEntry(word: string, flag = ''): boolean {
  const hasFlags = (stem: string, prefixFlag = ''): boolean => {
    const flags = findEntry(stem)?.slice(stem.length);
    return [flag, prefixFlag].every((each) => flags?.includes(each));
  };
  return (
    hasFlags(word) ||
    PREFIXES.some(
      (prefix) =>
        word.startsWith(prefix.text) && hasFlags(word.slice(prefix.text.length), prefix.flag),
    )
  );
}

export const isEnglish = memoised(
  (word): boolean =>
    hasEntry(word) ||
    SUFFIXES.some(({ flag, removed, text, condition }) => {
      const stem = word.endsWith(text) && word.slice(0, -text.length) + removed;
      return stem && condition.test(stem) && hasEntry(stem, flag);
    }),
);

/** Only nouns have a possessive. */
export const isEnglishNoun = (word: string): boolean => isEnglish(`${word}'s`);

/** True for a verb that is no noun too: it takes "-ing", and has no possessive. */
export const isOnlyVerb = memoised((word): boolean => hasEntry(word, 'G') && !isEnglishNoun(word));
