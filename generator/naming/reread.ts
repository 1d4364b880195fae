// A second reading of an operation's words, for its id alone. Flags are judged from the first, so
// that a bolder guess here can lower none of them.
import type { Splitter } from './compounds.js';
import { isReadMethod } from './methods.js';
import { isSureVerb, isVerb } from './verbs.js';
import type { Phrase, Wording } from './wording.js';
import { isPlural, singular, wordSet } from './words.js';

/** Verbs that make good actions and say nothing of an operation's danger. */
const MORE_VERBS =
  wordSet(`abandon acquire adjust adopt aggregate allow analyse answer arm authorise calibrate checkin
  classify collect combine compile compress consolidate correct deduplicate defer delegate deny
  disarm draw embed encode decode enrich escalate extract favorite favourite fetch fix fulfil fulfill
  geocode hold ignore improve locate increase decrease instantiate introspect moderate nudge optimize override
  paginate pick postpone predict probe propose prioritize react reblog recalculate reconcile reindex
  reissue remind repair reschedule respond reveal rewind say scrape seal shuffle simulate snooze
  solve sort speak summarize synchronize tokenize train transform transition unzip visit wake`);
const VERB_ENDING = /^[a-z]{3,}(?:ize|ify)$/;
const PREFIXED = /^(?:un|re|de)-?([a-z]{3,})$/;
/** Nouns that look like a prefix and a verb. */
const NOT_VERBS = wordSet(
  'request review record report release resource result return detail unread',
);

function isActionWord(word = ''): boolean {
  if (MORE_VERBS.has(word) || VERB_ENDING.test(word)) return true;
  const stem = PREFIXED.exec(word)?.[1];
  return stem !== undefined && !NOT_VERBS.has(word) && (isVerb(stem) || MORE_VERBS.has(stem));
}

const opened = ([verb, ...rest]: string[]): Phrase => ({ verb, rest });

/** The verb in words that were run together. */
function leafOf(words: string[], { named, told }: Wording): Phrase {
  const isDeed = (word = ''): boolean =>
    named.verb ? word === named.verb : isSureVerb(word) || word === told.verb;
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

export const reread = (wording: Wording, split: Splitter): Wording =>
  withoutNounAsVerb(withVerbBesideName(withOwnVerb(withWordsParted(wording, split))));
