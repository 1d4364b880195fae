// Brings a question to a person, in the best way that each surface has. A function that resolves to
// nothing has got an answer, and the call is then made again.
import type { CommandRun } from '../../runtime/cli/index.js';
import { CapsmithError, once, sleep } from '../../runtime/core/index.js';
import type { Outcome, ToolRequest } from '../../runtime/mcp/index.js';
import type { Approvals } from './approvals.js';
import { askByForm, showsForms } from './elicitation.js';
import { advise, leavePending } from './errors.js';
import { printQuestion } from './question.js';
import type { ApprovalRecord } from './state.js';

const POLL_MS = 250;

export async function askOnTerminal(
  approvals: Approvals,
  { ask, call, path, warning, yesFlag }: CommandRun,
  record?: ApprovalRecord,
): Promise<undefined> {
  const done = record?.writeNote ?? '';
  if (!record || (!ask && !record.question.isByPolicy)) {
    const danger = warning || 'high risk with these arguments';
    const start = `"${path}" is ${danger}, so ${done ? 'it has stopped' : 'nothing was done'}.`;
    const message = `${start} To run it, add ${yesFlag}.\n${done}`;
    throw new CapsmithError('confirmation_required', message.trim());
  }
  if (!ask || record.question.approvers) throw leavePending(approvals.context, call.caller, record);
  const isYes = await ask(`${printQuestion(approvals.context.app.name, record.question)}\nRun it?`);
  await approvals.answerDirectly(record.id, { isYes, by: call.caller.name });
  if (!isYes) throw new CapsmithError('cancelled', done || 'Nothing was done.');
  return undefined;
}

/** The function asks in the client if it can, and else waits a little for a page or a terminal. */
export function createClientAsker(
  approvals: Approvals,
  waitMs: number,
): (
  request: ToolRequest,
  record: ApprovalRecord,
  isRepeat: boolean,
) => Promise<Outcome | undefined> {
  const { context } = approvals;
  /** The ids that a call is waiting on. A second call for one does not wait. */
  const awaited = new Set<string>();
  const loadOpener = once(async () => (await import('./node/loopback.js')).createOpener(approvals));

  return async (request, record, isRepeat) => {
    const { caller, transport, onProgress, signal, stopping, clientCapabilities } = request;
    const { id, question } = record;
    if (!question.approvers && showsForms(clientCapabilities))
      return askByForm(approvals, request, record);
    const isShown =
      transport === 'stdio' && !question.approvers && (await (await loadOpener())(id));
    const advice = isShown
      ? `Ask the person to approve it on the page that has opened in their browser, or with \`${context.app.name} mcp approvals\` on a terminal.`
      : advise(context, caller, record);
    // A script has counted its calls as progress, and each report must be above the last.
    onProgress?.({ progress: Date.now(), message: advice });
    // Waiting is of use only if the person may know of the question by now.
    const mayKnow = isShown || isRepeat || (onProgress && !question.approvers);
    let isPending = true;
    if (mayKnow && !awaited.has(id)) {
      awaited.add(id);
      const end = Date.now() + waitMs;
      while (isPending && Date.now() < end && !signal.aborted && !stopping.aborted) {
        await sleep(POLL_MS);
        isPending = (await approvals.findById(id))?.status === 'pending';
      }
      awaited.delete(id);
    }
    if (isPending || signal.aborted) throw leavePending(context, caller, record, advice);
    return undefined;
  };
}
