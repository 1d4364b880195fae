// A path template as the words that it names things with.
import { memoised } from '../memo.js';
import { isVerb, splitWords } from './verbs.js';
import { isKnownWord, isPlural, singular, wordSet, wordsOf } from './words.js';

export interface Segment {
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
const NOISE = wordSet('api apis rest json xml php aspx ashx asmx svc jsp cgi html');
/** A class's ending that a framework has carried into the path, as in `/customerBean`. */
const CLASS_ENDING = /(?<=[a-z]{3})(?:Bean|D[Tt][Oo]|Impl|Servlet|Facade)$/;
/** Some APIs group paths under a host name, of which only the first label says anything. */
const HOST_ENDING = /(?:\.[a-z0-9-]{1,63}){1,4}\.(?:io|com|org|dev)(?=\/)/g;
/** Resource managers put the API's own name in every path: `/providers/Acme.Storage/`. */
const PROVIDER = /\/providers\/[A-Z]\w*(?:\.[A-Z]\w*)+(?=\/)/g;
/** In `?Action=DeleteUser` the value says it all, and in `?beta=true` the key does. */
const VARIANT_NOISE = /=(?:true|\d+)\b|(?<=[#?&])[^#?&=]*=(?!true\b)(?=[A-Za-z])(?:\w+\.)*/g;
const PLACEHOLDER = /\{[^{}]*\}/g;
/** Other short words occur by chance inside long ones. */
const SHORT_PARTS = wordSet(
  'add all api app by day get id ip job key log map new pod run set tag tax url web',
);
/** These make one word with whatever they join. */
const AFFIXES = wordSet(
  'able back down hood inter less like ment multi ness over ship under ward wise',
);
const MAX_COMPOUND_LENGTH = 48;

/** Equal for two templates that differ only in the names of their placeholders. */
export const pathPattern = (path: string): string => path.replace(PLACEHOLDER, '{}');

export const placeholdersOf = (path: string): string[] =>
  (path.match(PLACEHOLDER) ?? []).map((placeholder) => placeholder.slice(1, -1));

function isPart(word: string): boolean {
  if (word.replace(/s$/, '').length < 4) return SHORT_PARTS.has(word.replace(/s$/, ''));
  return !AFFIXES.has(word) && (isVerb(word) || isKnownWord(word));
}

/** `pricerules` is `price rules`. A word is parted only if every part is a known word. */
export const splitCompound = memoised((word): string[] => {
  if (word.length > MAX_COMPOUND_LENGTH || isVerb(word) || isKnownWord(word)) return [word];
  const ways: string[][] = [];
  for (let end = 2; end <= word.length - 2; end++) {
    const [head, tail] = [word.slice(0, end), word.slice(end)];
    if (!isPart(head)) continue;
    const parts = splitCompound(tail);
    if (parts.length > 1 || isPart(tail)) ways.push([head, ...parts]);
  }
  // The first way has the shortest head, so `accountstatus` keeps its "s" with the status.
  return ways.sort((one, other) => one.length - other.length)[0] ?? [word];
});

/**
 * The text between two slashes or placeholders. Dots and colons part it further, as in
 * `chat.delete` and `files:purge`.
 */
const readPart = memoised((part: string): { phrases: string[][]; version: string[] } => {
  if (VERSION.test(part)) return { phrases: [], version: wordsOf(part) };
  const phrases = part.split(/[.:]/).map((text) => splitWords(text.replace(CLASS_ENDING, '')));
  const isVersion = (word: string): boolean => /^v\d+$/.test(word);
  return {
    phrases: phrases
      .map((words) => words.filter((word) => !isVersion(word)))
      .filter((words) => !words.every((word) => NOISE.has(word))),
    version: phrases.flat().filter(isVersion),
  };
});
const readKey = memoised(wordsOf);

/** `csidrivers` is `csi drivers` where an operationId spells it `CsiDriver`. */
function splitAsNamed(word: string, operationId: string): string[] {
  if (word.length < 6 || isKnownWord(word)) return [word];
  const stem = word.replace(/(?:ie|e)?s$/, '');
  const start = operationId.toLowerCase().indexOf(stem);
  const parts = start < 0 ? [] : wordsOf(operationId.slice(start, start + stem.length));
  if (parts.length < 2 || parts.some((part) => part.length < 3)) return splitCompound(word);
  return parts.with(-1, parts.at(-1) + word.slice(stem.length));
}

/** `operationId` is that of any operation on the path. */
export function parseRoute(path: string, operationId = ''): Route {
  const end = path.search(/[#?]|$/);
  const segments: Segment[] = [];
  let version: string[] = [];
  const plain = path.slice(0, end).replace(HOST_ENDING, '').replace(PROVIDER, '');
  for (const part of plain.match(/\{[^{}]*\}|[^/{]+/g) ?? []) {
    if (part[0] === '{') {
      segments.at(-1)?.keys.push(readKey(part));
      continue;
    }
    const read = readPart(part);
    for (const words of read.phrases)
      segments.push({ words: words.flatMap((word) => splitAsNamed(word, operationId)), keys: [] });
    if (read.version.length > 0) version = read.version;
  }
  const last = segments.at(-1);
  return {
    segments,
    variant:
      end < path.length ? splitWords(pathPattern(path.slice(end)).replace(VARIANT_NOISE, ' ')) : [],
    version,
    isItem: Boolean(last?.keys.length),
    isPlural: isPlural(last?.words.at(-1)),
  };
}

/** Whether any of the segments has the word, in the singular or the plural. */
export const hasWord = (segments: Segment[], word: string): boolean =>
  segments.some(({ words }) => words.some((each) => singular(each) === singular(word)));
