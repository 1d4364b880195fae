// Any name or sentence as lower-case ASCII words.
import pluralize from 'pluralize';
import unidecode from 'unidecode';
import { memoised } from '../memo.js';

// An acronym keeps a plural "s" or a version ("IDs", "IPv6"), and digits stay with the letters
// before them.
const WORD =
  /[A-Z]{2,}(?:s|v\d+)(?![a-z])|OAuth\d*|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z][a-z\d]*|\d[a-z\d]*/g;

export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

/** Other scripts are transliterated. */
export function wordsOf(text: string): string[] {
  const ascii = isAscii(text) ? text : unidecode(text.normalize('NFKC'));
  return ascii.match(WORD)?.map((word) => word.toLowerCase()) ?? [];
}

export const wordSet = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

export const FILLERS = wordSet(
  'a an the of for to from in on at by with and or as is if all specific given single existing new using via id about into per its their that this',
);

export const PREPOSITIONS = wordSet('of for to from in on at by with about into per via that');

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Words that name one thing in an API, though a dictionary would change them. */
const INVARIANT =
  wordSet(`settings credentials stats analytics contents details extras preferences hours dns hls tls sms ios nfs aws cors
  https kubernetes k8s postgres redis canvas alias saas gps rss tos sis ops series news
  headquarters corps aids`);
/** Plurals that the library takes for Latin or Greek, and regular ones, for which it is slow. */
const PLAIN_PLURAL = /(?:base|cache|cookie|sku|[cg]pu|[bdgklmnprty]|[dgnpt]e)s$/;

// Only a final "s" is undone, since "data" and "media" read better than "datum" and "medium".
export const singular = memoised((word: string): string => {
  if (!word.endsWith('s') || word.length < 3 || INVARIANT.has(word)) return word;
  return PLAIN_PLURAL.test(word) ? word.slice(0, -1) : pluralize.singular(word);
});

export const isPlural = (word: string): boolean => singular(word) !== word;

const plural = memoised((word) => pluralize.plural(word));

export const pluralPhrase = (words: string[]): string[] =>
  words.map((word, index) => (index === words.length - 1 ? plural(word) : word));

/** `check runs` becomes `check run`. What follows "by" is a key, and stays as it is. */
export const singularPhrase = (words: string[]): string[] =>
  isPlural(words.at(-1) ?? '') && words.at(-2) !== 'by'
    ? words.with(-1, singular(words.at(-1) as string))
    : words;
