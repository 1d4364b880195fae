// The router's step, for a call that waits and for a dry run that a script lists.
import type { Approval, RoutedCall } from '../../runtime/core/index.js';
import { type Approvals, isSameQuestion, type Slot } from './approvals.js';
import { composeQuestion, describeStep } from './question.js';
import { ATTEMPT, type Attempt, type Step } from './state.js';

/** Sets the call's approval if it has one. Rejects if it has opened a question instead. */
export async function approve(approvals: Approvals, call: RoutedCall): Promise<void> {
  // A built-in tool makes its call in its caller's attempt. A handler, which cannot be repeated, does not.
  const attempt = ATTEMPT.get(call) ?? (call.parent?.builtIn && ATTEMPT.get(call.parent));
  if (call.dryRun) return void attempt?.findApproval?.(await describeStep(approvals.context, call));
  const earlier = attempt?.read?.id === call.id ? attempt.read.approval : undefined;
  const approval = earlier ?? (await findApproval(approvals, call, attempt));
  if (approval && attempt && !call.capability.mutates) attempt.read = { id: call.id, approval };
  call.record.approval = approval;
}

async function findApproval(
  approvals: Approvals,
  call: RoutedCall,
  attempt?: Attempt,
): Promise<Approval | undefined> {
  const { waits } = call.record.verdict ?? {};
  const isAsked = attempt && (waits === 'policy' || !attempt.onlyPolicy);
  const slot = isAsked && !attempt.findApproval ? await approvals.findSlot(call) : undefined;
  const hour = waits === 'undecided' ? await approvals.findHour(call) : undefined;
  if (hour?.by) {
    // The call's own approval ends too, so that it cannot run the call again after the hour.
    if (slot?.record) await approvals.close(slot.record);
    return { covers: 'hour', by: hour.by };
  }
  if (!isAsked) return undefined;
  const step = await describeStep(approvals.context, call);
  return slot ? useOrOpen(approvals, slot, step) : attempt.findApproval?.(step);
}

async function useOrOpen(approvals: Approvals, slot: Slot, step: Step): Promise<Approval> {
  const { record } = slot;
  const question = await composeQuestion(approvals.context, [step], []);
  const content = { question, covers: [{ before: step.before }] };
  if (record?.status === 'approved' && record.by) {
    if (!isSameQuestion(record, content))
      question.notes.push('It was approved before, but things have changed since.');
    else if (await approvals.close(record)) return { covers: 'call', by: record.by };
  }
  throw await approvals.open(slot, content);
}
