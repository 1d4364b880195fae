// The verb by which a GET says that it changes something. Doubt falls on the safe side.
import { DELETING, DRASTIC, isChanging, isVerb, READING, VAGUE, WEAK } from './verbs.js';
import { listWords, type Phrase, saysRead, type Wording } from './wording.js';
import { ARTICLES, singular, wordSet } from './words.js';

/** Verbs that also name a process. A "reset status" is looked at, where "clear log" is done. */
const PROCESSES = wordSet(`reset upgrade downgrade upload restart reboot shutdown exec restore
  rollback cleanup move rebuild reindex retry reload failover logout publish connect`);
const REPORTS = wordSet(`status state info information history log detail details progress result
  report count list url preview option policy note`);
/** A GET that ends in one of these is not trusted to read, whatever a generated summary says. */
const FINAL = wordSet(
  'logout revoke reset activate deactivate enable disable unsubscribe approve cancel',
);
/** These act though the summary may say "Get", since something comes back. */
const TAKING = wordSet('pop lpop rpop dequeue receive consume acquire incr decr');
/** So do these, unless the document uses them as nouns: a claim, a network switch. */
const TAKING_OR_THING = wordSet('claim lease switch toggle trigger fire');
/** These act where nothing calls the operation a read. */
const ACTING =
  wordSet(`run start sync refresh scan deploy install close lock invoke launch copy clone
  merge invite boot reserve take ack nack turn wake press push transfer refund charge buy purchase
  vote import dial checkin tick cron eval`);
const LOOKING = wordSet(
  'access see explore observe monitor examine dump tail serve summarize report',
);

const endsInReport = ({ rest }: Phrase): boolean => REPORTS.has(singular(rest.at(-1) ?? ''));
const isCommand = ({ rest }: Phrase): boolean => ARTICLES.has(rest[0] ?? '');

function isAboutReport(phrase: Phrase): boolean {
  const { verb = '', rest } = phrase;
  if (isCommand(phrase) || rest.includes('with') || rest.includes('without')) return false;
  if (PROCESSES.has(verb) || !isChanging(verb)) return endsInReport(phrase);
  return DELETING.has(verb) && /^(?:status|progress|preview)$/.test(rest.at(-1) ?? '');
}

const changes = (phrase: Phrase): boolean =>
  isChanging(phrase.verb) && !WEAK.has(phrase.verb ?? '') && !isAboutReport(phrase);

/** Signs that count even where the operationId or the summary calls it a read. */
function findSureVerb(wording: Wording, isCalledRead: boolean): string | undefined {
  const { path, name, summary, variant, isItem } = wording;
  if (changes(name)) return name.verb;
  const said = [...name.rest, ...summary.rest].map(singular);
  const [first = '', next] = listWords(path);
  const isLone = next === undefined && !isItem;
  const isFinal =
    isLone &&
    [FINAL, DELETING, DRASTIC].some((verbs) => verbs.has(first)) &&
    !said.some((word) => REPORTS.has(word));
  if (changes(path) && (isFinal || !isCalledRead)) return path.verb;
  // A read may well "create" its answer.
  const makesAnswer = saysRead(name) && /^(?:generate|create|convert)$/.test(summary.verb ?? '');
  if (changes(summary) && !makesAnswer && !/^(?:whether|if)$/.test(summary.rest[0] ?? ''))
    return summary.verb;
  if (TAKING_OR_THING.has(first) && isLone && !wording.hasItems && !said.includes(first))
    return first;
  return [endsInReport(path) ? '' : first, variant[0] ?? ''].find((word) => TAKING.has(word));
}

/** Weaker signs, which count only where nothing calls the operation a read. */
function findLikelyVerb(wording: Wording): string | undefined {
  const { path, name, summary, segments, variant, isItem, isPlural, hasItems } = wording;
  const mayAct = (word = ''): boolean =>
    ACTING.has(word) || TAKING.has(word) || TAKING_OR_THING.has(word);
  if (summary.verb && isCommand(summary) && !LOOKING.has(summary.verb))
    return path.rest.length === 0 && path.verb && !saysRead(path) ? path.verb : summary.verb;
  const isAgreed = name.verb && name.verb === summary.verb && !LOOKING.has(name.verb);
  if (isAgreed && !isAboutReport(name) && !isPlural) return name.verb;
  if (
    variant.length > 1
      ? isVerb(variant[0]) && !READING.has(variant[0] ?? '')
      : changes({ verb: variant[0], rest: [] })
  )
    return variant[0];
  const [taking] = [summary, name].map(listWords).find(([word = '']) => TAKING.has(word)) ?? [];
  if (taking) return taking;
  const isThing = isPlural || hasItems || isItem;
  // A summary such as "Scan page" or "Build information" mostly names a thing.
  const sources = TAKING_OR_THING.has(summary.verb ?? '') ? [path, name, summary] : [path, name];
  const acting = sources.find((phrase) => mayAct(listWords(phrase)[0]) && !isAboutReport(phrase));
  if (acting && !isThing) return listWords(acting)[0];
  if (endsInReport(path) || saysRead(path) || (isPlural && !isItem)) return undefined;
  // Some APIs put the verb first, as in `/delete/user/{id}`.
  return segments
    .slice(0, -1)
    .filter(({ words, keys }) => words.length === 1 && keys.length === 0)
    .map(({ words: [verb] }) => verb)
    .find((verb) => verb === 'cron' || changes({ verb, rest: [] }));
}

/** A link from an email, such as `/verify/{token}`, is spent by following it. */
function findSpendingVerb({ path, name, summary, segments }: Wording): string | undefined {
  const takesToken = segments
    .at(-1)
    ?.keys.some((key) => /^(?:token|code|otp)$/.test(key.at(-1) ?? ''));
  const isAgreed = [name, summary].every(({ verb = 'verify' }) => verb === 'verify');
  return path.verb === 'verify' && takesToken && isAgreed ? path.verb : undefined;
}

export function findChangingVerb(wording: Wording): string | undefined {
  const { name, summary } = wording;
  // The verb may close a summary: "Account details get".
  const isCalledRead =
    saysRead(name) ||
    saysRead(summary) ||
    (VAGUE.has(summary.verb ?? 'do') && READING.has(summary.rest.at(-1) ?? ''));
  return (
    findSureVerb(wording, isCalledRead) ??
    findSpendingVerb(wording) ??
    (isCalledRead ? undefined : findLikelyVerb(wording))
  );
}
