// The last token of an id: a standard action, or the API's own verb.
import { changingVerbOfRead } from './effect.js';
import { isReadMethod } from './methods.js';
import { isChanging, isSureVerb, READING, standardVerb } from './verbs.js';
import { saysRead, type Wording } from './wording.js';
import { isPlural, wordSet } from './words.js';

/** Reads whose own verb says more than `get`. */
const OWN_READS = wordSet(
  'list search count describe inspect download export preview check validate verify compare query render stream watch ping test parse format wait exists',
);
const SINGLE_THINGS = wordSet('info settings me identity status details config');
const COLLECTIVE = wordSet('history series media people children data metadata latest activity');
/** These say no more than the method does. */
const VAGUE = wordSet('post put do perform make provide obtain display');
const NOT_DELETING = wordSet('create update set report mark');

function readAction({ operation, route, leaf, named, told, hasItems }: Wording): string {
  if (operation.method === 'HEAD') return 'check';
  if (operation.method === 'OPTIONS') return 'describe';
  const leafVerb = leaf.rest.length === 0 || leaf.verb === 'list' ? leaf.verb : undefined;
  const verb = leafVerb === 'search' || leafVerb === 'count' ? leafVerb : (named.verb ?? leafVerb);
  // In the middle of the path's last words it is part of a noun: `/file_search_calls`.
  if (verb && OWN_READS.has(verb) && !leaf.rest.includes(verb)) return verb;
  if (told.verb === 'search' && !route.isItem) return 'search';
  if (route.isItem || leaf.verb === 'get' || SINGLE_THINGS.has(leaf.rest.at(-1) ?? ''))
    return 'get';
  const getsAll = saysRead(told) && told.rest[0] === 'all' && isPlural(told.rest.at(-1) ?? '');
  if (
    told.verb === 'list' ||
    (getsAll && hasItems) ||
    verb === 'index' ||
    (route.isPlural && hasItems)
  )
    return 'list';
  // Some APIs wrap every reply in a list, so a name in the singular counts for more.
  if (verb && !route.isPlural && !COLLECTIVE.has(leaf.rest.at(-1) ?? '')) return 'get';
  const reply = operation.reply();
  return reply === 'list' || (reply === 'unknown' && route.isPlural) ? 'list' : 'get';
}

/** `/charges/{id}/refund` names a deed, where `/refund`, or anything that can also be fetched, names a thing. */
function deedOf({ operation, route, leaf, told, isFetched }: Wording): string | undefined {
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
  const isThing =
    isFetched ||
    route.isItem ||
    route.isPlural ||
    route.segments.length === 1 ||
    standardVerb(told.verb ?? '') === 'create';
  return isThing ? undefined : leaf.verb;
}

function writeAction(wording: Wording): string {
  const { operation, route, named, told } = wording;
  const { method } = operation;
  const deed = deedOf(wording);
  if (
    method !== 'DELETE' &&
    deed &&
    OWN_READS.has(deed) &&
    standardVerb(named.verb ?? '') === 'get'
  )
    return deed;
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
  if (method === 'DELETE')
    return verb && action && !NOT_DELETING.has(action) && !READING.has(verb) ? action : 'delete';
  const both = [action, ...named.rest];
  if (['create', 'or', 'update'].every((word) => both.includes(word))) return 'upsert';
  if (action) return action;
  if (method === 'POST') return route.isItem && route.isPlural ? 'update' : 'create';
  return method === 'PUT' || method === 'PATCH'
    ? 'update'
    : (method.toLowerCase().match(/[a-z]{1,20}/)?.[0] ?? 'send');
}

export function chooseAction(wording: Wording): string {
  return isReadMethod(wording.operation.method)
    ? standardVerb(changingVerbOfRead(wording) ?? readAction(wording))
    : writeAction(wording);
}
