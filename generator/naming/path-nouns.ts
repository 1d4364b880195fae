// The phrases of a path that name things, before and after the one that the domain says.
import { memoised } from '../memo.js';
import { READING, standardVerb } from './verbs.js';
import type { Wording } from './wording.js';
import { PREPOSITIONS, singular, singularPhrase, wordSet } from './words.js';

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
const WHOLE_LIST = wordSet('all paged paginated');
/** A phrase with none of these needs no tidying. */
const SUSPECTS = new Set([...READ_WORDS, ...CALLER, ...WHOLE_LIST, ...PREPOSITIONS, 'id', 'v']);

export const spelledOut = (word: string): string =>
  ABBREVIATIONS.get(singular(word)) ?? singular(word);

const stemOfNoun = memoised((noun) => noun.replace(/e?(?:al|ation|ion|ment)?s?$/, ''));
const stemOfVerb = memoised((verb) => verb.replace(/^un|(?:ate|e)$/g, ''));

const isNounOf = (verb: string, words: string[] = []): boolean =>
  words.length === 1 &&
  (verb === 'test' || !READING.has(verb)) &&
  stemOfNoun(words[0] as string) === stemOfVerb(verb);

/** Leaves out the words that name nothing, and says `my` for the caller. */
function tidied(words: string[], action: string, isFirst: boolean, isLast: boolean): string[] {
  const [word = '', last = ''] = [words[0], words.at(-1)];
  const isLink = PREPOSITIONS.has(last) && last !== 'by';
  if (words.length > 1) {
    if (word === 'by' && !isLast) return [];
    const kept =
      isLink || (isLast && action === 'list' && last === 'list') ? words.slice(0, -1) : words;
    return action === 'list' && word === 'all' ? kept.slice(1) : kept;
  }
  if (CALLER.has(word)) return isLast && word !== 'my' && action !== 'list' ? words : ['my'];
  const isEmpty =
    word === 'v' ||
    (word.length === 1 && !isLast) ||
    (READ_WORDS.has(word) && (!isLast || action === 'list' || action === 'get')) ||
    (action === 'list' && WHOLE_LIST.has(word)) ||
    (!isFirst && (isLink || (word === 'id' && !isLast)));
  return isEmpty && !(isFirst && isLast) ? [] : words;
}

/** How a phrase stands to a domain. */
interface Overlap {
  isDomain: boolean;
  /** Whether the domain has all of its words. */
  isPart: boolean;
  /** What follows the domain's words, or the phrase itself if it does not open with them. */
  rest: string[];
}

/** Routes share the arrays of their phrases, and operations that of their domain. */
const overlaps = new WeakMap<string[], Map<string[], Overlap>>();

function overlapOf(words: string[], domain: string[]): Overlap {
  const known = overlaps.get(domain) ?? new Map<string[], Overlap>();
  let overlap = known.get(words);
  if (overlap) return overlap;
  const stems = domain.map(singular);
  const opens = stems.every((stem, index) => singular(words[index] ?? '') === stem);
  overlap = {
    isDomain: spelledOut(singularPhrase(words).join('')) === spelledOut(domain.join('')),
    isPart: words.every((word) => stems.includes(singular(word))),
    rest: opens ? words.slice(domain.length) : words,
  };
  overlaps.set(domain, known.set(words, overlap));
  return overlap;
}

/** The path's phrases without the verb that the action says. */
function phrasesOf(
  { route: { segments }, leaf }: Wording,
  domain: string[],
  action: string,
  leafIsVerb: boolean,
): string[][] {
  const phrases = segments.map(({ words }) => words);
  if (leafIsVerb) {
    const folder = segments.at(-2);
    // In `/servers/{id}/actions/reboot` the server is what is rebooted.
    const isInFolder = folder?.keys.length === 0 && folder.words.join() === 'actions';
    phrases.splice(isInFolder ? -2 : -1, 2, leaf.rest);
  }
  const marks = action.startsWith('mark_') ? ['as', ...action.split('_')] : undefined;
  const named = phrases
    .map((words) => (marks ? words.filter((word) => !marks.includes(word)) : words))
    .filter((words, index) =>
      words.length === 1 && words[0] === action
        ? index === 0 && (action === domain.join() || segments.length === 1)
        : words.length > 0,
    );
  const isSuspect = (words: string[]): boolean =>
    words[0]?.length === 1 ||
    SUSPECTS.has(words[0] as string) ||
    SUSPECTS.has(words.at(-1) as string);
  if (!named.some(isSuspect)) return named;
  return named
    .map((words, index) => tidied(words, action, index === 0, index === named.length - 1))
    .filter((words) => words.length > 0);
}

export function nounsOfPath(
  wording: Wording,
  domain: string[],
  action: string,
): { before: string[][]; after: string[][]; leafIsVerb: boolean } {
  const { verb } = wording.leaf;
  // A read of `/oauth/authorize` keeps the word, since its action does not say it.
  const isLost = action === 'get' && !READING.has(verb ?? '') && wording.leaf.rest.length === 0;
  const leafIsVerb =
    verb !== undefined &&
    !isLost &&
    [action.split('_')[0], wording.named.verb, 'get'].some(
      (other) => other === verb || other === standardVerb(verb),
    );
  const phrases = phrasesOf(wording, domain, action, leafIsVerb);
  const found = phrases.map((words) => overlapOf(words, domain));
  let anchor = found.findIndex(({ isDomain }) => isDomain);
  if (anchor < 0)
    anchor = found.findLastIndex(({ isPart, rest }, index) => isPart || rest !== phrases[index]);
  const before: string[][] = [];
  const after: string[][] = [];
  found.forEach(({ isDomain, isPart, rest }, index) => {
    if (index < anchor) {
      if (!isPart) before.push(phrases[index] as string[]);
    } else if (!isDomain && !(isPart && index === Math.max(anchor, 0))) after.push(rest);
  });
  // `/reviews/{id}/dismissals` says "dismiss" already.
  if (!wording.route.isItem && isNounOf(action, after.at(-1))) after.pop();
  return { before, after, leafIsVerb };
}
