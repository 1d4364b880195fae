// The verb by which a GET says that it changes something. Doubt falls on the safe side.
import { DANGEROUS, DELETING, isChanging } from './verbs.js';
import { ARTICLES, type Phrase, saysRead, type Wording } from './wording.js';
import { singular, wordSet, wordsOf } from './words.js';

/**
 * Verbs that also name a process, and the nouns that report on one: a "reset status" is looked at,
 * where "clear log" is done.
 */
const PROCESSES =
  wordSet(`reset upgrade downgrade upload restart reboot shutdown exec restore rollback cleanup move rebuild reindex retry
  reload failover logout publish connect`);
const REPORTS = wordSet(
  'status state info information history log detail progress result report count list url preview option policy note',
);
const PROGRESS = wordSet('status progress preview');
/** These name things as often as deeds, so on a GET the summary must agree. */
export const WEAK = wordSet(
  'new post put patch change empty trash clean drop do make mark leave mount perform',
);
/**
 * Ambiguous verbs that are deeds when they open an operationId, or stand alone at the end of a
 * path.
 */
const TRIGGERS =
  wordSet(`run start trigger sync refresh scan deploy install close lock invoke launch copy clone merge invite receive consume
  boot`);
/** A GET that ends in one of these is not trusted to read, whatever a generated summary says. */
const FINAL = wordSet(
  'logout revoke reset activate deactivate enable disable unsubscribe approve cancel',
);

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

/**
 * A verb that is seldom anything else, in the operationId, at the end of the path or in the
 * summary.
 */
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

/** Both an operation's name and its flags need the verb. */
const verbs = new WeakMap<Wording, string | undefined>();

export function changingVerbOfRead(wording: Wording): string | undefined {
  if (!verbs.has(wording)) {
    const isCalledRead = saysRead(wording.named) || saysRead(wording.told);
    verbs.set(
      wording,
      sureVerbOfRead(wording) ?? (isCalledRead ? undefined : likelyVerbOfRead(wording)),
    );
  }
  return verbs.get(wording);
}
