// The English verbs that APIs use, by what they do.
import { wordSet, wordsOf } from './words.js';

export const READING =
  wordSet(`get list retrieve fetch show read view find index search count describe inspect query lookup look browse
  download export preview check validate verify compare resolve render stream watch poll ping test evaluate estimate calculate compute
  suggest autocomplete discover filter parse format match detect explain return obtain provide display enumerate has is can exists`);

export const DELETING =
  wordSet(`delete del rm destroy remove purge prune wipe erase drop truncate clear flush empty clean cleanup expunge
  discard uninstall terminate deregister unregister redact trash forget evict shred nuke deprovision decommission teardown reimage
  eliminar borrar remover excluir deletar apagar supprimer effacer loschen loeschen entfernen eliminare verwijderen`);

/** These run the caller's code, or take a system down. */
export const DANGEROUS = wordSet(
  'exec execute shutdown restart reboot kill halt poweroff impersonate failover',
);

const CHANGING =
  wordSet(`create add insert new post put update modify edit patch change set unset replace overwrite upsert rename enable
  disable activate deactivate reactivate revoke reset cancel uncancel abort stop pause unpause resume suspend unsuspend approve disapprove
  reject deny accept decline dismiss confirm submit send resend publish unpublish subscribe unsubscribe follow unfollow unblock ban unban
  mute unmute unlock unarchive restore undelete recover attach detach assign unassign reassign unlink connect disconnect reconnect
  register enroll unenroll join leave kick logout logoff signout signup rotate regenerate renew reload rebuild reindex retry rerun redeliver
  rerequest move resize upload save apply finalize void expire invalidate mark unmark toggle unpin unstar unlike promote demote migrate
  upgrade downgrade rollback revert undeploy redeploy initialize initiate init configure append prepend increment decrement reorder pay
  withdraw redeem acknowledge enqueue dequeue reopen duplicate convert generate associate disassociate allocate deallocate bind unbind mount
  unmount provision notify write unshare unhide hide unflag unwatch untag uncordon drain deauthorize deauthenticate perform begin do make ingest amend
  indicate restrict poweron recycle raise lower`);

/** As often nouns or adjectives, or harmless on a GET. */
const AMBIGUOUS =
  wordSet(`run start trigger sync import release commit review lock archive transfer refund charge capture build deploy
  backup snapshot install invite merge close open complete finish end copy clone fork push pull tag label star pin like flag link block
  share grant request report schedule refresh scan login signin authorize authenticate exchange upvote vote comment reply forward
  broadcast dispatch claim buy purchase book checkout process analyze sign encrypt decrypt translate transcribe play seek queue skip scale
  attempt fail succeed advance ship deliver reverse fund settle present prepare wait scroll recommend manage order replay launch invoke
  issue switch select split swap materialize reparse identify track log record email print call lease reserve extend setup eval load unstack unfurl recheck rescan resync refetch reprocess
  boot rescue receive consume`);

const VERBS = new Set([...READING, ...DELETING, ...DANGEROUS, ...CHANGING, ...AMBIGUOUS]);

/** Verbs that are seldom anything else, so that a GET named by one is taken to change something. */
export const isChanging = (word: string): boolean =>
  CHANGING.has(word) || DELETING.has(word) || DANGEROUS.has(word);
export const isSureVerb = (word: string): boolean => VERBS.has(word) && !AMBIGUOUS.has(word);
export const isVerb = (word: string): boolean => VERBS.has(word);

const STANDARD: Record<string, string> = {
  get: 'retrieve fetch show read view find return obtain provide display look lookup is has can index enumerate browse filter',
  create: 'new insert make',
  update: 'modify edit patch change',
  delete: 'del rm destroy',
  execute: 'exec',
  check: 'exists',
};
const SYNONYMS = new Map(
  Object.entries(STANDARD).flatMap(([action, verbs]) =>
    verbs.split(' ').map((verb) => [verb, action]),
  ),
);

export const standardVerb = (verb: string): string => SYNONYMS.get(verb) ?? verb;

/** "Deletes" and "modifies" in a sentence are `delete` and `modify`. */
export const baseVerb = (word: string): string | undefined =>
  isVerb(word)
    ? word
    : [word.replace(/s$/, ''), word.replace(/es$/, ''), word.replace(/ies$/, 'y')].find(isVerb);

const PARTED =
  /\b(?:(?:log|sign|shut|power|tear|roll|clean|look)s? (?:out|off|on|in|up|down|back)|(?:re|un|de) [a-z]+)\b/g;
const RUN_TOGETHER =
  /\b(bulk|batch|mass|force|hard)?(delete|remove|destroy|purge|revoke|reset|reimage)(?!ting|table|ment)([a-z]{3,})?\b/g;

/**
 * As `wordsOf`, with the verbs that spelling hides: "log out" becomes `logout`, and `deleteall`
 * becomes "delete all".
 */
export function wordsWithVerbs(text: string): string[] {
  const words = wordsOf(text);
  const spelt = words.join(' ');
  const respelt = spelt
    .replace(PARTED, (phrase) => [phrase.replace(/s? /, '')].find(isVerb) ?? phrase)
    .replace(RUN_TOGETHER, (_, manner, verb, object) =>
      [manner, verb, object].filter(Boolean).join(' '),
    );
  return respelt === spelt ? words : respelt.split(' ');
}
