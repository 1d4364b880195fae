// A second reading of an operation's words, for its id alone. Flags are judged from the first, so
// that a bolder guess here can lower none of them.

import { isReadMethod } from '../../runtime/core/http-syntax.js';
import type { Splitter } from './compounds.js';
import { WEAK } from './effect.js';
import {
  baseVerb,
  DANGEROUS,
  DELETING,
  isSureVerb,
  isVerb,
  READING,
  standardVerb,
} from './verbs.js';
import { type Phrase, sentenceWords, type Wording } from './wording.js';
import { isPlural, singular, singularPhrase, wordSet } from './words.js';

/** Verbs that make good actions and say nothing of an operation's danger. */
const MORE_VERBS =
  wordSet(`abandon acquire adjust adopt aggregate allow analyse answer arm authorise calibrate checkin
  classify collect combine compile compress consolidate correct deduplicate defer delegate deny
  disarm draw embed encode decode enrich escalate extract favorite favourite fetch fix fulfil fulfill
  geocode hold ignore improve locate increase decrease instantiate introspect moderate nudge optimize override
  paginate pick postpone predict probe propose prioritize react reblog recalculate reconcile reindex
  reissue remind repair reschedule respond reveal rewind say scrape seal shuffle simulate snooze
  solve sort speak summarize synchronize tokenize train transform transition unzip visit wake
  annotate blur concatenate crop decompress hangup infer lint unmap rerank
  resample rewrite transcode transliterate`);
const VERB_ENDING = /^[a-z]{3,}(?:ize|ify)$/;
const PREFIXED = /^(?:un|re|de)-?([a-z]{3,})$/;
/** Nouns that look like a prefix and a verb. */
const NOT_VERBS = wordSet(
  'request review record report release resource result return detail unread',
);

/** What a POST does when its path ends in the name of a result. */
const VERBS_OF_NOUNS = new Map(
  Object.entries({
    analyze: 'analysis sentiment',
    calculate: 'calculation cost distance similarity average matrix ratio variance volatility',
    classify: 'classification',
    convert: 'conversion',
    detect: 'detection',
    estimate: 'estimation',
    extract: 'extraction',
    predict: 'prediction forecast',
    recognize: 'recognition',
    validate: 'validation',
  }).flatMap(([verb, nouns]) => nouns.split(' ').map((noun) => [noun, verb])),
);
const FORMATS = wordSet(
  'json xml csv yaml html pdf text image png jpg docx markdown base64 speech',
);
const MAX_TEXT_LENGTH = 200;

function isActionWord(word = ''): boolean {
  if (MORE_VERBS.has(word) || VERB_ENDING.test(word)) return true;
  const stem = PREFIXED.exec(word)?.[1];
  return stem !== undefined && !NOT_VERBS.has(word) && (isVerb(stem) || MORE_VERBS.has(stem));
}

const opened = ([verb, ...rest]: string[]): Phrase => ({ verb, rest });

/** The verb in words that were run together. */
function leafOf(words: string[], { route, named, told }: Wording): Phrase {
  // In `/set/cleansession` the verb is said already, and "clean" describes the session.
  const isSetting = route.segments.at(-2)?.words.join() === 'set' || told.verb === 'set';
  const isDeed = (word = ''): boolean =>
    named.verb
      ? word === named.verb
      : (isSureVerb(word) && !(isSetting && WEAK.has(word))) || word === told.verb;
  const last = words.at(-1) ?? '';
  if (isDeed(words[0])) return opened(words);
  return isDeed(last) ? { verb: last, rest: words.slice(0, -1) } : { rest: words };
}

function withWordsParted(wording: Wording, split: Splitter): Wording {
  const { route, leaf, named } = wording;
  if (!route.segments.some(({ words }) => words.some((word) => split(word).length > 1)))
    return wording;
  const segments = route.segments.map(({ words, keys }) => ({ words: words.flatMap(split), keys }));
  const last = segments.at(-1)?.words ?? [];
  const rest = leaf.rest.flatMap(split);
  const mayHideVerb = !leaf.verb && !wording.hasItems && rest.length > leaf.rest.length;
  return {
    ...wording,
    route: { ...route, segments, isPlural: isPlural(last.at(-1) ?? '') },
    leaf: mayHideVerb ? leafOf(rest, wording) : { ...leaf, rest },
    named: { ...named, rest: named.rest.flatMap(split) },
  };
}

/**
 * A write's path may end in a verb that the lists of effects lack, as `/calls/{id}/unhold` does.
 */
function withOwnVerb(wording: Wording): Wording {
  const { operation, route, leaf, named, told, isFetched, hasItems } = wording;
  if (isReadMethod(operation.method) || operation.method === 'DELETE' || leaf.verb) return wording;
  const [first, last] = [leaf.rest[0], leaf.rest.at(-1)];
  if (!isFetched && !hasItems && route.segments.length > 0) {
    const verb = [first, last].find(isActionWord);
    const isOverruled = named.verb && isSureVerb(named.verb) && leaf.rest.length > 1;
    if (verb && !isOverruled) {
      const without = (words: string[]): string[] => words.filter((word) => word !== verb);
      return {
        ...wording,
        leaf: { verb, rest: without(leaf.rest) },
        named: { verb, rest: without(named.rest) },
      };
    }
  }
  if (!named.verb && isActionWord(named.rest[0])) return { ...wording, named: opened(named.rest) };
  const opening = singular(told.rest[0] ?? '');
  return !told.verb && !route.isPlural && !isFetched && isActionWord(opening)
    ? { ...wording, told: { verb: opening, rest: told.rest.slice(1) } }
    : wording;
}

