// Asks the person, through the client, before a high-risk call runs. Nothing that a model writes is
// read as an answer.
import type { ClientCapabilities } from '@modelcontextprotocol/server';
import { CapsmithError } from '../../core/error.js';
import { isRecord } from '../../core/json.js';
import { once } from '../../core/once.js';
import type { Runtime } from '../../runtime.js';
import type { Toolset } from '../../tools/toolset.js';
import { INVALID_PARAMS, JsonRpcError } from './json-rpc.js';
import { questionFor } from './question.js';
import type { Outcome, ToolRequest } from './tool-request.js';

const QUESTION = 'confirmation';

type Run = (confirmed: boolean) => Promise<Outcome>;

const FAULTS = {
  invalid:
    'its confirmation has expired, or was given for another call or caller. Call it again to ask anew',
  spent: 'its confirmation was used before. Check what that call did before asking anew',
};

/** A client that names no mode shows forms. */
function showsForms({ elicitation }: ClientCapabilities = {}): boolean {
  return isRecord(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
}

const isYes = (answer: unknown): boolean =>
  isRecord(answer) &&
  answer.action === 'accept' &&
  isRecord(answer.content) &&
  answer.content.confirm === true;

export class Confirmations {
  readonly #runtime: Runtime;
  readonly #toolset: Toolset;
  readonly #stopping: AbortSignal;
  readonly #tokens = once(
    async () => new (await import('./confirmation-tokens.js')).ConfirmationTokens(this.#runtime),
  );

  constructor(runtime: Runtime, toolset: Toolset, stopping: AbortSignal) {
    this.#runtime = runtime;
    this.#toolset = toolset;
    this.#stopping = stopping;
  }

  async runOrAsk(request: ToolRequest, run: Run): Promise<Outcome> {
    const { requestState } = request;
    const answer = request.inputResponses?.[QUESTION];
    // A request that brings no answer is asked again, as is one whose question another store holds.
    if (typeof requestState === 'string') {
      const tokens = await this.#tokens();
      const state = await tokens.redeem(requestState, request, answer !== undefined);
      if (state === 'redeemed') return this.#runIfAgreed(request, answer, run);
      if (state !== 'unknown')
        throw new JsonRpcError(
          INVALID_PARAMS,
          (await this.#refusal(request, FAULTS[state])).message,
        );
    }
    try {
      return await run(false);
    } catch (thrown) {
      const isUnconfirmed = CapsmithError.from(thrown).code === 'confirmation_required';
      if (!isUnconfirmed || !showsForms(request.clientCapabilities)) throw thrown;
      return this.#ask(request, run);
    }
  }

  async #ask(request: ToolRequest, run: Run): Promise<Outcome> {
    const target = await this.#toolset.target(request.name, request.input);
    const question = questionFor(this.#runtime, target.id, target.arguments);
    if (!request.elicit) {
      const params = { ...question, mode: 'form' as const };
      return {
        resultType: 'input_required',
        inputRequests: { [QUESTION]: { method: 'elicitation/create', params } },
        requestState: await (await this.#tokens()).issue(request),
      };
    }
    const signal = AbortSignal.any([request.signal, this.#stopping]);
    const timeout = this.#runtime.config.MCP_CONFIRMATION_SECONDS * 1000;
    const answer = await request.elicit(question, { signal, timeout }).catch(async () => {
      throw await this.#refusal(
        request,
        'the client gave no answer to the request for confirmation. Call it again to ask anew',
      );
    });
    return this.#runIfAgreed(request, answer, run);
  }

  async #runIfAgreed(request: ToolRequest, answer: unknown, run: Run): Promise<Outcome> {
    if (isYes(answer)) return run(true);
    throw await this.#refusal(
      request,
      'the person did not confirm it. Do not try again unless they ask for it',
    );
  }

  /** Records the refusal, and gives its error. */
  async #refusal({ name, input, caller }: ToolRequest, reason: string): Promise<CapsmithError> {
    const { id } = await this.#toolset.target(name, input).catch(() => ({ id: name }));
    const error = new CapsmithError('forbidden', `${id} was not run: ${reason}.`);
    this.#runtime.router.refuse({ caller, surface: 'mcp', id, confirmed: false }, error);
    return error;
  }
}
