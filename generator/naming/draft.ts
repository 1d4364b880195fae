// The id that an operation would have if no other wanted it.
import { chooseAction } from './action.js';
import { READING, standardVerb } from './verbs.js';
import type { Wording } from './wording.js';
import { FILLERS, singular, singularPhrase, wordSet } from './words.js';

export interface Draft {
  wording: Wording;
  domain: string[];
  resource: string[];
  action: string;
  /** The path's nouns that the resource leaves out, outermost first. */
  scopes: string[][];
}

const ADJECTIVES = wordSet(
  'latest upcoming similar public private remote current recent active pending popular default next random available async force',
);
/** With these the plural is the point, since one call takes the whole collection. */
const WHOLE = wordSet('get update replace set delete remove');
const MAX_PHRASE_LENGTH = 3;
const MAX_REPEAT_LENGTH = 16;

const isAdjective = (word: string): boolean =>
  ADJECTIVES.has(word) || /^[a-z]{3,}[^e]ed$|^un[a-z]{3,}[ai]ble$/.test(word);
const startsWith = (words: string[], start: string[]): boolean =>
  start.every((word, index) => singular(words[index] ?? '') === singular(word));

const isNounOf = (verb: string, words: string[]): boolean =>
  !READING.has(verb) &&
  words.length === 1 &&
  (words[0] ?? '').replace(/e?(?:al|ation|ion|ment)?s?$/, '') === verb.replace(/(?:ate|e)$/, '');

/** Joins phrases and says no word twice: `check suite` and `check run` give `suite check run`. */
export function joinPhrases(first: string[], second: string[]): string[] {
  return first
    .filter((word) => !second.some((other) => singular(other) === singular(word)))
    .concat(second);
}

/** The operationId's object: `latest release` in `get-latest-release-for-repo`. */
function namedObject({ named }: Wording, domain: string[]): string[] {
  const stems = domain.map(singular);
  const words = named.rest.filter(
    (word) => !stems.includes(singular(word)) && !/^(?:v\d+|bulk|partial|all)$/.test(word),
  );
  const end = words.findIndex((word) => FILLERS.has(word));
  return end < 0 ? words : words.slice(0, end);
}

/** The path's phrases, parted at the one that the domain already says. */
function splitAtDomain(
  phrases: string[][],
  domain: string[],
): { before: string[][]; after: string[][] } {
  const name = domain.join('');
  const stems = domain.map(singular);
  const isDomain = (words: string[]): boolean => singularPhrase(words).join('') === name;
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

/** The last two phrases, or the last alone if it is long. Those before them are left over. */
function lastNouns(phrases: string[][]): { words: string[]; left: string[][] } {
  const [parent, last] = [phrases.at(-2) ?? [], singularPhrase(phrases.at(-1) ?? [])];
  const isLong = parent.length + last.length > MAX_PHRASE_LENGTH + 1;
  if (isLong && last.length >= MAX_PHRASE_LENGTH)
    return { words: last, left: phrases.slice(0, -1) };
  const start = singularPhrase(isLong ? parent.slice(-2) : parent);
  // `/apps/approved` holds approved apps.
  return {
    words: last.every(isAdjective) ? joinPhrases(last, start) : joinPhrases(start, last),
    left: phrases.slice(0, -2),
  };
}

/** Gives a noun to words that have none: `latest order`, `user by email`. The noun is the domain's, shortened if the path shortens it too. */
function withNoun(words: string[], domain: string[], phrases: string[][]): string[] {
  const lacksNoun = words.every(isAdjective);
  if (!lacksNoun && (words[0] === 'id' || !FILLERS.has(words[0] ?? ''))) return words;
  const isSaid =
    phrases.some((phrase) => singular(phrase.at(-1) ?? '') === domain.at(-1)) &&
    !domain.includes('of');
  const noun = isSaid || domain.join('_').length > MAX_REPEAT_LENGTH ? domain.slice(-1) : domain;
  return lacksNoun ? [...words, ...noun] : [...noun, ...words];
}

export function draftId(wording: Wording, domain: string[]): Draft {
  const { route, leaf, named } = wording;
  const action = chooseAction(wording);
  const leafIsVerb =
    leaf.verb !== undefined &&
    [action, named.verb, 'get'].some(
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
  const { before, after } = splitAtDomain(phrases, domain);
  // `/reviews/{id}/dismissals` says "dismiss" already.
  if (!route.isItem && isNounOf(action, after.at(-1) ?? [])) after.pop();
  const { words, left } = lastNouns(after);

  // A lone word such as `df` or `me` says less than the operationId does.
  const isLoneWord =
    words.length === Math.min(1, route.segments.length) &&
    !leafIsVerb &&
    !route.isPlural &&
    !route.isItem;
  const object = isLoneWord ? namedObject(wording, domain) : [];
  const isBetter =
    object.length > 0 && object.length <= MAX_PHRASE_LENGTH && object[0] !== words[0];
  const resource = withNoun(isBetter ? singularPhrase(object) : words, domain, phrases);

  const lastWord = (leafIsVerb ? leaf.rest : route.segments.at(-1)?.words)?.at(-1) ?? '';
  const isWhole = !route.isItem && WHOLE.has(action) && singular(lastWord) === resource.at(-1);
  return {
    wording,
    domain,
    resource: isWhole ? resource.with(-1, lastWord) : resource,
    action,
    scopes: [...before, ...left].map(singularPhrase),
  };
}
