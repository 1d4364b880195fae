// What each imported operation does, judged from its words and its fields.

import { groupBy } from '../../runtime/core/collections.js';
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import type { CapabilitySettings } from '../manifest/format.js';
import { isChanging, standardiseVerb } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { singular, wordSet } from '../naming/words.js';
import { quote, quoteText, readClause } from './clause.js';
import { type Cause, KINDS } from './kinds.js';
import { findReasonToRead } from './post-reads.js';
import { findSecret } from './secrets.js';
import { findAlarms, findDanger, findProgram } from './writes.js';

export type Suggestion = Pick<CapabilitySettings, 'mutates' | 'reason'>;

export interface Effect {
  /** Each raises a flag. */
  causes: Cause[];
  /** Laxer settings that would fit it better. They hold only once a rule says them. */
  suggestion?: Suggestion;
}

const SIDE_EFFECT_OF_GET =
  /\b(?:(?:removes?|deletes?|pops?) (?:it|them|the \w+|an? \w+) (?:from|off) the (?:\w+ )?(?:queue|stack|inbox)|(?:is|are|be) (?:then )?(?:removed|deleted) (?:from the queue|(?:after|once) (?:being |it is |they are )?(?:read|retriev|fetch))|(?:and|also) (?:marks?|deletes?|removes?|locks?|claims?|resets?|clears?) (?:it|them)|(?:runs|triggers|fires|executes) (?:\w+ ){0,3}(?:cron|scheduled (?:tasks|jobs)))/i;
/** Few operations have any of these, which spares the others a closer look. */
const HINT_OF_SECRET = /secret|vault|passw|cred|kubec|key|code|connection|decrypt|reveal|unmask/i;
/** These say how a thing is reached, and not which. */
const MANNERS = wordSet('watch stream batch bulk multiple many all');

const findFlag = ({ kind }: Cause): string => KINDS[kind].flag;

function judgeGet(wording: Wording, action: string): Cause[] {
  const verb = wording.changingVerb ?? (isChanging(action) ? action : findProgram(wording));
  const change = verb
    ? quote('change', wording, verb)
    : quoteText('change', wording.texts, SIDE_EFFECT_OF_GET);
  const { path, operationId } = wording.operation;
  if (!change && !HINT_OF_SECRET.test(`${path} ${operationId} ${wording.texts[0]}`)) return [];
  const clause = readClause(wording);
  // Some APIs do everything by GET, so one that acts is judged as any write is.
  const causes = change ? [change, ...findAlarms(clause, action, true), findDanger(clause)] : [];
  return [...causes, findSecret(clause)].filter(
    (cause): cause is Cause => !!cause && cause.kind !== 'unrecognised',
  );
}

function judge(wording: Wording, action: string): Effect {
  const { method } = wording.operation;
  if (isReadMethod(method)) return { causes: judgeGet(wording, action) };
  const clause = readClause(wording);
  // A deletion is hidden, and whoever approves it has decided about it.
  const alarms = findAlarms(clause, action, false);
  if (method === 'DELETE' || alarms.length > 0) return { causes: alarms };
  // No manifest may make a read of one with these actions.
  const mayRead = method === 'POST' && !/^(?:replace|rename|enable|disable)$/.test(action);
  const reason = mayRead && findReasonToRead(clause);
  const cause = reason ? findSecret(clause) : findDanger(clause);
  if (cause) return { causes: [{ ...cause, ofWrite: !reason }] };
  return { causes: [], ...(reason && { suggestion: { mutates: false, reason } }) };
}

/**
 * What it does and to what, in terms that are equal for twins. A batch also does what its single
 * items would. A list and an item differ, since a list may hold only names.
 */
function describeTargets({ segments, variant, path }: Wording, action: string): string[] {
  const isSaid = [action, 'get', 'list', 'search'].includes(standardiseVerb(path.verb));
  const nouns = segments.map(({ words, keys }, index) => {
    const own = isSaid && index === segments.length - 1 ? path.rest : words;
    return (
      own
        .filter((word) => !MANNERS.has(word))
        .map(singular)
        .join('') + '*'.repeat(keys.length)
    );
  });
  const target = `${action.replace('replace', 'update')} ${variant} ${nouns.join('')}`;
  const isBatch =
    action !== 'get' && segments.some(({ words }) => words.some((word) => MANNERS.has(word)));
  return isBatch ? [target, `${target}*`] : [target];
}

/**
 * `action` is that of the operation's id, which an earlier document may have decided. Operations
 * that give or change the same thing share the strictest flags: a watch of secrets with their list,
 * and `POST /kilns/batch/archive` with the DELETE that archives one kiln.
 */
export function judgeEffects(operations: { wording: Wording; action: string }[]): Effect[] {
  const judged = operations.map(({ wording, action }) => {
    const { method, path } = wording.operation;
    const effect = judge(wording, action);
    const acts = isReadMethod(method) ? effect.causes[0]?.kind === 'change' : !effect.suggestion;
    const shared = effect.causes.map((cause) => ({
      ...cause,
      evidence: `its path and action are like those of ${method} ${path}, where ${cause.evidence}`,
    }));
    if (method === 'DELETE')
      shared.unshift({ kind: 'deletion', evidence: `it does the same as ${method} ${path}` });
    return { method, effect, shared, targets: describeTargets(wording, acts ? action : 'get') };
  });
  const byTarget = groupBy(judged, ({ targets }) => targets[0]);
  return judged.map(({ method, effect, targets }) => {
    const twins = /^(?:DELETE|HEAD|OPTIONS)$/.test(method)
      ? []
      : targets.flatMap((each) => byTarget.get(each) ?? []);
    const causes = [...effect.causes];
    for (const cause of twins.flatMap(({ shared }) => shared))
      if (cause.kind !== 'change' && !causes.map(findFlag).includes(findFlag(cause)))
        causes.push(cause);
    return { ...effect, causes };
  });
}
