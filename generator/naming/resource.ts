// The middle token of an id: the thing that an operation acts on.
import { DELETING, standardiseVerb } from './verbs.js';
import type { Wording } from './wording.js';
import { FILLERS, isPlural, singular, singularPhrase, wordMap, wordSet } from './words.js';

export interface Resource {
  resource: string[];
  /** The path's nouns that the resource leaves out, outermost first. */
  scopes: string[][];
}

const ABBREVIATIONS = wordMap({
  application: 'app',
  authentication: 'auth',
  configuration: 'config',
  database: 'db',
  organization: 'org',
  repository: 'repo',
  system: 'sys',
});
const ADJECTIVES = wordSet(`latest upcoming similar public private remote current recent active
  inactive pending popular default next previous random available async force my own today daily
  weekly monthly new newest last first unread running incoming outgoing missing bulk multiple all`);
/** The resource of a verb that stands alone, as in `/login`. */
const IMPLIED_OBJECTS = wordMap({
  session: 'login logout signin signout authenticate',
  user: 'register signup',
  result: 'search query',
});
const SELF = wordSet('me mine self');
const CONNECTIVES = wordSet('id as of for to by');
const MAX_WORDS = 4;

export const spellOut = (word: string): string =>
  ABBREVIATIONS.get(singular(word)) ?? singular(word);

/** On a collection's path, these act on more than one item. */
export const changesWhole = (action: string): boolean =>
  DELETING.has(action) || /^(?:update|replace|set)$/.test(action);

const isAdjective = (word: string): boolean => ADJECTIVES.has(word) || /^\w{3,}[^e]ed$/.test(word);

/** Says no word twice: `check suite` and `check run` give `suite check run`. */
export function joinPhrases(first: string[], second: string[]): string[] {
  const said = second.map(singular);
  return [...first.filter((word) => !said.includes(singular(word))), ...second];
}

/** The path's phrases, without those that name nothing or that the action says. */
function listPhrases({ segments, path, name, isItem }: Wording, action: string): string[][] {
  const phrases = segments.map(({ words }) => words);
  const idle = [...action.split('_'), 'get'];
  // A read of `/oauth/authorize` keeps the word, since its action does not say it.
  const isNamed = path.verb && path.verb === name.verb && action !== 'get';
  if (isNamed || idle.includes(standardiseVerb(path.verb))) {
    // In `/servers/{id}/actions/reboot` the server is what is rebooted.
    const folder = segments.at(-2);
    const isInFolder = folder?.keys.length === 0 && folder.words.join() === 'actions';
    phrases.splice(isInFolder ? -2 : -1, 2, path.rest);
  }
  if (action === 'list') idle.push('all', 'paged', 'paginated');
  // `/reviews/{id}/dismissals` says "dismiss" already.
  const stem = (phrases.at(-1) ?? []).join().replace(/e?(?:al|ation|ion|ment)?s?$/, '');
  if (action !== 'list' && !isItem && stem === action.replace(/^un|(?:ate|e)$/g, '')) phrases.pop();
  const isIdle = (word: string): boolean =>
    word.length === 1 || CONNECTIVES.has(word) || idle.includes(word);
  return phrases
    .map((words, index) => {
      const first = words[0] ?? '';
      if (words.length === 1 && SELF.has(first) && index < phrases.length - 1) return ['my'];
      return action === 'list' && idle.includes(first) ? words.slice(1) : words;
    })
    .filter((words) => !words.every(isIdle));
}

/** Parts the phrases at the one that says the domain, and leaves out what the domain says. */
function splitAtDomain(phrases: string[][], domain: string[]): [string[][], string[][]] {
  const stems = domain.map(singular);
  const whole = spellOut(domain.join(''));
  const isPart = (words: string[]): boolean =>
    words.every((word) => stems.includes(singular(word)));
  const opens = (words: string[]): boolean =>
    stems.every((stem, index) => stem === singular(words[index] ?? ''));
  const isDomain = phrases.map((words) => spellOut(singularPhrase(words).join('')) === whole);
  const nearest = phrases.findLastIndex((words) => isPart(words) || opens(words));
  const anchor = isDomain.includes(true) ? isDomain.indexOf(true) : Math.max(nearest, 0);
  const after = phrases
    .slice(anchor)
    .filter((words, index) => !isDomain[anchor + index] && !(index === 0 && isPart(words)))
    .map((words) => (opens(words) ? words.slice(domain.length) : words));
  return [phrases.slice(0, anchor).filter((words) => !isPart(words)), after];
}

/** What an operation acts on when its path names nothing past the domain. */
function findNoun(wording: Wording, domain: string[], action: string, words: string[]): string[] {
  const { segments, name, summary } = wording;
  const implied = IMPLIED_OBJECTS.get(action);
  if (implied && [action, 'authentication'].includes(spellOut(`${domain}`))) return [implied];
  // Neither `today` nor `/users/{id}/starred` names a thing, and only the summary says what it is.
  const key = `${segments.at(-1)?.keys.at(-1)}`;
  const noun =
    summary.rest.find(
      (word, index) => word === key && summary.rest[index - 1] !== 'by' && word !== 'id',
    ) ?? summary.rest.find(isPlural);
  if (noun && (domain.every(isAdjective) || `${words}`.endsWith('ed'))) return [singular(noun)];
  // Some APIs have one path for all of their operations.
  const named = name.rest.filter((word) => !FILLERS.has(word) && !domain.includes(singular(word)));
  return segments.length === 0 && named.length > 0 ? singularPhrase(named) : domain.slice(-3);
}

export function chooseResource(wording: Wording, domain: string[], action: string): Resource {
  const { path, summary, isItem } = wording;
  const [before, after] = splitAtDomain(listPhrases(wording, action), domain);
  // The last two phrases, or the last alone if they are long.
  const last = singularPhrase(after.pop() ?? []);
  const isLong = last.length > 2 && last.length + (after.at(-1)?.length ?? 0) > MAX_WORDS;
  const isNested = wording.segments.at(-2)?.keys.length === 0;
  const parent = isLong ? [] : singularPhrase(after.pop() ?? []);
  // `/apps/approved` holds approved apps, and `/hooks/git` what its summary calls Git hooks.
  const isQualifier =
    last.every(isAdjective) ||
    (isNested &&
      parent.length > 0 &&
      !parent.some(isAdjective) &&
      `,${summary.rest.map(singular)},`.includes(`,${[...last, ...parent]},`));
  let words = isQualifier ? joinPhrases(last, parent) : joinPhrases(parent, last);
  // Words that have no noun are given one: `latest order`, `user by email`.
  if (words.every(isAdjective))
    words = joinPhrases(words, findNoun(wording, domain, action, words));
  else if (FILLERS.has(words[0] ?? ''))
    words = [...findNoun(wording, domain, action, []), ...words];

  // The plural stays where one call takes the whole collection. "Remove a reaction" takes one.
  const noun = path.rest.at(-1) ?? '';
  const takesOne =
    /^an?$/.test(summary.rest[0] ?? '') && summary.rest.slice(1, 3).includes(singular(noun));
  const isWhole = (action === 'get' || changesWhole(action)) && !isItem;
  if (isWhole && !takesOne && singular(noun) === words.at(-1)) words = words.with(-1, noun);
  return { resource: words, scopes: [...before, ...after].map(singularPhrase) };
}
