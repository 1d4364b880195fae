// From text to search terms: identifiers split, accents dropped, English stemmed, and unspaced
// scripts taken in pairs.
import { stemmer } from 'stemmer';

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー';
const UNSPACED_RUN = new RegExp(`^[${UNSPACED}]`, 'u');
const WORD = new RegExp(
  `\\p{sc=Han}+|[\\p{sc=Katakana}ー]+|\\p{sc=Hiragana}+|[\\p{sc=Hangul}\\p{sc=Thai}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`,
  'gu',
);

const STOP_WORDS = new Set(
  `a an the of to in on at by for from with into as and or but if then than that this these those
   it its is are was were be been being do does did has have had can could will would should may
   please s t what which who whom whose when where why how there their them they he she his her we
   us our you your some any so just also about`.split(/\s+/),
);

/** Lower-case words with no accents. `listPullRequests` and `list_pull-requests` give the same ones. */
export function splitWords(text: string): string[] {
  const plain = text
    .replace(/[^\s -~]+/g, (run) =>
      run
        .normalize('NFKD')
        .replace(/[\u0300-\u036f]/g, '')
        .normalize('NFC'),
    )
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z](?!s\b)[a-z])/g, '$1$3 $2$4')
    .toLowerCase();
  return plain.match(/[^\s -~]/.test(plain) ? WORD : /[a-z\d]+/g) ?? [];
}

/** Stemming is most of the cost of an index, and an API uses few words many times over. */
const stems = new Map<string, string>();
const MAX_REMEMBERED_STEMS = 50_000;

function stem(word: string): string {
  if (stems.size > MAX_REMEMBERED_STEMS) stems.clear();
  if (!stems.has(word)) stems.set(word, stemmer(word));
  return stems.get(word) as string;
}

function splitPairs(run: string): string[] {
  const characters = [...run];
  // Short runs of hiragana are particles and endings.
  if (characters.length <= 2 && /^\p{sc=Hiragana}/u.test(run)) return [];
  return characters.length === 1
    ? characters
    : characters.slice(1).map((character, index) => characters[index] + character);
}

export const toTerms = (text: string): string[] =>
  splitWords(text)
    .filter((word) => !STOP_WORDS.has(word))
    .flatMap((word) => (UNSPACED_RUN.test(word) ? splitPairs(word) : stem(word)));
