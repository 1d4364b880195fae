// The verb by which a GET says that it changes something. Doubt falls on the safe side.
import type { Route } from './route.js';
import {
  findBaseVerb,
  isChanging,
  isVerb,
  listWords,
  type Phrase,
  READING,
  VAGUE,
  WEAK,
} from './verbs.js';
import { ARTICLES, singular, wordSet } from './words.js';

export interface Phrases extends Route {
  /** The path's last words. */
  path: Phrase;
  /** The operationId. It is empty where a tool made it from the method and the path. */
  name: Phrase;
  /** The first sentence of its own text, with a verb only if it opens with one. */
  summary: Phrase;
  /** Whether its path goes on with a placeholder. */
  hasItems: boolean;
}

/** Verbs that also name a process. A "reset status" is looked at, where "clear log" is done. */
const PROCESSES = wordSet(`reset upgrade downgrade upload restart reboot shutdown exec restore
  rollback cleanup move rebuild reindex retry reload failover logout publish connect`);
const REPORTS = wordSet(`status state info information history log detail details progress result
  report count list url preview option policy note`);
/** A GET that ends in one of these is not trusted to read, whatever a generated summary says. */
const FINAL = wordSet(`logout revoke reset activate deactivate enable disable unsubscribe approve
  cancel delete remove purge destroy clear flush restart reboot shutdown kill exec execute toggle
  claim lease switch trigger fire`);
/** These act though the summary may say "Get", since something comes back. */
const TAKING = wordSet('pop lpop rpop dequeue receive consume acquire incr decr');
/** These act where nothing calls the operation a read. */
const ACTING = wordSet(`run start sync refresh scan deploy install close lock invoke launch copy
  clone merge invite boot reserve take ack nack turn wake press push transfer refund charge buy
  purchase vote import dial checkin tick cron eval claim lease switch trigger fire`);

/** A read may well "create" its answer. */
const ANSWERING = wordSet('generate create convert');

export const mayAct = (verb: string): boolean =>
  isChanging(verb) || ACTING.has(verb) || TAKING.has(verb);

function isAboutReport({ verb, rest }: Phrase): boolean {
  if (ARTICLES.has(rest[0] ?? '') || rest.includes('with') || rest.includes('without'))
    return false;
  if (`${rest}` === 'preview' && /^(?:prune|purge|cleanup)$/.test(verb)) return true;
  return (PROCESSES.has(verb) || !isChanging(verb)) && REPORTS.has(singular(rest.at(-1) ?? ''));
}

const changes = (phrase: Phrase): boolean =>
  isChanging(phrase.verb) && !WEAK.has(phrase.verb) && !isAboutReport(phrase);

/** Weaker signs, which count only where nothing calls the operation a read. */
function findLikelyVerb(phrases: Phrases): string | undefined {
  const { path, name, summary, segments, variant, isItem, endsInPlural, hasItems } = phrases;
  if (summary.verb === 'report' && summary.rest[0] === 'the' && !path.verb) return undefined;
  if (summary.verb && ARTICLES.has(summary.rest[0] ?? ''))
    return (path.rest.length === 0 && !READING.has(path.verb) && path.verb) || summary.verb;
  if (name.verb && name.verb === summary.verb && !isAboutReport(name) && !endsInPlural)
    return name.verb;
  if (isVerb(variant[0]) && !READING.has(variant[0] ?? '')) return variant[0];
  for (const phrase of [path, name, summary]) {
    const [word = ''] = listWords(phrase);
    // A summary such as "Scan page" or "Build information" mostly names a thing.
    const isThing = endsInPlural || hasItems || isItem || (phrase === summary && !FINAL.has(word));
    if (TAKING.has(word) || (ACTING.has(word) && !isThing && !isAboutReport(phrase))) return word;
  }
  if (isAboutReport(path) || READING.has(path.verb) || (endsInPlural && !isItem)) return undefined;
  // Some APIs put the verb first, as in `/delete/user/{id}`.
  const folders = segments.slice(0, -1).map(({ words, keys }) => `${words}${keys}`);
  return folders.find((verb) => verb === 'cron' || changes({ verb, rest: [] }));
}

/** "Restores the data" says what a call does, where "Restore point" may name a thing. */
function findDescribedVerb([opening = '', ...rest]: string[]): string | undefined {
  const verb = findBaseVerb(opening);
  return verb !== opening && !ANSWERING.has(verb) && changes({ verb, rest }) ? verb : undefined;
}

/** `readDescription` gives the first sentence of the text that follows its summary. */
export function findChangingVerb(
  phrases: Phrases,
  readDescription: () => string[],
): string | undefined {
  const { path, name, summary, segments, variant, isItem, hasItems } = phrases;
  if (changes(name)) return name.verb;
  // The verb may close a summary: "Account details get".
  const closing = !summary.verb || VAGUE.has(summary.verb) ? summary.rest.at(-1) : '';
  const isCalledRead = [name.verb, summary.verb, closing].some((verb) => READING.has(verb ?? ''));
  const first = path.verb || (path.rest[0] ?? '');
  if (FINAL.has(first) && listWords(path).length === 1 && !isItem) {
    const said = [...name.rest, ...summary.rest].map(singular);
    const isNoun = isChanging(first)
      ? said.some((word) => REPORTS.has(word))
      : hasItems || said.includes(first);
    if (!isNoun) return first;
  }
  if (changes(path) && !isCalledRead) return path.verb;
  // A read may "indicate whether" something holds.
  const makesAnswer = READING.has(name.verb) && ANSWERING.has(summary.verb);
  if (changes(summary) && !makesAnswer && !/^(?:whether|if)$/.test(summary.rest[0] ?? ''))
    return summary.verb;
  // A link from an email, such as `/verify/{token}`, is spent by following it.
  const onlyVerifies =
    path.verb === 'verify' && [name.verb, summary.verb].every((verb) => !verb || verb === 'verify');
  if (onlyVerifies && /(?:token|code|otp)$/.test(`${segments.at(-1)?.keys}`)) return path.verb;
  if (TAKING.has(first) && !isAboutReport(path)) return first;
  if (TAKING.has(variant[0] ?? '')) return variant[0];
  return isCalledRead
    ? undefined
    : (findLikelyVerb(phrases) ?? findDescribedVerb(readDescription()));
}
