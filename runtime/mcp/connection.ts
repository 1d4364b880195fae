// Every MCP message passes here, whatever its transport and revision.
import type { ClientCapabilities, ElicitRequestParams } from '@modelcontextprotocol/server';
import type { AuthenticatedCaller, Call } from '../core/call.js';
import { isRecord } from '../core/json.js';
import { once } from '../core/once.js';
import type { Listener, Relay } from './inbox.js';
import {
  INVALID_PARAMS,
  INVALID_REQUEST,
  isMessage,
  isRequestId,
  JsonRpcError,
  META,
  type Message,
  REVISION_KEY,
  readEnvelope,
} from './json-rpc.js';
import type { IncomingRequest, McpApp } from './mcp-app.js';
import type { ElicitOptions } from './tool-request.js';

/** What an older client declared in its handshake. */
export interface Handshake {
  revision?: string;
  capabilities?: ClientCapabilities;
  /**
   * Gemini CLI parses a result's text into `structuredContent` if that is missing, and then fails
   * unless it is an object. Other clients would show an empty one in place of the text.
   */
  needsStructure?: boolean;
}

/** A transport's way to one client. */
export interface Channel {
  transport: IncomingRequest['transport'];
  /** Sends a notification, or a request of ours. */
  send(message: Message): void;
  /** Is the same for all requests of one caller in one session, and for no others. */
  scope: string;
  /** Is set where a channel lasts for one request, and the next may reach another replica. */
  relay?: Relay;
  /** Several clients may have this scope, and they count their ids from the same number. */
  isScopeShared?: boolean;
}

const MAX_BATCH_LENGTH = 100;
/** The first revision that has no batches, and whose results may hold links. */
const MID_2025 = '2025-06-18';

const loadSdk = once(() => import('./sdk-server.js'));

export class Connection {
  handshake: Handshake;
  readonly #app: McpApp;
  readonly #channel: Channel;
  readonly #calls = new Set<AbortController>();
  /** A call that comes hard on the handshake is answered after it. */
  #greeting: Promise<unknown> | undefined;

  constructor(app: McpApp, channel: Channel, handshake: Handshake = {}) {
    this.handshake = handshake;
    this.#app = app;
    this.#channel = channel;
  }

  /** Resolves to the response, if the message or the batch needs one. It never rejects. */
  receive(body: unknown, sender: AuthenticatedCaller): Promise<Message | Message[] | undefined> {
    const isBatch = Array.isArray(body) && body.length > 0 && body.length <= MAX_BATCH_LENGTH;
    if (!isBatch || !this.#isEarly) return this.#receiveOne(body, sender);
    return Promise.all(body.map((each) => this.#receiveOne(each, sender))).then((responses) => {
      const given = responses.filter((each) => each !== undefined);
      return given.length > 0 ? given : undefined;
    });
  }

  /** Cancels the calls of a client that has gone. */
  close(): void {
    for (const controller of this.#calls) controller.abort();
  }

  get #isEarly(): boolean {
    return (this.handshake.revision ?? MID_2025) < MID_2025;
  }

  async #receiveOne(message: unknown, sender: AuthenticatedCaller): Promise<Message | undefined> {
    const release = this.#app.context.hold();
    try {
      if (isMessage(message)) return await this.#answer(message, sender);
      throw new JsonRpcError(
        INVALID_REQUEST,
        'This is not a JSON-RPC 2.0 message. Send one object at a time.',
      );
    } catch (thrown) {
      return JsonRpcError.from(thrown).toResponse(Object(message).id);
    } finally {
      release();
    }
  }

