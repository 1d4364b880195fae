// What an operation does and to what, gathered from its path, operationId and summary.
import { baseVerb, isSureVerb, READING } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { allWords } from './alarms.js';
import { DANGEROUS_VERBS, ORDINARY_VERBS } from './vocabulary.js';

export interface Deed {
  /** Every verb that names the deed. */
  verbs: string[];
  /** What it is done to, as each source says it: `api key` in "Create an API key for a user". */
  objects: string[][];
  /** The path's last noun, and the one that holds it. */
  resource: string[];
  parent: string[];
}

const PREPOSITIONS = wordSet(`of for to from in into on onto at by with without as using via that
  which if when within under between based given associated`);
/** These end a name without changing what it names. */
const TRAILING = wordSet(`id ids uuid bulk batch async all json multiple many single me self
  current object post put patch action request entry`);

const isKnown = (word: string): boolean => DANGEROUS_VERBS.has(word) || ORDINARY_VERBS.has(word);

/** "Refunds" in a sentence is `refund`. */
export const asVerb = (word = ''): string | undefined =>
  baseVerb(word) ?? [word, word.replace(/s$/, '')].find(isKnown);

/** The words before the first preposition, with the last in the singular. */
export function objectOf(words: string[]): string[] {
  let end = words.findIndex((word) => PREPOSITIONS.has(word));
  if (end < 0) end = words.length;
  while (end > 0 && TRAILING.has(singular(words[end - 1] as string))) end--;
  return end > 0 ? [...words.slice(0, end - 1), singular(words[end - 1] as string)] : [];
}

/** The entry for the noun that ends a phrase: `api_key` or `key`, but not `api`. */
export function headIn(phrase: string[], nouns: Pick<Set<string>, 'has'>): string | undefined {
  const last = phrase.at(-1) ?? '';
  const pair = `${phrase.at(-2)}_${last}`;
  return nouns.has(pair) ? pair : nouns.has(last) ? last : undefined;
}

/** The verbs after "and" and "or": `send` in "Create and send an invoice". */
export const joinedVerbs = (words: string[]): string[] =>
  words.flatMap((word, index) =>
    /^(?:and|or|then)$/.test(words[index - 1] ?? '') &&
    (index === 1 || isSureVerb(baseVerb(word) ?? ''))
      ? (asVerb(word) ?? [])
      : [],
  );

export function deedOf({ operation, route, leaf, named, told, hasItems }: Wording): Deed {
  const toldVerb = told.verb ?? (told.rest.length > 1 ? asVerb(told.rest[0]) : undefined);
  const toldRest = told.verb || !toldVerb ? told.rest : told.rest.slice(1);
  const last = route.segments.at(-1)?.words ?? [];
  const stated = [toldVerb, named.verb].filter((verb) => verb !== undefined);
  // A word that may be a noun is one in "Update a refund" and in `/build/{id}`.
  const isEdit = stated.some((verb) => /^(?:update|edit|modify|patch)$/.test(verb));
  const isNoun = (word: string): boolean =>
    !isSureVerb(word) &&
    !stated.includes(word) &&
    (isEdit || hasItems || route.isItem || operation.method === 'PATCH' || route.isPlural);
  const found = leaf.verb ?? (last[0] && isKnown(last[0]) && last.length === 1 ? last[0] : '');
  // In `push_settings` the first word only says which settings.
  const isModifier =
    last.length > 1 && !isSureVerb(found) && stated.length > 0 && !stated.includes(found);
  const leafVerb = found && !isNoun(found) && !isModifier ? found : undefined;
  const nouns = route.segments
    .map(({ words }) => objectOf(words === last ? words.filter((one) => one !== leafVerb) : words))
    .filter((words) => words.length > 0 && !(words.length === 1 && isSureVerb(words[0] ?? '')));
  // An operationId may open with its noun, as `release_notes` does, where the summary has the verb.
  const namedVerb =
    named.verb && (isSureVerb(named.verb) || !toldVerb || READING.has(toldVerb))
      ? named.verb
      : undefined;
  const variantVerb = asVerb(route.variant[0]);
  const resource = variantVerb ? objectOf(route.variant.slice(1)) : (nouns.at(-1) ?? []);
  const verbs = [leafVerb, variantVerb, namedVerb, toldVerb].filter((verb) => verb !== undefined);
  return {
    verbs: [...new Set([...verbs, ...joinedVerbs(toldRest), ...joinedVerbs(named.rest)])],
    objects: [
      resource,
      toldVerb ? objectOf(toldRest) : [],
      toldVerb ? [] : objectOf(namedVerb ? named.rest : allWords(named)),
    ].filter((words) => words.length > 0),
    resource,
    parent: nouns.at(-2) ?? [],
  };
}

/** `api_key`, `apiKey` and `API-Key` are one name. */
export const plainName = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '');

const MAX_OPENING_LENGTH = 400;

/** The summary and the start of the description, where a document says what matters most. */
export const openingOf = ({ operation: { summary = '', description = '' } }: Wording): string =>
  `${summary.slice(0, MAX_OPENING_LENGTH)}. ${description.slice(0, MAX_OPENING_LENGTH)}`;
