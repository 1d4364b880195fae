// The app as MCP clients see it, on any transport. Each request names its own caller.

import { Confirmations } from '../../plugins/approvals/confirmation.js';
import type { AuthenticatedCaller } from '../core/call.js';
import { chain } from '../core/keys.js';
import { once } from '../core/once.js';
import { sleep } from '../core/sleep.js';
import type { Runtime } from '../runtime.js';
import { TOOL_REQUESTS } from './hooks.js';
import { INVALID_PARAMS, JsonRpcError } from './json-rpc.js';
import { failureOutcome, forRevision, type Outcome, type ToolRequest } from './tool-request.js';
import { type ToolCall, Toolset, UnknownTool } from './toolset.js';

export class McpApp {
  readonly runtime: Runtime;
  readonly toolset: Toolset;
  readonly identity: { name: string; version: string };
  /** The caller on stdio, who shows no token. */
  readonly localSender: AuthenticatedCaller;
  readonly #callTool: (request: ToolRequest) => Promise<Outcome>;
  readonly #confirmations: Confirmations;
  readonly #stopping = new AbortController();
  readonly #connecting = once(() => import('../../plugins/sign-in/shared/connect-account.js'));

  constructor(runtime: Runtime) {
    this.runtime = runtime;
    this.localSender = { caller: runtime.localCaller, token: '' };
    this.toolset = new Toolset(runtime);
    this.#callTool = chain(runtime.provided(TOOL_REQUESTS), (request) => this.#run(request));
    this.identity = { name: runtime.app.name, version: runtime.app.version };
    this.#confirmations = new Confirmations(runtime, this.toolset, this.#stopping.signal);
  }

  /** A tool's failure is a result. It rejects only with a JsonRpcError. */
  callTool(request: ToolRequest): Promise<Outcome> {
    return this.#callTool(request);
  }

  async #run(request: ToolRequest): Promise<Outcome> {
    const { name, input, caller, signal, onProgress } = request;
    const run = (given?: Partial<ToolCall>): Promise<Outcome> =>
      this.toolset
        .call(name, {
          arguments: input,
          caller,
          signal,
          onProgress,
          ...given,
        })
        .then((result) => forRevision(result as Outcome, request.revision));
    const release = this.runtime.hold();
    try {
      const attempt = (): Promise<Outcome> => this.#confirmations.runOrAsk(request, run);
      const opensLinks = request.clientCapabilities?.elicitation?.url !== undefined;
      if (!opensLinks || !this.runtime.config.MCP_SIGN_IN) return await attempt();
      const { runOrConnect } = await this.#connecting();
      return await runOrConnect(this, request, { run: attempt, stopping: this.#stopping.signal });
    } catch (thrown) {
      if (thrown instanceof JsonRpcError) throw thrown;
      if (thrown instanceof UnknownTool) throw new JsonRpcError(INVALID_PARAMS, thrown.message);
      return failureOutcome(this.runtime, thrown);
    } finally {
      release();
    }
  }

  /**
   * Withdraws the questions that are waiting for a person, whose answers could no longer arrive.
   */
  stopAsking(): void {
    this.#stopping.abort();
  }

  /**
   * Resolves once every request is answered. A message takes a turn to come in, and one to go out.
   */
  async idle(): Promise<void> {
    const { admission } = this.runtime;
    await sleep();
    while (!admission.isIdle) {
      await admission.idle();
      await sleep();
    }
  }
}
