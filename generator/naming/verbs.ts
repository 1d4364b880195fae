// The verbs that APIs use, by what they do.
import { wordSet, wordsOf } from './words.js';

export const READING = wordSet(`get list retrieve fetch show read view find index search count
  describe inspect query lookup look browse download export preview check validate verify compare
  resolve render stream watch poll ping test evaluate estimate calculate compute suggest
  autocomplete discover filter parse format match detect explain return obtain provide display
  enumerate paginate has is can exists`);

export const DELETING = wordSet(`delete del rm destroy remove purge prune wipe erase drop truncate
  clear flush empty clean cleanup expunge discard uninstall terminate deregister unregister redact
  trash forget evict shred nuke deprovision decommission teardown reimage eliminar borrar remover
  excluir deletar apagar supprimer effacer loschen loeschen entfernen eliminare verwijderen`);

/** These end something. With those of deleting, they are all that can name a DELETE. */
export const ENDING = wordSet(`cancel revoke disable deactivate stop abort archive close end leave
  kick ban reject decline deny dismiss detach disconnect disassociate deallocate deauthorize reset
  release void expire invalidate suspend withdraw revert rollback kill logout signout dequeue`);

/** These run the caller's code, or take a system down. */
export const DRASTIC = wordSet(
  'exec execute shutdown restart reboot kill halt poweroff impersonate failover',
);

const CHANGING = wordSet(`create add insert new post put update modify edit patch change set unset
  replace overwrite upsert rename enable disable activate deactivate reactivate revoke reset cancel
  uncancel abort stop pause unpause resume suspend unsuspend approve disapprove reject deny accept
  decline dismiss confirm submit send resend publish unpublish subscribe unsubscribe follow unfollow
  unblock ban unban mute unmute unlock unarchive restore undelete recover attach detach assign
  unassign reassign unlink connect disconnect reconnect register enroll unenroll join leave kick
  logout logoff signout signup rotate regenerate renew reload rebuild reindex retry rerun redeliver
  rerequest move resize upload save apply finalize void expire invalidate mark unmark toggle unpin
  unstar unlike promote demote migrate upgrade downgrade rollback revert undeploy redeploy
  initialize initiate init configure append prepend increment decrement reorder pay withdraw redeem
  acknowledge enqueue dequeue reopen duplicate convert generate associate disassociate allocate
  deallocate bind unbind mount unmount provision notify write unshare unhide hide unflag unwatch
  untag uncordon drain deauthorize deauthenticate perform begin do make ingest amend indicate
  restrict poweron recycle raise lower unseal crear actualizar modificar editar guardar agregar
  criar atualizar salvar creer modifier ajouter erstellen`);

/** As often nouns or adjectives, or harmless on a GET. */
const AMBIGUOUS = wordSet(`run start trigger sync import release commit review lock archive transfer
  refund charge capture build deploy backup snapshot install invite merge close open complete finish
  end copy clone fork push pull tag label star pin like flag link block share grant request report
  schedule refresh scan login signin authorize authenticate exchange upvote vote comment reply
  forward broadcast dispatch claim buy purchase book checkout process analyze sign encrypt decrypt
  translate transcribe play seek queue skip scale attempt fail succeed advance ship deliver reverse
  fund settle present prepare wait scroll recommend manage order replay launch invoke issue switch
  select split swap materialize reparse identify track log record email print call lease reserve
  extend setup eval load recheck rescan resync refetch reprocess boot rescue receive consume seal
  rekey hold answer snooze favorite bookmark react checkin hangup extract aggregate lint crop
  ack unack annotate classify predict summarize map award specify define recharge sell donate disburse
  reimburse tweet reblog announce remind reinvite assume elevate mint spawn backfill cordon hibernate
  reissue reinstall anonymize squash rebase recreate trade bid deposit payout topup place originate
  authorise pagar cobrar comprar enviar`);

/** Sure verbs that are also everyday nouns or adjectives: "clean session", "new posts". */
export const WEAK = wordSet(
  'new post put patch change empty trash clean drop do make mark leave mount perform',
);
/** These say no more than the method does. */
export const VAGUE = wordSet('post put do perform make provide obtain display manage');

const VERBS = new Set([...READING, ...DELETING, ...DRASTIC, ...CHANGING, ...AMBIGUOUS]);

/** Verbs that are seldom anything else, so that a GET named by one is taken to change something. */
export const isChanging = (word = ''): boolean =>
  CHANGING.has(word) || DELETING.has(word) || DRASTIC.has(word);
export const isSureVerb = (word = ''): boolean => VERBS.has(word) && !AMBIGUOUS.has(word);
export const isVerb = (word = ''): boolean => VERBS.has(word);

const SYNONYMS = new Map(
  Object.entries({
    get: 'retrieve fetch show read view find return obtain provide display look lookup is has can index enumerate browse filter',
    create: 'new insert make',
    update: 'modify edit patch change',
    delete: 'del rm destroy',
    execute: 'exec',
    check: 'exists',
  }).flatMap(([action, verbs]) => verbs.split(' ').map((verb) => [verb, action])),
);

export const standardiseVerb = (verb: string): string => SYNONYMS.get(verb) ?? verb;

/** "Deletes" and "modifies" in a sentence are `delete` and `modify`. */
export function findBaseVerb(word = ''): string | undefined {
  if (!word.endsWith('s')) return isVerb(word) ? word : undefined;
  return [word, word.slice(0, -1), word.replace(/es$/, ''), word.replace(/ies$/, 'y')].find(isVerb);
}

const PARTED =
  /\b(?:(?:log|sign|shut|power|tear|roll|clean|look)s? (?:out|off|on|in|up|down|back)|(?:re|un|de) [a-z]+)\b/g;
const RUN_TOGETHER =
  /\b(bulk|batch|mass|force|hard)?(delete|remove|destroy|purge|revoke|reset|reimage)(?!ting|table|ment)([a-z]{3,})?\b/g;

/**
 * As `wordsOf`, with the verbs that spelling hides: "log out" becomes `logout`, and `deleteall`
 * becomes "delete all".
 */
export function splitWords(text: string): string[] {
  const words = wordsOf(text);
  const spelt = words.join(' ');
  const respelt = spelt
    .replace(PARTED, (phrase) => [phrase.replace(/s? /, '')].find(isVerb) ?? phrase)
    .replace(RUN_TOGETHER, (_, manner, verb, object) =>
      [manner, verb, object].filter(Boolean).join(' '),
    );
  return respelt === spelt ? words : respelt.split(' ');
}
