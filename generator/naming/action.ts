// The last token of an id: a standard action, or the API's own verb. It never contradicts the
// method: a DELETE ends something, a PUT or a PATCH is no read, and a GET is named by a verb of
// changing only where it is flagged as a write too.
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { READ_ACTIONS } from '../../runtime/core/names.js';
import * as verbs from './verbs.js';
import type { Wording } from './wording.js';
import { isPlural, PREPOSITIONS, singular, wordSet } from './words.js';

/** Reads whose own verb says more than `get`. */
const OWN_READS = wordSet(`list search count describe inspect download export preview check validate
  verify compare query render stream watch ping test parse format wait exists calculate compute
  estimate evaluate suggest autocomplete resolve translate detect analyze`);
/** Plurals that are as often the fields of one object as the items of a list. */
const FIELD_SETS = wordSet(`options metrics limits properties attributes permissions capabilities
  features totals counts parameters params values defaults flags quotas insights results terms logs`);
const NEVER_LISTS = wordSet('info settings me identity status details config statistics');
/** What a thing can be marked as. */
const STATES = wordSet('read unread seen unseen done complete played unplayed paid resolved spam');

/** The noun that a phrase is about: `vehicles` in "vehicles for location". */
function findHead({ rest }: verbs.Phrase): string {
  const end = rest.findIndex((word, index) => index > 0 && PREPOSITIONS.has(word));
  return rest.at(end < 0 ? -1 : end - 1) ?? '';
}

/** Whether a read gives many things. The reply is asked last, since that takes the longest. */
function isListing({ operation, path, name, summary, hasItems, isItem }: Wording): boolean {
  const noun = findHead(path);
  const objects = [findHead(name), findHead(summary)];
  const isMany = (word: string): boolean => isPlural(word) && !FIELD_SETS.has(word);
  const opening = verbs.listWords(summary).slice(0, 6).join(' ');
  const saysList = /^list|^\w+ (?:(?:an?|the) )?(?:\w+ )?(?:list|array) of /.test(opening);
  const saysMany = saysList || objects.some(isMany);
  if (isItem || NEVER_LISTS.has(noun))
    return (isItem ? saysMany : hasItems) && operation.reply() === 'list';
  const saysOne = /^get an? /.test(opening) || objects.every((word) => word === singular(noun));
  if (saysList || (hasItems && saysMany) || (isMany(noun) && !saysOne)) return true;
  // Some APIs wrap every reply in a list, so a name in the singular counts for more.
  if (name.verb && !saysMany && !isPlural(noun) && !hasItems && noun !== 'history') return false;
  const reply = operation.reply();
  return reply === 'list' || (reply === 'unknown' && (isPlural(noun) || (hasItems && !name.verb)));
}

function chooseRead(wording: Wording): string {
  const { operation, path, name, summary, isItem } = wording;
  if (operation.method === 'HEAD' || /^(?:is|has|can)$/.test(path.verb)) return 'check';
  if (operation.method === 'OPTIONS') return 'describe';
  const lone = path.rest.length === 0 || path.verb === 'list' ? path.verb : '';
  // At the end of a path these count for more than a "get" in the operationId.
  const isPlain = /^(?:search|count|download)$/.test(lone) && !isItem;
  const verb = isPlain || (lone && !verbs.READING.has(name.verb)) ? lone : name.verb;
  // Some documents "list" a single item, and in `/file_search_calls` the verb is part of a noun.
  const isOne = verb === 'list' && isItem && operation.reply() === 'other';
  if (OWN_READS.has(verb) && !isOne && !path.rest.includes(verb)) return verb;
  if (summary.verb === 'search' && !isItem) return 'search';
  if (summary.verb === 'check' && /^(?:if|whether)$/.test(summary.rest[0] ?? '')) return 'check';
  return isListing(wording) ? 'list' : 'get';
}

/** `/charges/{id}/refund` is a call, where `/refund`, or what can also be fetched, is a thing. */
export function findPathVerb(wording: Wording): string {
  const { path, name, summary, segments, methods, isItem, endsInPlural } = wording;
  const { verb } = path;
  if ([summary.verb, name.verb].includes(verb) || verbs.isChanging(verb)) return verb;
  if (verb === 'login' && path.rest.length === 0) return verb;
  if (isItem || summary.verb === 'create') return '';
  if (verbs.READING.has(verb)) return OWN_READS.has(verb) || !methods.includes('GET') ? verb : '';
  // In `/build_number`, beside another verb, the first word only says which number.
  const describes = path.rest.length > 0 && (summary.verb || name.verb);
  return describes || methods.includes('GET') || endsInPlural || segments.length === 1 ? '' : verb;
}

function chooseWrite(wording: Wording): string {
  const { operation, path, name, summary, methods, isItem, endsInPlural, hasItems } = wording;
  const isPost = operation.method === 'POST';
  const pathVerb = findPathVerb(wording);
  // `updateEntity` on `/entities/{id}/verify` verifies, and `getUsers` on `/users/search` searches.
  const isPlainName =
    isPost && /^(?:get|create|update|write)$/.test(verbs.standardiseVerb(name.verb));
  const isPathBetter =
    isPlainName && path.rest.length === 0 && !/^(?:add|set|list)$/.test(pathVerb);
  // A POST to a collection creates, though its summary may say "issue" or "refund".
  const isCreation = isPost && endsInPlural && hasItems && !verbs.isSureVerb(summary.verb);
  // A PATCH creates nothing, and only a POST whose summary changes nothing may be a read.
  const mayRead = isPost && (!verbs.isChanging(summary.verb) || verbs.VAGUE.has(summary.verb));
  const fits = (action: string): boolean =>
    READ_ACTIONS.includes(action) ? mayRead : action !== (operation.method === 'PATCH' && 'create');
  const action =
    [isPathBetter ? pathVerb : '', name.verb, pathVerb, isCreation ? '' : summary.verb]
      .filter((verb) => verb && !verbs.VAGUE.has(verb))
      // At the end of a write's path these say more than "get": `/orders/{id}/return`.
      .map((verb) =>
        /^(?:return|lookup)$/.test(verb) && verb === pathVerb ? verb : verbs.standardiseVerb(verb),
      )
      .find(fits) ?? (isPost && !(isItem && endsInPlural) ? 'create' : 'update');
  if (['or', 'create', 'update'].every((word) => word === action || name.rest.includes(word)))
    return 'upsert';
  if (action === 'update' && operation.method === 'PUT' && methods.includes('PATCH'))
    return 'replace';
  if (action === 'get' && (pathVerb === 'filter' || isListing(wording))) return 'list';
  const state =
    action === 'mark' &&
    [path, name, summary].flatMap(verbs.listWords).find((word) => STATES.has(word));
  return state ? `mark_${state}` : action;
}

const isRemoval = (verb: string): boolean =>
  verbs.DELETING.has(verb) ||
  verbs.ENDING.has(verb) ||
  /^(?:archive|close|release|un\w+)$/.test(verb);

export function chooseAction(wording: Wording): string {
  const { operation, name, summary, changingVerb } = wording;
  const { method } = operation;
  if (/^(?:POST|PUT|PATCH)$/.test(method)) return chooseWrite(wording);
  if (isReadMethod(method)) return verbs.standardiseVerb(changingVerb ?? chooseRead(wording));
  const removal = method === 'DELETE' ? [name.verb, summary.verb].find(isRemoval) : undefined;
  return verbs.standardiseVerb(removal ?? method.toLowerCase().match(/[a-z]{1,20}/)?.[0] ?? 'send');
}
