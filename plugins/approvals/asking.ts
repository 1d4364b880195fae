// Brings a question to a person, in the best way that each surface has. A function that resolves to
// nothing has got an answer, and the call is then made again.
import type { CommandRun } from '../../runtime/cli/index.js';
import { type Caller, CapsmithError, once, sleep } from '../../runtime/core/index.js';
import { SITE_URL } from '../../runtime/http/index.js';
import type { Outcome, ToolRequest } from '../../runtime/mcp/index.js';
import type { Approvals } from './approvals.js';
import * as elicitation from './elicitation.js';
import { describeWait } from './errors.js';
import { printApprovers, printQuestion } from './question.js';
import { type ApprovalRecord, QUESTION_KEY } from './state.js';

const POLL_MS = 250;
const REPEAT =
  'Then make the same call again, with the same arguments. Only the person may approve it.';
const DISMISSED =
  'The client gave no answer, so the person did not confirm it. Do not try again unless they ask for it. If they saw no question:';
const USED = 'was used before. Check what that call did before asking anew';

const isDismissed = (reply: unknown): boolean => !reply || Object(reply).action === 'cancel';

function findLink(caller: Caller, { id }: ApprovalRecord): string | undefined {
  const site = SITE_URL.get(caller);
  return site && `${site}/approvals/${id}`;
}

export class Asking {
  readonly #approvals: Approvals;
  readonly #appName: string;
  readonly #waitMs: number;
  /** The ids that a call is waiting on. A second call for one does not wait. */
  readonly #awaited = new Set<string>();
  readonly #loopback = once(
    async () => new (await import('./node/loopback.js')).LoopbackPage(this.#approvals),
  );

  constructor(approvals: Approvals, waitSeconds: number) {
    this.#approvals = approvals;
    this.#appName = approvals.context.app.name;
    this.#waitMs = waitSeconds * 1000;
  }

  async askClient(
    request: ToolRequest,
    record: ApprovalRecord,
    startedAt: number,
  ): Promise<Outcome | undefined> {
    const approvals = this.#approvals;
    if (record.question.approvers || !elicitation.showsForms(request.clientCapabilities))
      return this.#askElsewhere(request, record, record.openedAt < startedAt);
    const timeout = approvals.context.config.MCP_CONFIRMATION_SECONDS * 1000;
    if (!request.elicit) return elicitation.askByResult(approvals, request, record, timeout);
    const form = elicitation.composeForm(this.#appName, record.question);
    const signal = AbortSignal.any([request.signal, request.stopping]);
    const reply = await request.elicit(form, { signal, timeout }).catch(() => undefined);
    await this.#takeReply(request, record, reply);
    return undefined;
  }

  /** Takes the answer that a 2026 request brings. */
  async receiveAnswer(request: ToolRequest): Promise<void> {
    const record = await elicitation.findAnswered(this.#approvals, request);
    const reply = request.inputResponses?.[QUESTION_KEY];
    if (record && !(record.status === 'pending' && (await this.#takeReply(request, record, reply))))
      throw await elicitation.refuseAnswer(this.#approvals, request, USED);
  }

  async askOnTerminal(run: CommandRun, record?: ApprovalRecord): Promise<undefined> {
    const { ask, call, path, warning, yesFlag } = run;
    const done = record?.writeNote ?? '';
    if (!record || (!ask && !record.question.isByPolicy)) {
      const danger = warning || 'high risk with these arguments';
      const start = `"${path}" is ${danger}, so ${done ? 'it has stopped' : 'nothing was done'}.`;
      const message = `${start} To run it, add ${yesFlag}.\n${done}`;
      throw new CapsmithError('confirmation_required', message.trim());
    }
    if (!ask || record.question.approvers) throw this.leavePending(call.caller, record);
    const isYes = await ask(`${printQuestion(this.#appName, record.question)}\nRun it?`);
    await this.#approvals.answerDirectly(record.id, { isYes, by: call.caller.name });
    if (!isYes) throw new CapsmithError('cancelled', done || 'Nothing was done.');
    return undefined;
  }

  /** The error that tells the caller where a person can answer. */
  leavePending(
    caller: Caller,
    record: ApprovalRecord,
    advice = this.#advise(caller, record),
  ): CapsmithError {
    const expiresAt = new Date(record.expiresAt).toISOString();
    const details = { approvalId: record.id, approvalUrl: findLink(caller, record), expiresAt };
    return describeWait(record, `${advice} ${REPEAT}`).with({ details });
  }

  #advise(caller: Caller, record: ApprovalRecord): string {
    const link = findLink(caller, record);
    const page = link ?? `/approvals/${record.id} of a web server that shares this store`;
    if (record.question.approvers)
      return `${printApprovers(record.question)} Ask the person to have them open ${page} in a browser.`;
    return link
      ? `Ask the person to open ${link} in a browser, and to approve it there.`
      : `Ask the person to approve it with \`${this.#appName} mcp approvals\` on a terminal.`;
  }

  /** A client that runs unattended may dismiss every question, so the approval then stays open. */
  #takeReply(request: ToolRequest, record: ApprovalRecord, reply: unknown): Promise<boolean> {
    if (!isDismissed(reply)) return elicitation.takeAnswer(this.#approvals, request, record, reply);
    const { caller } = request;
    throw this.leavePending(caller, record, `${DISMISSED} ${this.#advise(caller, record)}`);
  }

  async #askElsewhere(
    request: ToolRequest,
    record: ApprovalRecord,
    isRepeat: boolean,
  ): Promise<undefined> {
    const { caller, transport, onProgress, signal, stopping } = request;
    const { id, question } = record;
    const isShown =
      transport === 'stdio' && !question.approvers && (await (await this.#loopback()).show(id));
    const advice = isShown
      ? `Ask the person to approve it on the page that has opened in their browser, or with \`${this.#appName} mcp approvals\` on a terminal.`
      : this.#advise(caller, record);
    // A script has counted its calls as progress, and each report must be above the last.
    onProgress?.({ progress: Date.now(), message: advice });
    // Waiting is of use only if the person may know of the question by now.
    const mayKnow = isShown || isRepeat || (onProgress && !question.approvers);
    let isPending = true;
    if (mayKnow && !this.#awaited.has(id)) {
      this.#awaited.add(id);
      const end = Date.now() + this.#waitMs;
      while (isPending && Date.now() < end && !signal.aborted && !stopping.aborted) {
        await sleep(POLL_MS);
        isPending = (await this.#approvals.findById(id))?.status === 'pending';
      }
      this.#awaited.delete(id);
    }
    if (isPending || signal.aborted) throw this.leavePending(caller, record, advice);
    return undefined;
  }
}
