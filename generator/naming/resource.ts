// The middle token of an id: the thing that an operation acts on.
import { READING, standardiseVerb } from './verbs.js';
import type { Wording } from './wording.js';
import {
  FILLERS,
  isKnownWord,
  isPlural as isPluralWord,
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
    sys: 'system',
  }),
);
const ADJECTIVES = wordSet(`latest upcoming similar public private remote current recent active
  inactive pending popular default next previous random available async force my own today daily
  weekly monthly yearly new newest last first unread temporary running incoming outgoing trending
  missing overdue bulk multiple all full`);
/** These stand for the caller. */
const CALLER = wordSet('me my mine self');
/** With these the plural is the point, since one call takes the whole collection. */
const WHOLE = wordSet('get update replace set delete remove');
/** The resource of a verb that stands alone, as in `/login`. */
const IMPLIED_OBJECTS = new Map(
  Object.entries({
    session: 'login logout signin signout logon logoff authenticate',
    user: 'register signup',
    result: 'search query',
    server: 'ping',
  }).flatMap(([noun, verbs]) => verbs.split(' ').map((verb) => [verb, noun])),
);
const MAX_PHRASE_LENGTH = 3;
const MAX_REPEAT_LENGTH = 22;

export const spellOut = (word: string): string =>
  ABBREVIATIONS.get(singular(word)) ?? singular(word);

const isAdjective = (word: string): boolean =>
  ADJECTIVES.has(word) || /^[a-z]{3,}[^e]ed$|^un[a-z]{3,}[ai]ble$/.test(word);

/** Says no word twice: `check suite` and `check run` give `suite check run`. */
export const joinPhrases = (first: string[], second: string[]): string[] =>
  first
    .filter((word) => !second.some((other) => singular(other) === singular(word)))
    .concat(second);

/** The path's phrases, without those that name nothing or that the action says. */
function listPhrases({ segments, path, name, isItem }: Wording, action: string): string[][] {
  const phrases = segments.map(({ words }) => words);
  const { verb = '' } = path;
  const said = action.split('_');
  // A read of `/oauth/authorize` keeps the word, since its action does not say it.
  const isLost = action === 'get' && !READING.has(verb) && path.rest.length === 0;
  if (
    !isLost &&
    [said[0], name.verb, 'get'].some((each) => each === verb || each === standardiseVerb(verb))
  ) {
    // In `/servers/{id}/actions/reboot` the server is what is rebooted.
    const folder = segments.at(-2);
    const isInFolder = folder?.keys.length === 0 && folder.words.join() === 'actions';
    phrases.splice(isInFolder ? -2 : -1, 2, path.rest);
  }
  // `/reviews/{id}/dismissals` says "dismiss" already.
  const stem = (phrases.at(-1) ?? []).join().replace(/e?(?:al|ation|ion|ment)?s?$/, '');
  const isNounOfAction = stem === action.replace(/^un|(?:ate|e)$/g, '') && !READING.has(action);
  if (isNounOfAction && !isItem && phrases.length > 1) phrases.pop();
  const idle = action === 'list' ? /^(?:list|all|paged|paginated|get)$/ : /^(?:get|id)$/;
  return phrases.flatMap((words, index) => {
    const isLast = index === phrases.length - 1;
    const [word = ''] = words;
    if (words.length === 1 && CALLER.has(word))
      return isLast && action !== 'list' ? [words] : [['my']];
    const isEmpty = said.includes(word) || PREPOSITIONS.has(word) || word.length === 1;
    if (words.length === 1 && (isEmpty || (idle.test(word) && !(isLast && word === 'id'))))
      return [];
    const kept = words.filter((each, place) =>
      action === 'list'
        ? !(idle.test(each) && (place === 0 || place === words.length - 1))
        : said.length === 1 || !['as', ...said].includes(each),
    );
    if (PREPOSITIONS.has(kept.at(-1) ?? '') && kept.at(-1) !== 'by') kept.pop();
    return kept.length > 0 && (isLast || word !== 'by') ? [kept] : [];
  });
}

