// The words and fields that make a write high risk. Nouns are singular, and an underscore joins
// the two words of a phrase.
import { wordMap, wordSet } from '../naming/words.js';
import type { Kind } from './kinds.js';

export const DANGEROUS_VERBS = wordMap({
  irreversible: `regenerate rotate reissue rekey ban kick suspend void rollback revert rebuild
    reinstall migrate upgrade downgrade merge anonymize revoke promote demote rescue seal unseal
    overwrite rebase unenroll reset recreate finalize sign deactivate restore recover apply`,
  money: `pay refund buy purchase payout topup sell donate recharge transfer charge capture checkout
    withdraw deposit settle redeem renew trade bid fund book`,
  message: 'send resend broadcast publish tweet notify email announce forward remind',
  access: 'grant invite authorize share assume unban mint impersonate',
  code: `run rerun trigger deploy redeploy launch invoke dispatch build boot install spawn provision
    replay materialize backfill eval start retry`,
  outage: 'drain cordon undeploy recycle deallocate',
});

const WORKLOADS = `container pod server instance machine vm droplet node cluster swarm service
  app application database deployment function stack host device replica kernel volume`;
const PAID = `payment payout transfer charge refund transaction purchase subscription payment_intent
  invoice bill payroll booking withdrawal expense checkout debit dispute`;
const USERS = 'user identity account admin';
/** An issue or a date is blocked too, and loses no access by it. */
const BLOCKED = 'member contact customer sender number ip address domain device card app';
const PAIRS: [Kind, verbs: string, nouns: string][] = [
  ['code', 'sync scale reload', WORKLOADS],
  ['code', 'enable disable upload pull push', 'plugin extension addon package'],
  ['outage', 'stop disable resize detach swap', WORKLOADS],
  ['money', 'confirm approve complete submit place accept release process resume', `${PAID} order`],
  ['irreversible', 'cancel close reverse return', `${PAID} account`],
  ['access', 'enable disable activate reactivate lock unlock unsuspend unblock reject', USERS],
  ['access', 'block', `${USERS} ${BLOCKED}`],
  ['access', 'approve accept assign logout', 'invite invitation access app user member group team'],
  ['message', 'schedule reply push', 'campaign message email notification image'],
];
/** Verbs that are dangerous only when done to certain things. */
export const DANGEROUS_PAIRS = PAIRS.map(([kind, verbs, nouns]) => ({
  kind,
  verbs: wordSet(verbs),
  nouns: wordSet(nouns),
}));

/** To these, anything is done at a risk, other than reading them and keeping their record. */
export const AT_STAKE = wordSet(`${WORKLOADS} ${PAID}`);
export const EDITING = wordSet(
  'update modify edit patch change set replace save upload copy move attach link',
);

export const CREATING = wordSet(`create add insert new submit place issue initiate start begin
  request generate register upsert schedule open import enqueue queue order write`);
/** Dangerous to make, and ordinary to edit. */
export const DANGEROUS_TO_CREATE = wordMap({
  irreversible: 'migration restore rollback merge ban suspension eviction revocation',
  money: `payment charge transfer purchase transaction top_up deposit debit reversal donation bet
    trade bid checkout disbursement payment_intent credit_note chargeback booking pay_run payroll
    wire capture credit_card phone_number`,
  message: 'message sms mms fax call tweet announcement letter postcard notification mail',
  access: `user subuser identity subaccount service_account account_link login_link magic_link
    account_session signed_url delegate delegation console`,
  code: `run execution job deploy build pipeline invocation dispatch backfill kernel terminal vm
    instance server droplet machine cluster node_pool database sandbox codespace installation`,
});
/** Dangerous to make or to edit. */
export const DANGEROUS_TO_WRITE = wordMap({
  access: `member membership collaborator collaboration grant admin authorization administrator key
    owner ownership moderator invite passcode passphrase token keypair key_pair access access_rule
    share sharing shared_link protection security_group allow_list totp two_factor`,
  code: `pod container deployment lambda cron_job daemon_set stateful_set replica_set workload
    replication_controller git_hook`,
});
/** Dangerous wherever they stand in the name of what is written, or of what holds it. */
export const SENSITIVE_WORDS = wordMap({
  access: `permission privilege acl mfa 2fa saml sso iam rbac password credential credentials ssh
    firewall whitelist allowlist oauth oauth2 recovery restriction impersonation role secret auth
    invitation authentication ldap oidc idp openid allowed trusted visibility privacy federation tls
    ssl cert certificate keystore kms encryption entitlement authorizer cors identity_provider
    access_control access_policy security_policy bucket_policy resource_policy network_policy
    signing_key api_key access_key group_user team_user org_user organization_user project_user
    user_group user_team user_policy user_email user_status`,
  money: 'payout refund withdrawal topup ach sepa',
  message: 'broadcast',
  code: 'function script automation cron firmware',
});

