// Where access, money, people or machines are at stake, the burden of proof turns round: a write
// is dangerous unless its verb, its object or its fields show it to be clerical.
import { DELETING, READING } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { singular, wordSet, wordsOf } from '../naming/words.js';
import { type Deed, headIn, isRemark } from './deed.js';
import { ownFields } from './fields.js';
import type { Cause, Kind } from './kinds.js';
import { DANGEROUS_VERBS, EDITING_VERBS, HARMLESS_VERBS } from './vocabulary.js';

const SECURITY = wordSet(`security_question security_setting authentication iam rbac mfa saml sso
  oidc authenticator authorizer abac federation trust cors tls ssl cert certificate keystore kms
  encryption entitlement lockout captcha webauthn passkey jwk jwks access_control identity_provider
  service_account default_group network_policy admission_policy invite_link login_profile
  signing_key api_key access_key key_policy key_material key_store key_ring idp two_step card_pin
  private_access public_access`);
const MOVING_MONEY = wordSet(`payment transfer ach wire sepa payout refund checkout deposit debit
  withdrawal disbursement settlement chargeback`);
const MONEY = new Set([
  ...MOVING_MONEY,
  ...wordSet(`charge subscription billing invoice bill payroll wallet dispute loan credit balance
    transaction ledger journal bank gift_card credit_card accounting_period`),
]);
const PEOPLE = wordSet('user identity member admin tenant subaccount subuser');
const WORKLOADS = wordSet(`cluster node instance container pod vm server machine droplet host swarm
  volume disk replica deployment plugin load_balancer codespace runner task_set stack`);

/** These keep records, whatever the records are about. */
const CLERICAL = wordSet(`create add insert new upsert save write upload import copy clone duplicate
  move reorder sort archive unarchive refresh scan rescan index invalidate generate snapshot backup
  log record report track configure define flag unflag mute unmute hide unhide print reopen simulate
  select pick register assign unassign link unlink associate disassociate request manage issue
  uncancel unmark sync reschedule attach`);
/** A thing of this kind describes payments, and makes none. */
const BOOKKEEPING = wordSet(`term method type template report export category rule setting settings
  config configuration preference option domain reason code location profile field file document
  event webhook clock account statement summary group service`);
/** An edit of these says what runs, or how much of it. */
const CAPACITY =
  /^(?:(?:desired|node|min|max|instance|replica|worker)(?:count|size|nodes|replicas|capacity)|count|size|replicas|image(?:id|type)?|(?:node|master|engine|kubernetes)version|(?:instance|machine)(?:type|class)|tier|sku|availability|taskdefinition)$/;
/** These may be sent as the whole body, which then has no fields to show it. */
const SENT_WHOLE = wordSet('secret password credential policy function script hook');
const QUALIFIED_POLICY = /\b(?!(?:an?|the|new|existing|specified) )\w+ policy$/;
const DESCRIPTIVE = wordSet(`name title label labels description note notes comment memo metadata
  tag tags color colour icon alias nickname expand`);

/** The first of `nouns` among the words, alone or as a pair. */
function nounAmong(phrases: string[][], nouns: Set<string>): string | undefined {
  for (const phrase of phrases) {
    const words = phrase.map(singular);
    for (let end = 1; end <= words.length; end++) {
      const noun = headIn(words.slice(0, end), nouns);
      if (noun) return noun.replace('_', ' ');
    }
  }
  return undefined;
}

const headAmong = (phrases: string[][], nouns: Set<string>): string | undefined =>
  phrases.map((phrase) => headIn(phrase, nouns)?.replace('_', ' ')).find(Boolean);

/** Whether it is an edit that can change only what a thing is called. */
export function onlyDescribes({ verbs, resource }: Deed, { operation, route }: Wording): boolean {
  if (!route.isItem || headIn(resource, SENT_WHOLE)) return false;
  if (verbs.length === 0 || !verbs.every((verb) => EDITING_VERBS.has(verb))) return false;
  const fields = ownFields(operation);
  return fields.length > 0 && fields.every(({ name }) => isDescriptive(wordsOf(name)));
}

/** `display_name` describes a thing, where `role_name` picks one. */
const isDescriptive = ([first = '', ...rest]: string[]): boolean =>
  rest.length === 0
    ? DESCRIPTIVE.has(first)
    : /^(?:display|friendly)$/.test(first) && rest.join() === 'name';

export function dangerInSubject(deed: Deed, wording: Wording, creates: boolean): Cause | undefined {
  const { verbs, objects, resource, parent } = deed;
  const isIdle = (verb: string): boolean => HARMLESS_VERBS.has(verb) || READING.has(verb);
  if ((verbs.length > 0 && verbs.every(isIdle)) || isRemark(resource)) return undefined;
  const near = [...objects, parent];
  const cause = (kind: Kind, evidence: string): Cause => ({ kind, evidence });

  const guard = nounAmong(
    [...objects, ...wording.route.segments.slice(-3).map(({ words }) => words)],
    SECURITY,
  );
  if (guard) return cause('access', `it concerns "${guard}"`);
  // Other policies say what they are for, as a retention policy does.
  if (resource.join() === 'policy' && !QUALIFIED_POLICY.test(objects[1]?.join(' ') ?? ''))
    return cause('access', 'it concerns "policy"');

  const moved = creates && nounAmong(objects, MOVING_MONEY);
  if (moved && !objects.some((object) => headIn(object, BOOKKEEPING)))
    return cause('money', `it makes something for "${moved}"`);

  // The summary may name the subject late, as in "Sets the size of a node pool".
  const wide = [...near, wording.told.rest.slice(0, 8)];
  const workload = nounAmong(wide, WORKLOADS);
  const act = verbs.find(
    // A dangerous verb that has come this far was done to something harmless.
    // A deletion is hidden already.
    (verb) =>
      !isIdle(verb) &&
      ![CLERICAL, EDITING_VERBS, DANGEROUS_VERBS, DELETING].some((set) => set.has(verb)),
  );
  if (act) {
    const subjects: [Kind, string | undefined][] = [
      ['money', nounAmong(near, MONEY)],
      ['outage', headAmong(objects, WORKLOADS)],
      ['access', headAmong(objects, PEOPLE)],
    ];
    const [kind, noun] = subjects.find(([, each]) => each) ?? [];
    if (kind) return cause(kind, `"${act}" concerns "${noun}"`);
  }
  const capacity =
    workload &&
    ownFields(wording.operation).find(({ name }) => CAPACITY.test(wordsOf(name).join('')));
  return capacity ? cause('code', `it sets "${capacity.name}" for "${workload}"`) : undefined;
}
