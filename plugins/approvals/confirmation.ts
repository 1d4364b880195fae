// Asks the person, through the client, before a high-risk call runs. Nothing that a model writes is
// read as an answer.

import type { ClientCapabilities, ElicitRequestFormParams } from '@modelcontextprotocol/server';
import type { Call } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { isRecord } from '../../runtime/core/json.js';
import { once } from '../../runtime/core/once.js';
import { INVALID_PARAMS, JsonRpcError } from '../../runtime/mcp/json-rpc.js';
import type { Outcome, ToolRequest } from '../../runtime/mcp/tool-request.js';
import { inputRequired, isYes, QUESTION, questionFor } from './question.js';

/** Makes the tool's call, with these over what its request gives. */
type Run = (given?: Pick<Call, 'confirmed' | 'ask' | 'signal' | 'onProgress'>) => Promise<Outcome>;

const FAULTS = {
  invalid:
    'its confirmation has expired, or was given for another call or caller. Call it again to ask anew',
  spent: 'its confirmation was used before. Check what that call did before asking anew',
};

/** A client that names no mode shows forms. */
function showsForms({ elicitation }: ClientCapabilities = {}): boolean {
  return isRecord(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
}

export class Confirmations {
  readonly #context: Context;
  readonly #stopping: AbortSignal;
  readonly #tokens = once(
    async () => new (await import('./confirmation-tokens.js')).ConfirmationTokens(this.#context),
  );

  readonly #pausedCalls = once(async () => {
    const { PausedCalls } = await import('./paused-calls.js');
    return new PausedCalls(this.#context, await this.#tokens(), this.#stopping);
  });

  constructor(context: Context, stopping: AbortSignal) {
    this.#context = context;
    this.#stopping = stopping;
  }

  async runOrAsk(request: ToolRequest, run: Run): Promise<Outcome> {
    const { requestState } = request;
    const answer = request.inputResponses?.[QUESTION];
    if (request.name.startsWith('catalog_script_')) return this.#runAsking(request, answer, run);
    // A request that brings no answer is asked again, as is one whose question another store holds.
    if (typeof requestState === 'string') {
      const tokens = await this.#tokens();
      const { status } = await tokens.redeem(requestState, request, answer !== undefined);
      if (status === 'redeemed') return this.#runIfAgreed(request, answer, run);
      if (status !== 'unknown')
        throw new JsonRpcError(
          INVALID_PARAMS,
          (await this.#refusal(request, FAULTS[status])).message,
        );
    }
    try {
      return await run();
    } catch (thrown) {
      const isUnconfirmed = CapsmithError.from(thrown).code === 'confirmation_required';
      if (!isUnconfirmed || !showsForms(request.clientCapabilities)) throw thrown;
      return this.#ask(request, run);
    }
  }

  /** For a script, which asks while it runs and must never be started again to be confirmed. */
  async #runAsking(request: ToolRequest, answer: unknown, run: Run): Promise<Outcome> {
    const { requestState, elicit, clientCapabilities } = request;
    if (typeof requestState === 'string')
      return (await this.#pausedCalls()).resume(request, requestState, answer);
    if (!showsForms(clientCapabilities)) return run();
    if (!elicit) return (await this.#pausedCalls()).start(request, run);
    return run({
      ask: async (calls) => isYes(await this.#elicit(request, questionFor(this.#context, calls))),
    });
  }

  async #elicit(request: ToolRequest, question: ElicitRequestFormParams): Promise<unknown> {
    const signal = AbortSignal.any([request.signal, this.#stopping]);
    const timeout = this.#context.config.MCP_CONFIRMATION_SECONDS * 1000;
    return request.elicit?.(question, { signal, timeout });
  }

  async #ask(request: ToolRequest, run: Run): Promise<Outcome> {
    const { call: target } = await request.resolve();
    const question = questionFor(this.#context, [target]);
    if (!request.elicit)
      return inputRequired(question, (await (await this.#tokens()).issue(request)).state);
    const answer = await this.#elicit(request, question).catch(async () => {
      throw await this.#refusal(
        request,
        'the client gave no answer to the request for confirmation. Call it again to ask anew',
      );
    });
    return this.#runIfAgreed(request, answer, run);
  }

  async #runIfAgreed(request: ToolRequest, answer: unknown, run: Run): Promise<Outcome> {
    if (isYes(answer)) return run({ confirmed: true });
    throw await this.#refusal(
      request,
      'the person did not confirm it. Do not try again unless they ask for it',
    );
  }

  /** Records the refusal, and gives its error. */
  async #refusal({ name, resolve, caller }: ToolRequest, reason: string): Promise<CapsmithError> {
    const id = await resolve().then(
      ({ call }) => call.id,
      () => name,
    );
    const error = new CapsmithError('forbidden', `${id} was not run: ${reason}.`);
    this.#context.refuse({ caller, surface: 'mcp', id, confirmed: false }, error);
    return error;
  }
}
