// What each imported operation does, judged from its words and its fields.
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import type { CapabilitySettings } from '../manifest/format.js';
import { findChangingVerb } from '../naming/changing-get.js';
import { isChanging } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { quote, quoteText, readClause } from './clause.js';
import { type Cause, KINDS } from './kinds.js';
import { findReasonToRead } from './post-reads.js';
import { findSecret, HINT_OF_SECRET } from './secrets.js';
import { shareCauses } from './twins.js';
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

const raisesRisk = ({ kind }: Cause): boolean => KINDS[kind].flag === 'risk';

function judgeGet(wording: Wording, action: string): Cause[] {
  const verb = findChangingVerb(wording) ?? (isChanging(action) ? action : findProgram(wording));
  const change = verb
    ? quote('change', wording, verb)
    : quoteText('change', wording, SIDE_EFFECT_OF_GET);
  if (!change && !HINT_OF_SECRET.test(wording.operation.path + wording.texts[0])) return [];
  const clause = readClause(wording);
  const causes = change ? [change, ...findAlarms(clause, action, verb)] : [];
  if (causes.some(raisesRisk)) return causes;
  // Some APIs do everything by GET, so one that acts is judged as any write is.
  const danger = change && findDanger({ ...clause, verbs: [verb ?? action, ...clause.verbs] });
  const cause = danger && danger.kind !== 'unrecognised' ? danger : findSecret(clause);
  return cause ? [...causes, cause] : causes;
}

function judge(wording: Wording, action: string): Effect {
  const { method } = wording.operation;
  if (isReadMethod(method)) return { causes: judgeGet(wording, action) };
  const clause = readClause(wording);
  const alarms = findAlarms(clause, action);
  // The method alone hides a DELETE, and whoever approves it has decided about it.
  if (method === 'DELETE') return { causes: alarms.filter(raisesRisk) };
  if (alarms.length > 0) return { causes: alarms };
  // No manifest may make a read of one with these actions.
  const mayRead = !/^(?:replace|rename|enable|disable)$/.test(action);
  const reason = mayRead && findReasonToRead(clause);
  if (reason) {
    const secret = findSecret(clause);
    return secret ? { causes: [secret] } : { causes: [], suggestion: { mutates: false, reason } };
  }
  const danger = findDanger(clause);
  return { causes: danger ? [{ ...danger, ofWrite: true }] : [] };
}

/** `action` is that of the operation's id, which an earlier document may have decided. */
export function judgeEffects(operations: { wording: Wording; action: string }[]): Effect[] {
  const effects = operations.map(({ wording, action }) => {
    const { causes, suggestion } = judge(wording, action);
    const isRead = isReadMethod(wording.operation.method)
      ? !causes.some(({ kind }) => kind === 'change')
      : suggestion !== undefined;
    return { wording, action, isRead, causes, suggestion };
  });
  shareCauses(effects);
  return effects;
}
