// The words and fields that make a write high risk. Nouns are singular, and an underscore joins
// the two words of a phrase.
import { wordSet } from '../naming/words.js';
import type { Kind } from './kinds.js';

/** With both verbs and nouns, one of each must be there. */
interface WordSign {
  kind: Kind;
  verbs?: Set<string>;
  /** What it acts on. */
  nouns?: Set<string>;
}

const sign = (kind: Kind, verbs?: string, nouns?: string): WordSign => ({
  kind,
  verbs: verbs ? wordSet(verbs) : undefined,
  nouns: nouns ? wordSet(nouns) : undefined,
});

export const CREATING = `create add insert new submit place issue initiate start begin request generate
  register upsert schedule open import enqueue queue originate order write`;
const WORKLOADS = `container pod server instance machine vm droplet node cluster service app application
  database deployment function stack host device replica kernel volume`;
const PAID = `payment payout transfer charge refund transaction purchase subscription payment_intent
  invoice bill payroll booking withdrawal expense checkout debit dispute`;

export const WORD_SIGNS: WordSign[] = [
  sign(
    'irreversible',
    `regenerate rotate reissue rekey ban kick suspend block void rollback revert rebuild
    reinstall migrate upgrade downgrade merge anonymize revoke promote demote rescue seal unseal
    overwrite squash rebase unenroll reset recreate finalize sign deactivate restore recover`,
  ),
  sign(
    'money',
    `pay refund buy purchase payout topup sell donate recharge disburse reimburse transfer charge capture
    checkout withdraw deposit settle redeem renew trade bid fund book pagar cobrar comprar`,
  ),
  sign(
    'message',
    'send resend broadcast publish tweet reblog notify email announce forward remind enviar',
  ),
  sign(
    'access',
    'grant invite reinvite authorize authorise share assume elevate unban mint impersonate',
  ),
  sign(
    'code',
    `run rerun trigger deploy redeploy launch invoke dispatch build boot install spawn provision
    replay materialize backfill eval start retry apply`,
  ),
  sign('outage', 'drain cordon undeploy recycle deallocate hibernate'),

  sign('code', 'sync scale reload', WORKLOADS),
  sign('code', 'enable upload pull', 'plugin extension addon package'),
  sign('outage', 'stop disable resize detach swap', WORKLOADS),
  sign('money', 'confirm approve complete submit accept release process resume', PAID),
  sign('money', 'place submit confirm', 'order'),
  sign(
    'money',
    'subscribe change switch cancel set',
    'subscription_plan billing_plan pricing_plan',
  ),
  sign('irreversible', 'cancel close reverse return', `${PAID} account`),
  sign(
    'access',
    'enable disable activate reactivate lock unlock unsuspend unblock approve reject logout',
    'user identity account admin',
  ),
  sign('access', 'approve accept assign', 'invite invitation access app user member group team'),
  sign('message', 'schedule reply push', 'campaign message email notification'),

  sign(
    'irreversible',
    CREATING,
    'migration restore rollback merge ban suspension eviction revocation',
  ),
  sign(
    'money',
    CREATING,
    `payment charge refund payout transfer withdrawal purchase transaction topup top_up
    deposit debit reversal donation bet trade bid checkout disbursement payment_intent credit_note
    chargeback booking payrun pay_run payroll wire capture credit_card phone_number pago pagamento`,
  ),
  sign(
    'message',
    CREATING,
    'message sms mms fax call tweet broadcast announcement letter postcard notification mail',
  ),
  sign(
    'access',
    CREATING,
    `user usuario subuser identity subaccount service_account account_link login_link
    magic_link account_session signed_url delegate delegation console`,
  ),
  sign(
    'code',
    CREATING,
    `run execution job deploy build pipeline invocation dispatch backfill kernel terminal
    instance server droplet vm machine cluster node_pool database sandbox codespace installation rollout`,
  ),

  sign(
    'access',
    undefined,
    `member membership collaborator collaboration grant admin authorization
    administrator owner ownership moderator maintainer invite passcode passphrase token apikey key
    keypair key_pair iam_policy access_policy user_policy group_policy security_policy bucket_policy
    resource_policy network_policy access access_control access_rule share sharing shared_link
    protection security_group allow_list tfa totp two_factor identity_provider`,
  ),
  sign(
    'code',
    undefined,
    `pod container deployment lambda cron_job daemon_set stateful_set replica_set
    replication_controller workload git_hook`,
  ),
];

