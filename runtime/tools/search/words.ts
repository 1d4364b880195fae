// From text to search terms: identifiers split, accents dropped, English stemmed, and unspaced scripts taken in pairs.
import { stemmer } from 'stemmer';

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー';
const UNSPACED_RUN = new RegExp(`^[${UNSPACED}]`, 'u');
const WORD = new RegExp(
  `\\p{sc=Han}+|[\\p{sc=Katakana}ー]+|\\p{sc=Hiragana}+|[\\p{sc=Hangul}\\p{sc=Thai}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`,
  'gu',
);

const STOP_WORDS = new Set(
  `a an the of to in on at by for from with into as and or but if then than that this these those it its is are was were be been being do does did
   has have had can could will would should may please s t what which who whom whose when where how there their them they he she his her we you
   your some any so just also about`.split(/\s+/),
);

/** Lower-case words, in order. `listPullRequests` and `list_pull-requests` give the same ones. */
export function wordsOf(text: string): string[] {
  const isPlain = /^[\s -~]*$/.test(text);
  const folded = isPlain
    ? text
    : text
        .normalize('NFKD')
        .replace(/[\u0300-\u036f]/g, '')
        .normalize('NFC');
  const spaced = folded
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z](?!s\b)[a-z])/g, '$1 $2')
    .toLowerCase();
  return spaced.match(isPlain ? /[a-z\d]+/g : WORD) ?? [];
}

const stems = new Map<string, string>();
const MAX_REMEMBERED_STEMS = 50_000;

function termsOfWord(word: string): string[] {
  if (STOP_WORDS.has(word)) return [];
  if (UNSPACED_RUN.test(word)) {
    const characters = [...word];
    // Short runs of hiragana are particles and endings.
    if (characters.length <= 2 && /^\p{sc=Hiragana}/u.test(word)) return [];
    return characters.length === 1
      ? characters
      : characters.slice(1).map((character, index) => characters[index] + character);
  }
  const stem = stems.get(word) ?? stemmer(word);
  if (stems.size < MAX_REMEMBERED_STEMS) stems.set(word, stem);
  return [stem];
}

export const termsOf = (text: string): string[] => wordsOf(text).flatMap(termsOfWord);
