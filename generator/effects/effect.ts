// What each imported operation does, judged from its words and its fields.

import { isReadMethod } from '../../runtime/core/http-syntax.js';
import type { CapabilitySettings } from '../manifest/format.js';
import { isChanging, standardiseVerb } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { quote, quoteText, readClause } from './clause.js';
import { type Cause, KINDS } from './kinds.js';
import { findReasonToRead } from './post-reads.js';
import { findSecret } from './secrets.js';
import { DANGEROUS_VERBS, EDITING } from './signs.js';
import { findAlarms, findDanger, findProgram } from './writes.js';

export type Suggestion = Pick<CapabilitySettings, 'mutates' | 'reason'>;

export interface Effect {
  /** Each raises a flag. */
  causes: Cause[];
  /** Laxer settings that would fit it better. They hold only once a rule says them. */
  suggestion?: Suggestion;
}

const SIDE_EFFECT_OF_GET =
  /\b(?:(?:removes?|deletes?|pops?) (?:it|them|the \w+|an? \w+) (?:from|off) the (?:\w+ )?(?:queue|stack|inbox)|(?:is|are|be) (?:then )?(?:removed|deleted) (?:from the queue|(?:after|once) (?:being |it is |they are )?(?:read|retriev|fetch))|(?:and|also) (?:marks?|deletes?|removes?|locks?|claims?|resets?|clears?) (?:it|them)|(?:runs|triggers|fires|executes) (?:\w+ ){0,3}(?:cron|scheduled (?:tasks|jobs)))/;
/** Few operations have any of these, which spares the others a closer look. */
const HINT_OF_SECRET =
  /secret|vault|passw|cred|kubec|key|code|connection|decrypt|reveal|unmask|raw|dump|backup|snapshot/i;
/** These say how a thing is reached, and not which. */
const MANNERS = wordSet('watch stream batch bulk multiple many all');

const findFlag = ({ kind }: Cause): string => KINDS[kind].flag;

function judgeGet(wording: Wording, action: string): Cause[] {
  const verb = wording.changingVerb ?? (isChanging(action) ? action : findProgram(wording));
  const change = verb
    ? quote('change', wording, verb)
    : quoteText('change', wording.text, SIDE_EFFECT_OF_GET);
  const { path, operationId } = wording.operation;
  if (!change && !HINT_OF_SECRET.test(`${path} ${operationId} ${wording.texts[0]}`)) return [];
  const clause = readClause(wording);
  // Some APIs do everything by GET, so one that acts is judged as any write is.
  const causes = change ? [change, ...findAlarms(clause, action), findDanger(clause)] : [];
  return [...causes, findSecret(clause)].filter(
    (cause): cause is Cause => !!cause && cause.kind !== 'unrecognised',
  );
}

function judge(wording: Wording, action: string): Effect {
  const { method } = wording.operation;
  if (isReadMethod(method)) return { causes: judgeGet(wording, action) };
  const clause = readClause(wording);
  // A deletion is hidden, and whoever approves it has decided about it.
  const alarms = findAlarms(clause, action);
  if (method === 'DELETE' || alarms.length > 0) return { causes: alarms };
  // No manifest may make a read of one with these actions.
  const mayRead = method === 'POST' && !/^(?:replace|rename|enable|disable)$/.test(action);
  const reason = mayRead && findReasonToRead(clause);
  const cause = reason ? findSecret(clause) : findDanger(clause);
  if (cause) return { causes: [{ ...cause, ofWrite: !reason }] };
  return { causes: [], ...(reason && { suggestion: { mutates: false, reason } }) };
}

/** Equal for twins. A list and an item differ, since a list may hold only names. */
function describeTarget({ segments, variant, path }: Wording, action: string): string {
  const isSaid = [action, 'get', 'list', 'search'].includes(standardiseVerb(path.verb));
  let target = `${action.replace('replace', 'update')} ${variant.join()} `;
  for (const segment of segments) {
    const words = isSaid && segment === segments.at(-1) ? path.rest : segment.words;
    for (const word of words) if (!MANNERS.has(word)) target += singular(word);
    target += '*'.repeat(segment.keys.length);
  }
  return target;
}

/** The causes that an operation passes on to its twins. */
function listShared(wording: Wording, { causes }: Effect): Cause[] {
  const { method, path } = wording.operation;
  // `POST /pulls/{id}/update`, summed up as "Merge the base", is no twin of a pull's update.
  const { verb, rest } = wording.path;
  const isOtherCall = EDITING.has(verb) && !rest[0] && DANGEROUS_VERBS.has(wording.summary.verb);
  const shared = causes
    .filter(({ kind }) => kind !== 'change' && !isOtherCall)
    .map((cause) => ({
      ...cause,
      evidence: `its path and action are like those of ${method} ${path}, where ${cause.evidence}`,
    }));
  if (method === 'DELETE')
    shared.unshift({ kind: 'deletion', evidence: `it does the same as ${method} ${path}` });
  return shared;
}

/**
 * `action` is that of the operation's id, which an earlier document may have decided. Operations
 * that give or change the same thing share the strictest flags: a watch of secrets with their list,
 * and `POST /kilns/batch/archive` with the DELETE that archives one kiln.
 */
export function judgeEffects(operations: { wording: Wording; action: string }[]): Effect[] {
  const byTarget = new Map<string, Cause[]>();
  const judged = operations.map(({ wording, action }) => {
    const effect = judge(wording, action);
    const isRead = isReadMethod(wording.operation.method);
    const acts = isRead ? effect.causes[0]?.kind === 'change' : !effect.suggestion;
    const target = describeTarget(wording, acts ? action : 'get');
    const shared = listShared(wording, effect);
    if (shared[0]) byTarget.set(target, (byTarget.get(target) ?? []).concat(shared));
    return { wording, effect, target };
  });
  return judged.map(({ wording: { operation, segments }, effect, target }) => {
    if (/^(?:DELETE|HEAD|OPTIONS)$/.test(operation.method)) return effect;
    // A batch also does what its single items would.
    const isBatch = segments.some(({ words }) => words.some((word) => MANNERS.has(word)));
    const ofItems = isBatch && !target.startsWith('get ') ? byTarget.get(`${target}*`) : [];
    for (const cause of [...(byTarget.get(target) ?? []), ...(ofItems ?? [])])
      if (!effect.causes.some((own) => findFlag(own) === findFlag(cause)))
        effect.causes.push(cause);
    return effect;
  });
}
