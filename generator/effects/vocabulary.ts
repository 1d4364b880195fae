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
    finalize finalise deactivate anular`,
  money: `pay charge refund capture buy purchase checkout withdraw deposit payout topup settle
    redeem renew sell trade bid donate tip disburse reimburse debit recharge fund book preorder
    pagar cobrar comprar reembolsar payer bezahlen`,
  message: `send resend broadcast publish tweet retweet reblog notify email mail sms dial announce
    forward remind enviar envoyer senden`,
  access: `grant invite reinvite authorize authorise share assume elevate sudo unban mint
    whitelist allowlist`,
  code: `run rerun trigger deploy redeploy launch invoke dispatch build boot install spawn provision
    replay materialize backfill eval ejecutar executar`,
  outage: 'drain cordon undeploy powercycle recycle deallocate hibernate',
});

/** Dangerous to make, and ordinary to edit. */
export const DANGEROUS_TO_CREATE = byWord({
  irreversible: `migration restore restoration rollback merge ban suspension eviction revocation
    cancellation termination takeover`,
  money: `payment charge refund payout transfer withdrawal purchase transaction topup top_up
    deposit debit reversal donation bet trade bid checkout disbursement remittance reimbursement
    payment_intent credit_note chargeback booking payrun pay_run payroll wire capture drawdown
    subscription_schedule phone_number pago pagamento cobro reembolso transferencia paiement
    zahlung`,
  message: `message sms mms fax call tweet broadcast announcement letter postcard notification mail
    push toot dm mensaje`,
  access: `identity service_account account_link login_link magic_link recovery_link
    recovery_code access_code backup_code signed_url oauth_client oauth_app oauth_application
    authorization delegate delegation impersonation deploy_key public_key`,
  code: `run execution job deployment deploy build pipeline invocation dispatch backfill kernel
    terminal instance server droplet vm machine cluster node_pool database sandbox codespace
    installation rollout`,
});

/** Dangerous to make or to edit. */
export const DANGEROUS_TO_WRITE = byWord({
  access: `role permission privilege member membership collaborator collaboration grant acl admin
    administrator owner ownership moderator maintainer invitation invite password passwd passcode
    passphrase token apikey api_key access_key ssh_key sshkey secret_key signing_key private_key
    auth_key service_key keypair key_pair credential secret role_binding rolebinding
    clusterrole clusterrolebinding role_mapping role_assignment iam_policy access_policy user_policy
    role_policy group_policy security_policy bucket_policy access access_control access_rule share
    sharing shared_link protection firewall firewall_rule security_group whitelist allowlist
    allow_list mfa 2fa tfa totp two_factor sso saml identity_provider rbac sudoer contrasena senha`,
  code: `pod container function lambda script cronjob cron_job cron daemonset daemon_set statefulset
    stateful_set replicaset replica_set replication_controller replicationcontroller workload
    ephemeralcontainer firmware git_hook`,
});

/** What runs, so that starting it starts code and stopping it is an outage. */
export const WORKLOADS = wordSet(`container pod server instance machine vm droplet node cluster
  service app application database deployment plugin function stack host device replica kernel`);
export const TASKS = wordSet(`job run workflow pipeline build execution task flow dag script
  automation playbook migration campaign process`);

/** A request field by one of these names hands out access, or holds a program. */
export const DANGEROUS_FIELDS = byWord({
  access: `newpassword role roles roleid roleids rolename permission permissions privileges admin
    isadmin siteadmin superuser issuperuser isstaff accesslevel acl grants policydocument rootpass
    authorizedkeys`,
  code: `script command commands cmd shell sql statements entrypoint sourcecode userdata cloudinit
    containers containerspec tasktemplate jobtemplate dockerfile`,
});

/** Verbs of everyday record-keeping. A write with none of these, or with no verb, must earn trust. */
export const ORDINARY_VERBS = wordSet(`create add insert new post put update modify edit patch
  change set unset replace upsert rename save write store upload import ingest append prepend copy
  clone duplicate fork move reorder sort arrange link unlink attach detach associate disassociate
  assign unassign reassign connect disconnect bind unbind tag untag label categorize star unstar
  pin unpin like unlike dislike favorite favourite unfavorite unfavourite bookmark unbookmark flag
  unflag mark unmark follow unfollow watch unwatch subscribe unsubscribe mute unmute snooze unsnooze
  hide unhide vote unvote upvote downvote rate react comment reply review annotate acknowledge ack
  dismiss resolve unresolve open close reopen complete finish end archive unarchive undelete lock
  unlock enable disable activate reactivate toggle pause unpause resume cancel uncancel abort stop
  start begin restore recover retry skip accept decline reject deny approve unapprove confirm submit
  request register enroll join leave configure customize initialize init setup schedule reschedule
  refresh reload sync resync scan rescan reindex index invalidate analyze analyse generate convert
  translate transcribe summarize classify extract embed detect predict resize crop snapshot backup
  export download log record report track identify increment decrement adjust extend split select
  switch make play seek queue enqueue login logout signin signout authenticate ping heartbeat test
  verify unblock unsuspend unshare unpublish apply reserve release hold prepare define provide
  indicate attempt crear actualizar modificar editar guardar agregar criar atualizar creer modifier
  ajouter erstellen`);
