// The words that APIs use for what is dangerous and for what is ordinary. Nouns are singular, and
// an underscore joins the two words of a phrase.
import { wordSet } from '../naming/words.js';
import type { Kind } from './kinds.js';

function byWord(lists: Partial<Record<Kind, string>>): Map<string, Kind> {
  return new Map(
    Object.entries(lists).flatMap(([kind, words]) =>
      [...wordSet(words)].map((word) => [word, kind as Kind]),
    ),
  );
}

/** Dangerous whatever they are done to. */
export const DANGEROUS_VERBS = byWord({
  irreversible: `transfer regenerate rotate reissue rekey roll ban kick suspend block void rollback
    revert rebuild reinstall migrate upgrade downgrade merge anonymize anonymise revoke promote
    demote rescue seal unseal overwrite squash rebase unenroll offboard reset recreate switchover
    finalize finalise sign deactivate anular`,
  money: `pay charge refund capture buy purchase checkout withdraw deposit payout topup settle
    redeem renew sell trade bid donate tip disburse reimburse debit recharge fund book preorder
    pagar cobrar comprar reembolsar payer bezahlen`,
  message: `send resend broadcast publish tweet retweet reblog notify email mail sms dial announce
    forward remind enviar envoyer senden`,
  access: `grant invite reinvite authorize authorise share assume elevate sudo unban mint
    whitelist allowlist`,
  code: `run rerun trigger deploy redeploy launch invoke dispatch build boot install spawn provision
    replay materialize backfill eval start retry apply ejecutar executar`,
  outage: 'drain cordon undeploy powercycle recycle deallocate hibernate',
});

/** Dangerous to make, and ordinary to edit. */
export const DANGEROUS_TO_CREATE = byWord({
  irreversible: `migration restore restoration rollback merge ban suspension eviction revocation
    cancellation takeover`,
  money: `payment charge refund payout transfer withdrawal purchase transaction topup top_up
    deposit debit reversal donation bet trade bid checkout disbursement remittance reimbursement
    payment_intent credit_note chargeback booking payrun pay_run payroll wire capture drawdown
    subscription_schedule credit_card debit_card phone_number number_order card_order pago pagamento cobro reembolso transferencia paiement
    zahlung`,
  message: `message sms mms fax call tweet broadcast announcement letter postcard notification mail
    push toot dm mensaje`,
  access: `subuser identity subaccount sub_account service_account account_link login_link magic_link recovery_link
    recovery_code access_code backup_code authorization_code account_session signed_url oauth_client oauth_app oauth_application
    delegate delegation impersonation deploy_key public_key console`,
  code: `run execution job deploy build pipeline invocation dispatch backfill kernel
    terminal instance server droplet vm machine cluster node_pool database sandbox codespace
    installation rollout`,
});

/** Dangerous to make or to edit. */
export const DANGEROUS_TO_WRITE = byWord({
  access: `role permission privilege member membership collaborator collaboration grant acl admin authorization
    administrator owner ownership moderator maintainer invitation invite password passwd passcode
    passphrase token apikey api_key access_key ssh_key sshkey secret_key signing_key private_key
    auth_key service_key keypair key_pair credential credentials secret secret_value resource_policy role_binding rolebinding
    clusterrole clusterrolebinding role_mapping role_assignment iam_policy access_policy user_policy
    role_policy group_policy security_policy bucket_policy access access_control access_rule share
    sharing shared_link protection firewall firewall_rule security_group whitelist allowlist
    allow_list mfa 2fa tfa totp two_factor sso saml identity_provider rbac sudoer contrasena senha`,
  money: 'subscription_plan billing_plan',
  code: `pod container deployment function lambda script cronjob cron_job cron daemonset daemon_set statefulset
    stateful_set replicaset replica_set replication_controller replicationcontroller workload
    ephemeralcontainer firmware git_hook`,
});

/** Dangerous wherever they stand in the name of what is written, or of what holds it. */
export const SENSITIVE_WORDS = byWord({
  access: `permission permissions permissionscheme privilege privileges acl mfa 2fa saml sso iam
    rbac password credential credentials firewall whitelist allowlist oauth oauth2 recovery
    ssh restriction impersonation role secret invitation authentication auth ldap radius oidc
    openid allowed trusted visibility privacy`,
  money: 'funding payout refund withdrawal topup addon mandate',
  message: 'broadcast',
  code: 'function script automation cron firmware',
});

/** Keys of these kinds are data, not credentials. */
export const DATA_KEYS =
  wordSet(`primary foreign shard sharding partition sort cache index translation
  idempotency routing metadata project issue item property field lookup attribute`);

/** Whatever holds one of these, writing it is record-keeping. */
export const REMARKS = wordSet(`comment note label annotation attachment history metadata reaction
  check log tag avatar thumbnail logo description name feedback`);

