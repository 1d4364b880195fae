// The app as MCP clients see it, on any transport. Each request names its own caller.

import type { AuthenticatedCaller } from '../core/call.js';
import type { Context } from '../core/context.js';
import { CapsmithError } from '../core/error.js';
import { chain, Hook } from '../core/keys.js';
import { sleep } from '../core/sleep.js';
import type { McpRoutes } from '../http/http.js';
import { TOOL_REQUESTS } from './hooks.js';
import { Inbox } from './inbox.js';
import { INVALID_PARAMS, JsonRpcError } from './json-rpc.js';
import { failureOutcome, type Outcome, type ToolRequest } from './tool-request.js';
import { type ToolCall, Toolset, UnknownTool } from './toolset.js';

/** A request as its transport knows it. */
export type IncomingRequest = Omit<ToolRequest, 'call' | 'resolve' | 'stopping'>;

/** A web transport, by its name in TRANSPORT. */
export const TRANSPORTS = new Hook<{ name: string; open(app: McpApp): Promise<McpRoutes> }>();

function makeCall(request: IncomingRequest, state?: ToolRequest['call']): ToolCall {
  const { input, caller, signal, onProgress } = request;
  return { arguments: input, caller, signal, onProgress, ...state };
}

export class McpApp {
  readonly context: Context;
  readonly toolset: Toolset;
  readonly identity: { name: string; version: string };
  /** The caller on stdio, who shows no token. */
  readonly localSender: AuthenticatedCaller;
  readonly inbox = new Inbox();
  readonly #run: (request: ToolRequest) => Promise<Outcome>;
  readonly #stopping = new AbortController();

  constructor(context: Context) {
    this.context = context;
    this.localSender = { caller: context.localCaller, token: '' };
    this.toolset = new Toolset(context);
    this.identity = { name: context.app.name, version: context.app.version };
    this.#run = chain(context.provided(TOOL_REQUESTS), (request) =>
      this.toolset.call(request.name, makeCall(request, request.call)),
    );
  }

  /** A tool's failure is a result. It rejects only with a JsonRpcError. */
  async callTool(request: IncomingRequest): Promise<Outcome> {
    const release = this.context.hold();
    try {
      return await this.#run({
        call: {},
        stopping: this.#stopping.signal,
        resolve: () => this.toolset.resolve(request.name, makeCall(request)),
        // A spread that new keys follow is many times slower.
        ...request,
      });
    } catch (thrown) {
      if (thrown instanceof JsonRpcError) throw thrown;
      if (thrown instanceof UnknownTool) throw new JsonRpcError(INVALID_PARAMS, thrown.message);
      return failureOutcome(this.context, thrown);
    } finally {
      release();
    }
  }

  async isRead(request: IncomingRequest): Promise<boolean> {
    const target = await this.toolset.resolve(request.name, makeCall(request)).catch(() => {});
    return target?.capability.mutates === false;
  }

  openTransport(wanted: string): Promise<McpRoutes> {
    const transport = this.context.provided(TRANSPORTS).find(({ name }) => name === wanted);
    if (transport) return transport.open(this);
    throw new CapsmithError('misconfigured', `This app was built without the transport ${wanted}.`);
  }

  /** Withdraws the questions that wait for a person, whose answers could no longer arrive. */
  stopAsking(): void {
    this.#stopping.abort();
  }

  /** Resolves once every request is answered. A message takes a turn to come in, and one to go out. */
  async idle(): Promise<void> {
    await sleep();
    await this.context.idle();
    await sleep();
  }
}
