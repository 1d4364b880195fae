// Whether a write is dangerous. It is ordinary only when it is recognisably so.
import { isSureVerb, READING } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import type { Field } from '../openapi/document.js';
import { type Deed, headIn, openingOf, plainName } from './deed.js';
import { type Cause, type Kind, namedBy } from './kinds.js';
import {
  DANGEROUS_FIELDS,
  DANGEROUS_TO_CREATE,
  DANGEROUS_TO_WRITE,
  DANGEROUS_VERBS,
  ORDINARY_VERBS,
  TASKS,
  WORKLOADS,
} from './vocabulary.js';

const CREATING = wordSet(`create add insert new post make submit place issue initiate start begin
  request generate register upsert schedule open import enqueue queue originate order`);
/** These leave what they are done to as it is, or take something back. */
const HARMLESS = wordSet(`validate check test verify rename tag untag label mark star unstar pin
  unpin like unlike follow unfollow watch unwatch comment acknowledge dismiss decline deny reject`);

const union = (...lists: (string | Set<string>)[]): Set<string> =>
  new Set(lists.flatMap((list) => [...(typeof list === 'string' ? wordSet(list) : list)]));
const PAID = `payment payout transfer charge refund transaction purchase subscription
  payment_intent invoice bill payroll booking withdrawal expense checkout quote`;
const PEOPLE = 'user person people identity account admin principal';

/** Verbs that are dangerous when done to certain things. */
const DANGEROUS_PAIRS: [Kind, Set<string>, Set<string>][] = [
  ['code', wordSet('start retry sync apply scale reload'), union(WORKLOADS, 'manifest plan')],
  ['code', wordSet('start retry submit play enqueue'), TASKS],
  ['code', wordSet('enable upload pull'), wordSet('plugin extension addon package')],
  ['outage', wordSet('stop disable resize'), WORKLOADS],
  ['money', wordSet('confirm approve complete submit accept release process retry'), union(PAID)],
  ['money', wordSet('place submit confirm'), wordSet('order')],
  ['irreversible', wordSet('cancel close reverse return'), union(PAID, 'account dispute')],
  ['irreversible', wordSet('disable lock reject'), union(PEOPLE)],
  ['access', wordSet('approve accept'), wordSet('invite invitation access app join user member')],
  ['message', wordSet('schedule reply push'), wordSet('campaign message email notification')],
];