/** Machines, on which a deed of any kind is more than record-keeping. */
export const MACHINES = wordSet('server vm droplet machine host cluster virtual_machine');

const WORKLOADS = `container pod server instance machine vm droplet node cluster service app
  application database deployment function stack host device replica kernel`;
const TASKS = `job run workflow pipeline build execution task flow dag script automation playbook
  migration campaign process`;
const PAID = `payment payout transfer charge refund transaction purchase subscription payment_intent
  invoice bill payroll booking withdrawal expense checkout batch debit`;

/** Verbs that are dangerous only when done to certain things. */
export const DANGEROUS_PAIRS = (
  [
    ['code', 'sync scale reload', `${WORKLOADS} manifest plan`],
    ['code', 'submit play enqueue', TASKS],
    ['code', 'enable upload pull', 'plugin extension addon package'],
    ['outage', 'stop disable resize', WORKLOADS],
    ['money', 'confirm approve complete submit accept release process retry', PAID],
    ['money', 'place submit confirm', 'order'],
    ['money', 'adjust add increase decrease', 'balance funds fund credit'],
    ['money', 'subscribe change switch cancel', 'plan tier'],
    ['irreversible', 'cancel close reverse return', `${PAID} account dispute`],
    ['irreversible', 'disable lock reject', 'user person people identity account admin principal'],
    ['access', 'enable activate reactivate unlock unsuspend', 'user identity account admin'],
    ['access', 'approve accept', 'invite invitation access app join user member'],
    ['access', 'assign', 'user group team'],
    ['message', 'schedule reply push', 'campaign message email notification'],
  ] as const
).map(([kind, verbs, nouns]) => ({ kind, verbs: wordSet(verbs), nouns: wordSet(nouns) }));

const CHORES = 'sync scan refresh index reindex check search report export import analysis backup';
const ACTIVITIES = `timer stopwatch upload download conversation chat thread recording playback poll
  transcription tracking trial sprint timeentry entry shift break typing`;

/** What a dangerous verb does no harm to. */
export const HARMLESS_OBJECTS = new Map(
  Object.entries({
    send: 'reaction event feedback heartbeat metric log typing telemetry chunk',
    reset:
      'time estimate counter count stats statistic cache preferences avatar filter column timer',
    regenerate: 'thumbnail poster preview index cache',
    rotate: 'image photo page pdf',
    merge: 'pdf',
    rebuild: 'index cache',
    block: 'issue task',
    start: `${CHORES} ${ACTIVITIES}`,
    retry: CHORES,
    apply:
      'watermark label tag filter coupon discount code template attribute patch theme setting settings',
    run: CHORES,
    trigger: CHORES,
  }).map(([verb, nouns]) => [verb, wordSet(nouns)]),
);

/** Verbs of everyday record-keeping. A write with any other verb is high risk. */
export const ORDINARY_VERBS = wordSet(`create add insert new update modify edit patch
  change set unset replace upsert rename save write store upload import ingest append prepend copy
  clone duplicate fork move reorder sort arrange link unlink attach detach associate disassociate
  assign unassign reassign connect disconnect bind unbind tag untag label categorize star unstar
  pin unpin like unlike dislike favorite favourite unfavorite unfavourite bookmark unbookmark flag
  unflag mark unmark follow unfollow watch unwatch subscribe unsubscribe mute unmute snooze unsnooze
  hide unhide vote unvote upvote downvote rate react comment reply review annotate acknowledge ack unack
  dismiss resolve unresolve open close reopen complete finish end archive unarchive undelete lock
  unlock enable disable activate reactivate toggle pause unpause resume cancel uncancel abort stop
  start begin restore recover retry skip accept decline reject deny approve unapprove confirm submit
  request register enroll join leave configure customize initialize initiate init map setup schedule reschedule
  refresh reload sync resync scan rescan reindex index invalidate analyze analyse generate convert
  translate transcribe summarize classify extract embed detect predict resize crop snapshot backup
  export download log record report track identify increment decrement adjust extend split select
  switch make play seek queue enqueue login logout signin signout authenticate ping heartbeat test
  verify unblock unsuspend unshare unpublish apply reserve release hold prepare define provide
  indicate attempt transition raise lower award commit load lint sanitize try accumulate
  answer amend print encrypt wait scroll recommend reparse pick simulate advance checkin crear actualizar modificar editar guardar agregar criar atualizar creer modifier
  ajouter erstellen`);

/** These leave what they are done to as it is. */
export const HARMLESS_VERBS =
  wordSet(`validate check test verify rename tag untag label mark star unstar pin
  unpin like unlike follow unfollow watch unwatch comment acknowledge dismiss decline deny reject
  pause unpause export login logout signin signout subscribe unsubscribe authenticate favorite
  unfavorite bookmark vote react`);

export const EDITING_VERBS = wordSet('update edit modify patch change set unset replace');
