// Whether a call runs or waits for a person. This is the one place that decides it.
import type { Call, Caller, Interceptor, RoutedCall, Verdict } from '../call.js';
import { CapsmithError } from '../error.js';
import { Hook, StateKey } from '../keys.js';
import { isHighRisk } from './risk.js';

export interface Judge {
  /** `byFlags` is the verdict that the capability's flags give. It throws to refuse the call. */
  decide(call: RoutedCall, byFlags: Verdict): Promise<Verdict>;
  /** Counts a decided call towards its limit, which may change the verdict. */
  count: Interceptor;
  /** The ids that a caller may never use. Callers with the same rights get the same set. */
  listBarred(caller: Caller): Promise<ReadonlySet<string>>;
  mayApprove(caller: Caller, approvers: string[][]): Promise<boolean>;
}

/** What a call would do to a record, as its caller may see it. */
export interface Preview {
  /** The record's title or name. */
  title?: string;
  /** Why the changes cannot be told, in our own words. */
  warning?: string;
  changes: { path: string; old: unknown; new: unknown }[];
}

/** An app has at most one. Without it, the flags alone decide. */
export const JUDGE = new Hook<Judge>();
/** Asked from the `approve` stage, for a question that a person can judge. */
export const PREVIEWS = new Hook<(call: RoutedCall) => Promise<Preview | undefined>>();

const CHECK_ONLY = new StateKey<true>('check only');
const RUN: Verdict = {};
const UNDECIDED: Verdict = {
  waits: 'undecided',
  reason: 'It changes data, and nobody has yet allowed agents to run it unasked.',
};

/** The CLI and service methods act for whoever holds the app's own credentials. */
export function isForAgent(call: Pick<RoutedCall, 'parent' | 'surface'>): boolean {
  return call.parent ? isForAgent(call.parent) : !['cli', 'service'].includes(call.surface);
}

function judgeByFlags(call: RoutedCall): Verdict {
  const { risk, destructive, mutates, imported, riskReason } = call.capability;
  if (risk === 'high')
    return { waits: 'risk', reason: `It is high risk. ${riskReason ?? ''}`.trim() };
  if (isHighRisk(call)) {
    const wish = mutates ? 'deletion' : 'secrets';
    return {
      waits: 'risk',
      reason: `It is high risk with these arguments, which ask for ${wish}.`,
    };
  }
  if (destructive && call.cautious) return { waits: 'risk', reason: 'It is destructive.' };
  return imported && mutates && isForAgent(call) ? UNDECIDED : RUN;
}

/** Comes after validation, so that nobody is asked about a call that would be refused anyway. */
export function decide(judge: Judge | undefined): Interceptor {
  return (next) => async (call) => {
    call.record.call = call;
    const byFlags = judgeByFlags(call);
    // A reader is refused a read that is always high risk, so asking must not give them this one.
    if (byFlags.waits && call.caller.access === 'read')
      throw new CapsmithError('forbidden', `${call.id} is refused to a reader. ${byFlags.reason}`);
    call.record.verdict = judge ? await judge.decide(call, byFlags) : byFlags;
    return await next(call);
  };
}

/** Whether the call still needs a person's answer. */
export function isWaiting({ record, caller, confirmed, cautious, dryRun }: RoutedCall): boolean {
  const { waits } = record.verdict ?? RUN;
  if (!waits || record.approval || dryRun) return false;
  return waits === 'policy' || !(confirmed || (caller.access === 'high' && !cautious));
}

/** Its error always means that nothing ran, so the same call may be made again. */
export const requireAnswer: Interceptor = (next) => (call) => {
  if (!isWaiting(CHECK_ONLY.get(call) ? { ...call, dryRun: false } : call)) return next(call);
  const message = `${call.id} was not run, because it waits for a person. ${call.record.verdict?.reason}`;
  return Promise.reject(new CapsmithError('confirmation_required', message));
};

/** A dry run of `call` that also fails where the real call would wait for a person. */
export const asCheck = (call: Call): Call => CHECK_ONLY.with({ ...call, dryRun: true }, true);
