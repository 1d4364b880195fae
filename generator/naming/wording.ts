// What an operation's path, operationId and summary each say that it does.

import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { memoised } from '../memo.js';
import type { Operation } from '../openapi/document.js';
import { parseRoute, pathPattern, type Route } from './route.js';
import {
  baseVerb,
  DANGEROUS,
  DELETING,
  isChanging,
  isSureVerb,
  isVerb,
  READING,
  wordsWithVerbs,
} from './verbs.js';
import { isAscii, singular, wordSet, wordsOf } from './words.js';

export interface Phrase {
  verb?: string;
  /** The other words. */
  rest: string[];
}

export interface Wording {
  operation: Operation;
  route: Route;
  /** The path's last words. */
  leaf: Phrase;
  /**
   * The operationId. It is empty where a tool made it from the method and path, since it then says
   * nothing more.
   */
  named: Phrase;
  /** The summary's first sentence, with a verb only if it opens with one. */
  told: Phrase;
  /** Whether its path has a GET. */
  isFetched: boolean;
  /** Whether its path goes on with a placeholder. */
  hasItems: boolean;
}

const ADVERBS = wordSet(
  'bulk batch partial partially permanently force forcefully forcibly hard soft mass manually immediately multi auto async perform',
);
const OPENINGS =
  /^(?:<\w+>|\[[^\]]*\]|\W|deprecated\b|(?:use )?this (?:\w+ ){1,2}?(?:to|will) |this (?:endpoint|method|operation|call|api) |the (?:<\w+>)?\w+(?:<\/\w+>)? (?:operation|action|method|endpoint) |(?:allows?|lets?|handles?) (?:\w+ ){1,2}?to )+/i;
/** What frameworks add: `UsersController_list`, `POST_ListUsers`, `listUsingGET_1`. */
const FRAMEWORK_PREFIX =
  /^(?:\w*?(?:Controller|Service)(?:V\d+)?[_.]|(?:GET|POST)_(?=[A-Z][a-z])|[\w-]+\/)(?=[A-Za-z][^/]*$)/;
const FRAMEWORK_SUFFIX = /Using(?:GET|POST|PUT|PATCH|DELETE|HEAD)\w*$|_\d+$|(?<=[a-z]{2})\d$/;
const MAX_SENTENCE_LENGTH = 160;
const FEW_PATHS = 10;
export const ARTICLES = wordSet('a an the all this your one');

function withVerbAt(words: string[], index: number): Phrase {
  const verb = words[index];
  return verb === undefined ? { rest: words } : { verb, rest: words.toSpliced(index, 1) };
}

const firstWordIndex = (words: string[]): number => words.findIndex((word) => !ADVERBS.has(word));

/**
 * A verb opens a name (`deleteSeries`) or closes it (`bulk-delete`, `SeriesDelete`). The summary's
 * verb wins, then a sure verb over one that may be a noun.
 */
function verbIndex(words: string[], toldVerb: string | undefined, anywhere = false): number {
  const first = firstWordIndex(words);
  const last = words.length - 1;
  if (first < 0 || words[first] === toldVerb || isSureVerb(words[first] as string)) return first;
  if (isSureVerb(words[last] as string)) return last;
  const sure = anywhere ? words.findIndex(isSureVerb) : -1;
  if (sure >= 0) return sure;
  return (
    [first, last].find((index) => isVerb(words[index] as string)) ??
    (anywhere ? words.findIndex(isVerb) : -1)
  );
}

const tagStems = memoised((tag) => wordsOf(tag).map(singular));

/**
 * The verb that opens a tag's operationIds only to say where they belong, by tag. A read such as
 * `notifyGetThread` under "notifications" gives it away.
 */
function prefixesOf(operations: Operation[]): Map<string | undefined, string> {
  const prefixes = new Map<string | undefined, string>();
  for (const { method, operationId = '', tags } of operations) {
    const verb = method === 'GET' ? /^[a-z]+(?=(?:Get|List)(?![a-z]))/.exec(operationId)?.[0] : '';
    if (!verb || !isChanging(verb) || DELETING.has(verb) || DANGEROUS.has(verb)) continue;
    if (tags[0]?.toLowerCase().startsWith(verb.slice(0, -1))) prefixes.set(tags[0], verb);
  }
  return prefixes;
}

