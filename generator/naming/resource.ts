// The middle token of an id: the thing that an operation acts on.
import { isVerb, READING, standardVerb } from './verbs.js';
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
  bulk multiple all`,
);
/** With these the plural is the point, since one call takes the whole collection. */
const WHOLE = wordSet('get update replace set delete remove');
const MAX_PHRASE_LENGTH = 3;
const MAX_REPEAT_LENGTH = 22;
/** These say when or whose, and never what. */
const NO_THINGS = wordSet('today latest current recent upcoming me my self all');
const ABBREVIATIONS = new Map(
  Object.entries({
    app: 'application',
    auth: 'authentication',
    config: 'configuration',
    db: 'database',
    doc: 'document',
    env: 'environment',
    org: 'organization',
    repo: 'repository',
    stats: 'statistics',
  }),
);
const READ_WORDS = wordSet('get list retrieve fetch find');
/** These stand for the caller. */
const CALLER = wordSet('me my mine self');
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
const spelledOut = (word: string): string => ABBREVIATIONS.get(singular(word)) ?? singular(word);
const isSame = (one = '', other = ''): boolean => singular(one) === singular(other);
const startsWith = (words: string[], start: string[]): boolean =>
  start.every((word, index) => singular(words[index] ?? '') === singular(word));

const isNounOf = (verb: string, words: string[]): boolean =>
  (verb === 'test' || !READING.has(verb)) &&
  words.length === 1 &&
  (words[0] ?? '').replace(/e?(?:al|ation|ion|ment)?s?$/, '') ===
    verb.replace(/^un|(?:ate|e)$/g, '');

/** Joins phrases and says no word twice: `check suite` and `check run` give `suite check run`. */
export function joinPhrases(first: string[], second: string[]): string[] {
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

/** The path's phrases, parted at the one that the domain already says. */
function splitAtDomain(
  phrases: string[][],
  domain: string[],
): { before: string[][]; after: string[][] } {
  const name = ABBREVIATIONS.get(domain.join('')) ?? domain.join('');
  const stems = domain.map(singular);
  const isDomain = (words: string[]): boolean =>
    spelledOut(words.join('')) === name || singularPhrase(words).join('') === name;
  const isPart = (words: string[]): boolean =>
    words.every((word) => stems.includes(singular(word)));
  let anchor = phrases.findIndex(isDomain);
  if (anchor < 0)
    anchor = phrases.findLastIndex((words) => isPart(words) || startsWith(words, domain));
  const after = phrases
    .slice(Math.max(anchor, 0))
    .filter((words, index) => !isDomain(words) && !(index === 0 && isPart(words)))
    .map((words) => (startsWith(words, domain) ? words.slice(domain.length) : words));
  return { before: phrases.slice(0, Math.max(anchor, 0)).filter((words) => !isPart(words)), after };
}

/** Whether the operationId or the summary has the two words side by side, in this order. */
const saysInOrder = ({ named, told }: Wording, first?: string, second?: string): boolean =>
  [named.rest, told.rest].some((words) =>
    words.some((word, index) => isSame(word, first) && isSame(words[index + 1], second)),
  );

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

/** Leaves out the words that name nothing, and says `my` for the caller. */
function tidied(phrases: string[][], action: string): string[][] {
  const marks = action.startsWith('mark_') ? ['as', ...action.split('_')] : [];
  return phrases
    .map((phrase, index) => {
      const words = phrase.filter((word) => !marks.includes(word));
      const [word = '', more] = words;
      const isLast = index === phrases.length - 1;
      if (more) {
        const isDangling = PREPOSITIONS.has(words.at(-1) ?? '') && words.at(-1) !== 'by';
        const endsInAction = isLast && action === 'list' && words.at(-1) === 'list';
        const kept = isDangling || endsInAction ? words.slice(0, -1) : words;
        if (word === 'by' && !isLast) return [];
        return action === 'list' && word === 'all' ? kept.slice(1) : kept;
      }
      if (CALLER.has(word)) return isLast && word !== 'my' && action !== 'list' ? words : ['my'];
      const isEmpty =
        (READ_WORDS.has(word) && (!isLast || action === 'list' || action === 'get')) ||
        (action === 'list' && /^(?:all|paged|paginated)$/.test(word)) ||
        (index > 0 && (word === 'id' ? !isLast : PREPOSITIONS.has(word) && word !== 'by'));
      return isEmpty && phrases.length > 1 ? [] : words;
    })
    .filter((words) => words.length > 0);
}

/** The last two phrases, or the last alone if it is long. Those before them are left over. */
function lastNouns(phrases: string[][], wording: Wording): { words: string[]; left: string[][] } {
  const [parent, last] = [phrases.at(-2) ?? [], singularPhrase(phrases.at(-1) ?? [])];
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
function toldObject({ told: { verb, rest } }: Wording): string[] {
  const start = rest.findIndex((word) => !FILLERS.has(word));
  const end = rest.findIndex((word, index) => index > start && FILLERS.has(word));
  const words = verb && start >= 0 ? rest.slice(start, end < 0 ? undefined : end) : [];
  return words.length < MAX_PHRASE_LENGTH ? words : [];
}

/** What an operation acts on when its path names nothing past the domain. */
function nounOf(wording: Wording, domain: string[], before: string[][], action: string): string[] {
  const { segments } = wording.route;
  const isCollection = (word?: string): boolean =>
    segments.some(({ words }) => words.length === 1 && words[0] !== word && isSame(words[0], word));
  const [first, second] = domain;
  // Under the tag "Conference Commands", `/conferences` still holds conferences.
  if (
    second &&
    isCollection(first) &&
    !isCollection(second) &&
    !saysInOrder(wording, first, second)
  )
    return domain.slice(0, 1);
  if (second || isCollection(first) || (first !== action && !NO_THINGS.has(first ?? '')))
    return domain.join('_').length > MAX_REPEAT_LENGTH ? domain.slice(-2) : domain;
  // A domain such as `today` or `search` is no thing, so the thing is looked for around it.
  const implied = IMPLIED_OBJECTS.get(action);
  const candidates = [
    implied === 'session' ? [implied] : [],
    before.at(-1) ?? [],
    namedObject(wording, domain, action).slice(-MAX_PHRASE_LENGTH),
    toldObject(wording),
    implied ? [implied] : [],
  ];
  return singularPhrase(candidates.find((words) => !words.every(isAdjective)) ?? domain);
}

/** In `/users/{id}/starred` it is not users that are starred, and only the summary says what is. */
function describedNoun({ route, told: { rest } }: Wording, words: string[]): string[] | undefined {
  const parent = route.segments.at(-2);
  const isOfParent = !parent || (parent.keys.length === 0 && isPlural(parent.words.at(-1) ?? ''));
  if (isOfParent || words.length !== 1 || !/ed$/.test(words[0] ?? '')) return undefined;
  const noun = rest.find(isPlural);
  return noun ? [singular(noun)] : undefined;
}

/** Gives a noun to words that have none: `latest order`, `user by email`. */
function withNoun(words: string[], noun: string[]): string[] {
  if (words.every(isAdjective)) return joinPhrases(words, noun);
  return PREPOSITIONS.has(words[0] ?? '') ? [...noun, ...words] : words;
}

export function chooseResource(wording: Wording, domain: string[], action: string): Resource {
  const { route, leaf, named, told } = wording;
  const leafIsVerb =
    leaf.verb !== undefined &&
    [action, named.verb, 'get', ...action.split('_', 1)].some(
      (verb) => verb === leaf.verb || verb === standardVerb(leaf.verb ?? ''),
    );
  // In `/servers/{id}/actions/reboot` the server is what is rebooted.
  const isActionFolder = (index: number): boolean =>
    leafIsVerb &&
    index === route.segments.length - 2 &&
    `${route.segments[index]?.words},${route.segments[index]?.keys}` === 'actions,';
  const phrases = route.segments
    .map(({ words }, index) =>
      leafIsVerb && index === route.segments.length - 1 ? leaf.rest : words,
    )
    .filter(
      (words, index) =>
        words.length > 0 &&
        !isActionFolder(index) &&
        (words.join() !== action ||
          (index === 0 && (action === domain.join() || route.segments.length === 1))),
    );
  const { before, after } = splitAtDomain(tidied(phrases, action), domain);
  // `/reviews/{id}/dismissals` says "dismiss" already.
  if (!route.isItem && isNounOf(action, after.at(-1) ?? [])) after.pop();
  const { words, left } = lastNouns(after, wording);

  // A lone word such as `df` or `me` says less than the operationId does.
  const isLoneWord =
    words.length === Math.min(1, route.segments.length) &&
    !leafIsVerb &&
    !route.isPlural &&
    (words.every(isAdjective) || !(route.isItem || wording.hasItems));
  const object = isLoneWord ? namedObject(wording, domain, action) : [];
  const isUnclear = (word: string): boolean =>
    isAdjective(word) ||
    word.length < 4 ||
    isVerb(word) ||
    ![...object, ...wording.told.rest].some((other) => isSame(other, word));
  const isBetter =
    object.length > 0 &&
    object.length <= MAX_PHRASE_LENGTH &&
    (words.every(isUnclear) ||
      (object.indexOf(words[0] ?? '') > 0 &&
        saysInOrder({ ...wording, named: { rest: [] } }, object[0], object[1])));
  const said = isBetter ? singularPhrase(object) : words;
  // `/exports/rss` needs no "export" beside its action.
  const chosen = said.length > 1 && said[0] === action && !route.isPlural ? said.slice(1) : said;
  const noun = describedNoun(wording, chosen) ?? nounOf(wording, domain, before, action);
  const resource =
    chosen.length === 1 && after.length === 1 && comesFirst(chosen, noun.slice(-1), wording)
      ? joinPhrases(chosen, noun)
      : withNoun(chosen, noun);

  const lastWord = (leafIsVerb ? leaf.rest : route.segments.at(-1)?.words)?.at(-1) ?? '';
  // "Remove a reaction" takes one, though its path is the collection's.
  const takesOne = /^an?$/.test(told.rest[0] ?? '') && isSame(told.rest[1], lastWord);
  const isWhole =
    !route.isItem && !takesOne && WHOLE.has(action) && singular(lastWord) === resource.at(-1);
  const isAll = resource.length > 1 && resource[0] === 'all';
  return {
    resource: isAll ? pluralPhrase(resource) : isWhole ? resource.with(-1, lastWord) : resource,
    scopes: [...before, ...left].map(singularPhrase),
  };
}
