// What the caller is told of a call that does not run.
import { CapsmithError, type ErrorCode } from '../../runtime/core/index.js';
import { type ApprovalRecord, PENDING } from './state.js';

const DECLINED =
  'the person did not confirm it, and declined. Do not try again unless they ask for it.';

/** `reason` follows "was not run:". */
export function describeRefusal(
  code: ErrorCode,
  record: ApprovalRecord,
  reason: string,
): CapsmithError {
  const { name, writeNote } = record;
  if (!writeNote) return new CapsmithError(code, `${name} was not run: ${reason}`);
  const error = new CapsmithError(code, `${name} has stopped: ${reason}\n${writeNote}`);
  return error.with({ writeOutcome: 'unknown', writeNote });
}

export const describeDecline = (record: ApprovalRecord): CapsmithError =>
  describeRefusal('forbidden', record, DECLINED);

export function describeWait(record: ApprovalRecord, advice = ''): CapsmithError {
  const reasons = new Set(record.question.groups.flatMap((group) => group.reasons));
  const repeat = record.writeNote ? 'The same call will not make its earlier writes twice.' : '';
  const reason = ['it waits for a person.', ...reasons, advice, repeat].filter(Boolean).join(' ');
  return PENDING.set(describeRefusal('confirmation_required', record, reason), record);
}
