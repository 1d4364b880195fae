// Asks the person through their MCP client. Nothing that a model writes is read as an answer.
import type { ClientCapabilities, ElicitRequestFormParams } from '@modelcontextprotocol/server';
import { CapsmithError, canonicalJson, isRecord, sha256 } from '../../runtime/core/index.js';
import {
  INVALID_PARAMS,
  JsonRpcError,
  type Outcome,
  type ToolRequest,
} from '../../runtime/mcp/index.js';
import type { Approvals } from './approvals.js';
import { advise, describeDecline, leavePending } from './errors.js';
import { printHourOffer, printQuestion } from './question.js';
import { type ApprovalRecord, QUESTION_KEY, type Question } from './state.js';

const DISMISSED =
  'The client gave no answer, so the person did not confirm it. Do not try again unless they ask for it. If they saw no question:';

/** A client that names no mode shows forms. */
export function showsForms({ elicitation }: ClientCapabilities = {}): boolean {
  return isRecord(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
}

function composeForm(appName: string, question: Question): ElicitRequestFormParams {
  const box = (title: string) => ({ type: 'boolean', title, default: false }) as const;
  const hour = question.undecided.length > 0 && { forAnHour: box(printHourOffer(question)) };
  return {
    message: printQuestion(appName, question),
    // A field that must be set, because some clients accept an empty form without showing it.
    requestedSchema: {
      type: 'object',
      properties: { confirm: box(`Run ${question.subject}`), ...hour },
      required: ['confirm'],
    },
  };
}

/** Ties an answer to its question. The client could forge it, but is trusted to ask anyway. */
const bind = ({ caller, name, input }: ToolRequest, parts: unknown[]): Promise<string> =>
  sha256(canonicalJson([caller.name, name, input, parts]));

/** Resolves to whether the record still waited. Rejects if the person has not said yes. */
async function takeAnswer(
  approvals: Approvals,
  { caller }: ToolRequest,
  record: ApprovalRecord,
  reply: unknown,
): Promise<boolean> {
  const { context } = approvals;
  const { action, content } = Object(reply);
  // A client that runs unattended may dismiss every question, so the approval then stays open.
  if (!reply || action === 'cancel')
    throw leavePending(context, caller, record, `${DISMISSED} ${advise(context, caller, record)}`);
  const isYes = action === 'accept' && content?.confirm === true;
  const answer = { isYes, forAnHour: content?.forAnHour === true, by: caller.name };
  const wasPending = await approvals.answerDirectly(record.id, answer);
  if (isYes) return wasPending;
  const error = describeDecline(record);
  context.refuse({ caller, surface: 'mcp', id: record.name }, error);
  throw error;
}

/** An older client answers within its call. A 2026 client is asked by a result, and answers anew. */
export async function askByForm(
  approvals: Approvals,
  request: ToolRequest,
  record: ApprovalRecord,
): Promise<Outcome | undefined> {
  const { app, config } = approvals.context;
  const form = composeForm(app.name, record.question);
  const timeout = config.MCP_CONFIRMATION_SECONDS * 1000;
  if (request.elicit) {
    const signal = AbortSignal.any([request.signal, request.stopping]);
    const reply = await request.elicit(form, { signal, timeout }).catch(() => undefined);
    return void (await takeAnswer(approvals, request, record, reply));
  }
  const parts = [record.id, `${Date.now() + timeout}`, await approvals.records.handOver(record)];
  const params = { ...form, mode: 'form' as const };
  return {
    resultType: 'input_required',
    inputRequests: { [QUESTION_KEY]: { method: 'elicitation/create', params } },
    requestState: [...parts, await bind(request, parts)].join('.'),
  };
}

/** Takes the answer that a 2026 request brings. Where this store lacks its record, the call asks again. */
export async function receiveAnswer(approvals: Approvals, request: ToolRequest): Promise<void> {
  const refuse = async (fault: string): Promise<never> => {
    const id = (await request.resolve().catch(() => undefined))?.call.id ?? request.name;
    const error = new CapsmithError('forbidden', `${id} was not run: its confirmation ${fault}.`);
    approvals.context.refuse({ caller: request.caller, surface: 'mcp', id }, error);
    throw new JsonRpcError(INVALID_PARAMS, error.message);
  };
  const [id = '', expiresAt, secret, binding] = `${request.requestState}`.split('.');
  if (binding !== (await bind(request, [id, expiresAt, secret])) || Date.now() > Number(expiresAt))
    return refuse(
      'has expired, or was given for another call or caller. Call it again to ask anew',
    );
  if (secret) await approvals.records.takeOver(secret).catch(() => {});
  const record = await approvals.findById(id);
  if (record?.caller !== request.caller.name || record.question.approvers) return;
  const reply = request.inputResponses?.[QUESTION_KEY];
  if (record.status !== 'pending' || !(await takeAnswer(approvals, request, record, reply)))
    return refuse('was used before. Check what that call did before asking anew');
}
