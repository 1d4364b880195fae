// Reads an operation's words, once. Its id and its effects are both derived from this reading.

import { groupBy } from '../../runtime/core/collections.js';
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import type { Operation } from '../openapi/document.js';
import { findChangingVerb, mayAct, type Phrases } from './changing-get.js';
import { isOnlyVerb } from './english.js';
import { parseRoute, pathPattern, type Route } from './route.js';
import * as verbs from './verbs.js';
import { ARTICLES, isAscii, singular, splitName, wordSet } from './words.js';

export interface Wording extends Phrases {
  operation: Operation;
  /** The start of its own summary and description. */
  texts: string[];
  /** Both together, in lower case. */
  text: string;
  /** Those of every operation on its path. */
  methods: string[];
  /** The verb by which a GET says that it changes something. */
  changingVerb?: string;
}

const ADVERBS = wordSet(`bulk batch partial partially permanently force forcefully forcibly hard
  soft mass manually immediately multi auto async perform`);
const OPENINGS =
  /<\/?\w+>|^(?:<\w+>|\[[^\]]*\]|\W|deprecated\b|(?:use )?this (?:\w+ ){1,2}?(?:to|will) |this (?:endpoint|method|operation|call|api) |the (?:<\w+>)?\w+(?:<\/\w+>)? (?:operation|action|method|endpoint) |(?:allows?|enables? (?:an?|you)|lets?|handles?) (?:\w+ ){0,2}?to )+/gi;
/** What frameworks add: `UsersController_list`, `POST_ListUsers`, `listUsingGET_1`. */
const FRAMEWORK_AFFIXES =
  /^(?:\w*?(?:Controller|Service)(?:V\d+)?[_.]|(?:GET|POST)_(?=[A-Z][a-z])|[\w-]+\/)(?=[A-Za-z][^/]*$)|Using(?:GET|POST|PUT|PATCH|DELETE|HEAD)\w*$|_\d+$|(?<=[a-z]{2})\d$/g;
/** These name parts of the server's code, unless the path has them too. */
export const FRAMEWORK_WORDS = wordSet(`bean dto vo impl controller service resource handler
  endpoint facade servlet viewset entity api rest async`);
const MAX_SENTENCE_LENGTH = 160;
const MAX_TEXT_LENGTH = 400;
const FEW_PATHS = 10;

/** The first of `candidates` that is among the words becomes their verb. */
function pickVerb(words: string[], candidates: (string | undefined)[]): verbs.Phrase {
  const verb = candidates.find((word) => word && words.includes(word)) ?? '';
  return { verb, rest: verb ? words.toSpliced(words.indexOf(verb), 1) : words };
}

export function readSentence(text = '', length = MAX_SENTENCE_LENGTH): string[] {
  const start = text.slice(0, MAX_SENTENCE_LENGTH).replace(OPENINGS, '').slice(0, length);
  const sentence = start.slice(0, start.search(/\.\s|\n|$/));
  const words = isAscii(sentence.charAt(0)) ? verbs.splitWords(sentence) : [];
  return words.slice(words.findIndex((word) => !ADVERBS.has(word)));
}

function readSummary(text: string | undefined, route: Route, isRead: boolean): verbs.Phrase {
  const words = readSentence(text);
  const [opening = '', next = ''] = words;
  // A "link check" checks links, where "run check" runs one.
  if (
    isRead &&
    words.length === 2 &&
    verbs.READING.has(next) &&
    verbs.isVerb(opening) &&
    !verbs.READING.has(opening) &&
    !mayAct(opening)
  )
    return { verb: next, rest: [opening] };
  // "Frob the widget" at `/frob` has a verb, though no list knows it.
  const stem = singular(opening);
  const isEchoed = !route.endsInPlural && stem === route.segments.at(-1)?.words[0];
  const isCommand = ARTICLES.has(next) && (isEchoed || (!isRead && isOnlyVerb(stem)));
  const verb = verbs.findBaseVerb(opening) || (isCommand ? stem : '');
  return { verb, rest: verb ? words.slice(1) : words };
}

function readName(operation: Operation, route: Route, summaryVerb = ''): verbs.Phrase {
  const { operationId = '', method, tags } = operation;
  const inPath = route.allWords;
  const words = verbs
    .splitWords(operationId.slice(0, MAX_SENTENCE_LENGTH).replace(FRAMEWORK_AFFIXES, ''))
    .filter((word) => !FRAMEWORK_WORDS.has(word) || inPath.has(word) || inPath.has(`${word}s`));
  const own = words.filter((word) => !inPath.has(word) && !/^(?:id|by|v\d+)$/.test(word));
  // One that a tool made from the method and the path says nothing more.
  if (own.join() === method.toLowerCase()) return { verb: '', rest: [] };
  // A closing method only keeps ids apart, as in `read_item_items__id__get`.
  if (words.at(-1) === method.toLowerCase() && own.slice(0, -1).some(verbs.isSureVerb)) words.pop();
  // The words that say where it belongs come first in `checks_create` and `ExecStart`.
  const places = route.segments.slice(0, route.endsInPlural ? undefined : -1);
  const place = new Set(splitName(tags[0] ?? '').map(singular));
  for (const { words } of places) for (const word of words) place.add(singular(word));
  const start = words.findIndex(
    (word) => !ADVERBS.has(word) && !place.has(singular(word.replace(/ify$/, 'ification'))),
  );
  const tail = words.slice(Math.max(start, 0));
  const isAgreed = start < 0 || [words[0], tail[0]].includes(summaryVerb);
  // A verb opens a name or closes it. The summary's wins, and then one that is no noun too.
  const ordered = [tail[0], tail.at(-1), ...tail];
  return pickVerb(words, [
    isAgreed && verbs.isVerb(summaryVerb) ? summaryVerb : '',
    verbs.READING.has(summaryVerb) && words[1] === 'get' ? 'get' : '',
    ordered.find(verbs.isSureVerb),
    summaryVerb,
    [...ordered, words[0]].find(verbs.isVerb),
  ]);
}

