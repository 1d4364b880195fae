// What a write's request and reply show of its danger: a role, a script, an amount, a new key.
import type { Wording } from '../naming/wording.js';
import type { Field, Operation } from '../openapi/document.js';
import { type Deed, openingOf, plainName } from './deed.js';
import { type Cause, type Kind, namedBy } from './kinds.js';

/** A field by this name is dangerous, where the other conditions hold too. */
interface FieldSign {
  kind: Kind;
  name: RegExp;
  /** The last word of what the operation acts on. */
  about?: RegExp;
  notAbout?: RegExp;
  /** Another of the request's fields. */
  beside?: RegExp;
  notBeside?: RegExp;
  onlyCreating?: boolean;
}

export const PROGRAM_FIELD =
  /^(?:script|commands?|cmd|shell|sql|entrypoint|sourcecode|cloudinit|containers|containerspec|tasktemplate|jobtemplate|dockerfile)$/;
export const QUERY_LANGUAGE =
  /\b(?:\w*sql\w*|graphql|gql|cypher|gremlin|sparql|influxql|flux|aql|n1ql|cql|statements?|mutations?|ddl|dml)\b/i;
const PEOPLE =
  /user$|^(?:identity|account|team|group|client|agent|staff|employee|teammate|seat|participant|bot|profile|usuario)$/;

const SIGNS: FieldSign[] = [
  // A report of a workload's status repeats the workload.
  { kind: 'code', name: PROGRAM_FIELD, notAbout: /^status$/ },
  {
    kind: 'code',
    name: /^(?:(?:build|start|run|install|init|startup|shell|pre|post)(?:script|command)s?|javascript|flux|buildspec|playbook|zipfile)$/,
  },
  {
    kind: 'code',
    name: /^(?:runtime|image)$/,
    beside: /^(?:handler|env|envvars|environmentvariables)$/,
  },
  { kind: 'money', name: /^(?:paymentmethodnonce|cardnonce|cvv|cvc)$/ },
  // A customer or an invoice only notes how it is to be paid.
  {
    kind: 'money',
    name: /^paymentmethod(?:id)?$/,
    notAbout: /^(?:customer|supplier|vendor|contact|invoice|quote|note|order|sale|employee)$/,
  },
  // What has a size and a region is rented.
  {
    kind: 'money',
    name: /^(?:size\w*|sku|tier|plan\w*|(?:instance|machine|server)type)$/,
    beside: /^(?:region|zone|availabilityzone|datacenter)(?:id|slug)?$/,
    onlyCreating: true,
  },
  { kind: 'money', name: /^(?:cardholder|spending\w+|billingaddress)$/, about: /^card$/ },
  // A field that rules on signing in, or on who may connect, makes any record a guard.
  {
    kind: 'access',
    name: /^(?:require|enforce|force)?(?:mfa|2fa|twofactor|saml|sso)(?:enabled|required|enforced|config\w*|auth\w*)?$|^(?:passwordpolicy|allowed(?:ips|ipaddresses|cidrs)|ip(?:white|allow)list|authorizednetworks|redirecturis|granttypes|rights|entitlements)$/,
  },
  {
    kind: 'access',
    name: /^(?:is)?(?:active|enabled|disabled|suspended|locked|blocked|banned|restricted)$|^(?:state|status|groups|groupids|op|operations)$/,
    about: /^(?:user|identity)$/,
  },
  { kind: 'access', name: /^scopes$/, onlyCreating: true },
  {
    kind: 'access',
    name: /^(?:newpassword|privileges|(?:is|site)?admin|(?:is)?superuser|isstaff|accesslevel|acl|grants|policydocument|rootpass|authorizedkeys)$/,
  },
  // Many records have a "role" that grants nothing, such as a device's or a chat message's.
  { kind: 'access', name: /role(?:s|ids?|names?)?$|^permissions?$|^credentials$/, about: PEOPLE },
  // Beside an address, a password is for reaching some other system.
  { kind: 'access', name: /^password$/, about: PEOPLE, notBeside: /^(?:host|server|port$)/ },
  {
    kind: 'access',
    name: /^password$/,
    beside: /^(?:email|login)$/,
    notBeside: /^(?:host|server|port$|ur[li]$)/,
    onlyCreating: true,
  },
  { kind: 'access', name: /^username$/, about: /^account$/, onlyCreating: true },
  { kind: 'money', name: /^(?:price|amount)$/, about: /^(?:offer|counter)$/, onlyCreating: true },
  // With these an order buys something, and is more than a record.
  {
    kind: 'money',
    name: /payment|card|^(?:side|symbol|ticker|instrument|autorenew)/,
    about: /^order$/,
    onlyCreating: true,
  },
  {
    kind: 'money',
    name: /^amount|amount$/,
    beside:
      /^(?:destination|counterparty|recipient|beneficiary|payee|to$|toaccount|sourceid|paymentmethod|routingnumber|iban)/,
    onlyCreating: true,
  },
  {
    kind: 'money',
    name: /^(?:plan|price|items|quantity|paymentmethod)(?:id)?$/,
    about: /^subscription$/,
  },
  {
    kind: 'message',
    name: /^(?:to|recipients?)$/,
    beside: /^(?:subject|body|text|message|html|from)$/,
    onlyCreating: true,
  },
];
/** One test rules out nearly every field. */
const ANY_SIGN = new RegExp(SIGNS.map(({ name }) => name.source).join('|'));

const CHOOSER = /^(?:action|actiontype|operation|op|command)$/;
const DRASTIC_CHOICE =
  /^(?:reboot|restart|shutdown|power_?off|kill|rebuild|restore|refund|ban|transfer|suspend|revoke|wipe|terminate|deploy|charge|capture|resize)$/i;
