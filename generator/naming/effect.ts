// What an operation's words say about its effect, beyond its method. Doubt falls on the safe side.
import type { Flags } from '../../runtime/core/declarations.js';
import { isReadMethod } from './methods.js';
import { baseVerb, DANGEROUS, DELETING, isChanging, READING } from './verbs.js';
import { ARTICLES, openingVerbs, type Phrase, saysRead, type Wording } from './wording.js';
import { singular, wordSet, wordsOf } from './words.js';

/** Verbs that also name a process, and the nouns that report on one: a "reset status" is looked at, where "clear log" is done. */
const PROCESSES =
  wordSet(`reset upgrade downgrade upload restart reboot shutdown exec restore rollback cleanup move rebuild reindex retry
  reload failover logout publish connect`);
const REPORTS = wordSet(
  'status state info information history log detail progress result report count list url preview option policy note',
);
const PROGRESS = wordSet('status progress preview');
/** These name things as often as deeds, so on a GET the summary must agree. */
const WEAK = wordSet(
  'new post put patch change empty trash clean drop do make mark leave mount perform',
);
/** Ambiguous verbs that are deeds when they open an operationId, or stand alone at the end of a path. */
const TRIGGERS =
  wordSet(`run start trigger sync refresh scan deploy install close lock invoke launch copy clone merge invite receive consume
  boot`);
/** Whoever can send one of these can do anything. */
const PROGRAMS = wordSet('sql script command cmd shell cypher graphql sparql');
/** Through one of these, a caller reaches whatever runs in a container or on a machine. */
const GATEWAYS = wordSet('attach portforward proxy');
const MACHINES = wordSet('container pod node');
const RUNNING = wordSet('run send invoke submit dispatch');
/** A GET that ends in one of these is not trusted to read, whatever a generated summary says. */
const FINAL = wordSet(
  'logout revoke reset activate deactivate enable disable unsubscribe approve cancel',
);
const DELETION = /^(?:deletes|deletions?|removals?|erasures?|purges)$/;
/** A warning of lost data: "erases all existing data", "its issues will be deleted". */
const LOSS =
  /\b(?:delet|eras|destroy|wip|remov)(?:es|s|ing|e) (?:all|data)\b|\bfactory[ _-]?reset|\bwill be (?:permanently )?(?:deleted|erased|destroyed|wiped|lost)\b/i;
const MAX_WARNING_LENGTH = 400;
/** These lose only what the call itself replaces. */
const EDITS = wordSet('create add update replace set upsert upload');
const DELETING_IN_OTHER_SCRIPTS = /削除|删除|刪除|삭제|удал/i;

const allWords = ({ verb, rest }: Phrase): string[] => (verb ? [verb, ...rest] : rest);
const isCommand = ({ rest }: Phrase): boolean => ARTICLES.has(rest[0] ?? '');
const endsIn = (nouns: Set<string>, { rest }: Phrase): boolean =>
  nouns.has(singular(rest.at(-1) ?? ''));

function isAboutReport(phrase: Phrase): boolean {
  const { verb = '' } = phrase;
  if (isCommand(phrase) || phrase.rest.some((word) => word === 'with' || word === 'without'))
    return false;
  return PROCESSES.has(verb) || !isChanging(verb)
    ? endsIn(REPORTS, phrase)
    : ['delete', 'purge'].includes(verb) && endsIn(PROGRESS, phrase);
}

const changes = (phrase: Phrase): boolean =>
  isChanging(phrase.verb ?? '') && !WEAK.has(phrase.verb ?? '') && !isAboutReport(phrase);

/** A verb that is seldom anything else, in the operationId, at the end of the path or in the summary. */
function sureVerbOfRead({ leaf, named, told, route }: Wording): string | undefined {
  if (changes(named)) return named.verb;
  if (changes(leaf)) {
    const isFinal =
      leaf.rest.length === 0 &&
      !route.isItem &&
      [FINAL, DELETING, DANGEROUS].some((verbs) => verbs.has(leaf.verb ?? ''));
    const isReport = [...named.rest, ...told.rest].some((word) => REPORTS.has(singular(word)));
    if ((isFinal && !isReport) || !(saysRead(named) || saysRead(told))) return leaf.verb;
  }
  // A read may well "create" its answer.
  const makesAnswer =
    saysRead(named) && ['generate', 'create', 'convert'].includes(told.verb ?? '');
  return changes(told) && !makesAnswer && !['whether', 'if'].includes(told.rest[0] ?? '')
    ? told.verb
    : undefined;
}

