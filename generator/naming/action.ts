// The last token of an id: a standard action, or the API's own verb. It never contradicts the
// method: a DELETE ends something, a PUT or a PATCH is no read, and a GET is named by a verb of
// changing only where it is flagged as a write too.
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { READ_ACTIONS } from '../../runtime/core/names.js';
import { findChangingVerb } from './changing-get.js';
import {
  DELETING,
  ENDING,
  isChanging,
  isSureVerb,
  READING,
  standardiseVerb,
  VAGUE,
} from './verbs.js';
import { listWords, type Phrase, readSentence, saysRead, type Wording } from './wording.js';
import { isPlural, PREPOSITIONS, singular, wordSet } from './words.js';

/** Reads whose own verb says more than `get`. */
const OWN_READS = wordSet(`list search count describe inspect download export preview check validate
  verify compare query render stream watch ping test parse format wait exists calculate compute
  estimate evaluate suggest autocomplete resolve translate detect analyze`);
/** Each is one thing, or the fields of one, though it is plural in form. */
const SINGLE_THINGS = wordSet(`statistics options metrics limits properties attributes permissions
  capabilities features totals counts parameters params values defaults prefs configs flags quotas
  usages insights results terms logs`);
const NEVER_LISTS = wordSet('info settings me identity status details config statistics');
const COLLECTIVE = wordSet('history series media people children data metadata latest activity');
/** These only spell out the method, so a verb at the end of the path says more. */
const PLAIN_WRITES = wordSet('create update write');
/** What a thing can be marked as. */
const STATES =
  wordSet(`read unread seen unseen done complete completed played unplayed paid resolved
  spam viewed watched sent shipped favorite`);

const isMany = (noun = ''): boolean => isPlural(noun) && !SINGLE_THINGS.has(noun);

/** The noun that a phrase is about: `vehicles` in "vehicles for location". */
function findHead({ rest }: Phrase): string {
  const end = rest.findIndex((word, index) => index > 0 && PREPOSITIONS.has(word));
  return rest.at(end < 0 ? -1 : end - 1) ?? '';
}

/** Whether a read gives many things. The reply is asked last, since that takes the longest. */
function isListing({ operation, path, name, summary, hasItems, isItem }: Wording): boolean {
  const [noun, object] = [findHead(path), findHead(name)];
  if (NEVER_LISTS.has(noun)) return hasItems && operation.reply() === 'list';
  const opening = summary.rest.slice(0, 5).join(' ');
  const saysList =
    summary.verb === 'list' || /^(?:(?:an?|the) )?(?:\w+ )?(?:list|array) of /.test(opening);
  const saysMany = isMany(object) || (saysRead(summary) && isMany(findHead(summary)));
  if (isItem)
    return (object ? isMany(object) : saysList || saysMany) && operation.reply() === 'list';
  if (saysList || name.verb === 'index' || (hasItems && (saysMany || isMany(noun)))) return true;
  const saysOne =
    saysRead(summary) && /^(?:an?|one|single) /.test(opening) && !summary.rest.some(isMany);
  if (isMany(noun))
    return (
      !(saysOne || (object === singular(noun) && findHead(summary) === object)) ||
      operation.reply() === 'list'
    );
  // Some APIs wrap every reply in a list, so a name in the singular counts for more.
  const isNamedOne =
    name.verb && !saysMany && !isPlural(noun) && !COLLECTIVE.has(noun) && !hasItems;
  if (saysOne || isNamedOne) return false;
  const reply = operation.reply();
  return reply === 'list' || (reply === 'unknown' && (isPlural(noun) || (hasItems && !name.verb)));
}

function chooseRead(wording: Wording): string {
  const { operation, path, name, summary, isItem } = wording;
  if (operation.method === 'HEAD' || /^(?:is|has|can)$/.test(path.verb ?? '')) return 'check';
  if (operation.method === 'OPTIONS') return 'describe';
  const lone = path.rest.length === 0 || path.verb === 'list' ? path.verb : undefined;
  // At the end of a path these count for more than a "get" in the operationId.
  const isPlain = lone === 'search' || lone === 'count' || (lone === 'download' && !isItem);
  const verb = isPlain || (lone && !saysRead(name)) ? lone : name.verb;
  // Some documents "list" a single item.
  if (verb === 'list' && isItem && lone !== 'list' && !isMany(findHead(name)))
    return operation.reply() === 'list' ? 'list' : 'get';
  // In the middle of the path's last words it is part of a noun: `/file_search_calls`.
  if (verb && OWN_READS.has(verb) && !path.rest.includes(verb)) return verb;
  if (summary.verb === 'search' && !isItem) return 'search';
  const asks = summary.verb === 'check' && /^(?:if|whether)$/.test(summary.rest[0] ?? '');
  if (asks && !saysRead(name)) return 'check';
  return isListing(wording) ? 'list' : 'get';
}

