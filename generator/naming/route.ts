// A path template as the words that it names things with.
import { memoised } from '../memo.js';
import { wordsWithVerbs } from './verbs.js';
import { isPlural, wordSet, wordsOf } from './words.js';

interface Segment {
  words: string[];
  /** The words of the placeholders that follow it: `/users/{id}` is one segment, keyed by `id`. */
  keys: string[][];
}

export interface Route {
  segments: Segment[];
  /** What follows `#` or `?`, which some documents use to put several operations on one path. */
  variant: string[];
  version: string[];
  /** Whether it ends in a placeholder. */
  isItem: boolean;
  /** Whether its last word is a plural. */
  isPlural: boolean;
}

const VERSION = /^(?:v\d+(?:[._]\d+)*(?:(?:alpha|beta)\d*)?|\d+(?:[.-]\d+)*)$/i;
const NOISE = wordSet('api apis rest json xml php aspx ashx cgi html');
/** Some APIs group paths under a host name, of which only the first label says anything. */
const HOST_ENDING = /(?:\.[a-z0-9-]{1,63}){1,4}\.(?:io|com|org|dev)(?=\/)/g;
/** Resource managers put the API's own name in every path: `/providers/Acme.Storage/`. */
const PROVIDER = /\/providers\/[A-Z]\w*(?:\.[A-Z]\w*)+(?=\/)/g;
const PLACEHOLDER = /\{[^{}]*\}/g;

/** Equal for two templates that differ only in the names of their placeholders. */
export const pathPattern = (path: string): string => path.replace(PLACEHOLDER, '{}');

export const placeholdersOf = (path: string): string[] =>
  (path.match(PLACEHOLDER) ?? []).map((placeholder) => placeholder.slice(1, -1));

/**
 * The text between two slashes or placeholders. Dots and colons part it further, as in
 * `chat.delete` and `files:purge`.
 */
const readPart = memoised((part: string): { phrases: string[][]; version: string[] } => {
  if (VERSION.test(part)) return { phrases: [], version: wordsOf(part) };
  const phrases = part.split(/[.:]/).map(wordsWithVerbs);
  const isVersion = (word: string): boolean => /^v\d+$/.test(word);
  return {
    phrases: phrases
      .map((words) => words.filter((word) => !isVersion(word)))
      .filter((words) => !words.every((word) => NOISE.has(word))),
    version: phrases.flat().filter(isVersion),
  };
});
const readKey = memoised(wordsOf);

export function parseRoute(path: string): Route {
  const end = path.search(/[#?]|$/);
  const segments: Segment[] = [];
  let version: string[] = [];
  for (const part of path
    .slice(0, end)
    .replace(HOST_ENDING, '')
    .replace(PROVIDER, '')
    .match(/\{[^{}]*\}|[^/{]+/g) ?? []) {
    if (part[0] === '{') {
      segments.at(-1)?.keys.push(readKey(part));
      continue;
    }
    const read = readPart(part);
    for (const words of read.phrases) segments.push({ words, keys: [] });
    if (read.version.length > 0) version = read.version;
  }
  // In `?Action=DeleteUser` the value says it all, and in `?beta=true` the key does.
  const variant =
    end < path.length
      ? wordsWithVerbs(
          pathPattern(path.slice(end)).replace(
            /=(?:true|\d+)\b|(?<=[#?&])[^#?&=]*=(?!true\b)(?=[A-Za-z])/g,
            ' ',
          ),
        )
      : [];
  const last = segments.at(-1);
  return {
    segments,
    variant,
    version,
    isItem: Boolean(last?.keys.length),
    isPlural: isPlural(last?.words.at(-1) ?? ''),
  };
}
