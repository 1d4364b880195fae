// Brings a question to a person, in the best way that each surface has.
import type { CommandRun } from '../../runtime/cli/index.js';
import type { Caller } from '../../runtime/core/index.js';
import { CapsmithError, once, sleep } from '../../runtime/core/index.js';
import { SITE_URL } from '../../runtime/http/index.js';
import type { Outcome, ToolRequest } from '../../runtime/mcp/index.js';
import { type Approvals, describeWait } from './approvals.js';
import {
  askByResult,
  composeForm,
  findAnswered,
  refuseAnswer,
  showsForms,
  takeAnswer,
} from './elicitation.js';
import { printQuestion } from './question.js';
import { type ApprovalRecord, QUESTION_KEY } from './state.js';

const POLL_MS = 250;
const REPEAT =
  'Then make the same call again, with the same arguments. Only the person may approve it.';

const isDismissed = (reply: unknown): boolean =>
  reply === undefined || Object(reply).action === 'cancel';

/** Each method that takes a record resolves to nothing once the call should be made again. */
export class Asking {
  readonly #approvals: Approvals;
  readonly #waitSeconds: number;
  /** The ids that a call is waiting on. A second call for one does not wait. */
  readonly #awaited = new Set<string>();
  readonly #loopback = once(
    async () => new (await import('./node/loopback.js')).LoopbackPage(this.#approvals),
  );

  constructor(approvals: Approvals, waitSeconds: number) {
    this.#approvals = approvals;
    this.#waitSeconds = waitSeconds;
  }

  async askClient(
    request: ToolRequest,
    record: ApprovalRecord,
    isRepeat: boolean,
  ): Promise<Outcome | undefined> {
    if (record.question.approvers || !showsForms(request.clientCapabilities))
      return this.#askElsewhere(request, record, isRepeat);
    const seconds = this.#approvals.context.config.MCP_CONFIRMATION_SECONDS;
    if (!request.elicit) return askByResult(this.#approvals, request, record, seconds);
    const form = composeForm(this.#approvals.context.app.name, record);
    const signal = AbortSignal.any([request.signal, request.stopping]);
    const reply = await request
      .elicit(form, { signal, timeout: seconds * 1000 })
      .catch(() => undefined);
    if (isDismissed(reply)) throw this.#describeDismissal(request, record);
    await takeAnswer(this.#approvals, request, record, reply);
    return undefined;
  }

  /** Takes the answer that a 2026 request brings. */
  async receiveAnswer(request: ToolRequest): Promise<void> {
    const record = await findAnswered(this.#approvals, request);
    const reply = request.inputResponses?.[QUESTION_KEY];
    if (record?.status === 'pending' && isDismissed(reply))
      throw this.#describeDismissal(request, record);
    if (record && !(await takeAnswer(this.#approvals, request, record, reply)))
      throw await refuseAnswer(
        this.#approvals,
        request,
        'was used before. Check what that call did before asking anew',
      );
  }

  async askOnTerminal(
    { ask, call, path, warning, yesFlag }: CommandRun,
    record?: ApprovalRecord,
  ): Promise<undefined> {
    if (!record || (!ask && !record.question.isByPolicy)) {
      const lines = [
        `"${path}" is ${warning || 'high risk with these arguments'}, so ${record?.writeNote ? 'it has stopped' : 'nothing was done'}. To run it, add ${yesFlag}.`,
        record?.writeNote,
      ];
      throw new CapsmithError('confirmation_required', lines.filter(Boolean).join('\n'));
    }
    if (!ask || record.question.approvers) throw this.leavePending(call.caller, record);
    const isYes = await ask(
      `${printQuestion(this.#approvals.context.app.name, record.question)}\nRun it?`,
    );
    const answered = await this.#approvals.answer(record.id, { isYes, by: call.caller.name });
    if (isYes) return undefined;
    if (answered) await this.#approvals.close(answered, answered.writeNote && answered.journal);
    throw new CapsmithError('cancelled', record.writeNote || 'Nothing was done.');
  }

  /** The error that tells the caller where a person can answer. */
  leavePending(
    caller: Caller,
    record: ApprovalRecord,
    advice = `${this.#advise(caller, record)} ${REPEAT}`,
  ): CapsmithError {
    const details = {
      approvalId: record.id,
      approvalUrl: findLink(caller, record),
      expiresAt: new Date(record.expiresAt).toISOString(),
    };
    return describeWait(record, advice).with({ details });
  }

  #advise(caller: Caller, record: ApprovalRecord): string {
    const link = findLink(caller, record);
    const { approvers } = record.question;
    const names = approvers?.map((list) => list.join(' or ')).join(', and also ');
    if (names)
      return `Only someone else who is ${names} can approve it. Ask the person to send them to ${link ?? `/approvals/${record.id} on a web server of this app that shares its store`}`.concat(
        link ? ' (a web page).' : '.',
      );
    return link
      ? `Ask the person to open ${link} in a browser, and to approve it there.`
      : `Ask the person to run \`${this.#approvals.context.app.name} mcp approvals\` on a terminal, and to approve it there.`;
  }

  /** A client that runs unattended may dismiss every question, so the approval stays open. */
  #describeDismissal({ caller }: ToolRequest, record: ApprovalRecord): CapsmithError {
    const start =
      'The client gave no answer, so the person did not confirm it. Do not try again unless they ask for it. If they saw no question:';
    return this.leavePending(caller, record, `${start} ${this.#advise(caller, record)} ${REPEAT}`);
  }

  async #askElsewhere(
    request: ToolRequest,
    record: ApprovalRecord,
    isRepeat: boolean,
  ): Promise<undefined> {
    const { caller, transport, onProgress } = request;
    const isShown =
      transport === 'stdio' &&
      !record.question.approvers &&
      (await (await this.#loopback()).show(record));
    const advice = isShown
      ? `Ask the person to approve it on the page that has opened in their browser, or with \`${this.#approvals.context.app.name} mcp approvals\` on a terminal.`
      : this.#advise(caller, record);
    // A script has counted its calls as progress, and each report must be above the last.
    onProgress?.({ progress: Date.now(), message: advice });
    // Waiting is of use only if the person may know of the question by now.
    if ((isShown || isRepeat || onProgress) && (await this.#waitForAnswer(request, record)))
      return undefined;
    throw this.leavePending(caller, record, `${advice} ${REPEAT}`);
  }

  async #waitForAnswer(
    { signal, stopping }: ToolRequest,
    { id }: ApprovalRecord,
  ): Promise<boolean> {
    if (this.#awaited.has(id)) return false;
    this.#awaited.add(id);
    const end = Date.now() + this.#waitSeconds * 1000;
    let isPending = true;
    while (isPending && Date.now() < end && !signal.aborted && !stopping.aborted) {
      await sleep(POLL_MS);
      isPending = (await this.#approvals.findById(id))?.status === 'pending';
    }
    this.#awaited.delete(id);
    return !isPending && !signal.aborted;
  }
}

function findLink(caller: Caller, { id }: ApprovalRecord): string | undefined {
  const site = SITE_URL.get(caller);
  return site && `${site}/approvals/${id}`;
}
