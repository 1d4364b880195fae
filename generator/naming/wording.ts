// Reads an operation's words, once. Its id and its effects are both derived from this reading.
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { groupBy } from '../collections.js';
import { memoised } from '../memo.js';
import type { Operation } from '../openapi/document.js';
import { isOnlyVerb } from './english.js';
import { hasWord, parseRoute, pathPattern, type Route } from './route.js';
import { DELETING, findBaseVerb, isSureVerb, isVerb, READING, splitWords, WEAK } from './verbs.js';
import { ARTICLES, isAscii, singular, wordSet, wordsOf } from './words.js';

export interface Phrase {
  verb?: string;
  /** The other words. */
  rest: string[];
}

export interface Wording extends Route {
  operation: Operation;
  /** The path's last words. */
  path: Phrase;
  /** The operationId. It is empty where a tool made it from the method and the path. */
  name: Phrase;
  /** The first sentence of its own text, with a verb only if it opens with one. */
  summary: Phrase;
  /** The start of its own summary and description. */
  texts: string[];
  /** Those of every operation on its path. */
  methods: string[];
  /** Whether its path goes on with a placeholder. */
  hasItems: boolean;
}

const ADVERBS =
  wordSet(`bulk batch partial partially permanently force forcefully forcibly hard soft
  mass manually immediately multi auto async perform`);
const OPENINGS =
  /^(?:<\w+>|\[[^\]]*\]|\W|deprecated\b|(?:use )?this (?:\w+ ){1,2}?(?:to|will) |this (?:endpoint|method|operation|call|api) |the (?:<\w+>)?\w+(?:<\/\w+>)? (?:operation|action|method|endpoint) |(?:allows?|enables? (?:an?|you)|lets?|handles?) (?:\w+ ){0,2}?to )+/i;
/** What frameworks add: `UsersController_list`, `POST_ListUsers`, `listUsingGET_1`. */
const FRAMEWORK_PREFIX =
  /^(?:\w*?(?:Controller|Service)(?:V\d+)?[_.]|(?:GET|POST)_(?=[A-Z][a-z])|[\w-]+\/)(?=[A-Za-z][^/]*$)/;
const FRAMEWORK_SUFFIX = /Using(?:GET|POST|PUT|PATCH|DELETE|HEAD)\w*$|_\d+$|(?<=[a-z]{2})\d$/;
/** These name parts of the server's code, unless the path has them too. */
export const FRAMEWORK_WORDS =
  wordSet(`bean dto vo impl controller service resource handler endpoint
  facade servlet viewset entity api rest async`);
const MAX_SENTENCE_LENGTH = 160;
const MAX_TEXT_LENGTH = 400;
const FEW_PATHS = 10;

export const listWords = ({ verb, rest }: Phrase): string[] => (verb ? [verb, ...rest] : rest);
export const saysRead = ({ verb = '' }: Phrase): boolean => READING.has(verb);

function withVerbAt(words: string[], index: number): Phrase {
  const verb = words[index];
  return verb === undefined ? { rest: words } : { verb, rest: words.toSpliced(index, 1) };
}

const skipAdverbs = (words: string[]): number => words.findIndex((word) => !ADVERBS.has(word));

export function readSentence(text = ''): string[] {
  const start = text
    .slice(0, MAX_SENTENCE_LENGTH)
    .replace(OPENINGS, '')
    .replace(/<\/?\w+>/g, '');
  const [sentence = ''] = start.split(/\.\s|\n/, 1);
  const words = isAscii(sentence.charAt(0)) ? splitWords(sentence) : [];
  return words.slice(skipAdverbs(words));
}

function readSummary(text: string | undefined, route: Route, isRead: boolean): Phrase {
  const words = readSentence(text);
  const [opening = '', next = ''] = words;
  // "Frob the widget" at `/frob` has a verb, though no list knows it.
  const stem = singular(opening);
  const isEchoed = !route.isPlural && stem === route.segments.at(-1)?.words[0];
  const isCommand = ARTICLES.has(next) && (isEchoed || (!isRead && isOnlyVerb(stem)));
  const verb = findBaseVerb(opening) ?? (isCommand ? stem : undefined);
  return verb ? { verb, rest: words.slice(1) } : { rest: words };
}

const readTag = memoised((tag) => wordsOf(tag).map(singular));

function readName(
  { operationId = '', method, tags }: Operation,
  route: Route,
  summary: Phrase,
): Phrase {
  const { segments, variant } = route;
  const name = operationId.slice(0, MAX_SENTENCE_LENGTH);
  let words = splitWords(name.replace(FRAMEWORK_PREFIX, '').replace(FRAMEWORK_SUFFIX, '')).filter(
    (word) => !FRAMEWORK_WORDS.has(word) || hasWord(segments, word) || variant.includes(word),
  );
  const methodWord = method.toLowerCase();
  if (words.includes(methodWord) && !hasWord(segments, methodWord)) {
    const isFromPath = (word: string): boolean =>
      /^(?:id|by|v\d+)$/.test(word) ||
      variant.includes(word) ||
      segments.some(
        ({ words, keys }) => words.includes(word) || keys.some((key) => key.includes(word)),
      );
    const own = words.filter((word) => word !== methodWord && !isFromPath(word));
    if (own.length === 0) return { rest: [] };
    // A closing method only keeps ids apart, as in `read_item_items__id__get`.
    if (words.at(-1) === methodWord && own.some(isSureVerb)) words = words.slice(0, -1);
  }
  const agreed = isVerb(summary.verb) ? words.indexOf(summary.verb as string) : -1;
  if (agreed === 0 || (agreed > 0 && !saysRead(summary))) return withVerbAt(words, agreed);
  // `cancelGetStatus` is a read, as its summary agrees.
  if (saysRead(summary) && words[1] === 'get') return withVerbAt(words, 1);
  // The words that say where it belongs come first in `checks_create` and `ExecStart`.
  const place = route.isPlural ? segments : segments.slice(0, -1);
  const tag = readTag(tags[0] ?? '');
  const isPlace = (word: string): boolean =>
    tag.includes(singular(word)) ||
    hasWord(place, word) ||
    tag[0] === word.replace(/y$/, 'ication');
  const start = Math.max(
    0,
    words.findIndex((word) => !isPlace(word) && !ADVERBS.has(word)),
  );
  // A verb opens a name or closes it. One that is no noun too wins.
  const places = [start, words.length - 1, ...words.keys()].filter((index) => index >= start);
  const index =
    places.find((index) => index === start && index === agreed) ??
    places.find((index) => isSureVerb(words[index])) ??
    [...places, 0].find((index) => isVerb(words[index]) || words[index] === summary.verb);
  return withVerbAt(words, index ?? -1);
}

