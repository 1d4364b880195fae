// From text to search terms: identifiers split, accents dropped, English stemmed, and unspaced
// scripts taken in pairs.
import { stemmer } from 'stemmer';

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー';
const UNSPACED_RUN = new RegExp(`^[${UNSPACED}]`, 'u');
const WORD = new RegExp(
  `\\p{sc=Han}+|[\\p{sc=Katakana}ー]+|\\p{sc=Hiragana}+|[\\p{sc=Hangul}\\p{sc=Thai}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`,
  'gu',
);
const NOT_ASCII = /[^\s -~]/;
const IRREGULAR = /[^\s -~]|\w[A-Z]/;

const STOP_WORDS = new Set(
  `a an the of to in on at by for from with into as and or but if then than that this these those
   it its is are was were be been being do does did has have had can could will would should may
   please s t what which who whom whose when where why how there their them they he she his her we
   us our you your some any so just also about`.split(/\s+/),
);

export const isUnspaced = (text: string): boolean => text >= '\u0e00' && UNSPACED_RUN.test(text);

const withoutAccents = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');

/** In lower case, with no accents, and with a space between the words of an identifier. */
export function normalised(text: string): string {
  return text
    .replace(/[^\s -~]+/g, withoutAccents)
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z](?!s\b)[a-z])/g, '$1 $2')
    .toLowerCase();
}

/** Lower-case words, in order. `listPullRequests` and `list_pull-requests` give the same ones. */
export function wordsOf(text: string): string[] {
  // Most text is ids and plain sentences, which need only the last step.
  const lower = IRREGULAR.test(text) ? normalised(text) : text.toLowerCase();
  return lower.match(NOT_ASCII.test(text) ? WORD : /[a-z\d]+/g) ?? [];
}

const stems = new Map<string, string>();
const MAX_REMEMBERED_STEMS = 50_000;

/** Nothing for a word that is too common to search for. */
export function stemOf(word: string): string | undefined {
  let stem = stems.get(word);
  if (stem !== undefined || STOP_WORDS.has(word)) return stem;
  stem = stemmer(word);
  if (stems.size < MAX_REMEMBERED_STEMS) stems.set(word, stem);
  return stem;
}

function pairsOf(run: string): string[] {
  const characters = [...run];
  // Short runs of hiragana are particles and endings.
  if (characters.length <= 2 && /^\p{sc=Hiragana}/u.test(run)) return [];
  return characters.length === 1
    ? characters
    : characters.slice(1).map((character, index) => characters[index] + character);
}

export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const word of wordsOf(text)) {
    if (isUnspaced(word)) terms.push(...pairsOf(word));
    else if (!STOP_WORDS.has(word)) terms.push(stemOf(word) as string);
  }
  return terms;
}