/** Weaker signs, which count only where nothing calls the operation a read. */
function likelyVerbOfRead({ operation, leaf, named, told, route }: Wording): string | undefined {
  const loneVerb = leaf.rest.length === 0 && !saysRead(leaf) ? leaf.verb : undefined;
  if (told.verb && isCommand(told)) return loneVerb ?? told.verb;
  if (named.verb && named.verb === told.verb && !isAboutReport(named) && !route.isPlural)
    return named.verb;
  if (loneVerb && TRIGGERS.has(loneVerb) && !route.isItem) return loneVerb;
  const opensName =
    wordsOf(operation.operationId ?? '')[0] === named.verb || route.variant[0] === named.verb;
  if (
    TRIGGERS.has(named.verb ?? '') &&
    opensName &&
    !isAboutReport(named) &&
    !route.isPlural &&
    !route.isItem
  )
    return named.verb;
  if (changes({ verb: route.variant[0], rest: [] })) return route.variant[0];
  if (endsIn(REPORTS, leaf) || saysRead(leaf) || (route.isPlural && !route.isItem))
    return undefined;
  // Some APIs put the verb first, as in `/delete/user/{id}`.
  return route.segments
    .slice(0, -1)
    .find(
      ({ words: [verb, more], keys }) => !more && keys.length === 0 && changes({ verb, rest: [] }),
    )?.words[0];
}

/** The verb by which a GET says that it changes something. */
export function changingVerbOfRead(wording: Wording): string | undefined {
  return (
    sureVerbOfRead(wording) ??
    (saysRead(wording.named) || saysRead(wording.told) ? undefined : likelyVerbOfRead(wording))
  );
}

/** The summary's verbs, such as both in "Add or remove members". One that opens with no verb may have it anywhere. */
function toldVerbs({ verb, rest }: Phrase): string[] {
  const joined = rest.filter(
    (_, index) => rest[index - 1] === 'or' || ['and', 'or'].includes(rest[1 - index] ?? ''),
  );
  return verb
    ? [verb, ...joined.flatMap((word) => baseVerb(word) ?? [])]
    : rest.filter((word) => !WEAK.has(word));
}

/** `sql` and `sql query` are programs, and `sql mode` is not. */
const namesProgram = (words: string[]): boolean =>
  words.some(
    (word, index) =>
      PROGRAMS.has(singular(word)) &&
      /^(?:|quer(?:y|ies)|statements?|on|in|to|against)$/.test(words[index + 1] ?? ''),
  );

/** In a description "remove" counts for nothing, since it opens many that only replace a list. */
const hintsAtDeleting = ({ leaf, operation }: Wording, action: string): boolean =>
  (!EDITS.has(action) &&
    !READING.has(action) &&
    [operation.path, operation.summary, operation.description].some((text = '') =>
      LOSS.test(text.slice(0, MAX_WARNING_LENGTH)),
    )) ||
  leaf.rest.some((word) => DELETION.test(word)) ||
  DELETING_IN_OTHER_SCRIPTS.test(operation.summary ?? '') ||
  [operation.summary, operation.description]
    .flatMap(openingVerbs)
    .some((verb) => verb !== 'remove' && DELETING.has(verb) && !WEAK.has(verb));

const opensGateway = ({ route: { segments } }: Wording, action: string): boolean =>
  segments.some(({ words }, index) => {
    const isInMachine =
      MACHINES.has(singular(segments[index - 1]?.words.at(-1) ?? '')) &&
      segments[index - 1]?.keys.length;
    return GATEWAYS.has(words.join('')) && (isInMachine || action === 'connect');
  });

/** `action` is that of the operation's id, which an earlier version of the document may have decided. */
export function effectOf(
  wording: Wording,
  action: string,
): Pick<Flags, 'mutates' | 'destructive' | 'risk'> {
  const { operation, route, leaf, named, told } = wording;
  const isRead = isReadMethod(operation.method);
  const runsProgram =
    allWords(leaf).join() === 'eval' ||
    opensGateway(wording, action) ||
    (!isRead &&
      RUNNING.has(allWords(leaf).join()) &&
      namesProgram(route.segments.at(-2)?.words ?? [])) ||
    [named, told].some(({ verb, rest }) => RUNNING.has(verb ?? '') && namesProgram(rest)) ||
    (isRead
      ? leaf.rest.join() === 'sql' && !saysRead(told) && !saysRead(named)
      : operation.method !== 'DELETE' &&
        (namesProgram(allWords(leaf)) || namesProgram(named.rest)));

  const readVerb = isRead ? changingVerbOfRead(wording) : undefined;
  const mutates = !isRead || runsProgram || readVerb !== undefined || isChanging(action);
  const words = isRead
    ? [readVerb ?? '', ...allWords(leaf).filter((word) => !WEAK.has(word)), ...toldVerbs(told)]
    : [
        ...route.segments
          .slice(0, -1)
          .flatMap((segment) => segment.words.filter((word) => !WEAK.has(word))),
        ...allWords(leaf),
        ...route.variant,
        ...allWords(named),
        ...toldVerbs(told),
      ];
  const says = (verbs: Set<string>): boolean =>
    mutates && (verbs.has(action) || words.some((word) => verbs.has(word)));
  return {
    mutates,
    destructive: says(DELETING) || (!isRead && hintsAtDeleting(wording, action)),
    risk: runsProgram || says(DANGEROUS) ? 'high' : 'normal',
  };
}
