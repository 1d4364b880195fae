// Operations that only mention an alarming word: a purge is stopped, a chat command is registered.
import { DANGEROUS, DELETING } from '../naming/verbs.js';
import { openingVerbs, type Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { deedOf, joinedVerbs, openingOf, plainName } from './deed.js';

const STOPPING = wordSet('stop cancel abort pause');
const DEFINING = wordSet('register create add update edit patch set');
const STILL_LOSES = /will be (?:\w+ )?(?:deleted|lost|erased)|\band (?:delete|remove|purge)/i;
const CHAT_COMMAND = /\b(?:slash|chat|bot|application)[ _-]?commands?\b/i;
const MACHINE = /device|host|machine|server|instance|node|agent|container|session|terminal/i;

const isAlarming = (word: string): boolean =>
  DELETING.has(word) || DANGEROUS.has(word) || word === 'deletion';

function callsOff({ route, leaf, named, told }: Wording): boolean {
  const last = route.segments.at(-1)?.words ?? [];
  const verb = told.verb ?? named.verb ?? leaf.verb ?? '';
  const verbs = [verb, ...[told.rest, named.rest, last].flatMap(joinedVerbs)];
  if (!verbs.every((each) => STOPPING.has(each))) return false;
  // The process is what is stopped. In `/jobs/{id}/kill`, "Stop a job", the word is the deed.
  const stopped = [...told.rest, ...(STOPPING.has(named.verb ?? '') ? named.rest : [])];
  if (last.some((word) => STOPPING.has(word)))
    stopped.push(...last, ...(route.segments.at(-2)?.words ?? []));
  return stopped.map(singular).some(isAlarming);
}

function definesCommand(wording: Wording): boolean {
  const { operation, route, named } = wording;
  const words = [...route.segments.flatMap((segment) => segment.words), ...named.rest];
  if (words.some(isAlarming) || MACHINE.test(operation.path)) return false;
  if (!words.map(singular).includes('command')) return false;
  const { verbs } = deedOf(wording);
  if (verbs.length === 0 || !verbs.every((verb) => DEFINING.has(verb))) return false;
  const names = operation.requestFields().map(({ name }) => plainName(name));
  if (names.some((name) => /^(?:script|shell|cmd)$/.test(name))) return false;
  const isDefinition =
    names.includes('trigger') || (names.includes('description') && !names.includes('command'));
  return isDefinition || CHAT_COMMAND.test(`${operation.path} ${openingOf(wording)}`);
}

/** Why the alarm is false, as a rule would say it. */
export function reasonToDismiss(wording: Wording): string | undefined {
  const reason = callsOff(wording)
    ? 'It only calls off something that is under way.'
    : definesCommand(wording) && 'It only defines a command, and runs nothing.';
  if (!reason || STILL_LOSES.test(openingOf(wording))) return undefined;
  return openingVerbs(wording.operation.description).some(isAlarming) ? undefined : reason;
}
