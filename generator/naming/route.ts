// A path template as the words that it names things with.
import { memoised } from '../memo.js';
import { isVerb, splitWords } from './verbs.js';
import { isKnownWord, isPlural, splitName, toWords, wordSet } from './words.js';

export interface Route {
  /** Each with the words of the placeholders that follow it: `/users/{id}` is one, keyed by `id`. */
  segments: { words: string[]; keys: string[][] }[];
  /** What follows `#` or `?`, which some documents use to put several operations on one path. */
  variant: string[];
  version: string[];
  /** Every word of the path, with those of its placeholders. */
  allWords: Set<string>;
  /** Whether it ends in a placeholder. */
  isItem: boolean;
  /** Whether its last word is a plural. */
  endsInPlural: boolean;
}

const VERSION = /^(?:v\d+(?:[._]\d+)*(?:(?:alpha|beta)\d*)?|\d+(?:[.-]\d+)*)$/i;
const NOISE = wordSet('api apis rest json xml php aspx ashx asmx svc jsp cgi html');
/** A host's ending, a resource manager's `/providers/Acme.Storage`, and a class's `Bean`. */
const PADDING =
  /(?:\.[a-z0-9-]{1,63}){1,4}\.(?:io|com|org|dev)(?=\/)|\/providers\/[A-Z]\w*(?:\.[A-Z]\w*)+(?=\/)|(?<=[a-z]{3})(?:Bean|D[Tt][Oo]|Impl|Servlet|Facade)\b/g;
/** In `?Action=DeleteUser` the value says it all, and in `?beta=true` the key does. */
const VARIANT_PADDING = /=(?:true|\d+)\b|(?<=[#?&])[^#?&=]*=(?!true\b)(?=[A-Za-z])(?:\w+\.)*/g;
const PLACEHOLDER = /\{[^{}]*\}/g;
/** Other short words occur by chance inside long ones. */
const SHORT_PART = /^(?:add|all|api|app|by|day|get|id|ip|job|key|log|map|pod|run|set|tag|web)s?$/;
/** These make one word with whatever they join. */
const AFFIXES = wordSet('able back down hood inter less like ment multi ness over ship under wise');
const MAX_COMPOUND_LENGTH = 48;

/** Equal for two templates that differ only in the names of their placeholders. */
export const pathPattern = (path: string): string => path.replace(PLACEHOLDER, '{}');

export const listPlaceholders = (path: string): string[] =>
  (path.match(PLACEHOLDER) ?? []).map((placeholder) => placeholder.slice(1, -1));

const isPart = (word: string): boolean =>
  SHORT_PART.test(word) || (!/^.{0,3}s?$/.test(word) && !AFFIXES.has(word) && isKnownWord(word));

const isWhole = memoised((word) => isVerb(word) || isKnownWord(word));

/** `pricerules` is `price rules`. A word is parted only if every part is a known word. */
export const splitCompound = memoised((word): string[] => {
  if (word.length > MAX_COMPOUND_LENGTH || isWhole(word)) return [word];
  const ways = [...word].flatMap((_, end) => {
    const tail = isPart(word.slice(0, end)) ? splitCompound(word.slice(end)) : [''];
    return tail.every(isPart) ? [[word.slice(0, end), ...tail]] : [];
  });
  return ways.sort((one, other) => one.length - other.length)[0] ?? [word];
});

/** `csidrivers` is `csi drivers` where an operationId spells it `CsiDriver`. */
function splitAsNamed(word: string, operationIds: string): string[] {
  if (/^v\d+$/.test(word)) return [];
  if (isWhole(word)) return [word];
  const stem = word.replace(/(?:ie|e)?s$/, '');
  const start = operationIds.toLowerCase().indexOf(stem);
  const parts = start < 0 ? [] : toWords(operationIds.slice(start, start + stem.length));
  if (parts.length < 2 || parts.some((part) => part.length < 3)) return splitCompound(word);
  return parts.with(-1, parts.at(-1) + word.slice(stem.length));
}

/** Dots and colons part the text between two slashes further, as in `chat.delete`. */
const readPart = memoised((part) => (VERSION.test(part) ? [] : part.split(/[.:]/).map(splitWords)));

/** `operationIds` are those of the path's operations. */
export function parseRoute(path: string, operationIds: string): Route {
  const end = path.search(/[#?]|$/);
  const parts =
    path
      .slice(0, end)
      .replace(PADDING, '')
      .match(/\{[^{}]*\}|[^/{]+/g) ?? [];
  const segments: Route['segments'] = [];
  for (const part of parts) {
    if (part[0] === '{') segments.at(-1)?.keys.push(splitName(part));
    else
      for (const phrase of readPart(part)) {
        const words = phrase.every(isWhole)
          ? phrase
          : phrase.flatMap((word) => splitAsNamed(word, operationIds));
        if (!words.every((word) => NOISE.has(word))) segments.push({ words, keys: [] });
      }
  }
  const variant = path.slice(end);
  return {
    segments,
    variant: variant ? splitWords(pathPattern(variant).replace(VARIANT_PADDING, ' ')) : [],
    allWords: new Set(splitWords(path)),
    version: splitName(parts.findLast((part) => VERSION.test(part)) ?? ''),
    isItem: Boolean(segments.at(-1)?.keys.length),
    endsInPlural: isPlural(segments.at(-1)?.words.at(-1)),
  };
}