/** These mean money only where the operation also speaks of it: a repository is transferred too. */
export const MAYBE_MONEY = wordSet(`transfer transaction charge capture checkout withdraw deposit
  settle redeem renew trade bid fund book booking wire reversal subscription order dispute`);
/** Whatever holds one of these, writing it is record-keeping. */
export const REMARKS = wordSet(`comment note label annotation attachment history metadata reaction
  check log tag avatar thumbnail logo description name feedback`);
/** The verbs of `LOOSE_VERBS` do no harm to these. */
export const HARMLESS_OBJECTS = wordSet(`reaction feedback heartbeat metric typing timer stopwatch
  time counter stats cache index thumbnail preview avatar pdf photo watermark label tag filter scan
  sync search report export import analysis upload conversation recording playback transcription`);
export const LOOSE_VERBS = wordSet('send reset regenerate rotate rebuild start apply run trigger');
/** These leave what they are done to as it is. */
export const HARMLESS_VERBS = wordSet(`validate check test verify rename tag untag label mark star
  unstar pin unpin like unlike follow unfollow watch unwatch comment acknowledge dismiss decline
  deny reject pause unpause export login logout subscribe unsubscribe authenticate vote react`);

/** What a description admits, where the name is bland. */
export const WARNINGS = Object.entries({
  irreversible:
    /\b(?:can(?:not|'t|’t| not) be (?:undone|reversed|reverted|recovered)|irreversibl[ey]|not reversible|destructive (?:action|operation)|data (?:loss|will be lost)|overwrites? (?:all|any|the existing)|revokes (?:all|the|any)|will be (?:\w+ly )?(?:revoked|terminated|suspended))/,
  money:
    /\b(?:(?:will|may) be (?:charged|billed|debited|refunded)|incurs? (?:\w+ ){0,2}(?:charges?|costs?|fees?)|prorat(?:e|ion)s?\b|places? (?:an|the) order|(?:moves?|transfers?) (?:funds|money))/,
  message:
    /\b(?:(?<!\b(?:you|you to|can) )sends? (?:\w+ ){0,4}(?:e-?mails?|sms|text messages?|invitations?)\b|(?:e-?mail|sms|invitation) (?:is|will be) sent)/,
  access:
    /\b(?:(?:short-lived|temporary|one-time) (?:\w+ ){0,2}(?:credentials?|token|password|login)|(?:is|are|be) (?:\w+ )?(?:logged|signed|locked) out|(?:grants?|gives?) (?:\w+ ){0,4}(?:access|permissions?|privileges)\b)/,
  code: /\b(?:executes|(?:triggers?|starts?|causes?) an? (?:new )?(?:build|deploy\w*)|will be (?:re)?(?:deployed|executed))\b/,
}) as [Kind, RegExp][];

/** Request fields that are dangerous beside another, or where the record is of a certain kind. */
export const DANGEROUS_BESIDE: [Kind, field: RegExp, other: RegExp][] = [
  ['money', /amount$/, /^(?:destination|counterparty|recipient|beneficiary|payee|toaccount|iban)/],
  ['money', /paymentmethod$/, /^(?:subscription|intent)$/],
  ['money', /^side$/, /^(?:symbol|ticker|instrument)$/],
  ['money', /^(?:size|sku|tier|plan|instancetype|machinetype)$/, /^(?:region|zone|datacenter)$/],
  ['access', /^(?:active|enabled|disabled|suspended|groups)$/, /^user$/],
  [
    'access',
    /^(?:role(?:id)?|permission|password|credential)s?$/,
    /^(?:user|identity|account|team)$/,
  ],
  ['access', /^(?:policy|rules|statements?)$/, /^policy$/],
  ['message', /^(?:to|recipients?)$/, /^(?:subject|body|html)$/],
];
/** Request fields, by their plain names. Those that only may be risky are left to the review. */
export const DANGEROUS_FIELDS = wordMap({
  code: `script command commands cmd shell sql entrypoint sourcecode cloudinit containers dockerfile
    tasktemplate jobtemplate javascript playbook buildcommand startcommand`,
  outage: 'replicas nodecount desiredcount',
  money: 'paymentmethodnonce cardnonce cvv cvc',
  access: `newpassword privileges admin isadmin siteadmin superuser issuperuser isstaff accesslevel
    acl grants scopes policydocument policies tokenpolicies allowedips allowedcidrs ipwhitelist
    ipallowlist redirecturis granttypes requiremfa mfaenabled ssoenabled`,
});
