// What the caller is told of a call that does not run.
import {
  type Caller,
  CapsmithError,
  type Context,
  type ErrorCode,
} from '../../runtime/core/index.js';
import { SITE_URL } from '../../runtime/http/index.js';
import { printApprovers } from './question.js';
import { type ApprovalRecord, PENDING } from './state.js';

const DECLINED =
  'the person did not confirm it, and declined. Do not try again unless they ask for it.';
const REPEAT =
  'Then make the same call again, with the same arguments. Only the person may approve it.';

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

function findLink(caller: Caller, { id }: ApprovalRecord): string | undefined {
  const site = SITE_URL.get(caller);
  return site && `${site}/approvals/${id}`;
}

/** Says where a person can answer. */
export function advise({ app }: Context, caller: Caller, record: ApprovalRecord): string {
  const link = findLink(caller, record);
  const page = link ?? `/approvals/${record.id} of a web server that shares this store`;
  if (record.question.approvers)
    return `${printApprovers(record.question)} Ask the person to have them open ${page} in a browser.`;
  return link
    ? `Ask the person to open ${link} in a browser, and to approve it there.`
    : `Ask the person to approve it with \`${app.name} mcp approvals\` on a terminal.`;
}

export function leavePending(
  context: Context,
  caller: Caller,
  record: ApprovalRecord,
  advice = advise(context, caller, record),
): CapsmithError {
  const expiresAt = new Date(record.expiresAt).toISOString();
  const details = { approvalId: record.id, approvalUrl: findLink(caller, record), expiresAt };
  return describeWait(record, `${advice} ${REPEAT}`).with({ details });
}