function chooseRemoval({ name, summary }: Wording): string {
  const isRemoval = (verb = ''): boolean =>
    DELETING.has(verb) || ENDING.has(verb) || verb.startsWith('un');
  return [name.verb, summary.verb].find(isRemoval) ?? 'delete';
}

/**
 * The path's verb, unless it is a noun there. `/charges/{id}/refund` is a call, where `/refund`,
 * or anything that can also be fetched, is a thing.
 */
export function findPathVerb(wording: Wording): string | undefined {
  const { path, name, summary, segments, methods } = wording;
  const { verb } = path;
  if (!verb || verb === summary.verb || verb === name.verb) return verb;
  const isFetched = methods.includes('GET');
  if (READING.has(verb))
    return summary.verb === 'create' || (isFetched && !OWN_READS.has(verb)) || wording.isItem
      ? undefined
      : verb;
  if (isSureVerb(verb) || /^(?:login|signin)$/.test(verb)) return verb;
  const isThing = isFetched || wording.isItem || wording.isPlural || segments.length === 1;
  // In `/build_number`, beside another verb, the first word only says which number.
  const describes = path.rest.length > 0 && (summary.verb ?? name.verb);
  return isThing || describes || summary.verb === 'create' ? undefined : verb;
}

/** A PATCH creates nothing, and only a POST whose summary changes nothing may be a read. */
function contradicts({ operation: { method }, summary }: Wording, action: string): boolean {
  if (method === 'PATCH' && action === 'create') return true;
  return (
    READ_ACTIONS.includes(action) &&
    (method !== 'POST' || (isChanging(summary.verb) && !VAGUE.has(summary.verb ?? '')))
  );
}

function chooseWrite(wording: Wording): string {
  const { operation, path, name, summary, texts, methods, isItem, isPlural, hasItems } = wording;
  const isPost = operation.method === 'POST';
  const pathVerb = findPathVerb(wording);
  const named = standardiseVerb(name.verb ?? '');
  // `updateEntity` on `/entities/{id}/verify` verifies, and `getUsers` on `/users/search` searches.
  const isPathBetter =
    (path.rest.length === 0 || (named === 'write' && isSureVerb(pathVerb))) &&
    (named === 'get'
      ? OWN_READS.has(pathVerb ?? '')
      : isPost &&
        PLAIN_WRITES.has(named) &&
        !/^(?:get|list|add|set|query)$/.test(standardiseVerb(pathVerb ?? '')));
  // A POST to a collection creates, though its summary may say "issue" or "refund".
  const isCreation = isPost && isPlural && hasItems && !isSureVerb(summary.verb);
  // A POST to no collection seldom creates what its path says, so its description is asked too.
  const described = isPost && !hasItems && methods.length === 1 ? readSentence(texts[1])[0] : '';
  const verb = [
    isPathBetter ? pathVerb : undefined,
    name.verb,
    pathVerb,
    isCreation ? undefined : summary.verb,
    [singular(described ?? '')].find((word) => OWN_READS.has(word) && word !== 'list'),
  ].find((each) => each && !VAGUE.has(each) && !contradicts(wording, standardiseVerb(each)));
  if (!verb) return isPost && !(isItem && isPlural) ? 'create' : 'update';
  // At the end of a write's path these say more than "get": `/orders/{id}/return`.
  const action =
    /^(?:return|lookup)$/.test(verb) && verb === pathVerb ? verb : standardiseVerb(verb);
  if (['create', 'or', 'update'].every((word) => word === action || name.rest.includes(word)))
    return 'upsert';
  if (action === 'get' && (pathVerb === 'filter' || isListing(wording))) return 'list';
  const state =
    action === 'mark' && [path, name, summary].flatMap(listWords).find((word) => STATES.has(word));
  return state ? `mark_${state}` : action;
}

export function chooseAction(wording: Wording): string {
  const { method } = wording.operation;
  if (method === 'DELETE') return standardiseVerb(chooseRemoval(wording));
  if (/^(?:POST|PUT|PATCH)$/.test(method)) return chooseWrite(wording);
  if (!isReadMethod(method)) return method.toLowerCase().match(/[a-z]{1,20}/)?.[0] ?? 'send';
  return standardiseVerb(findChangingVerb(wording) ?? chooseRead(wording));
}