const WARNINGS: [Kind, RegExp][] = [
  [
    'irreversible',
    /\b(?:can(?:not|'t|’t| not) be (?:undone|reversed|reverted|recovered)|irreversibl[ey]|not reversible|destructive (?:action|operation)|data (?:loss|will be lost))/i,
  ],
  [
    'money',
    /\b(?:(?:will|may) be (?:charged|billed|debited)|incurs? (?:\w+ ){0,2}(?:charges?|costs?|fees?)|billable (?:service|action)|prorat(?:e|ion)s?\b)/i,
  ],
];

const REQUEST_TARGET = /^(?:url|uri|path|relativeurl|relativepath|endpoint|href|route)$/;
const REQUEST_LIST = /^(?:requests|subrequests|batch|calls|actions|operations|ops|items)$|request/;
const SECRET_IN_REPLY =
  /^(?:(?:access|refresh|api|auth|bearer|session)token|apikey|secretkey|privatekey|secretaccesskey|plaintext|jwt)$/;
const SIGN_IN_FIELD = /passw|username|login|role|admin|group|permission|invit|licen|credential/;
/** With these an order buys something, and is more than a record. */
const PAYING_FIELD = /payment|card|billing|^(?:side|symbol|ticker|instrument|autorenew)/;
/** These say that a password is for reaching some other system, and not a person's own. */
const CONNECTION_FIELD = /host|url|uri|server|port$|endpoint|address$|repo/;

/** The verb says it: refund, invite, deploy. */
export function dangerInVerb({ verbs, objects }: Deed, wording: Wording): Cause | undefined {
  for (const verb of verbs) {
    const kind = DANGEROUS_VERBS.get(verb);
    if (kind) return namedBy(kind, verb);
    // Bringing something back from the trash overwrites nothing.
    if (/^re(?:store|cover)$/.test(verb) && !/trash|deleted|archived/i.test(textOf(wording)))
      return namedBy('irreversible', verb);
    for (const [kind, doing, things] of DANGEROUS_PAIRS) {
      const thing = doing.has(verb) && objects.map((each) => headIn(each, things)).find(Boolean);
      if (thing) return namedBy(kind, `${verb} ${thing.replace('_', ' ')}`);
    }
  }
  return undefined;
}

const textOf = (wording: Wording): string => `${wording.operation.path} ${openingOf(wording)}`;

function isCreation({ verbs }: Deed, { operation, route }: Wording): boolean {
  const telling = verbs.filter((verb) => verb !== 'post' && verb !== 'put');
  return telling.length > 0
    ? telling.some((verb) => CREATING.has(verb))
    : operation.method === 'POST' && !route.isItem;
}

/** The thing says it: a payment is made, a role is set. */
function dangerInObject(deed: Deed, wording: Wording): Cause | undefined {
  const { objects, resource, parent, verbs } = deed;
  if (verbs.length > 0 && verbs.every((verb) => HARMLESS.has(verb))) return undefined;
  const tables = isCreation(deed, wording)
    ? [DANGEROUS_TO_WRITE, DANGEROUS_TO_CREATE]
    : [DANGEROUS_TO_WRITE];
  for (const table of tables) {
    for (const object of objects) {
      const noun = headIn(object, table);
      if (noun) return namedBy(table.get(noun) as Kind, noun.replace('_', ' '));
    }
  }
  const [thing, holder] = [resource.at(-1) ?? '', parent.at(-1) ?? ''];
  const isMembership =
    (/^(?:user|account|actor)$/.test(thing) &&
      /^(?:\w*group|team|org|organi[sz]ation|project|workspace|role)$/.test(holder)) ||
    (/^(?:group|team|policy|key|scope)$/.test(thing) && /^(?:user|account|role)$/.test(holder)) ||
    /^(?:permission|role|(?:role|scope)?mapping|protection|acl)$/.test(holder);
  if (isMembership) return namedBy('access', `${holder} ${thing}`);
  return resource.join() === 'key' ? namedBy('access', 'key') : undefined;
}

function carriesRequests(fields: Field[]): boolean {
  const names = fields.map(({ name }) => plainName(name));
  return (
    names.some((name) => name === 'method' || name === 'httpmethod' || name === 'verb') &&
    names.some((name) => REQUEST_TARGET.test(name) || name === 'params')
  );
}

function dangerInBatch(fields: Field[], deed: Deed, { route }: Wording): Cause | undefined {
  const last = route.segments.at(-1)?.words.join('') ?? '';
  const isGeneral = /^(?:batch|bulk|multi|composite|proxy|passthrough)(?:request|call)?s?$/.test(
    last,
  );
  const carrier = fields.find(
    (field) =>
      (isGeneral || REQUEST_LIST.test(plainName(field.name)) || field.name === 'data') &&
      (carriesRequests(field.fields()) ||
        field
          .fields()
          .some((each) => REQUEST_LIST.test(each.name) && carriesRequests(each.fields()))),
  );
  if (carrier) return { kind: 'batch', evidence: `"${carrier.name}" holds methods and paths` };
  // A webhook or a monitor has a method and an address too, and only keeps them.
  if (
    carriesRequests(fields) &&
    (isGeneral || !deed.verbs.some((verb) => /^(?:create|add|update)$/.test(verb))) &&
    !route.isItem &&
    !route.isPlural
  )
    return { kind: 'batch', evidence: 'it takes a method and a path' };
  const isWholeApi =
    route.segments.length === 1 &&
    !deed.verbs.some((verb) => /^(?:update|insert|upsert|import)$/.test(verb));
  return (isGeneral && isWholeApi) || /^(?:(?:json|xml)?rpc|graphql|gql|passthrough)$/.test(last)
    ? namedBy('batch', last)
    : undefined;
}

/** What it takes or gives says it: a role, a script, an amount to send, a new key. */
function dangerInFields(deed: Deed, wording: Wording): Cause | undefined {
  const { operation } = wording;
  const fields = operation.requestFields();
  const batch = dangerInBatch(fields, deed, wording);
  if (batch) return batch;
  const names = fields.map(({ name }) => plainName(name));
  const takes = (kind: Kind, index: number): Cause => ({
    kind,
    evidence: `it takes "${fields[index]?.name}"`,
  });
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  const isAbout = (nouns: RegExp): boolean =>
    deed.objects.some((object) => nouns.test(object.at(-1) ?? ''));
  const isAboutPeople = isAbout(
    /^(?:user|identity|account|team|group|client|agent|staff|employee|seat|participant|bot|profile)$/,
  );
  const creates = isCreation(deed, wording);
  for (const [index, name] of names.entries()) {
    const kind = DANGEROUS_FIELDS.get(name);
    // Many records have a "role" that grants nothing, such as a device's or a chat message's.
    if (kind && (kind !== 'access' || isAboutPeople || !/^(?:role|permission)/.test(name)))
      return takes(kind, index);
    if (name === 'password' && isAboutPeople && !has(CONNECTION_FIELD))
      return takes('access', index);
    if (/^(?:action|type|operation|op)$/.test(name)) {
      const choice =
        name === 'type' && !wording.operation.path.endsWith('actions')
          ? undefined
          : fields[index]
              ?.choices()
              .find((each) =>
                /^(?:reboot|restart|shutdown|power_?off|kill|rebuild|restore|refund|ban|transfer)$/i.test(
                  each,
                ),
              );
      if (choice) return { kind: 'irreversible', evidence: `"${name}" may be "${choice}"` };
    }
    if (!creates) continue;
    if (SIGN_IN_FIELD.test(name) && isAbout(/^(?:user|usuario)$/)) return takes('access', index);
    if (PAYING_FIELD.test(name) && isAbout(/^order$/)) return takes('money', index);
    if (
      /^amount/.test(name) &&
      has(
        /^(?:destination|recipient|beneficiary|payee|to$|toaccount|sourceid|paymentmethod|routingnumber|iban)/,
      )
    )
      return takes('money', index);
    if (/^(?:to|recipients?)$/.test(name) && has(/^(?:subject|body|text|message|html)$/))
      return takes('message', index);
    if (
      /^(?:plan|price|items|paymentmethod|defaultpaymentmethod)(?:id)?$/.test(name) &&
      isAbout(/^subscription$/)
    )
      return takes('money', index);
  }
  const minted =
    operation.method === 'POST' &&
    !deed.verbs.some((verb) => /^(?:login|signin|authenticate|update)$/.test(verb)) &&
    operation
      .replyFields()
      .find(
        ({ name }) => SECRET_IN_REPLY.test(plainName(name)) && !names.includes(plainName(name)),
      );
  return minted ? { kind: 'access', evidence: `it gives out "${minted.name}"` } : undefined;
}

function dangerInDescription(wording: Wording): Cause | undefined {
  const text = openingOf(wording);
  for (const [kind, pattern] of WARNINGS) {
    const warning = pattern.exec(text);
    if (warning) return { kind, evidence: `the document says "${warning[0]}"` };
  }
  return undefined;
}

function doubtAbout({ verbs }: Deed, wording: Wording): Cause | undefined {
  const { operation, route, isFetched, hasItems } = wording;
  const last = singular(route.segments.at(-1)?.words.join('') ?? '');
  const telling = verbs.filter((verb) => verb !== 'post');
  const isOrdinary = (verb: string): boolean => ORDINARY_VERBS.has(verb) || READING.has(verb);
  const strange = telling.find((verb) => !isOrdinary(verb));
  // Whatever is sent to `/servers/{id}/actions` is chosen by the caller.
  if (
    /^(?:action|operation)$/.test(last) &&
    !route.isItem &&
    route.segments.length > 1 &&
    !telling.some((verb) => /^(?:create|add|update)$/.test(verb))
  )
    return { kind: 'unrecognised', evidence: 'the caller chooses what it does' };
  if (
    telling.some(isOrdinary) &&
    !(strange && isSureVerb(strange) && strange === telling[0] && !/^(?:do|perform)$/.test(strange))
  )
    return undefined;
  const isRecord =
    operation.method === 'PUT' ||
    operation.method === 'PATCH' ||
    (operation.method === 'POST' && (route.isPlural || hasItems || isFetched));
  if (isRecord && !strange) return undefined;
  const evidence = strange ? `its verb is "${strange}"` : 'nothing in its name says what it does';
  return { kind: 'unrecognised', evidence };
}

export const dangerOfWrite = (deed: Deed, wording: Wording): Cause | undefined =>
  dangerInVerb(deed, wording) ??
  dangerInObject(deed, wording) ??
  dangerInDescription(wording) ??
  dangerInFields(deed, wording) ??
  doubtAbout(deed, wording);