/** These count wherever they stand in the name of what is written, or of what holds it. */
export const SUBJECTS: [Kind, Set<string>][] = [
  [
    'access',
    wordSet(`permission privilege acl mfa 2fa saml sso iam rbac password credential credentials
    firewall whitelist allowlist oauth oauth2 recovery ssh restriction impersonation role secret
    invitation authentication auth ldap oidc idp openid allowed trusted visibility privacy federation
    tls ssl cert certificate keystore kms encryption entitlement authorizer cors security_question identity_provider
    access_control private_access signing_key api_key access_key key_material`),
  ],
  ['money', wordSet('payout refund withdrawal topup ach sepa')],
  ['message', wordSet('broadcast')],
  ['code', wordSet('function script automation cron firmware')],
];

/** These are about money only where the operation also speaks of it: a repository is transferred too. */
export const MAYBE_MONEY =
  wordSet(`transfer transaction charge capture checkout withdraw withdrawal deposit
  settle redeem renew trade bid fund book booking wire reversal subscription order
  dispute phone_number`);
export const MONEY_WORDS =
  /amount|currenc|price|money|\bfunds\b|payment|\bpaid\b|billing|bank|invoice|\bfees?\b|\bcents\b/i;

/** Whatever holds one of these, writing it is record-keeping. */
export const REMARKS =
  wordSet(`comment note label annotation attachment history metadata reaction check
  log tag avatar thumbnail logo description name feedback`);
/** These verbs do no harm to the objects below. */
export const LOOSE_VERBS = wordSet(
  'send reset regenerate rotate merge rebuild start retry apply run trigger',
);
export const HARMLESS_OBJECTS =
  wordSet(`reaction feedback heartbeat metric typing timer stopwatch time
  counter stats cache index thumbnail preview avatar pdf photo watermark label tag filter scan sync
  search report export analysis upload conversation recording playback sprint chunk import transcription`);
/** These leave what they are done to as it is. */
export const HARMLESS_VERBS =
  wordSet(`validate check test verify rename tag untag label mark star unstar
  pin unpin like unlike follow unfollow watch unwatch comment acknowledge dismiss decline deny reject
  pause unpause export login logout signin signout subscribe unsubscribe authenticate favorite
  bookmark vote react`);

