// What an operation does and to what, gathered from its path, operationId and summary.
import { memoised } from '../memo.js';
import { baseVerb, isSureVerb, isVerb, READING, wordsWithVerbs } from '../naming/verbs.js';
import { openingVerbs, type Phrase, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { DANGEROUS_VERBS, DATA_KEYS, ORDINARY_VERBS, REMARKS } from './vocabulary.js';

export interface Deed {
  /** Every verb that names the deed. */
  verbs: string[];
  /** What it is done to, as each source says it: `api key` in "Create an API key for a user". */
  objects: string[][];
  /** The path's last noun, and the one that holds it. */
  resource: string[];
  parent: string[];
}

export const PREPOSITIONS = wordSet(`of for to from in into on onto at by with without as using via
  that which if when within under between based given associated`);
/** These end a name without changing what it names. */
const TRAILING = wordSet(`id ids uuid bulk batch async all json multiple many single me self
  current object resource post put patch action request entry`);
/** These say no more than the method does. */
const VAGUE = wordSet('post put do perform');
const EDITING = wordSet('update edit modify patch');
const DEEDS_AS_NOUNS = new Map([
  ['creation', 'create'],
  ['addition', 'add'],
  ['modification', 'modify'],
  ['validation', 'validate'],
  ['listing', 'list'],
]);
const MAX_OPENING_LENGTH = 400;

const isKnown = (word: string): boolean => DANGEROUS_VERBS.has(word) || ORDINARY_VERBS.has(word);

/** "Refunds" in a sentence is `refund`. */
const asVerb = (word = ''): string | undefined =>
  baseVerb(word) ?? [word, word.replace(/s$/, '')].find(isKnown);

/** The words before the first preposition, with the last in the singular. */
export function objectOf(words: string[]): string[] {
  let end = words.findIndex((word) => PREPOSITIONS.has(word));
  if (end < 0) end = words.length;
  // A merge request is no merge.
  while (end > 0 && TRAILING.has(singular(words[end - 1] as string)) && words[end - 2] !== 'merge')
    end--;
  return end > 0 ? [...words.slice(0, end - 1), singular(words[end - 1] as string)] : [];
}

/** The entry for the noun that ends a phrase: `api_key` or `key`, but not `api`. */
export function headIn(phrase: string[], nouns: Pick<Set<string>, 'has'>): string | undefined {
  const last = phrase.at(-1) ?? '';
  const pair = `${phrase.at(-2)}_${last}`;
  return nouns.has(pair) ? pair : nouns.has(last) ? last : undefined;
}

/** A key is a credential, unless it is a key of data. */
export const isKey = (phrase: string[]): boolean =>
  phrase.at(-1) === 'key' && !DATA_KEYS.has(phrase.at(-2) ?? '');

/** A credit note is no note. */
export const isRemark = (phrase: string[]): boolean =>
  headIn(phrase, REMARKS) !== undefined && !/^(?:credit|debit)$/.test(phrase.at(-2) ?? '');

/** The verbs after "and" and "or": `send` in "Create and send an invoice". */
export function joinedVerbs(words: string[]): string[] {
  const verbs: string[] = [];
  for (const [index, word] of words.entries()) {
    if (word !== 'and' && word !== 'or' && word !== 'then') continue;
    const verb = asVerb(words[index + 1]);
    if (verb && (index === 0 || isSureVerb(verb))) verbs.push(verb);
  }
  return verbs;
}

/** The summary with its verb, which may come last ("Domain Create") or in the description. */
export function summaryOf({ told, operation }: Wording): Phrase {
  const { verb, rest } = told;
  const [first = '', last = ''] = [rest[0], rest.at(-1)];
  const closing = DEEDS_AS_NOUNS.get(last) ?? (isSureVerb(last) ? last : undefined);
  if (verb) return told;
  if (closing) return { verb: closing, rest: rest.slice(0, -1) };
  const opening = DEEDS_AS_NOUNS.get(first) ?? (rest.length > 1 ? asVerb(first) : undefined);
  return opening
    ? { verb: opening, rest: rest.slice(1) }
    : { verb: openingVerbs(operation.description)[0], rest };
}

/** What `?Action=CreateUser` and `#Target=Service.CreateUser` name. */
export function variantOf({ route, operation: { path } }: Wording): Phrase {
  // The service's own name may hold a verb, as `CodeBuild.ListReports` does.
  const method = route.variant.length > 0 && /[#?].*\.([A-Z]\w+)$/.exec(path)?.[1];
  const variant = method ? wordsWithVerbs(method) : route.variant;
  const index = variant.findIndex((word) => isVerb(word) || isKnown(word));
  return index < 0 ? { rest: [] } : { verb: variant[index], rest: variant.slice(index + 1) };
}

/** The verb at the end of the path, unless it is a noun there. `stated` are the other verbs. */
function verbOfPath(wording: Wording, stated: string[]): string | undefined {
  const { operation, route, leaf, hasItems } = wording;
  const last = route.segments.at(-1)?.words ?? [];
  const verb = leaf.verb ?? (last.length === 1 ? last.find(isKnown) : undefined);
  if (!verb || isSureVerb(verb) || stated.includes(verb)) return verb;
  // In `push_settings` the first word only says which settings.
  if (last.length > 1 && stated.length > 0) return undefined;
  // So is "refund" a noun in "Update a refund", and "build" in `/build/{id}`.
  const isEdit = operation.method === 'PATCH' || stated.some((each) => EDITING.has(each));
  return isEdit || hasItems || route.isItem || route.isPlural ? undefined : verb;
}

export function deedOf(wording: Wording): Deed {
  const { route, named } = wording;
  const [told, variant] = [summaryOf(wording), variantOf(wording)];
  const stated = [told.verb, named.verb].filter((verb) => verb !== undefined);
  const pathVerb = verbOfPath(wording, stated);
  const nouns = route.segments
    .slice(-3)
    .map(({ words }, index, all) =>
      objectOf(index === all.length - 1 ? words.filter((word) => word !== pathVerb) : words),
    )
    .filter((words) => words.length > 1 || (words[0] !== undefined && !isSureVerb(words[0])));
  // An operationId may open with its noun, as `release_notes` does, where the summary has the verb.
  const isNamed =
    (isSureVerb(named.verb ?? '') && told.verb !== 'mark') || !told.verb || READING.has(told.verb);
  const resource = variant.verb ? objectOf(variant.rest) : (nouns.at(-1) ?? []);
  const verbs = [pathVerb, variant.verb, isNamed ? named.verb : undefined, told.verb]
    .concat(joinedVerbs(told.rest), joinedVerbs(named.rest))
    .filter((verb): verb is string => verb !== undefined && !VAGUE.has(verb));
  const object = objectOf(told.verb ? told.rest : named.rest);
  // Generated summaries call any record an instance. A machine is called one in the path too.
  const isAnyRecord = object.at(-1) === 'instance' && resource.length > 0;
  return {
    verbs: [...new Set(verbs)],
    objects: [resource, isAnyRecord ? objectOf(object.slice(0, -1)) : object],
    resource,
    parent: nouns.at(-2) ?? [],
  };
}

/** `api_key`, `apiKey` and `API-Key` are one name. */
export const plainName = memoised((name) => name.toLowerCase().replace(/[^a-z\d]/g, ''));

/** The summary and the start of the description, where a document says what matters most. */
export const openingOf = ({ operation: { summary = '', description = '' } }: Wording): string =>
  `${summary.slice(0, MAX_OPENING_LENGTH)}. ${description.slice(0, MAX_OPENING_LENGTH)}`;