/** In `export_templates_update` the verb is the last word, since the path has the others. */
function withVerbBesideName(wording: Wording): Wording {
  const { route, leaf, named } = wording;
  if (!named.verb || leaf.verb || !route.isPlural || !leaf.rest.slice(0, -1).includes(named.verb))
    return wording;
  const verb = named.rest.findLast((word) => isSureVerb(word) && !leaf.rest.includes(word));
  return verb ? { ...wording, named: { verb, rest: leaf.rest } } : wording;
}

/** In `messagesReport` on `/reports/messages`, "report" is the thing. */
function withoutNounAsVerb(wording: Wording): Wording {
  const { operation, route, named } = wording;
  const { verb, rest } = named;
  if (!verb || isSureVerb(verb) || operation.method !== 'POST' || !route.isPlural) return wording;
  const isNoun = route.segments.some(({ words }) => words.join() === `${verb}s`);
  return isNoun && route.segments.at(-2)?.keys.length !== 1
    ? { ...wording, named: { rest: [...rest, verb] } }
    : wording;
}

/** In `/release_counts`, summed up as "Count downloads", "release" describes the counts. */
function withoutModifierAsVerb(wording: Wording): Wording {
  const { operation, route, leaf, named, told } = wording;
  const { verb } = leaf;
  if (!verb || operation.method !== 'POST' || isSureVerb(verb) || leaf.rest.length === 0)
    return wording;
  if (!route.isPlural || !READING.has(told.verb ?? '') || named.verb !== verb) return wording;
  return { ...wording, leaf: { rest: [verb, ...leaf.rest] }, named: { rest: named.rest } };
}

/** The verb that opens a text, or its part after a label, as in "Math - Add numbers". */
function verbOfText(text = ''): string | undefined {
  for (const part of text.slice(0, MAX_TEXT_LENGTH).split(/ - |: /, 3)) {
    const [word = '', next] = sentenceWords(part);
    const verb = baseVerb(word) ?? singular(word);
    // A guess must not make a write look like a plain read, and danger is for the flags to weigh.
    if (/^(?:get|list)$/.test(standardVerb(verb))) continue;
    const isPlain = !WEAK.has(verb) && !DELETING.has(verb) && !DANGEROUS.has(verb);
    if (next && next !== 'of' && isPlain && (isSureVerb(verb) || isActionWord(verb))) return verb;
  }
  return undefined;
}

/** A POST to no collection, in whose name there is no verb, seldom creates what its path says. */
function withVerbOfLastResort(wording: Wording): Wording {
  const { operation, route, leaf, named, told, isFetched, hasItems } = wording;
  if (operation.method !== 'POST' || isFetched || hasItems || leaf.verb || told.verb)
    return wording;
  if (named.verb && named.verb !== 'post') return wording;
  const converts = leaf.rest.slice(1, -1).includes('to') && FORMATS.has(leaf.rest.at(-1) ?? '');
  const described = verbOfText(operation.description);
  const verb =
    verbOfText(operation.summary) ??
    (converts ? 'convert' : undefined) ??
    (route.isItem ? undefined : VERBS_OF_NOUNS.get(leaf.rest.at(-1) ?? '')) ??
    (route.isPlural && !READING.has(described ?? '') ? undefined : described);
  if (!verb) return wording;
  const place = leaf.rest.indexOf(verb);
  return {
    ...wording,
    leaf: place < 0 ? leaf : { verb, rest: leaf.rest.toSpliced(place, 1) },
    told: { verb, rest: told.rest },
  };
}

/** `/books/author/{author}`, named `getBooksByAuthor`, gives books and no author. */
function withKeyAfterBy(wording: Wording): Wording {
  const { route, leaf, named, told } = wording;
  if (!route.isItem || leaf.verb) return wording;
  const [parent, last] = [route.segments.at(-2), route.segments.at(-1)];
  if (!parent || !last || parent.keys.length > 0 || last.words.includes('by')) return wording;
  const key = singular(last.words[0] ?? '');
  const saysBy = ({ rest }: Phrase): boolean => {
    const place = rest.indexOf('by') + 1;
    const isKey = (word = ''): boolean => singular(word) === key;
    return place > 0 && isKey(rest[place]) && !rest.slice(0, place).some(isKey);
  };
  if (!saysBy(named) && !saysBy(told)) return wording;
  const words = ['by', ...singularPhrase(last.words)];
  const segments = route.segments.with(-1, { ...last, words });
  return { ...wording, route: { ...route, segments, isPlural: false }, leaf: { rest: words } };
}

/** Each takes the reading that the one before it gave. */
const STEPS_OF_GET = [withVerbBesideName, withKeyAfterBy];
const STEPS = [
  withOwnVerb,
  withVerbBesideName,
  withoutNounAsVerb,
  withoutModifierAsVerb,
  withVerbOfLastResort,
];

export const reread = (wording: Wording, split: Splitter): Wording =>
  (wording.operation.method === 'GET' ? STEPS_OF_GET : STEPS).reduce(
    (reading, step) => step(reading),
    withWordsParted(wording, split),
  );