/** The verb at either end of the path's last words. `stated` are those of the name and summary. */
function readPath(words: string[], stated: string[]): verbs.Phrase {
  const ends = [words.find((word) => !ADVERBS.has(word)) ?? '', words.at(-1) ?? ''];
  // In `/cleansession`, summed up as "Set it", "clean" describes the session.
  const isOverruled = words.length > 1 && stated.some(verbs.isSureVerb);
  const isRare = (word: string): boolean =>
    isOnlyVerb(word) || verbs.isVerb(word.replace(/^un/, ''));
  return pickVerb(words, [
    ends.find((word) => stated.includes(word)),
    ends.find((word) => verbs.isSureVerb(word) && !(isOverruled && verbs.WEAK.has(word))),
    ends.find((word) => verbs.isVerb(word) && !verbs.WEAK.has(word)),
    isOverruled ? '' : ends.find(isRare),
  ]);
}

/**
 * A text that several methods share, such as "Read, write or delete a policy", says nothing of any
 * one of them. It counts only where the path is a single call, made by GET or by POST.
 */
function findOwnTexts(operation: Operation, siblings: Operation[], route: Route): string[] {
  const { summary = '', description = '', pathText } = operation;
  const texts = [summary, description].filter((text) => text.trim() && text !== pathText);
  const others = siblings.filter((other) => other !== operation);
  const own = texts.filter((text) =>
    others.every((other) => other.summary !== text && other.description !== text),
  );
  if (own.length === texts.length && (own.length > 0 || !pathText)) return own;
  const named = siblings.map((each) => readName(each, route).verb);
  const isOneCall =
    (new Set(named).size === 1 || named.every((verb) => !verb || verbs.READING.has(verb))) &&
    (others.length === 0 || siblings.every(({ method }) => method === 'GET' || method === 'POST'));
  // Even then, the verb of an operationId wins over what is said of the path.
  return !isOneCall ? own : texts.length > 0 || named.some(Boolean) ? texts : [pathText];
}

function readRoutes(byPath: Map<string, Operation[]>): Map<string, Route> {
  const routes = new Map<string, Route>();
  for (const [path, siblings] of byPath)
    routes.set(path, parseRoute(path, `${siblings.map(({ operationId }) => operationId).sort()}`));
  // The segments that open every path of a large API say nothing, but each path keeps a noun.
  const all = [...routes.values()].map(({ segments }) => segments);
  const isShared = (segments: Route['segments']): boolean =>
    segments.length > (segments.at(-1)?.words.every(verbs.isVerb) ? 2 : 1) &&
    `${segments[0]?.words}` === `${all[0]?.[0]?.words}`;
  while (all.length > FEW_PATHS && all.every(isShared)) for (const each of all) each.shift();
  return routes;
}

export function readWordings(operations: Operation[]): Wording[] {
  const byPath = groupBy(operations, ({ path }) => path);
  const routes = readRoutes(byPath);
  const trim = (path: string): string => pathPattern(path).replace(/\/$/, '');
  const patterns = new Set([...byPath.keys()].map(trim));
  return operations.map((operation) => {
    const route = routes.get(operation.path) as Route;
    const siblings = byPath.get(operation.path) ?? [];
    const isRead = isReadMethod(operation.method);
    const texts = findOwnTexts(operation, siblings, route).map((text) =>
      text.trim().slice(0, MAX_TEXT_LENGTH),
    );
    const summary = readSummary(texts[0], route, isRead);
    const name = readName(operation, route, summary.verb);
    const pattern = trim(operation.path);
    const hasItems = patterns.has(`${pattern}/{}`);
    // The name of a collection is a noun, however it opens: `/upload_sessions`.
    const last = route.segments.at(-1)?.words ?? [];
    const hasList = route.isItem && patterns.has(pattern.slice(0, -'/{}'.length));
    const isNoun =
      route.endsInPlural && (hasItems || hasList) && !verbs.DELETING.has(last[0] ?? '');
    const path = isNoun ? pickVerb(last, []) : readPath(last, [summary.verb, name.verb]);
    const methods = siblings.map(({ method }) => method);
    const text = texts.join('. ').toLowerCase();
    const wording: Wording = {
      operation,
      path,
      name,
      summary,
      texts,
      text,
      methods,
      hasItems,
      ...route,
    };
    if (isRead) wording.changingVerb = findChangingVerb(wording, () => readSentence(texts[1]));
    return wording;
  });
}
