// The verbs that APIs use, by what they do.
import { memoised } from '../memo.js';
import { findWords, wordMap, wordSet } from './words.js';

export interface Phrase {
  /** Empty if it has none. */
  verb: string;
  /** The other words. */
  rest: string[];
}

export const READING = wordSet(`get list retrieve fetch show read view find index search count
  describe inspect query lookup look browse download export preview check validate verify compare
  resolve render stream watch poll ping test evaluate estimate calculate compute suggest
  autocomplete discover filter parse format match detect explain return obtain provide display
  enumerate paginate has is can exists`);
export const DELETING = wordSet(`delete del rm destroy remove purge prune wipe erase drop truncate
  clear flush empty clean cleanup expunge discard uninstall terminate deregister unregister redact
  trash forget evict shred nuke deprovision decommission teardown reimage eliminar borrar remover
  excluir deletar apagar supprimer effacer loschen loeschen entfernen eliminare verwijderen`);
/** These run the caller's code, or take a system down. */
export const DRASTIC = wordSet('exec execute shutdown restart reboot kill halt poweroff failover');
/** These end something. With those of deleting, they are all that can name a DELETE. */
export const ENDING = wordSet(`cancel revoke disable deactivate stop abort leave kick ban reject
  decline deny dismiss detach disconnect disassociate deallocate deauthorize reset void expire
  invalidate suspend withdraw revert rollback logout signout dequeue`);
const CHANGING = wordSet(`create add insert new post put update modify edit patch change set unset
  replace overwrite upsert rename enable activate reactivate uncancel pause unpause resume unsuspend
  approve disapprove accept confirm submit send resend publish unpublish subscribe unsubscribe
  follow unfollow unblock unban mute unmute unlock unarchive restore undelete recover attach assign
  unassign reassign unlink connect reconnect register enroll unenroll join logoff signup rotate
  regenerate renew reload rebuild reindex retry rerun redeliver rerequest move resize upload save
  apply finalize mark unmark toggle unpin unstar unlike promote demote migrate upgrade downgrade
  undeploy redeploy initialize initiate init configure append prepend increment decrement reorder
  pay redeem acknowledge enqueue reopen duplicate convert generate associate allocate bind unbind
  mount unmount provision notify write unshare unhide hide unflag unwatch untag uncordon drain
  deauthenticate perform begin do make ingest amend indicate restrict poweron recycle raise lower
  unseal impersonate crear actualizar modificar editar guardar agregar criar atualizar salvar creer
  modifier ajouter erstellen`);
/** As often nouns or adjectives, or harmless on a GET. */
const AMBIGUOUS = wordSet(`run start trigger sync import release commit review lock archive transfer
  refund charge capture build deploy backup snapshot install invite merge close open complete finish
  end copy clone fork push pull tag label star pin like flag link block share grant request report
  schedule refresh scan login signin authorize authenticate exchange upvote vote comment reply
  forward broadcast dispatch claim buy purchase book checkout process analyze sign encrypt decrypt
  translate transcribe play seek queue skip scale attempt fail succeed advance ship deliver reverse
  fund settle present prepare wait scroll recommend manage order replay launch invoke issue switch
  select split swap materialize identify track log record email print call lease reserve extend
  setup eval load rescan resync boot rescue receive consume seal rekey hold answer snooze favorite
  bookmark react checkin hangup extract aggregate lint crop ack annotate classify predict summarize
  map award specify define recharge sell donate tweet announce remind assume mint spawn backfill
  cordon reissue reinstall anonymize rebase recreate trade bid deposit payout topup place`);
/** Sure verbs that are also everyday nouns or adjectives: "clean session", "new posts". */
export const WEAK = wordSet(`new post put patch change empty trash clean drop do make mark leave
  mount perform`);
/** These say no more than the method does. */
export const VAGUE = wordSet('post put do perform make provide obtain display manage');

const ALL_CHANGING = new Set([...CHANGING, ...ENDING, ...DELETING, ...DRASTIC]);
const ALL_SURE = new Set([...ALL_CHANGING, ...READING]);

/** Verbs that are seldom anything else, so that a GET named by one is taken to change something. */
export const isChanging = (word = ''): boolean => ALL_CHANGING.has(word);
export const isSureVerb = (word = ''): boolean => ALL_SURE.has(word);
export const isVerb = (word = ''): boolean => ALL_SURE.has(word) || AMBIGUOUS.has(word);
export const listWords = ({ verb, rest }: Phrase): string[] => (verb ? [verb, ...rest] : rest);

const SYNONYMS = wordMap({
  get: `retrieve fetch show read view find return obtain provide display look lookup is has can
    index enumerate browse filter`,
  create: 'new insert make',
  update: 'modify edit patch change',
  delete: 'del rm destroy',
  execute: 'exec',
  check: 'exists',
});

export const standardiseVerb = (verb: string): string => SYNONYMS.get(verb) ?? verb;

/** "Deletes" and "modifies" in a sentence are `delete` and `modify`. Any other word gives ''. */
export const findBaseVerb = memoised(
  (word) =>
    [word, word.replace(/s$/, ''), word.replace(/es$/, ''), word.replace(/ies$/, 'y')].find(
      isVerb,
    ) ?? '',
);

/** These make one verb with the next word, as in "logs out" and "re-run". */
const FIRST_HALF = /^(?:(log|sign|shut|power|tear|roll|clean|look)s?|(re|un|de))$/;
const RUN_TOGETHER =
  /^(bulk|batch|mass|force|hard)?(delete|remove|destroy|purge|revoke|reset|reimage)(?!ting|table|ment)([a-z]{3,})?$/;

const readWord = memoised((written) => {
  const word = written.toLowerCase();
  const parts = RUN_TOGETHER.exec(word)?.slice(1).filter(Boolean) ?? [word];
  return { word, parts, half: FIRST_HALF.exec(word)?.findLast(Boolean) };
});

/** As `toWords`, with the verbs that spelling hides in "log out" and in `deleteall`. */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  let halfBefore: string | undefined;
  for (const written of findWords(text)) {
    const { word, parts, half } = readWord(written);
    const isJoined: boolean = halfBefore !== undefined && isVerb(halfBefore + word);
    if (isJoined) words[words.length - 1] = halfBefore + word;
    else words.push(...parts);
    halfBefore = isJoined ? undefined : half;
  }
  return words;
}