function readOperationId(
  { operationId = '', method, tags }: Operation,
  { segments, variant }: Route,
  toldVerb: string | undefined,
  prefix: string | undefined,
): Phrase {
  const methodWord = method.toLowerCase();
  let all = wordsWithVerbs(
    operationId
      .slice(0, MAX_SENTENCE_LENGTH)
      .replace(FRAMEWORK_PREFIX, '')
      .replace(FRAMEWORK_SUFFIX, ''),
  );
  if (all.includes(methodWord)) {
    const isFromPath = (word: string): boolean =>
      segments.some(
        ({ words, keys }) => words.includes(word) || keys.some((key) => key.includes(word)),
      ) ||
      variant.includes(word) ||
      /^(?:id|by|api|v\d+)$/.test(word);
    if (!isFromPath(methodWord) && all.every((word) => word === methodWord || isFromPath(word)))
      return { rest: [] };
    // A closing method only keeps ids apart, as in `read_item_items__id__get`.
    if (
      all.at(-1) === methodWord &&
      all.slice(0, -1).some((word) => isSureVerb(word) && !isFromPath(word))
    )
      all = all.slice(0, -1);
  }

  // The words that say where it belongs come first in `checks_create` and `ExecStart`, and are no
  // verbs there.
  const isPlace = (stem: string): boolean =>
    tagStems(tags[0] ?? '').includes(stem) ||
    segments.some(
      ({ words }, index) =>
        index < segments.length - 1 && words.some((word) => singular(word) === stem),
    );
  const start = Math.max(
    0,
    all.findIndex((word, index) => (index === 0 && word === toldVerb) || !isPlace(singular(word))),
  );
  // So does the first word of `notifyGetThread`, though neither tag nor path says it.
  if (READING.has(toldVerb ?? '') && all[1] === 'get') return withVerbAt(all, 1);
  if (toldVerb && prefix && all[0] === prefix && toldVerb !== prefix) {
    const own = withVerbAt(all.slice(1), verbIndex(all.slice(1), toldVerb, true));
    // `notifyReadThread` marks a thread as read.
    return saysRead(own) && !isReadMethod(method) ? { rest: all.slice(1) } : own;
  }
  const index = verbIndex(all.slice(start), toldVerb, true);
  return withVerbAt(all, index < 0 ? verbIndex(all.slice(0, 1), toldVerb) : start + index);
}

export function sentenceWords(text = ''): string[] {
  const [sentence = ''] = text
    .slice(0, MAX_SENTENCE_LENGTH)
    .replace(OPENINGS, '')
    .split(/\.\s|\n/, 1);
  const words = isAscii(sentence.charAt(0)) ? wordsWithVerbs(sentence) : [];
  return words.slice(firstWordIndex(words));
}

/** The verbs that open a text: three in "Bulk create, update and delete pools". */
export function openingVerbs(text: string | undefined): string[] {
  const verbs: string[] = [];
  for (const word of sentenceWords(text)) {
    const verb = baseVerb(word);
    if (verb) verbs.push(verb);
    else if (word !== 'and' && word !== 'or') break;
  }
  return verbs;
}

function readWording(
  operation: Operation,
  route: Route,
  isCollection: boolean,
  prefix: string | undefined,
): Pick<Wording, 'leaf' | 'named' | 'told'> {
  const last = route.segments.at(-1)?.words ?? [];
  const [opening = '', ...rest] = sentenceWords(operation.summary?.trim() || operation.description);
  // A word that opens both a write's summary and the end of its path is a verb, though no list
  // knows it.
  const isEchoed =
    !isReadMethod(operation.method) &&
    !route.isPlural &&
    singular(opening) === last[0] &&
    ARTICLES.has(rest[0] ?? '');
  const verb = baseVerb(opening) ?? (isEchoed ? last[0] : undefined);
  return {
    // The name of a collection is a noun, however it opens: `/upload_sessions`.
    leaf:
      isCollection && !DELETING.has(last[0] ?? '')
        ? { rest: last }
        : withVerbAt(last, isEchoed ? 0 : verbIndex(last, verb)),
    named: readOperationId(operation, route, verb, prefix),
    told: verb ? { verb, rest } : { rest: opening ? [opening, ...rest] : [] },
  };
}

/**
 * Drops the opening segments that every path of a large API has, such as `/wp-json/wp`. Each path
 * keeps a noun.
 */
function dropSharedSegments(routes: Route[]): void {
  const isShared = ({ segments }: Route): boolean =>
    segments.length > (segments.at(-1)?.words.every(isVerb) ? 2 : 1) &&
    segments[0]?.words.join() === routes[0]?.segments[0]?.words.join();
  while (routes.length > FEW_PATHS && routes.every(isShared))
    for (const { segments } of routes) segments.shift();
}

/** Never asks for an operation's shape, which is slow. */
export function readWordings(operations: Operation[]): Wording[] {
  const routes = new Map(
    [...new Set(operations.map(({ path }) => path))].map((path) => [path, parseRoute(path)]),
  );
  dropSharedSegments([...routes.values()]);
  const fetched = new Set(
    operations.filter(({ method }) => method === 'GET').map(({ path }) => path),
  );
  const trimmed = memoised((path) => pathPattern(path).replace(/\/$/, ''));
  const patterns = new Set([...routes.keys()].map(trimmed));
  const prefixes = prefixesOf(operations);
  return operations.map((operation) => {
    const { path } = operation;
    const route = routes.get(path) as Route;
    const hasItems = patterns.has(`${trimmed(path)}/{}`);
    const isCollection =
      route.isPlural &&
      (route.isItem ? patterns.has(trimmed(path).slice(0, -'/{}'.length)) : hasItems);
    const prefix = prefixes.get(operation.tags[0]);
    const { leaf, named, told } = readWording(operation, route, isCollection, prefix);
    return { operation, route, leaf, named, told, isFetched: fetched.has(path), hasItems };
  });
}

export const saysRead = ({ verb }: Phrase): boolean => verb !== undefined && READING.has(verb);