/** The verb at either end of the path's last words. */
function readPath(wording: Omit<Wording, 'path'>, isCollection: boolean): Phrase {
  const { operation, segments, name, summary, methods } = wording;
  const words = segments.at(-1)?.words ?? [];
  // The name of a collection is a noun, however it opens: `/upload_sessions`.
  if (isCollection && !DELETING.has(words[0] ?? '')) return { rest: words };
  const ends = [skipAdverbs(words), words.length - 1];
  const find = (fits: (word: string) => boolean): number | undefined =>
    ends.find((index) => fits(words[index] ?? ''));
  // In `/cleansession`, summed up as "Set it", "clean" describes the session.
  const isOverruled = words.length > 1 && (isSureVerb(summary.verb) || isSureVerb(name.verb));
  const isCall = !isReadMethod(operation.method) && methods.length === 1 && !wording.isItem;
  const index =
    find((word) => word === summary.verb && word === words[0]) ??
    find((word) => isSureVerb(word) && (word === name.verb || !(isOverruled && WEAK.has(word)))) ??
    find((word) => isVerb(word) && !WEAK.has(word)) ??
    find(
      (word) => isCall && !isOverruled && (isOnlyVerb(word) || isVerb(/^un(.+)/.exec(word)?.[1])),
    );
  return withVerbAt(words, index ?? -1);
}

/**
 * A text that several methods share, such as "Read, write or delete a policy", says nothing of any
 * one of them. It counts only where the path is a single call, made by GET or by POST.
 */
function findOwnTexts(operation: Operation, siblings: Operation[], route: Route): string[] {
  const { summary, description, pathText } = operation;
  const texts = [summary, description].flatMap((text) =>
    text?.trim() && text !== pathText ? text : [],
  );
  const isShared = (text: string): boolean =>
    siblings.some(
      (other) => other !== operation && (other.summary === text || other.description === text),
    );
  const own = texts.filter((text) => !isShared(text));
  if (own.length === texts.length && (own.length > 0 || !pathText)) return own;
  const verbs = new Set(siblings.map((each) => readName(each, route, { rest: [] }).verb));
  const isOneCall =
    siblings.length === 1 ||
    ((verbs.size === 1 || [...verbs].every((verb) => !verb || READING.has(verb))) &&
      siblings.every(({ method }) => /^(?:GET|POST)$/.test(method)));
  if (!isOneCall) return own;
  // Even then, the verb of its operationId wins over what is said of the path.
  return texts.length > 0 || !verbs.has(undefined) ? texts : [pathText];
}

/** Drops the opening segments that every path of a large API has, such as `/wp-json/wp`. */
function dropSharedSegments(routes: Route[]): void {
  // Each path keeps a noun.
  const isShared = ({ segments }: Route): boolean =>
    segments.length > (segments.at(-1)?.words.every(isVerb) ? 2 : 1) &&
    segments[0]?.words.join() === routes[0]?.segments[0]?.words.join();
  while (routes.length > FEW_PATHS && routes.every(isShared))
    for (const { segments } of routes) segments.shift();
}

export function readWordings(operations: Operation[]): Wording[] {
  const byPath = groupBy(operations, ({ path }) => path);
  const routes = new Map(
    [...byPath].map(([path, siblings]) => [
      path,
      parseRoute(
        path,
        siblings
          .map(({ operationId }) => operationId)
          .sort()
          .join(' '),
      ),
    ]),
  );
  dropSharedSegments([...routes.values()]);
  const trim = memoised((path) => pathPattern(path).replace(/\/$/, ''));
  const patterns = new Set([...routes.keys()].map(trim));
  return operations.map((operation) => {
    const route = routes.get(operation.path) as Route;
    const siblings = byPath.get(operation.path) ?? [];
    const texts = findOwnTexts(operation, siblings, route).map((text) =>
      text.trim().slice(0, MAX_TEXT_LENGTH),
    );
    const summary = readSummary(texts[0], route, isReadMethod(operation.method));
    const name = readName(operation, route, summary);
    const methods = siblings.map(({ method }) => method);
    const pattern = trim(operation.path);
    const hasItems = patterns.has(`${pattern}/{}`);
    const hasList = route.isItem && patterns.has(pattern.slice(0, -'/{}'.length));
    const wording = { ...route, operation, name, summary, texts, methods, hasItems };
    return { ...wording, path: readPath(wording, route.isPlural && (hasItems || hasList)) };
  });
}