  #answer(
    message: Message,
    sender: AuthenticatedCaller,
  ): Promise<Message | undefined> | Message | undefined {
    const { id, method, params = {} } = message;
    if (method === undefined) return this.#deliver(this.#makeKey('answer', id), message);
    if (id === undefined)
      return method === 'notifications/cancelled'
        ? this.#deliver(this.#makeKey('cancel', params.requestId), { method })
        : undefined;
    if (method === 'tools/call') return this.#callTool(message, sender);
    if (method === 'subscriptions/listen') return this.#endSubscription(message);
    const response = loadSdk().then(({ askSdk }) => askSdk(this.#app, sender.caller, message));
    if (method === 'initialize') {
      const { protocolVersion, capabilities, clientInfo } = params;
      this.handshake = {
        revision: typeof protocolVersion === 'string' ? protocolVersion : undefined,
        capabilities: Object(capabilities),
        needsStructure: Object(clientInfo).name === 'gemini-cli-mcp-client',
      };
      this.#greeting = response.catch(() => {});
    }
    return response;
  }

  async #callTool(
    message: Message,
    { caller, token }: AuthenticatedCaller,
  ): Promise<Message | undefined> {
    const {
      name,
      arguments: input = {},
      _meta,
      requestState,
      inputResponses,
    } = message.params ?? {};
    if (typeof name !== 'string' || !isRecord(input))
      throw new JsonRpcError(
        INVALID_PARAMS,
        'A tool call needs a name, and its arguments as an object.',
      );
    const controller = new AbortController();
    const { signal } = controller;
    const onProgress = this.#reportProgress(_meta?.progressToken);
    const { transport, isScopeShared, relay } = this.#channel;
    const request: IncomingRequest = { transport, name, input, caller, token, signal, onProgress };
    const cancelKey = this.#makeKey('cancel', message.id);
    const isModern = _meta?.[REVISION_KEY] !== undefined;
    if (isModern) {
      request.clientCapabilities = readEnvelope(message);
      if (typeof requestState === 'string') request.requestState = requestState;
      if (isRecord(inputResponses)) request.inputResponses = inputResponses;
    } else {
      request.clientCapabilities = this.handshake.capabilities;
      request.elicit = (question, options) => this.#elicit(question, options, cancelKey);
    }

    const stopListening = this.#app.inbox.listen(cancelKey, async () => {
      // On HTTP, a 2026 client cancels by dropping its request.
      if (isModern && relay) return;
      // The call may be another client's, so only a read is cancelled.
      if (!isScopeShared || (await this.#app.isRead(request))) controller.abort();
    });
    this.#calls.add(controller);
    try {
      await this.#greeting;
      const outcome = await this.#app.callTool(request);
      // A cancelled call gets no response, unless an HTTP request is waiting for one.
      if (signal.aborted && !relay) return undefined;
      // An early client refuses a whole result that holds a link. Its text says the same.
      if (this.#isEarly && Array.isArray(outcome.content))
        outcome.content = outcome.content.filter(({ type }) => type !== 'resource_link');
      if (this.handshake.needsStructure) Object.assign(outcome, { structuredContent: {} });
      return { jsonrpc: '2.0', id: message.id, result: isModern ? this.#stamp(outcome) : outcome };
    } finally {
      this.#calls.delete(controller);
      stopListening();
    }
  }

  /** Adds what each result of 2026 carries. */
  #stamp(result: object, meta?: object): object {
    return {
      resultType: 'complete',
      ...result,
      _meta: { ...meta, [`${META}serverInfo`]: this.#app.identity },
    };
  }

  /** No list ever changes, so a subscription is granted nothing and ends at once. */
  #endSubscription({ id }: Message): Message {
    const _meta = { [`${META}subscriptionId`]: id };
    this.#notify('subscriptions/acknowledged', { notifications: {}, _meta });
    return { jsonrpc: '2.0', id, result: this.#stamp({}, _meta) };
  }

  /** MCP wants each count to be above the last. */
  #reportProgress(progressToken: unknown): Call['onProgress'] {
    if (!isRequestId(progressToken)) return undefined;
    let last = Number.NEGATIVE_INFINITY;
    return (report) => {
      if (!(report.progress > last)) return;
      last = report.progress;
      this.#notify('progress', { progressToken, ...report });
    };
  }

  /** Rejects if the client answers with an error, or the question is withdrawn. */
  async #elicit(
    params: ElicitRequestParams,
    { signal, timeout }: ElicitOptions,
    cancelKey: string,
  ): Promise<unknown> {
    const { inbox } = this.#app;
    const id = crypto.randomUUID();
    const key = this.#makeKey('answer', id);
    let settle: Listener = () => {};
    const answered = new Promise<Message>((resolve) => {
      settle = resolve;
    });
    const withdraw = (): void => settle({});
    const cancel: Listener = (message) => inbox.deliver(cancelKey, message);
    const stops = await Promise.all([
      inbox.listen(key, settle),
      this.#channel.relay?.watch(key, settle, timeout),
      this.#channel.relay?.watch(cancelKey, cancel, timeout),
    ]);
    const timer = setTimeout(withdraw, timeout);
    signal.addEventListener('abort', withdraw);
    if (signal.aborted) withdraw();
    else this.#channel.send({ jsonrpc: '2.0', id, method: 'elicitation/create', params });

    const { result, error } = await answered;
    clearTimeout(timer);
    signal.removeEventListener('abort', withdraw);
    await Promise.all(stops.map((stop) => stop?.()));
    if (isRecord(result)) return result;
    if (!error) this.#notify('cancelled', { requestId: id });
    throw new Error('The client gave no answer to the question.');
  }

  /** Only on HTTP can the sender of an answer be told that nothing waits for it. */
  async #deliver(key: string, message: Message): Promise<undefined> {
    if (this.#app.inbox.deliver(key, message) || (await this.#channel.relay?.forward(key, message)))
      return;
    if (this.#channel.relay && message.method === undefined)
      throw new JsonRpcError(
        INVALID_REQUEST,
        'No question of this caller and session waits for this answer. Replicas must share one STORE_URL.',
      );
  }

  #makeKey(kind: 'answer' | 'cancel', id: unknown): string {
    return `${kind} ${isRequestId(id) && JSON.stringify(id)} ${this.#channel.scope}`;
  }

  #notify(topic: string, params: Message['params']): void {
    this.#channel.send({ jsonrpc: '2.0', method: `notifications/${topic}`, params });
  }
}
