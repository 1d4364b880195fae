// An operation's wording as one clause: what it does, and to what.
import { findPathVerb } from '../naming/action.js';
import { findBaseVerb, isSureVerb, isVerb, READING, splitWords, VAGUE } from '../naming/verbs.js';
import { readSentence, type Wording } from '../naming/wording.js';
import { isKnownWord, singular, wordSet } from '../naming/words.js';
import type { Field } from '../openapi/document.js';
import type { Cause, Kind } from './kinds.js';

export interface Clause extends Wording {
  /** Every verb that says what it does. */
  verbs: string[];
  /** The path's last noun, and the summary's object: `api key` in "Create an API key for a user". */
  objects: string[][];
  /** The noun that holds the path's last one. */
  parent: string[];
}

const OBJECT_ENDS = wordSet(`of for to from in into on onto at by with without as using via that
  which if when within under between based given associated`);
/** These end a name without changing what it names. */
const TRAILING = wordSet(`id ids uuid bulk batch async all me self object objects action actions
  request requests entry entries`);
const MAX_OPENING_LENGTH = 60;
const JOINTS = wordSet('and or then');

/** The words before the first preposition, in the singular. */
export function findObject(words: string[]): string[] {
  const end = words.findIndex((word) => OBJECT_ENDS.has(word));
  const object = end < 0 ? words : words.slice(0, end);
  // A merge request is no merge.
  const last = object.findLastIndex(
    (word, index) =>
      !TRAILING.has(word) || (object[index - 1] === 'merge' && word.startsWith('request')),
  );
  return object.slice(0, last + 1).map(singular);
}

type Nouns = Pick<Set<string>, 'has'>;

/** The noun of two words, or else of one, that ends at this index. */
export const findNoun = (words: string[], index: number, nouns: Nouns): string | undefined =>
  [`${words[index - 1]}_${words[index]}`, words[index] ?? ''].find((noun) => nouns.has(noun));

/** The first of `nouns` that ends one of the phrases: `api_key` or `key`, but not `api`. */
export const findHead = (phrases: string[][], nouns: Nouns): string | undefined =>
  phrases.map((words) => findNoun(words, words.length - 1, nouns)).find(Boolean);

/** The verbs that open a text: three in "Bulk create, update and delete pools". */
export function listOpeningVerbs(text: string | undefined): string[] {
  const verbs: string[] = [];
  for (const word of readSentence(text, MAX_OPENING_LENGTH)) {
    if (findBaseVerb(word)) verbs.push(findBaseVerb(word));
    else if (word !== 'and' && word !== 'or') break;
  }
  return verbs;
}

/** The verbs after the first: `send` in "Create and send an invoice". */
function listJoinedVerbs(words: string[]): string[] {
  const joined = words.filter((_, index) => JOINTS.has(words[index - 1] ?? ''));
  return joined
    .map(findBaseVerb)
    .filter((verb, index) => isSureVerb(verb) || (index === 0 && JOINTS.has(words[0] ?? '')));
}

export function readClause(wording: Wording): Clause {
  const { segments, variant, path, name, summary, texts, changingVerb = '' } = wording;
  // Without an opening verb, the summary may close with one, or the description may open with one.
  const summaryVerb =
    summary.verb || summary.rest.slice(-1).find(isSureVerb) || listOpeningVerbs(texts[1])[0];
  // An operationId may open with its noun, as `release_notes` does, where the summary has the verb.
  const isNamed = isSureVerb(name.verb) || !summaryVerb || READING.has(summaryVerb);
  const pathVerb = findPathVerb(wording);
  const variantVerb = variant.find(isVerb) ?? '';
  const verbs = [changingVerb, pathVerb, variantVerb, isNamed ? name.verb : '', summaryVerb ?? '']
    .concat(listJoinedVerbs(summary.rest), listJoinedVerbs(name.rest))
    .filter((verb) => verb && !VAGUE.has(verb));

  const phrases = segments.slice(-3).map(({ words }) => words);
  if (pathVerb) phrases.splice(-1, 1, path.rest);
  if (variantVerb) phrases.push(variant.slice(variant.indexOf(variantVerb) + 1));
  const nouns = phrases.map(findObject).filter((words) => words[0] && !isSureVerb(words.join()));
  // Generated summaries call any record an instance. A machine is called one in the path too.
  const object = findObject(summary.verb ? summary.rest : name.rest);
  const objects = [nouns.at(-1) ?? [], object.at(-1) === 'instance' && nouns[0] ? [] : object];
  return { verbs, objects, parent: nouns.at(-2) ?? [], ...wording };
}

const isForm = (word: string, stem: string): boolean =>
  singular(word) === stem ||
  findBaseVerb(word) === stem ||
  (word.includes(stem) && !isKnownWord(word));

/** A cause that quotes the words as the document has them, and says where. */
export function quote(kind: Kind, { operation }: Wording, ...phrases: string[]): Cause {
  const { path, operationId, summary, description, pathText } = operation;
  // A parameter's name is no word of the path.
  const fixed = path.replace(/\{[^}]*\}/g, '');
  const sources = { path: fixed, operationId, summary, description: description ?? pathText };
  const places = phrases.map((phrase) => {
    for (const [source, text = ''] of Object.entries(sources)) {
      const words = splitWords(text.slice(0, 400));
      const found = phrase.split('_').map((stem) => words.find((word) => isForm(word, stem)));
      if (found.every(Boolean)) return `its ${source} says "${[...new Set(found)].join(' ')}"`;
    }
    return `its id says "${phrase}"`;
  });
  return { kind, evidence: places.join(' and ').replace(/^(its \w+ says)(.*) and \1/, '$1$2 and') };
}

/** A cause that quotes the first match in the operation's own text. */
export function quoteText(kind: Kind, text: string, pattern: RegExp): Cause | undefined {
  const match = pattern.exec(text);
  return match ? { kind, evidence: `the document says "${match[0].trim()}"` } : undefined;
}

/** `api_key`, `apiKey` and `API-Key` are one name. */
export const plainName = ({ name }: Field): string => name.toLowerCase().replace(/[^a-z\d]/g, '');
