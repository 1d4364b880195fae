// Whether a write is dangerous. It is ordinary only when it is recognisably so.
import { isSureVerb, READING } from '../naming/verbs.js';
import { ARTICLES, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { type Deed, headIn, objectOf, openingOf, PREPOSITIONS } from './deed.js';
import { dangerInFields } from './fields.js';
import { type Cause, type Kind, namedBy } from './kinds.js';
import {
  DANGEROUS_PAIRS,
  DANGEROUS_TO_CREATE,
  DANGEROUS_TO_WRITE,
  DANGEROUS_VERBS,
  DATA_KEYS,
  HARMLESS_OBJECTS,
  MACHINES,
  ORDINARY_VERBS,
  REMARKS,
  SENSITIVE_WORDS,
} from './vocabulary.js';

const CREATING = wordSet(`create add insert new make submit place issue initiate start begin
  request generate register upsert schedule open import enqueue queue originate order`);
/** These leave what they are done to as it is. */
const HARMLESS = wordSet(`validate check test verify rename tag untag label mark star unstar pin
  unpin like unlike follow unfollow watch unwatch comment acknowledge dismiss decline deny reject
  pause unpause export login logout signin signout subscribe unsubscribe`);
const WARNINGS: [Kind, RegExp][] = [
  [
    'irreversible',
    /\b(?:can(?:not|'t|’t| not) be (?:undone|reversed|reverted|recovered)|irreversibl[ey]|not reversible|destructive (?:action|operation)|data (?:loss|will be lost)|must be (?:powered off|shut down)|overwrites? (?:all|any|the existing)|imports? the (?:full|whole|entire))/i,
  ],
  [
    'money',
    /\b(?:(?:will|may) be (?:charged|billed|debited)|incurs? (?:\w+ ){0,2}(?:charges?|costs?|fees?)|billable (?:service|action)|prorat(?:e|ion)s?\b|places? (?:an|the) order|charges (?:a|the) |(?:moves?|transfers?) (?:funds|money))/i,
  ],
  [
    'message',
    /\b(?:sends? (?:\w+ ){0,4}(?:e-?mails?|sms|text messages?|invitations?)\b|(?:e-?mail|sms|invitation) (?:is|will be) sent)/i,
  ],
  ['access', /\b(?:grants?|gives?) (?:\w+ ){0,4}(?:access|permissions?|privileges)\b/i],
  [
    'code',
    /\b(?:executes|(?:triggers?|starts?|causes?) an? (?:new )?(?:build|deploy\w*|restart|reboot))\b/i,
  ],
];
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
function dangerInObject(deed: Deed, creates: boolean): Cause | undefined {
  const { objects, resource, parent, verbs } = deed;
  if (verbs.length > 0 && verbs.every((verb) => HARMLESS.has(verb))) return undefined;
  if (headIn(resource, REMARKS) && parent.length > 0) return undefined;
  for (const object of objects) {
    // An export job runs nobody's code.
    const isChore = HARMLESS_OBJECTS.get('run')?.has(object.at(-2) ?? '');
    for (const table of [
      DANGEROUS_TO_WRITE,
      ...(creates && !isChore ? [DANGEROUS_TO_CREATE] : []),
    ]) {
      const noun = headIn(object, table);
      if (noun) return namedBy(table.get(noun) as Kind, spaced(noun));
    }
  }
  for (const word of [...objects, parent].flat()) {
    const kind = SENSITIVE_WORDS.get(word);
    if (kind) return namedBy(kind, word);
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
  if (isMembership || isLogin) return namedBy('access', `${holder} ${thing}`);
  if (thing === 'key' && !DATA_KEYS.has(resource.at(-2) ?? '')) return namedBy('access', 'key');
  const [, access, money] = COMPOUND.exec(thing) ?? [];
  return access || (money && creates) ? namedBy(access ? 'access' : 'money', thing) : undefined;
}

function dangerInDescription(wording: Wording): Cause | undefined {
  const text = openingOf(wording);
  for (const [kind, pattern] of WARNINGS) {
    const warning = pattern.exec(text);
    if (warning) return { kind, evidence: `the document says "${warning[0]}"` };
  }
  return undefined;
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
  if (machine && isDeed && !verbs.some((verb) => HARMLESS.has(verb) || READING.has(verb)))
    return doubt(`it acts on a ${objectOf(machine.words).join(' ')}`);
  // A dangerous verb that has come this far was done to something harmless.
  const isOrdinary = (verb: string): boolean =>
    ORDINARY_VERBS.has(verb) || READING.has(verb) || DANGEROUS_VERBS.has(verb);
  const [first] = verbs;
  if (first === undefined) {
    const [opening = '', next = ''] = told.verb ? [] : told.rest;
    if (operation.method === 'POST' && ARTICLES.has(next) && !PREPOSITIONS.has(opening))
      return doubt(`its verb is "${opening}"`);
    const isRecord = route.isPlural || hasItems || isFetched || headIn(resource, REMARKS);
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
  return (
    dangerInVerb(deed, wording) ??
    dangerInObject(deed, creates) ??
    dangerInDescription(wording) ??
    dangerInFields(deed, wording, creates) ??
    doubtAbout(deed, wording)
  );
}
