// Asks the person through their MCP client. Nothing that a model writes is read as an answer.
import type { ClientCapabilities, ElicitRequestFormParams } from '@modelcontextprotocol/server';
import { CapsmithError, canonicalJson, isRecord, sha256 } from '../../runtime/core/index.js';
import type { Outcome, ToolRequest } from '../../runtime/mcp/index.js';
import { INVALID_PARAMS, JsonRpcError } from '../../runtime/mcp/index.js';
import type { Approvals } from './approvals.js';
import { describeDecline } from './errors.js';
import { printHourOffer, printQuestion } from './question.js';
import { type ApprovalRecord, QUESTION_KEY, type Question } from './state.js';

/** A client that names no mode shows forms. */
export function showsForms({ elicitation }: ClientCapabilities = {}): boolean {
  return isRecord(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
}

export function composeForm(appName: string, question: Question): ElicitRequestFormParams {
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

/** The result through which a 2026 client is asked. It answers with a new request. */
export async function askByResult(
  approvals: Approvals,
  request: ToolRequest,
  record: ApprovalRecord,
  timeoutMs: number,
): Promise<Outcome> {
  const parts = [record.id, `${Date.now() + timeoutMs}`, await approvals.records.handOver(record)];
  const params = {
    ...composeForm(approvals.context.app.name, record.question),
    mode: 'form' as const,
  };
  return {
    resultType: 'input_required',
    inputRequests: { [QUESTION_KEY]: { method: 'elicitation/create', params } },
    requestState: [...parts, await bind(request, parts)].join('.'),
  };
}

/** Gives the record that a 2026 request answers. Where this store lacks it, the call asks again. */
export async function findAnswered(
  approvals: Approvals,
  request: ToolRequest,
): Promise<ApprovalRecord | undefined> {
  const [id = '', expiresAt, secret, binding] = `${request.requestState}`.split('.');
  if (binding !== (await bind(request, [id, expiresAt, secret])) || Date.now() > Number(expiresAt))
    throw await refuseAnswer(
      approvals,
      request,
      'has expired, or was given for another call or caller. Call it again to ask anew',
    );
  if (secret) await approvals.records.takeOver(secret).catch(() => {});
  const record = await approvals.findById(id);
  return record?.caller === request.caller.name && !record.question.approvers ? record : undefined;
}

export async function refuseAnswer(
  { context }: Approvals,
  request: ToolRequest,
  fault: string,
): Promise<JsonRpcError> {
  const id = await request.resolve().then(
    ({ call }) => call.id,
    () => request.name,
  );
  const error = new CapsmithError('forbidden', `${id} was not run: its confirmation ${fault}.`);
  context.refuse({ caller: request.caller, surface: 'mcp', id }, error);
  return new JsonRpcError(INVALID_PARAMS, error.message);
}

/** Resolves to whether the record still waited. Rejects if the person declined. */
export async function takeAnswer(
  approvals: Approvals,
  request: ToolRequest,
  record: ApprovalRecord,
  reply: unknown,
): Promise<boolean> {
  const { action, content } = Object(reply);
  const isYes = action === 'accept' && content?.confirm === true;
  const { caller } = request;
  const answer = { isYes, forAnHour: content?.forAnHour === true, by: caller.name };
  const wasPending = await approvals.answerDirectly(record.id, answer);
  if (isYes) return wasPending;
  const error = describeDecline(record);
  approvals.context.refuse({ caller, surface: 'mcp', id: record.name }, error);
  throw error;
}
