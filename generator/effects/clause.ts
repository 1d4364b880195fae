// An operation's wording as one clause: what it does, and to what.
import { findPathVerb } from '../naming/action.js';
import { findBaseVerb, isSureVerb, isVerb, READING, VAGUE } from '../naming/verbs.js';
import { listWords, readSentence, type Wording } from '../naming/wording.js';
import { singular, wordSet, wordsOf } from '../naming/words.js';
import type { Field } from '../openapi/document.js';
import type { Cause, Kind } from './kinds.js';

export interface Clause extends Wording {
  /** Every verb that says what it does. */
  verbs: string[];
  /** The path's last noun, and the one that holds it. */
  resource: string[];
  parent: string[];
  /** The resource, and the summary's object: `api key` in "Create an API key for a user". */
  objects: string[][];
}

const OBJECT_ENDS =
  wordSet(`of for to from in into on onto at by with without as using via that which
  if when within under between based given associated`);
/** These end a name without changing what it names. */
const TRAILING = wordSet(`id uuid bulk batch async all json multiple many single me self current
  object resource post put patch action request entry`);

/** The words before the first preposition, with the last in the singular. */
export function findObject(words: string[]): string[] {
  let end = words.findIndex((word) => OBJECT_ENDS.has(word));
  if (end < 0) end = words.length;
  // A merge request is no merge.
  while (end > 0 && TRAILING.has(singular(words[end - 1] as string)) && words[end - 2] !== 'merge')
    end--;
  return end > 0 ? [...words.slice(0, end - 1), singular(words[end - 1] as string)] : [];
}

/** The first of `nouns` that ends one of the phrases: `api_key` or `key`, but not `api`. */
export function findHead(phrases: string[][], nouns: Set<string>): string | undefined {
  for (const phrase of phrases) {
    const head = [phrase.slice(-2).join('_'), phrase.at(-1) ?? ''].find((noun) => nouns.has(noun));
    if (head) return head;
  }
  return undefined;
}

/** The verbs after "and" and "or": `send` in "Create and send an invoice". */
export const listJoinedVerbs = (words: string[]): string[] =>
  words.flatMap((word, index) => {
    const verb = /^(?:and|or|then)$/.test(word) && findBaseVerb(words[index + 1]);
    return verb && (index === 0 || isSureVerb(verb)) ? verb : [];
  });

/** The verbs that open a text: three in "Bulk create, update and delete pools". */
export function listOpeningVerbs(text: string | undefined): string[] {
  const words = readSentence(text).filter((word) => word !== 'and' && word !== 'or');
  const end = words.findIndex((word) => !findBaseVerb(word));
  return words.slice(0, end < 0 ? undefined : end).flatMap((word) => findBaseVerb(word) ?? []);
}

export function readClause(wording: Wording): Clause {
  const { segments, variant, path, name, summary, texts } = wording;
  // Without an opening verb, the summary may close with one, or the description may open with one.
  const summaryVerb =
    summary.verb ?? summary.rest.slice(-1).find(isSureVerb) ?? listOpeningVerbs(texts[1])[0];
  // An operationId may open with its noun, as `release_notes` does, where the summary has the verb.
  const isNamed = isSureVerb(name.verb) || !summaryVerb || READING.has(summaryVerb);
  const pathVerb = findPathVerb(wording);
  const variantVerb = variant.find(isVerb);
  const verbs = [pathVerb, variantVerb, isNamed ? name.verb : undefined, summaryVerb]
    .concat(listJoinedVerbs(summary.rest), listJoinedVerbs(name.rest))
    .filter((verb): verb is string => verb !== undefined && !VAGUE.has(verb));
  const phrases = segments.slice(-3).map(({ words }) => words);
  if (pathVerb) phrases.splice(-1, 1, path.rest);
  if (variantVerb) phrases.push(variant.slice(variant.indexOf(variantVerb) + 1));
  const [resource = [], parent = []] = phrases
    .map(findObject)
    .filter(([word, more]) => more || (word && !isSureVerb(word)))
    .reverse();
  const object = findObject(summary.verb ? summary.rest : name.rest);
  // Generated summaries call any record an instance. A machine is called one in the path too.
  const objects = [resource, object.at(-1) === 'instance' && resource.length > 0 ? [] : object];
  return { ...wording, verbs: [...new Set(verbs)], resource, parent, objects };
}

/** A cause that quotes the words as the document has them, and says where. */
export function quote(kind: Kind, clause: Wording, ...phrases: string[]): Cause {
  const { operation, segments, variant, name, texts } = clause;
  const sources: [string, () => string[]][] = [
    ['path', () => [...segments.flatMap(({ words }) => words), ...variant]],
    ['operationId', () => listWords(name)],
    ...texts.map((text): [string, () => string[]] => [
      text === operation.summary?.trim() ? 'summary' : 'description',
      () => [...readSentence(text), ...wordsOf(text)],
    ]),
  ];
  const locate = (phrase: string): [source: string, words: string] => {
    for (const [source, read] of sources) {
      const words = read();
      const found = phrase
        .split('_')
        .map((stem) =>
          words.find((word) => [word, singular(word), findBaseVerb(word)].includes(stem)),
        );
      if (found.every(Boolean)) return [source, found.join(' ')];
    }
    return ['id', phrase];
  };
  const places = phrases.map(locate);
  const parts = places.map(([source, words], index) =>
    source === places[index - 1]?.[0] ? `"${words}"` : `its ${source} says "${words}"`,
  );
  return { kind, evidence: parts.join(' and ') };
}

/** A cause that quotes the first match in the operation's own text. */
export function quoteText(kind: Kind, { texts }: Wording, pattern: RegExp): Cause | undefined {
  const match = pattern.exec(texts.join('. '));
  return match ? { kind, evidence: `the document says "${match[0].trim()}"` } : undefined;
}

/** `api_key`, `apiKey` and `API-Key` are one name. */
export const plainName = ({ name }: Field): string => name.toLowerCase().replace(/[^a-z\d]/g, '');
