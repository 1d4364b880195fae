// Any name or sentence as lower-case ASCII words, and a word's singular.
import { createRequire } from 'node:module';
import { once } from '../../runtime/core/once.js';
import { memoised } from '../memo.js';
import { isEnglish, isEnglishNoun } from './english.js';

// An acronym keeps a plural "s" or a version ("IDs", "IPv6"), and digits stay with the letters
// before them.
const WORD =
  /[A-Z]{2,}(?:s|v\d+)(?![a-z])|OAuth\d*|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z][a-z\d]*|\d[a-z\d]*/g;

export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

/** Few documents need it, and every start would pay for it. */
const loadUnidecode = once((): typeof import('unidecode') =>
  createRequire(import.meta.url)('unidecode'),
);

/** In their own letter case. Other scripts are transliterated. */
export function findWords(text: string): string[] {
  const ascii = isAscii(text) ? text : loadUnidecode()(text.normalize('NFKC'));
  return ascii.match(WORD) ?? [];
}

export const toWords = (text: string): string[] =>
  findWords(text).map((word) => word.toLowerCase());

/** The same names come up in hundreds of operations. */
export const splitName = memoised(toWords);

export const wordSet = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** For each word, the key of the list that has it. */
export function wordMap<Key extends string>(lists: Record<Key, string>): Map<string, Key> {
  const map = new Map<string, Key>();
  for (const key in lists) for (const word of wordSet(lists[key])) map.set(word, key);
  return map;
}

export const ARTICLES = wordSet('a an the all this your one');
export const PREPOSITIONS = wordSet('of for to from in on at by with about into per via that');
export const FILLERS = wordSet(`a an the of for to from in on at by with and or as is if all id via
  specific given single existing new using about into per its their that this`);

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Nouns of the trade that the dictionary lacks. */
const JARGON = wordSet(`acl addon allowlist api arg attr backend blocklist cert changelog changeset
  cidr codebase cred codespace config cpu crl cron datacenter datasource datastore db denylist doc env
  eval faq filesystem frontend gpu hostname info ip keystore leaderboard lifecycle livestream namespace org
  param passkey passphrase playbook pref realtime repo roadmap ruleset runbook runtime schema sdk sku
  timesheet timezone topup uri url uuid var vlan vm vpc vpn watchlist webhook webpage whitelist wishlist
  workgroup worklog workspace`);
/** Each names one thing in an API, though it is spelt like a plural. */
const INVARIANT = wordSet(`settings credentials stats analytics contents details extras preferences
  hours ops news species headquarters corps aids has his its yes gas bus`);
const IRREGULAR_ENDINGS: [RegExp, string][] = [
  [/lves$/, 'lf'],
  [/(?<=^(?:kn|w|l))ives$/, 'ife'],
  [/ices$/, 'ex'],
  [/(?<!f)ices$/, 'ix'],
  [/ses$/, 'sis'],
  [/zzes$/, 'z'],
];
const PREFIX = /^(?:sub|pre|multi|micro|meta|auto|back|down|over|trans|re|un)(?=[a-z]{4})/;

/** The dictionary is American, and lacks many regular forms, such as "balancer" and "peering". */
function listSpellings(word: string): string[] {
  const american = word.replace(/is(?=ation|e$)/, 'iz').replace(/(?<=..)our/, 'or');
  const bare = word.replace(PREFIX, '');
  const stem = /^([a-z]{3,}?(.))\2?(?:er|ing)$/.exec(bare)?.[1];
  return [word, american, bare, ...(stem ? [stem, `${stem}e`] : [])];
}

const isListed = memoised((word) =>
  listSpellings(word).some((each) => JARGON.has(each) || isEnglish(each)),
);

/**
 * Changes only a known English plural. Only a final "s" is undone, since "data" and "media" read
 * better than "datum" and "medium".
 */
export const singular = (word: string): string => (word.endsWith('s') ? undoPlural(word) : word);

const undoPlural = memoised((word): string => {
  if (!/.[^s]s$/.test(word) || INVARIANT.has(word)) return word;
  const regular = [word.slice(0, -1), word.replace(/ies$/, 'y').replace(/(?<=[sxzho])es$/, '')];
  const stems = regular.filter((stem) => stem !== word);
  // Short words, and those that end in a vowel as Spanish ones do, resemble English by chance.
  const isSure = (stem: string): boolean =>
    JARGON.has(stem) || (stem.length > 3 && !/[aiou]$/.test(stem) && isListed(stem));
  if (!isEnglish(word)) return stems.find(isSure) ?? word;
  const irregular = IRREGULAR_ENDINGS.map(([plural, one]) => word.replace(plural, one));
  const changed = irregular.filter((stem) => stem !== word);
  return [...stems, ...changed].find(isEnglishNoun) ?? stems.find(isEnglish) ?? word;
});

export const isKnownWord = (word: string): boolean => isListed(singular(word));

export const isPlural = (word = ''): boolean => singular(word) !== word;

/** `check runs` becomes `check run`. What follows "by" is a key, and stays as it is. */
export function singularPhrase(words: string[]): string[] {
  const last = words[words.length - 1] ?? '';
  return isPlural(last) && words.at(-2) !== 'by' ? words.with(-1, singular(last)) : words;
}
