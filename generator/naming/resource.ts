// The middle token of an id: the thing that an operation acts on.
import { nounsOfPath, spelledOut } from './path-nouns.js';
import { isVerb } from './verbs.js';
import type { Wording } from './wording.js';
import {
  FILLERS,
  isPlural,
  PREPOSITIONS,
  pluralPhrase,
  singular,
  singularPhrase,
  wordSet,
} from './words.js';

export interface Resource {
  resource: string[];
  /** The path's nouns that the resource leaves out, outermost first. */
  scopes: string[][];
}

const ADJECTIVES = wordSet(
  `latest upcoming similar public private remote current recent active inactive pending popular
  default next previous random available async force my own today daily weekly monthly yearly
  new newest last first unread temporary running incoming outgoing trending missing overdue
  bulk multiple all full`,
);
/** With these the plural is the point, since one call takes the whole collection. */
const WHOLE = wordSet('get update replace set delete remove');
const MAX_PHRASE_LENGTH = 3;
const MAX_REPEAT_LENGTH = 22;
/** These say when or whose, and never what. */
const NO_THINGS = wordSet('today latest current recent upcoming me my self all');
/** The resource of a verb that stands alone, as in `/login`. */
const IMPLIED_OBJECTS = new Map(
  Object.entries({
    session: 'login logout signin signout logon logoff authenticate',
    user: 'register signup',
    result: 'search query',
    server: 'ping',
  }).flatMap(([noun, verbs]) => verbs.split(' ').map((verb) => [verb, noun])),
);

const isAdjective = (word: string): boolean =>
  ADJECTIVES.has(word) || /^[a-z]{3,}[^e]ed$|^un[a-z]{3,}[ai]ble$/.test(word);
const isSame = (one = '', other = ''): boolean => singular(one) === singular(other);
/** Joins phrases and says no word twice: `check suite` and `check run` give `suite check run`. */
export function joinPhrases(first: string[], second: string[]): string[] {
  if (first.length === 0) return second;
  return first
    .filter((word) => !second.some((other) => singular(other) === singular(word)))
    .concat(second);
}

/** The operationId's object: `latest release` in `get-latest-release-for-repo`. */
function namedObject({ named }: Wording, domain: string[], action: string): string[] {
  const stems = domain.map(spelledOut);
  const words = named.rest.filter(
    (word) =>
      !stems.includes(spelledOut(word)) &&
      word !== action &&
      !/^(?:v\d+|bulk|partial|all|api)$/.test(word),
  );
  const end = words.findIndex((word) => FILLERS.has(word));
  return end < 0 ? words : words.slice(0, end);
}

const hasInOrder = (words: string[], first?: string, second?: string): boolean =>
  words.some((word, index) => isSame(word, first) && isSame(words[index + 1], second));

/** Whether the operationId or the summary has the two words side by side, in this order. */
const saysInOrder = ({ named, told }: Wording, first?: string, second?: string): boolean =>
  hasInOrder(named.rest, first, second) || hasInOrder(told.rest, first, second);

/** Whether the path's last words describe the noun before them, as in `/templates/email`. */
function comesFirst(words: string[], noun: string[], wording: Wording): boolean {
  if (words.every(isAdjective)) return true;
  return (
    noun.length > 0 &&
    !wording.route.isPlural &&
    !wording.route.segments.at(-2)?.keys.length &&
    !FILLERS.has(words[0] ?? '') &&
    saysInOrder(wording, words.at(-1), noun[0]) &&
    !saysInOrder(wording, noun.at(-1), words[0])
  );
}

/** The last two phrases, or the last alone if it is long. Those before them are left over. */
function lastNouns(phrases: string[][], wording: Wording): { words: string[]; left: string[][] } {
  const last = singularPhrase(phrases.at(-1) ?? []);
  const parent = phrases.at(-2);
  if (!parent) return { words: last, left: [] };
  const isLong = parent.length + last.length > MAX_PHRASE_LENGTH + 1;
  if (isLong && last.length >= MAX_PHRASE_LENGTH)
    return { words: last, left: phrases.slice(0, -1) };
  const start = singularPhrase(isLong ? parent.slice(-2) : parent);
  // `/apps/approved` holds approved apps.
  return {
    words: comesFirst(last, start, wording) ? joinPhrases(last, start) : joinPhrases(start, last),
    left: phrases.slice(0, -2),
  };
}

/** The object of the summary's verb, if it is short: `city` in "Search all cities by name". */
function toldObject({ told: { verb, rest } }: Wording, limit = MAX_PHRASE_LENGTH): string[] {
  const start = rest.findIndex((word) => !FILLERS.has(word));
  const end = rest.findIndex((word, index) => index > start && FILLERS.has(word));
  const words = verb && start >= 0 ? rest.slice(start, end < 0 ? undefined : end) : [];
  return words.length < limit ? words : [];
}

