// The SDK's Server over the app's tools. Each request names its own caller, so one instance can serve many.
import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type AuthInfo,
  type CallToolRequest,
  INVALID_PARAMS,
  type ListToolsResult,
  ProtocolError,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { AuthenticatedCaller, Caller } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import { once } from '../../core/once.js';
import type { Runtime } from '../../runtime.js';
import { Toolset, UnknownTool } from '../../tools/toolset.js';
import { Confirmations, type Outcome } from './confirmation.js';
import { LeanServer } from './lean-server.js';

/** Each caller sees its own list, which changes only when the server is replaced. */
const LIST_CACHE = { ttlMs: 60_000, cacheScope: 'private' } as const;

/** Carries a web caller through the SDK, to the handler of its request. */
export function authInfoOf({ caller, token }: AuthenticatedCaller): AuthInfo {
  return { token, clientId: caller.name, scopes: [], extra: { caller } };
}

export class ToolServers {
  readonly toolset: Toolset;
  readonly #runtime: Runtime;
  readonly #confirmations: Confirmations;
  readonly #stopping = new AbortController();
  readonly #localToken = once(() => randomBytes(32).toString('hex'));
  #inFlight = 0;
  #onIdle: (() => void)[] = [];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.toolset = new Toolset(runtime);
    this.#confirmations = new Confirmations(runtime, this.toolset, this.#stopping.signal);
  }

  create(revision?: string): Server {
    const { name, version } = this.#runtime.app;
    const options = {
      capabilities: { tools: {} },
      instructions: this.toolset.instructions,
      cacheHints: { 'tools/list': LIST_CACHE },
    };
    const server = new LeanServer({ name, version }, options, revision);
    server.setRequestHandler('tools/list', (_, context) =>
      this.#counted(
        async () =>
          ({ tools: await this.toolset.list(this.#callerOf(context)) }) as ListToolsResult,
      ),
    );
    server.setRequestHandler('tools/call', ({ params }, context) =>
      this.#counted(() => this.#call(server, params, context)),
    );
    return server;
  }

  /** Withdraws the questions that are waiting for a person, whose answers could no longer arrive. */
  stopAsking(): void {
    this.#stopping.abort();
  }

  /** Resolves once every request has been answered. The SDK takes a turn to reach a handler, and another to send its result. */
  async idle(): Promise<void> {
    await nextTurn();
    while (this.#inFlight > 0) {
      await new Promise<void>((resolve) => this.#onIdle.push(resolve));
      await nextTurn();
    }
  }

  async #call(
    server: Server,
    { name, arguments: input = {} }: CallToolRequest['params'],
    context: ServerContext,
  ): Promise<Outcome> {
    const caller = this.#callerOf(context);
    const run = async (confirmed: boolean): Promise<Outcome> =>
      (await this.toolset.call(name, {
        arguments: input,
        caller,
        signal: context.mcpReq.signal,
        confirmed,
      })) as Outcome;
    const token = context.http?.authInfo?.token ?? this.#localToken();
    try {
      return await this.#confirmations.runOrAsk({
        name,
        input,
        caller,
        token,
        server,
        context,
        run,
      });
    } catch (thrown) {
      if (thrown instanceof ProtocolError) throw thrown;
      const text = this.#runtime.secrets.mask(CapsmithError.from(thrown).message);
      if (thrown instanceof UnknownTool) throw new ProtocolError(INVALID_PARAMS, text);
      return { isError: true, content: [{ type: 'text', text }] };
    }
  }

  #callerOf({ http }: ServerContext): Caller {
    return (http?.authInfo?.extra?.caller as Caller | undefined) ?? this.#runtime.localCaller;
  }

  async #counted<T>(work: () => Promise<T>): Promise<T> {
    this.#inFlight++;
    try {
      return await work();
    } finally {
      if (--this.#inFlight === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
    }
  }
}