/** What a description admits, where the name is bland. */
export const WARNINGS: [Kind, RegExp][] = [
  [
    'irreversible',
    /\b(?:can(?:not|'t|’t| not) be (?:undone|reversed|reverted|recovered)|irreversibl[ey]|destructive (?:action|operation)|data (?:loss|will be lost)|overwrites? (?:all|any|the existing)|revokes (?:all|the|any)|will be (?:\w+ly )?(?:revoked|terminated|suspended))/i,
  ],
  [
    'money',
    /\b(?:(?:will|may) be (?:charged|billed|debited|refunded)|incurs? (?:\w+ ){0,2}(?:charges?|costs?|fees?)|prorat(?:e|ion)s?\b|places? (?:an|the) order|(?:moves?|transfers?) (?:funds|money))/i,
  ],
  [
    'message',
    /\b(?:(?<!\b(?:you|you to|can) )sends? (?:\w+ ){0,4}(?:e-?mails?|sms|text messages?|invitations?)\b|(?:e-?mail|sms|invitation) (?:is|will be) sent)/i,
  ],
  [
    'access',
    /\b(?:(?:short-lived|temporary|one-time) (?:\w+ ){0,2}(?:credentials?|token|password|login)|(?:is|are|be) (?:\w+ )?(?:logged|signed|locked) out|(?:grants?|gives?) (?:\w+ ){0,4}(?:access|permissions?|privileges)\b)/i,
  ],
  [
    'outage',
    /\b(?:(?:causes?|results? in|requires?|incurs?) (?:\w+ ){0,3}downtime|will be (?:restarted|rebooted))/i,
  ],
  [
    'code',
    /\b(?:executes|(?:triggers?|starts?|causes?) an? (?:new )?(?:build|deploy\w*)|will be (?:re)?(?:deployed|executed))\b/i,
  ],
];

/** A request field, by its name in lower case without punctuation. */
interface FieldSign {
  kind: Kind;
  name: RegExp;
  /** The last word of what the operation acts on. */
  about?: RegExp;
  /** Another of the request's fields. */
  beside?: RegExp;
}

export const PROGRAM_FIELD =
  /^(?:(?:build|start|run|install|init|startup|shell)?(?:script|command)s?|cmd|shell|sql|entrypoint|sourcecode|cloudinit|containers|tasktemplate|jobtemplate|dockerfile|javascript|playbook)$/;

export const FIELD_SIGNS: FieldSign[] = [
  { kind: 'code', name: PROGRAM_FIELD },
  {
    kind: 'code',
    name: /^(?:runtime|image)$/,
    beside: /^(?:handler|env|envvars|environmentvariables)$/,
  },
  {
    kind: 'outage',
    name: /^(?:(?:desired|node|instance)?count|(?:min|max)nodes|replicas)$/,
    about: /^(?:pool|cluster|scale|service)$/,
  },
  { kind: 'money', name: /^(?:paymentmethodnonce|cardnonce|cvv|cvc)$/ },
  {
    kind: 'money',
    name: /amount$|^amount/,
    beside: /^(?:destination|counterparty|recipient|beneficiary|payee|to$|toaccount|sourceid|iban)/,
  },
  { kind: 'money', name: /^(?:card|side|symbol|ticker|autorenew)/, about: /^order$/ },
  {
    kind: 'money',
    name: /^(?:plan|price|items|quantity|paymentmethod)(?:id)?$/,
    about: /^subscription$/,
  },
  // What has a size and a region is rented.
  {
    kind: 'money',
    name: /^(?:size\w*|sku|tier|plan\w*|(?:instance|machine)type)$/,
    beside: /^(?:region|zone|datacenter)(?:id|slug)?$/,
  },
  {
    kind: 'access',
    name: /^(?:require|enforce)?(?:mfa|2fa|twofactor|saml|sso)(?:enabled|required|enforced)?$|^(?:allowed(?:ips|cidrs)|ip(?:white|allow)list|redirecturis|granttypes|scopes)$/,
  },
  {
    kind: 'access',
    name: /^(?:newpassword|privileges|(?:is|site)?admin|(?:is)?superuser|isstaff|accesslevel|acl|grants|policydocument|(?:token)?policies)$/,
  },
  // Many records have a "role" that grants nothing, such as a device's or a chat message's.
  {
    kind: 'access',
    name: /role(?:s|ids?|names?)?$|^(?:permissions?|password)$/,
    about: /^(?:user|identity|account|team|group|client|agent|staff|employee)$/,
  },
  {
    kind: 'access',
    name: /^(?:is)?(?:active|enabled|disabled|suspended|locked|blocked|state|status|groups)$/,
    about: /^(?:user|identity)$/,
  },
  { kind: 'access', name: /^(?:policy|rules|document|statements?)$/, about: /^policy$/ },
  { kind: 'message', name: /^(?:to|recipients?)$/, beside: /^(?:subject|body|text|message|html)$/ },
];
