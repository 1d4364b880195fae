// Whether a write is dangerous. It is ordinary only when it is recognisably so.
import { isSureVerb, READING } from '../naming/verbs.js';
import { ARTICLES, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { type Deed, headIn, isKey, isRemark, objectOf, openingOf, PREPOSITIONS } from './deed.js';
import { dangerInFields } from './fields.js';
import { type Cause, type Kind, namedBy } from './kinds.js';
import { secretOfRead } from './reads.js';
import { dangerInSubject, onlyDescribes } from './subjects.js';
import {
  DANGEROUS_PAIRS,
  DANGEROUS_TO_CREATE,
  DANGEROUS_TO_WRITE,
  DANGEROUS_VERBS,
  HARMLESS_OBJECTS,
  HARMLESS_VERBS,
  MACHINES,
  ORDINARY_VERBS,
  SENSITIVE_WORDS,
} from './vocabulary.js';
import { dangerInDescription } from './warnings.js';

const CREATING = wordSet(`create add insert new make submit place issue initiate start begin
  request generate register upsert schedule open import enqueue queue originate order`);
const CALLING_OFF = wordSet('stop cancel abort archive');
/** Some paths run words together, as in `cryptokeys` and `banktransfers`. */
const COMPOUND =
  /^\w{3,}(?:((?<!mon|tur|hot|hoc|whis|cache)key|token|secret|password|credential|permission|role|(?<!re)member)|(transfer|payment|refund|payout))$/;
const GROUP = /^(?:\w*group|team|org|organi[sz]ation|project|workspace|role)$/;
const HELD_BY_PERSON = /^(?:group|team|policy|key|scope)$/;

const spaced = (noun: string): string => noun.replace('_', ' ');

/** The verb says it: refund, invite, deploy. */
function dangerInVerb({ verbs, objects }: Deed, wording: Wording): Cause | undefined {
  // In "Validate an email" the other word is a noun.
  if (wording.told.verb === 'validate' && !wording.told.rest.includes('and')) return undefined;
  const thingIn = (nouns?: Set<string>): string | undefined =>
    nouns && objects.map((object) => headIn(object, nouns)).find(Boolean);
  for (const verb of verbs) {
    const kind = DANGEROUS_VERBS.get(verb);
    if (kind && !thingIn(HARMLESS_OBJECTS.get(verb))) return namedBy(kind, verb);
    // Bringing something back from the trash overwrites nothing.
    const restores = verb === 'restore' || verb === 'recover';
    if (restores && !/trash|deleted|archived/i.test(wording.operation.path + openingOf(wording)))
      return namedBy('irreversible', verb);
    for (const pair of DANGEROUS_PAIRS) {
      const thing = pair.verbs.has(verb) && thingIn(pair.nouns);
      if (thing) return namedBy(pair.kind, `${verb} ${spaced(thing)}`);
    }
  }
  return undefined;
}

/** The thing says it: a payment is made, a role is set. */
function dangerInObject(deed: Deed, { route }: Wording, creates: boolean): Cause | undefined {
  const { objects, resource, parent, verbs } = deed;
  const isOfItem = route.segments.slice(0, -1).some(({ keys }) => keys.length > 0);
  // To end one's own session is harmless, and to end another's is not.
  if (verbs.some((verb) => /^(?:log|sign)out$/.test(verb)) && isOfItem)
    return namedBy('access', 'logout');
  if (verbs.length > 0 && verbs.every((verb) => HARMLESS_VERBS.has(verb))) return undefined;
  // To call off or put away a broadcast or a deployment sends and starts nothing.
  const callsOff = verbs.length > 0 && verbs.every((verb) => CALLING_OFF.has(verb));
  const isRaised = (kind?: Kind): kind is Kind =>
    kind !== undefined && !(callsOff && (kind === 'message' || kind === 'code'));
  if (isRemark(resource) && parent.length > 0) return undefined;
  for (const object of objects) {
    // An export job runs nobody's code.
    const isChore = HARMLESS_OBJECTS.get('run')?.has(object.at(-2) ?? '');
    for (const table of [
      DANGEROUS_TO_WRITE,
      ...(creates && !isChore ? [DANGEROUS_TO_CREATE] : []),
    ]) {
      const noun = headIn(object, table);
      const kind = table.get(noun ?? '');
      if (noun && isRaised(kind)) return namedBy(kind, spaced(noun));
    }
  }
  for (const word of [...objects, parent].flat()) {
    const kind = SENSITIVE_WORDS.get(word);
    if (isRaised(kind)) return namedBy(kind, word);
  }
  if (creates && parent.join() === 'payment') return namedBy('money', 'payment');
  const [thing = '', holder = ''] = [resource.at(-1), parent.at(-1)];
  const isMembership =
    (/^(?:user|actor)$/.test(thing) && GROUP.test(holder)) ||
    (HELD_BY_PERSON.test(thing) && /^(?:user|role)$/.test(holder)) ||
    /^(?:protection|(?:role|scope) mapping)$/.test(parent.join(' '));
  // Whoever sets an account's address can reset its password, and its state can lock it.
  const isLogin =
    /^(?:email|state|status)$/.test(thing) && /^(?:user|account)$/.test(holder) && !creates;
  const isNewUser = [resource, verbs.includes('create') ? (objects[1] ?? []) : []].some((object) =>
    /^(?:user|usuario)$/.test(object.at(-1) ?? ''),
  );
  if (creates && isNewUser) return namedBy('access', 'user');
  if (isMembership || isLogin) return namedBy('access', `${holder} ${thing}`);
  if (isKey(resource)) return namedBy('access', 'key');
  const [, access, money] = COMPOUND.exec(thing) ?? [];
  return access || (money && creates) ? namedBy(access ? 'access' : 'money', thing) : undefined;
}

/** Ordinary is a verb of record-keeping, or with no verb, a write to what is plainly a record. */
function doubtAbout({ verbs, resource }: Deed, wording: Wording): Cause | undefined {
  const { operation, route, told, isFetched, hasItems } = wording;
  const doubt = (evidence: string): Cause => ({ kind: 'unrecognised', evidence });
  const last = singular(route.segments.at(-1)?.words.join('') ?? '');
  const isChosen = last === 'action' && !route.isItem && route.segments.length > 1;
  if (isChosen && !verbs.some((verb) => /^(?:create|add|update)$/.test(verb)))
    return doubt('the caller chooses what it does');
  const machine = route.segments
    .slice(-3, -1)
    .find(({ words, keys }) => keys.length > 0 && headIn(objectOf(words), MACHINES));
  const isDeed = operation.method === 'POST' && !route.isPlural && !route.isItem && !isFetched;
  if (machine && isDeed && !verbs.some((verb) => HARMLESS_VERBS.has(verb) || READING.has(verb)))
    return doubt(`it acts on a ${objectOf(machine.words).join(' ')}`);
  // A dangerous verb that has come this far was done to something harmless.
  const isOrdinary = (verb: string): boolean =>
    ORDINARY_VERBS.has(verb) || READING.has(verb) || DANGEROUS_VERBS.has(verb);
  const [first] = verbs;
  if (first === undefined) {
    const [opening = '', next = ''] = told.verb ? [] : told.rest;
    if (operation.method === 'POST' && ARTICLES.has(next) && !PREPOSITIONS.has(opening))
      return doubt(`its verb is "${opening}"`);
    const isRecord = route.isPlural || hasItems || isFetched || isRemark(resource);
    return /^(?:PUT|PATCH)$/.test(operation.method) || (operation.method === 'POST' && isRecord)
      ? undefined
      : doubt('nothing in its name says what it does');
  }
  return isOrdinary(first) || (!isSureVerb(first) && verbs.some(isOrdinary))
    ? undefined
    : doubt(`its verb is "${first}"`);
}

export function dangerOfWrite(deed: Deed, wording: Wording): Cause | undefined {
  const creates =
    deed.verbs.length > 0
      ? deed.verbs.some((verb) => CREATING.has(verb))
      : wording.operation.method === 'POST' && !wording.route.isItem;
  // An edit that can only rename a thing is ordinary, whatever the thing is.
  if (onlyDescribes(deed, wording)) return dangerInDescription(wording);
  const fetches = deed.verbs.some((verb) => READING.has(verb));
  return (
    dangerInVerb(deed, wording) ??
    dangerInObject(deed, wording, creates) ??
    (fetches ? secretOfRead(wording) : undefined) ??
    dangerInDescription(wording) ??
    dangerInFields(deed, wording, creates) ??
    dangerInSubject(deed, wording, creates) ??
    doubtAbout(deed, wording)
  );
}
