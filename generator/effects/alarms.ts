// Words that raise a flag wherever they stand in an operation's name. This errs on the safe side,
// and only a rule in the manifest calls an alarm off, so that no upgrade lowers an app's flags.

import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { changingVerbOfRead, WEAK } from '../naming/effect.js';
import { baseVerb, DANGEROUS, DELETING, isChanging, READING } from '../naming/verbs.js';
import { openingVerbs, type Phrase, saysRead, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { type Cause, type Kind, namedBy } from './kinds.js';

/** Whoever can send one of these can do anything. */
const PROGRAMS = wordSet('sql script command cmd shell cypher graphql sparql');
/** Through one of these, a caller reaches whatever runs in a container or on a machine. */
const GATEWAYS = wordSet('attach portforward proxy');
const MACHINES = wordSet('container pod node');
const RUNNING = wordSet('run send invoke submit dispatch');
const DELETION = /^(?:deletes|deletions?|removals?|erasures?|purges)$/;
/** A warning of lost data: "erases all existing data", "its issues will be deleted". */
const LOSS =
  /\b(?:delet|eras|destroy|wip|remov)(?:es|s|ing|e) (?:all|data)\b|\bfactory[ _-]?reset|\bwill be (?:permanently )?(?:deleted|erased|destroyed|wiped|lost)\b/i;
const MAX_WARNING_LENGTH = 400;
/** These lose only what the call itself replaces. */
const EDITS = wordSet('create add update replace set upsert upload');
const DELETING_IN_OTHER_SCRIPTS = /削除|删除|刪除|삭제|удал/i;

const allWords = ({ verb, rest }: Phrase): string[] => (verb ? [verb, ...rest] : rest);

/** Both verbs of "Add or remove members". A summary that opens with none may have it anywhere. */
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
function hintOfDeleting({ leaf, operation }: Wording, action: string): string | undefined {
  const { path, summary = '', description = '' } = operation;
  const warned = EDITS.has(action) || READING.has(action) ? [] : [path, summary, description];
  for (const text of warned) {
    const warning = LOSS.exec(text.slice(0, MAX_WARNING_LENGTH));
    if (warning) return warning[0];
  }
  return (
    leaf.rest.find((word) => DELETION.test(word)) ??
    DELETING_IN_OTHER_SCRIPTS.exec(summary)?.[0] ??
    [summary, description]
      .flatMap(openingVerbs)
      .find((verb) => verb !== 'remove' && DELETING.has(verb) && !WEAK.has(verb))
  );
}

const opensGateway = ({ route: { segments } }: Wording, action: string): boolean =>
  segments.some(({ words }, index) => {
    const isInMachine =
      MACHINES.has(singular(segments[index - 1]?.words.at(-1) ?? '')) &&
      segments[index - 1]?.keys.length;
    return GATEWAYS.has(words.join('')) && (isInMachine || action === 'connect');
  });

function runsProgram(wording: Wording, action: string): boolean {
  const { operation, route, leaf, named, told } = wording;
  const last = allWords(leaf).join();
  if (last === 'eval' || opensGateway(wording, action)) return true;
  if ([named, told].some(({ verb = '', rest }) => RUNNING.has(verb) && namesProgram(rest)))
    return true;
  if (isReadMethod(operation.method))
    return leaf.rest.join() === 'sql' && !saysRead(told) && !saysRead(named);
  if (RUNNING.has(last) && namesProgram(route.segments.at(-2)?.words ?? [])) return true;
  return (
    operation.method !== 'DELETE' && (namesProgram(allWords(leaf)) || namesProgram(named.rest))
  );
}

function alarmingWords({ route, leaf, named, told }: Wording, readVerb?: string): string[] {
  const isStrong = (word: string): boolean => !WEAK.has(word);
  if (readVerb !== undefined)
    return [readVerb, ...allWords(leaf).filter(isStrong), ...toldVerbs(told)];
  return [
    ...route.segments.slice(0, -1).flatMap(({ words }) => words.filter(isStrong)),
    ...allWords(leaf),
    ...route.variant,
    ...allWords(named),
    ...toldVerbs(told),
  ];
}

const kindOf = (verb: string): Kind =>
  verb.startsWith('exec') ? 'code' : verb === 'impersonate' ? 'access' : 'outage';

/** `action` is that of the operation's id, which an earlier document may have decided. */
export function alarmsOf(wording: Wording, action: string): Cause[] {
  const isRead = isReadMethod(wording.operation.method);
  const isProgram = runsProgram(wording, action);
  const readVerb = isRead ? (changingVerbOfRead(wording) ?? '') : undefined;
  if (isRead && !isProgram && !readVerb && !isChanging(action)) return [];

  const words = [action, ...alarmingWords(wording, readVerb)];
  const deleting = words.find((word) => DELETING.has(word));
  const hint = deleting || isRead ? undefined : hintOfDeleting(wording, action);
  const dangerous = words.find((word) => DANGEROUS.has(word));
  const causes: Cause[] = [];
  if (isRead) causes.push(namedBy('change', readVerb || allWords(wording.leaf).join(' ')));
  if (deleting) causes.push(namedBy('deletion', deleting));
  if (hint) causes.push({ kind: 'deletion', evidence: `the document says "${hint}"` });
  if (dangerous) causes.push(namedBy(kindOf(dangerous), dangerous));
  else if (isProgram)
    causes.push({ kind: 'code', evidence: 'its name speaks of a program or a way into one' });
  return causes;
}
