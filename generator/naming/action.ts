// The last token of an id: a standard action, or the API's own verb.

import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { changingVerbOfRead } from './effect.js';
import { isChanging, isSureVerb, READING, standardVerb } from './verbs.js';
import { type Phrase, saysRead, type Wording } from './wording.js';
import { isPlural, PREPOSITIONS, singular, wordSet } from './words.js';

/** Reads whose own verb says more than `get`. */
const OWN_READS = wordSet(
  `list search count describe inspect download export preview check validate verify compare query
  render stream watch ping test parse format wait exists calculate compute estimate evaluate suggest
  autocomplete resolve translate detect analyze`,
);
const COMPUTING = wordSet('calculate compute validate verify');
const NEVER_NOUNS = wordSet('calculate compare validate verify evaluate translate detect resolve');
/** Each is one thing, though some are plural in form. */
const SINGLE_THINGS = wordSet('info settings me identity status details config statistics');
/** Plurals that are as often the fields of one object as the items of a list. */
const FIELD_SETS =
  wordSet(`options metrics limits properties attributes permissions capabilities features totals counts
  parameters params values defaults prefs configs flags quotas usages insights results terms logs`);
const COLLECTIVE = wordSet('history series media people children data metadata latest activity');
/** A placeholder that ends in one of these picks many things. */
const FILTERS = wordSet('type status state category date day week month year season query');
/** These say no more than the method does. */
const VAGUE = wordSet('post put do perform make provide obtain display');
/** At the end of a path these say less than an operationId's "create" or "update". */
const NOT_DEEDS = wordSet('get list create update add set query download');
const NOT_DELETING = wordSet('create update set report mark request send submit start trigger');

/** What a thing can be marked as. */
const STATES =
  wordSet(`read unread seen unseen done complete completed played unplayed paid resolved spam viewed
  watched sent shipped favorite`);

const wordsIn = ({ verb, rest }: Phrase): string[] => (verb ? [verb, ...rest] : rest);
const opening = ({ rest }: Phrase): string => rest.slice(0, 5).join(' ');
const isOne = ({ rest }: Phrase): boolean =>
  /^(?:an?|one|single)$/.test(rest[0] ?? '') && !rest.some((word) => isMany(word));

function readAction(wording: Wording): string {
  const { operation, route, leaf, named, told } = wording;
  if (operation.method === 'HEAD') return 'check';
  if (operation.method === 'OPTIONS') return 'describe';
  const isCall = leaf.rest.length === 0 || leaf.verb === 'list' || COMPUTING.has(leaf.verb ?? '');
  const leafVerb = isCall ? leaf.verb : undefined;
  // Such a verb at the end of a path counts for more than a "get" in the operationId.
  const isPlain =
    leafVerb === 'search' ||
    leafVerb === 'count' ||
    (!route.isItem &&
      !wording.hasItems &&
      leaf.rest.length === 0 &&
      (leafVerb === 'download' || (leafVerb === 'list' && operation.reply() === 'list')));
  const isUnopposed = OWN_READS.has(leafVerb ?? '') && !saysRead(named);
  const verb = isPlain || isUnopposed ? leafVerb : (named.verb ?? leafVerb);
  if (/^(?:is|has|can)$/.test(leaf.verb ?? '')) return 'check';
  // Some documents "list" a single item.
  if (verb === 'list' && route.isItem && leafVerb !== 'list' && !isMany(headOf(named)))
    return operation.reply() === 'list' ? 'list' : 'get';
  // In the middle of the path's last words it is part of a noun: `/file_search_calls`.
  if (verb && OWN_READS.has(verb) && !leaf.rest.includes(verb)) return verb;
  if (told.verb === 'search' && !route.isItem) return 'search';
  if (told.verb === 'check' && /^(?:if|whether)$/.test(told.rest[0] ?? '') && !saysRead(named))
    return 'check';
  return isListing(wording) ? 'list' : 'get';
}

/** The noun that a phrase is about: `vehicles` in "vehicles for location". */
function headOf({ rest }: Phrase): string {
  const end = rest.findIndex((word, index) => index > 0 && PREPOSITIONS.has(word));
  return rest.at(end < 0 ? -1 : end - 1) ?? '';
}

const isMany = (noun: string): boolean =>
  isPlural(noun) && !SINGLE_THINGS.has(noun) && !FIELD_SETS.has(noun);