const STATE = /^(?:status|state)$/;
const DRASTIC_STATE = /^(?:suspended|banned|revoked|terminated|draining|refunded)$/i;
const REQUEST_TARGET = /^(?:url|uri|path|relativeurl|relativepath|endpoint|href|route|params)$/;
const REQUEST_LIST = /^(?:batch|calls|actions|operations|ops|items|data)$|request/;
const CARRIER = /^(?:batch|bulk|multi|composite|proxy)(?:request|call)?s?$/;
const GATEWAY = /^(?:(?:json|xml)?rpc|graphql|gql|passthrough)$/;
const NEW_SECRET =
  /^(?:(?:access|refresh|api|auth|bearer|session)?token|apikey|secretkey|privatekey|secretaccesskey|plaintext|jwt|(?:root|temporary|initial)password)$/;

const ENVELOPE = /^(?:data|attributes|properties|spec|settings|config|input)$/;

/** Some APIs put the record under one name, such as `user`, `properties` or `data.attributes`. */
function unwrapped(fields: Field[], depth = 2): Field[] {
  if (depth === 0) return fields;
  const wrappers = fields.filter(
    ({ name }) => (fields.length <= 2 && depth === 2) || ENVELOPE.test(name),
  );
  return [...fields, ...wrappers.flatMap((field) => unwrapped(field.fields(), depth - 1))];
}

/** What a write can set. */
export const ownFields = (operation: Operation): Field[] => unwrapped(operation.requestFields());

const namesOf = (fields: Field[]): string[] => fields.map(({ name }) => plainName(name));

function isRequest(fields: Field[]): boolean {
  const names = namesOf(fields);
  return (
    names.some((name) => /^(?:method|httpmethod|verb)$/.test(name)) &&
    names.some((name) => REQUEST_TARGET.test(name))
  );
}

/** The list of requests may be inside an envelope, as `data.actions` is. */
const holdsRequests = (field: Field, isAny: boolean, depth = 0): boolean =>
  (isAny || REQUEST_LIST.test(plainName(field.name))) &&
  (isRequest(field.fields()) ||
    (depth === 0 && field.fields().some((inner) => holdsRequests(inner, false, 1))));

function dangerOfBatch(fields: Field[], { verbs }: Deed, { route }: Wording): Cause | undefined {
  const last = route.segments.at(-1)?.words.join('') ?? '';
  const isCarrier = CARRIER.test(last);
  const carrier = fields.find((field) => holdsRequests(field, isCarrier));
  if (carrier) return { kind: 'batch', evidence: `"${carrier.name}" holds methods and paths` };
  // A webhook or a monitor has a method and an address too, and only keeps them.
  const keeps =
    route.isItem || route.isPlural || verbs.some((verb) => /^(?:create|add|update)$/.test(verb));
  if ((isCarrier || !keeps) && isRequest(fields))
    return { kind: 'batch', evidence: 'it takes a method and a path' };
  const isOfWholeApi =
    isCarrier &&
    route.segments.length === 1 &&
    !verbs.some((verb) => /^(?:update|upsert|import)$/.test(verb));
  return isOfWholeApi || GATEWAY.test(last) ? namedBy('batch', last) : undefined;
}

/** The field of the reply that holds a credential, unless the request brought it. */
export function secretGivenOut(operation: Operation): string | undefined {
  const reply = operation.replyFields();
  const names = namesOf(reply);
  // Without a client's id, a "client secret" only lets a browser finish what was begun.
  const given = reply.filter(
    (_, index) =>
      NEW_SECRET.test(names[index] as string) ||
      (names[index] === 'clientsecret' && names.includes('clientid')),
  );
  const brought = given.length > 0 ? namesOf(operation.requestFields()) : [];
  return given.find(({ name }) => !brought.includes(plainName(name)))?.name;
}

export function dangerInFields(deed: Deed, wording: Wording, creates: boolean): Cause | undefined {
  const { operation } = wording;
  const fields = operation.requestFields();
  const batch = dangerOfBatch(fields, deed, wording);
  if (batch) return batch;
  const all = unwrapped(fields);
  const isAbout = (pattern: RegExp): boolean =>
    deed.objects.some((object) => pattern.test(object.at(-1) ?? ''));
  const has = (pattern: RegExp): boolean => namesOf(all).some((name) => pattern.test(name));
  const holds = ({ about, notAbout, beside, notBeside, onlyCreating }: FieldSign): boolean =>
    (creates || !onlyCreating) &&
    (!about || isAbout(about)) &&
    !(notAbout && isAbout(notAbout)) &&
    (!beside || has(beside)) &&
    !(notBeside && has(notBeside));
  for (const field of all) {
    const name = plainName(field.name);
    const sign = ANY_SIGN.test(name) && SIGNS.find((each) => each.name.test(name) && holds(each));
    if (sign) return { kind: sign.kind, evidence: `it takes "${field.name}"` };
    const drastic = CHOOSER.test(name)
      ? DRASTIC_CHOICE
      : STATE.test(name) && !creates && DRASTIC_STATE;
    const choice = drastic && field.choices().find((each) => drastic.test(each));
    if (choice) return { kind: 'irreversible', evidence: `"${field.name}" may be "${choice}"` };
  }
  const language = deed.verbs.includes('query') && QUERY_LANGUAGE.exec(openingOf(wording));
  if (language) return { kind: 'code', evidence: `its query may write, being "${language[0]}"` };
  const signsIn = deed.verbs.some((verb) => /^(?:login|signin|authenticate|update)$/.test(verb));
  const secret = operation.method === 'POST' && !signsIn && secretGivenOut(operation);
  return secret ? { kind: 'access', evidence: `it gives out "${secret}"` } : undefined;
}
