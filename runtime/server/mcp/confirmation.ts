// Asks the person, through the client, before a high-risk call runs. Nothing that a model writes is read as an answer.
import {
  acceptedContent,
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitRequestFormParams,
  INVALID_PARAMS,
  type InputRequiredResult,
  inputRequired,
  ProtocolError,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { AuthenticatedCaller } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import type { Runtime } from '../../runtime.js';
import type { Toolset } from '../../tools/toolset.js';
import { ConfirmationTokens } from './confirmation-tokens.js';
import { questionFor } from './question.js';

const QUESTION = 'confirmation';

export type Outcome = CallToolResult | InputRequiredResult;

interface ToolCall extends AuthenticatedCaller {
  name: string;
  input: Record<string, unknown>;
  server: Server;
  context: ServerContext;
  run: (confirmed: boolean) => Promise<Outcome>;
}

/** The 2026 revision declares them with each request, and older ones once, in the handshake. */
function declaredWithRequest({ mcpReq }: ServerContext): ClientCapabilities | undefined {
  return (mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined)?.[
    CLIENT_CAPABILITIES_META_KEY
  ];
}

/** A client that names no mode shows forms. */
function showsForms({ elicitation }: ClientCapabilities = {}): boolean {
  return (
    elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
  );
}

const isYes = (answers: Record<string, unknown> | undefined): boolean =>
  acceptedContent(answers, QUESTION)?.confirm === true;

export class Confirmations {
  readonly #runtime: Runtime;
  readonly #toolset: Toolset;
  readonly #stopping: AbortSignal;
  readonly #seconds: number;
  readonly #tickets: ConfirmationTokens;

  constructor(runtime: Runtime, toolset: Toolset, stopping: AbortSignal) {
    this.#runtime = runtime;
    this.#toolset = toolset;
    this.#stopping = stopping;
    this.#seconds = runtime.config.MCP_CONFIRMATION_SECONDS;
    this.#tickets = new ConfirmationTokens(this.#seconds);
  }

  async runOrAsk(call: ToolCall): Promise<Outcome> {
    const ticket = call.context.mcpReq.requestState();
    if (typeof ticket === 'string') {
      const fault = await this.#tickets.redeem(ticket, call.token, [call.name, call.input]);
      if (fault) throw new ProtocolError(INVALID_PARAMS, await this.#refusal(call, fault));
      return this.#runIfAgreed(call, call.context.mcpReq.inputResponses);
    }
    try {
      return await call.run(false);
    } catch (thrown) {
      const capabilities = declaredWithRequest(call.context) ?? call.server.getClientCapabilities();
      if (CapsmithError.from(thrown).code !== 'confirmation_required' || !showsForms(capabilities))
        throw thrown;
      const target = await this.#toolset.target(call.name, call.input);
      return this.#ask(call, questionFor(this.#runtime, target.id, target.arguments));
    }
  }

  async #ask(call: ToolCall, question: ElicitRequestFormParams): Promise<Outcome> {
    if (declaredWithRequest(call.context)) {
      const requestState = await this.#tickets.issue(call.token, [call.name, call.input]);
      return inputRequired({
        inputRequests: { [QUESTION]: inputRequired.elicit(question) },
        requestState,
      });
    }
    const { send, signal } = call.context.mcpReq;
    const options = {
      signal: AbortSignal.any([signal, this.#stopping]),
      timeout: this.#seconds * 1000,
    };
    return send({ method: 'elicitation/create', params: question }, options).then(
      (answer) => this.#runIfAgreed(call, { [QUESTION]: answer }),
      () =>
        this.#refuse(
          call,
          'the client gave no answer to the request for confirmation. Call it again to ask anew',
        ),
    );
  }

  #runIfAgreed(call: ToolCall, answers: Record<string, unknown> | undefined): Promise<Outcome> {
    return isYes(answers)
      ? call.run(true)
      : this.#refuse(
          call,
          'the person did not confirm it. Do not try again unless they ask for it',
        );
  }

  async #refuse(call: ToolCall, reason: string): Promise<never> {
    throw new CapsmithError('forbidden', await this.#refusal(call, reason));
  }

  /** Audits the refusal, and gives its message. */
  async #refusal({ name, input, caller }: ToolCall, reason: string): Promise<string> {
    const target = await this.#toolset.target(name, input);
    const message = `${target.id} was not run: ${reason}.`;
    this.#runtime.router.refuse(
      { caller, surface: 'mcp', id: target.id, confirmed: false },
      new CapsmithError('forbidden', message),
    );
    return message;
  }
}