/** Whether a read gives many things. The reply is asked last, since that takes the longest. */
function isListing({ operation, route, leaf, named, told, hasItems }: Wording): boolean {
  const noun = headOf(leaf);
  if (SINGLE_THINGS.has(noun)) return hasItems && operation.reply() === 'list';
  if (!route.isItem && (told.verb === 'list' || (hasItems && isMany(noun)))) return true;
  const saysList =
    told.verb === 'list' || /^(?:(?:an?|the) )?(?:\w+ )?(?:list|array) of /.test(opening(told));
  const object = headOf(named);
  const saysMany = isMany(object) || (saysRead(told) && isMany(headOf(told)));
  // The placeholder in `/orders/by-status/{status}` picks many.
  if (route.isItem) {
    if (!(object ? isMany(object) : saysList || saysMany)) return false;
    const isFilter = FILTERS.has(route.segments.at(-1)?.keys.at(-1)?.at(-1) ?? '');
    return operation.reply() === 'list' || (isFilter && operation.reply() === 'unknown');
  }
  const saysAll = saysRead(told) && told.rest[0] === 'all' && isMany(told.rest[1] ?? '');
  if (saysAll && singular(told.rest[1] ?? '') === singular(noun)) return true;
  if (saysList || named.verb === 'index') return true;
  const saysOne = isOne(told) || (object === singular(noun) && headOf(told) === object);
  if (isMany(noun)) return !saysOne || operation.reply() === 'list';
  if (isOne(told)) return false;
  if (saysMany && (hasItems || operation.reply() === 'list')) return true;
  // Some APIs wrap every reply in a list, so a name in the singular counts for more.
  if (named.verb && !route.isPlural && !COLLECTIVE.has(noun) && !hasItems) return false;
  const reply = operation.reply();
  return reply === 'list' || (reply === 'unknown' && (route.isPlural || (hasItems && !named.verb)));
}

/** `/charges/{id}/refund` names a deed, where `/refund`, or anything that can also be fetched, names a thing. */
function deedOf({ operation, route, leaf, told, isFetched }: Wording): string | undefined {
  if (leaf.rest.length === 0 && (leaf.verb === 'login' || leaf.verb === 'signin')) return leaf.verb;
  if (!leaf.verb || isChanging(leaf.verb) || leaf.verb === told.verb || leaf.verb === 'get')
    return leaf.verb;
  if (
    OWN_READS.has(leaf.verb) &&
    leaf.rest.length === 0 &&
    !route.isItem &&
    operation.method === 'POST' &&
    told.verb !== 'create'
  )
    return leaf.verb;
  if (NEVER_NOUNS.has(leaf.verb) && !isFetched && !route.isItem && told.verb !== 'create')
    return leaf.verb;
  const isThing =
    isFetched ||
    route.isItem ||
    route.isPlural ||
    route.segments.length === 1 ||
    standardVerb(told.verb ?? '') === 'create';
  return isThing ? undefined : leaf.verb;
}

function writeAction(wording: Wording): string {
  const { operation, route, leaf, named, told } = wording;
  const { method } = operation;
  const deed = deedOf(wording);
  if (
    method !== 'DELETE' &&
    deed &&
    OWN_READS.has(deed) &&
    standardVerb(named.verb ?? '') === 'get'
  )
    return deed;
  // `createRefresh` on `/servers/{id}/refresh` only spells out the method.
  const isLoneDeed = deed && leaf.rest.length === 0 && !READING.has(deed) && !VAGUE.has(deed);
  if (method === 'POST' && isLoneDeed && named.verb === 'create' && told.verb === deed)
    return standardVerb(deed);
  // So does `updateEntity` on `/entities/{id}/verify`, where the path has no noun to update.
  const isPlainWrite = named.verb === 'create' || named.verb === 'update';
  if (method === 'POST' && isPlainWrite && leaf.rest.length === 0 && !wording.isFetched)
    if (deed && isSureVerb(deed) && !VAGUE.has(deed) && !NOT_DEEDS.has(standardVerb(deed)))
      return standardVerb(deed);
  // A POST to a collection creates, though its summary may say "issue" or "refund".
  const isCreation =
    method === 'POST' &&
    route.isPlural &&
    wording.hasItems &&
    !route.isItem &&
    !isSureVerb(told.verb ?? '');
  const verbs = [
    named.verb,
    method === 'DELETE' ? undefined : deed,
    isCreation ? undefined : told.verb,
  ];
  const verb = verbs.find((verb) => verb !== undefined && !VAGUE.has(verb)) ?? deed;
  // Elsewhere "return" opens the summary of a read, but at the end of a path it sends something back.
  const action = verb === 'return' && verb === deed ? verb : verb && standardVerb(verb);
  if (method === 'DELETE' && told.verb === `un${verb}`) return told.verb;
  if (method === 'DELETE')
    return verb && action && !NOT_DELETING.has(action) && !READING.has(verb) ? action : 'delete';
  const both = [action, ...named.rest];
  if (['create', 'or', 'update'].every((word) => both.includes(word))) return 'upsert';
  if (
    action === 'get' &&
    ((leaf.verb === 'filter' && leaf.rest.length === 0) || isListing(wording))
  )
    return 'list';
  const state =
    action === 'mark' && [leaf, named, told].flatMap(wordsIn).find((word) => STATES.has(word));
  if (state) return `mark_${state}`;
  if (action) return action;
  if (method === 'POST') return route.isItem && route.isPlural ? 'update' : 'create';
  return method === 'PUT' || method === 'PATCH'
    ? 'update'
    : (method.toLowerCase().match(/[a-z]{1,20}/)?.[0] ?? 'send');
}

export function chooseAction(wording: Wording): string {
  if (!isReadMethod(wording.operation.method)) return writeAction(wording);
  const verb = changingVerbOfRead(wording);
  // "Performs a track search" searches.
  if (verb && VAGUE.has(verb) && wording.told.rest.slice(0, 4).includes('search')) return 'search';
  return standardVerb(verb ?? readAction(wording));
}