/** Parts the phrases at the one that says the domain, and leaves out what the domain says. */
function splitAtDomain(phrases: string[][], domain: string[]): [string[][], string[][]] {
  const stems = domain.map(singular);
  const whole = spellOut(domain.join(''));
  const isDomain = (words: string[]): boolean => spellOut(singularPhrase(words).join('')) === whole;
  const isPart = (words: string[]): boolean =>
    words.every((word) => stems.includes(singular(word)));
  const opens = (words: string[]): boolean =>
    stems.every((stem, index) => singular(words[index] ?? '') === stem);
  let anchor = phrases.findIndex(isDomain);
  if (anchor < 0)
    anchor = Math.max(
      0,
      phrases.findLastIndex((words) => isPart(words) || opens(words)),
    );
  return [
    phrases.slice(0, anchor).filter((words) => !isPart(words)),
    phrases
      .slice(anchor)
      .filter((words, index) => !isDomain(words) && !(index === 0 && isPart(words)))
      .map((words) => (opens(words) ? words.slice(domain.length) : words)),
  ];
}

/** The operationId's object: `latest release` in `get-latest-release-for-repo`. */
function findNamedObject({ name }: Wording, domain: string[], action: string): string[] {
  const stems = domain.map(spellOut);
  const words = name.rest.filter(
    (word) =>
      !stems.includes(spellOut(word)) &&
      word !== action &&
      !/^(?:v\d+|bulk|partial|all)$/.test(word),
  );
  const end = words.findIndex((word) => FILLERS.has(word));
  const object = end < 0 ? words : words.slice(0, end);
  return object.length <= MAX_PHRASE_LENGTH && object.every(isKnownWord)
    ? singularPhrase(object)
    : [];
}

/** What an operation acts on when its path names nothing past the domain. */
function findNoun(
  wording: Wording,
  domain: string[],
  before: string[][],
  action: string,
): string[] {
  const own = domain.join('_').length > MAX_REPEAT_LENGTH ? domain.slice(-2) : domain;
  const implied = IMPLIED_OBJECTS.get(action);
  if (implied && spellOut(domain.join()) === 'authentication') return [implied];
  const isBareVerb = wording.segments.length === 1 && wording.segments[0]?.words.join() === action;
  if (!isBareVerb && domain.join() !== action && !domain.every(isAdjective)) return own;
  // Neither `today` nor `/render` names a thing, so the thing is looked for around them.
  const candidates = [
    implied === 'session' ? [implied] : [],
    singularPhrase(before.at(-1) ?? []),
    findNamedObject(wording, domain, action),
    implied ? [implied] : [],
  ];
  return candidates.find((words) => !words.every(isAdjective)) ?? own;
}

export function chooseResource(wording: Wording, domain: string[], action: string): Resource {
  const { path, summary, isItem, isPlural, hasItems } = wording;
  const phrases = listPhrases(wording, action);
  const [before, after] = splitAtDomain(phrases, domain);
  // The last two phrases, or the last alone if it is long.
  const last = singularPhrase(after.pop() ?? []);
  const isLong = last.length + (after.at(-1)?.length ?? 0) > MAX_PHRASE_LENGTH + 1;
  const parent = isLong && last.length >= MAX_PHRASE_LENGTH ? [] : (after.pop() ?? []);
  const start = singularPhrase(isLong ? parent.slice(-2) : parent);
  // `/apps/approved` holds approved apps.
  let words = last.every(isAdjective) ? joinPhrases(last, start) : joinPhrases(start, last);

  // A lone word such as `df` or `me` may say less than the operationId does.
  const isUnclear = (word: string): boolean => word.length < 3 || CALLER.has(word);
  if (
    words.length <= 1 &&
    !isItem &&
    !isPlural &&
    !hasItems &&
    (words.some(isUnclear) || phrases.length === 0)
  ) {
    const object = findNamedObject(wording, domain, action);
    if (object.length > 0) words = object;
  }
  // Words that have no noun are given one: `latest order`, `user by email`.
  // In `/users/{id}/starred` it is not users that are starred, and only the summary says what is.
  const described = /ed$/.test(words.join()) ? summary.rest.filter(isPluralWord).slice(0, 1) : [];
  if (words.every(isAdjective))
    words = joinPhrases(
      words,
      described.length > 0 ? singularPhrase(described) : findNoun(wording, domain, before, action),
    );
  else if (PREPOSITIONS.has(words[0] ?? ''))
    words = [...findNoun(wording, domain, before, action), ...words];

  // "Remove a reaction" takes one, though its path is the collection's.
  const lastWord = path.rest.at(-1) ?? '';
  const takesOne =
    /^an?$/.test(summary.rest[0] ?? '') && summary.rest.slice(1, 3).includes(singular(lastWord));
  if (words.length > 1 && words[0] === 'all') words = pluralPhrase(words);
  else if (!isItem && WHOLE.has(action) && singular(lastWord) === words.at(-1) && !takesOne)
    words = words.with(-1, lastWord);
  return { resource: words, scopes: [...before, ...after].map(singularPhrase) };
}