/** What an operation acts on when its path names nothing past the domain. */
function nounOf(wording: Wording, domain: string[], before: string[][], action: string): string[] {
  const { segments } = wording.route;
  const isCollection = (word?: string): boolean =>
    segments.some(
      ({ words }) => words.length === 1 && isPlural(words[0] ?? '') && isSame(words[0], word),
    );
  const [first, second] = domain;
  // Under the tag "Conference Commands", `/conferences` still holds conferences.
  if (
    second &&
    isCollection(first) &&
    !isCollection(second) &&
    !saysInOrder(wording, first, second)
  )
    return singularPhrase(domain.slice(0, 1));
  const implied = IMPLIED_OBJECTS.get(action);
  if (implied && spelledOut(domain.join()) === 'authentication') return [implied];
  const own = domain.join('_').length > MAX_REPEAT_LENGTH ? domain.slice(-2) : domain;
  const isNoThing =
    !second && (first === action || NO_THINGS.has(first ?? '') || /[^e]ed$/.test(first ?? ''));
  const isBareVerb = segments.length === 1 && segments[0]?.words.join() === action;
  if (isCollection(first) || !(isNoThing || isBareVerb)) return own;
  // Neither `today` nor `/render` names a thing, so the thing is looked for around them.
  const candidates = [
    implied === 'session' ? [implied] : [],
    before.at(-1) ?? [],
    namedObject(wording, domain, action).slice(-MAX_PHRASE_LENGTH),
    toldObject(wording),
    implied ? [implied] : [],
    first === action && first === wording.told.verb
      ? toldObject(wording, MAX_PHRASE_LENGTH + 2).slice(-2)
      : [],
  ];
  return singularPhrase(candidates.find((words) => !words.every(isAdjective)) ?? own);
}

/** In `/users/{id}/starred` it is not users that are starred, and only the summary says what is. */
function describedNoun({ route, told: { rest } }: Wording, words: string[]): string[] | undefined {
  const parent = route.segments.at(-2);
  const isOfParent = !parent || (parent.keys.length === 0 && isPlural(parent.words.at(-1) ?? ''));
  if (isOfParent || words.length !== 1 || !/ed$/.test(words[0] ?? '')) return undefined;
  const noun = rest.find(isPlural);
  return noun ? [singular(noun)] : undefined;
}

/** A lone word such as `df` or `me` may say less than the operationId's `object` does. */
function clearerThan(words: string[], object: string[], wording: Wording): string[] {
  if (object.length === 0 || object.length > MAX_PHRASE_LENGTH) return words;
  if (words.some((word) => ADJECTIVES.has(word) && !object.includes(word))) return words;
  const isUnclear = (word: string): boolean =>
    isAdjective(word) ||
    word.length < 4 ||
    isVerb(word) ||
    ![...object, ...wording.told.rest].some((other) => isSame(other, word));
  const isDescribed =
    object.indexOf(words[0] ?? '') > 0 && hasInOrder(wording.told.rest, object[0], object[1]);
  return isDescribed || words.every(isUnclear) ? singularPhrase(object) : words;
}

export function chooseResource(wording: Wording, domain: string[], action: string): Resource {
  const { route, leaf, told } = wording;
  const { before, after, leafIsVerb } = nounsOfPath(wording, domain, action);
  const { words, left } = lastNouns(after, wording);

  const isLoneWord =
    !leafIsVerb &&
    !route.isPlural &&
    words.length === Math.min(1, route.segments.length) &&
    (!(route.isItem || wording.hasItems) || words.every(isAdjective));
  const said = isLoneWord
    ? clearerThan(words, namedObject(wording, domain, action), wording)
    : words;
  // `/exports/rss` needs no "export" beside its action.
  const chosen = said.length > 1 && said[0] === action && !route.isPlural ? said.slice(1) : said;
  const noun = (): string[] =>
    describedNoun(wording, chosen) ?? nounOf(wording, domain, before, action);
  const lacksNoun =
    chosen.every(isAdjective) ||
    (chosen.length === 1 &&
      after.length === 1 &&
      !route.isPlural &&
      comesFirst(chosen, noun().slice(-1), wording));
  // Words that have no noun are given one: `latest order`, `user by email`.
  const resource = lacksNoun
    ? joinPhrases(chosen, noun())
    : PREPOSITIONS.has(chosen[0] ?? '')
      ? [...noun(), ...chosen]
      : chosen;

  const lastWord = (leafIsVerb ? leaf.rest : route.segments.at(-1)?.words)?.at(-1) ?? '';
  // "Remove a reaction" takes one, though its path is the collection's.
  const isWhole =
    !route.isItem &&
    WHOLE.has(action) &&
    singular(lastWord) === resource.at(-1) &&
    !(/^an?$/.test(told.rest[0] ?? '') && told.rest.slice(1, 3).includes(singular(lastWord)));
  const isAll = resource.length > 1 && resource[0] === 'all';
  return {
    resource: isAll ? pluralPhrase(resource) : isWhole ? resource.with(-1, lastWord) : resource,
    scopes: before.concat(left).map(singularPhrase),
  };
}
