// Words that a path runs together, parted by the words that its document uses elsewhere.
import { memoised } from '../memo.js';
import { isVerb } from './verbs.js';
import type { Wording } from './wording.js';
import { singular, wordSet, wordsOf } from './words.js';

/** Parts that need no support from the document. */
const COMMON_PARTS =
  wordSet(`access account address admin alert asset auth bulk category change client code config
  contact content count current custom data date default detail details device document email entry
  event field file folder format group history image info item label language level library link
  list location media member message mode model name note number option order page password payment
  permission phone policy price product profile project property quality queue rate recent record
  remote report request resource result role root rule search server service session settings source
  state stats status summary system task team template test time token type user value version view
  activity agent album amount application article artist attachment attribute audio author backup
  balance bank base batch board book branch bucket budget cache calendar camera campaign card cart
  catalog certificate channel chart chat city class cluster collection color column comment company
  connection container cost country course cover credit currency customer definition delivery
  directory discount disk domain driver employee engine error expense feature feed filter flow form
  game home host icon index instance inventory invoice issue journal layer line load local login
  machine mail manager menu method metric module monitor movie node notification object owner package
  partner path person picture plan player plugin point pool port post provider public range region
  release review room route sale scan schedule schema score screen secret security series setting
  share shop site size space station stock storage store stream subscription supplier table target
  text theme ticket title topic track transaction unit usage vendor video volume widget work zone`);
/** Other short words occur by chance inside long ones. */
const SHORT_PARTS = wordSet(
  'add all api app by day get id ip job key log map new org qr run set tag tax url web',
);
/** These make one word with whatever they join. */
const AFFIXES = wordSet(
  'able after back down fore hood inter less like ment multi ness over ship some sub under ward wise with',
);
const CLOSED_COMPOUNDS =
  wordSet(`allowlist audiobook blacklist blocklist bookmark broadcast changelog changeset checklist
  checkpoint codebase codespace dashboard database datacenter dataset datasource datastore deadline
  denylist endpoint filename filesystem firewall firmware framework gateway hardware headline
  heartbeat homepage hostname keyboard keystore keyword leaderboard lifecycle lifetime livestream
  mailbox marketplace metadata milestone namespace network newsletter nickname notebook passcode
  passkey passphrase passport password payload pipeline placeholder platform playbook playlist
  postcode roadmap ruleset runbook runtime screenshot setlist sitemap snapshot software spreadsheet
  stopwatch storefront timeline timesheet timestamp timezone username wallpaper watchlist watermark webhook
  webpage website whiteboard whitelist wishlist workbook workflow workgroup workload worklog
  worksheet workspace workstation`);
/** No word of a path opens with one of these by chance. */
const OPENING_VERB = /^(get(?!t)|create|update)([a-z]{4,})$/;
const MIN_LENGTH = 5;
const MAX_LENGTH = 48;

/** Gives the parts of a word, or the word alone. */
export type Splitter = (word: string) => string[];

export function compoundSplitter(wordings: Wording[]): Splitter {
  const prose = new Set<string>();
  const names = new Set<string>();
  const tags = new Set<string>();
  const phrases = new Set<string[]>();
  /** The words that follow each word in a name: `Id` follows `order` in `orderId`. */
  const followers = new Map<string, Set<string>>();
  const addName = (words: string[]): void =>
    words.forEach((word, index) => {
      names.add(word);
      const next = words[index + 1];
      if (next) followers.set(word, (followers.get(word) ?? new Set<string>()).add(next));
    });
  for (const { told, named, route, operation } of wordings) {
    // A word that only repeats the operation's name is no prose.
    const echo = told.rest.length < 2 && !told.verb ? told.rest[0] : operation.operationId;
    for (const word of told.rest) if (word !== echo) prose.add(word);
    addName(named.rest);
    for (const { words } of route.segments) phrases.add(words);
    for (const tag of operation.tags) tags.add(tag);
  }
  for (const words of phrases) addName(words);
  for (const tag of tags) addName(wordsOf(tag));

  const isIn = (words: Set<string>, word: string): boolean =>
    words.has(word) || words.has(`${word}s`) || words.has(singular(word));
  const isKnown = (word: string): boolean =>
    SHORT_PARTS.has(word) ||
    COMMON_PARTS.has(word) ||
    isVerb(word) ||
    prose.has(word) ||
    names.has(word);
  const isPart = (word: string): boolean =>
    singular(word).length < 4
      ? SHORT_PARTS.has(singular(word))
      : !AFFIXES.has(word) &&
        (isVerb(word) || isIn(COMMON_PARTS, word) || isIn(prose, word) || isIn(names, word));

  const split: Splitter = memoised((word) => {
    if (word.length < MIN_LENGTH || word.length > MAX_LENGTH) return [word];
    if (isVerb(singular(word)) || isIn(CLOSED_COMPOUNDS, word) || isIn(COMMON_PARTS, word))
      return [word];
    const [, verb, object] = OPENING_VERB.exec(word) ?? [];
    if (verb && object && isPart(object)) return [verb, ...split(object)];
    // "Mapping" is no map and ping.
    const isProse = isIn(prose, word) || /(.)\1ings?$/.test(word);
    for (let end = word.length - 2; end >= 2; end--) {
      const head = word.slice(0, end);
      const tail = word.slice(end);
      const next = head.length > 2 && !AFFIXES.has(head) ? followers.get(head) : undefined;
      if (next && isIn(next, tail)) return [...split(head), tail];
      if (next?.has(split(tail)[0] ?? '')) return [head, ...split(tail)];
      const stem = head.endsWith('s') ? head.slice(0, -1) : head;
      if (isProse || !(isKnown(head) || isKnown(stem)) || !isPart(head)) continue;
      const parts = split(tail);
      if (parts.length > 1 || isPart(tail)) return [...split(head), ...parts];
    }
    return verb === 'get' && object ? [verb, object] : [word];
  });
  return split;
}
