// One request and its reply, with no retry and no redirect.
import { concatBytes } from '../../core/bytes.js';
import {
  type Connections,
  DecompressionError,
  type WireController,
  type WireHandler,
} from '../../core/connections.js';
import type { Deadline } from '../../core/deadline.js';
import type { Content } from '../request/body.js';
import type { HeaderMap } from '../request/headers.js';
import { type Holding, LARGE_REPLY_BYTES, type ReplyMemory } from './memory.js';

export interface Outgoing {
  method: string;
  origin: string;
  /** The path and the query. */
  target: string;
  headers: HeaderMap;
  content?: Content | undefined;
}

export interface Fault {
  kind:
    | 'timeout'
    | 'cancelled'
    | 'network'
    | 'too_large'
    | 'no_memory'
    | 'unreadable'
    | 'redirect'
    | 'rate_limited';
  detail: string;
}

/** How far an exchange got. With a fault, there may still be a status. */
export interface Reply {
  request: Outgoing;
  /** Whether any of the request may have left this process. */
  sent: boolean;
  /** 0 until the API has answered. */
  status: number;
  statusText: string;
  headers: Record<string, string | string[] | undefined>;
  body: Uint8Array;
  /** Stands for `body` in a streamed reply. After its last piece, look at `fault` again. */
  chunks?: AsyncIterable<Uint8Array> | undefined;
  fault?: Fault | undefined;
}

/** How a successful reply is taken in. */
export interface Intake {
  /** Whose share of the connections and the memory it uses. */
  caller?: string;
  /** Whether to give the reply as `chunks`, as soon as its headers are in. */
  isStreamed?(reply: Reply): boolean;
  /** The chunks are handed on and not kept, so no limit on a reply's size applies. */
  isPassedOn?: boolean;
  /**
   * Whether to give a large reply as `chunks` after all. It is asked once, with the start in
   * `body`.
   */
  isSaved?(reply: Reply): boolean;
  /** Is handed what gives a large reply's memory back. Without it, that is done on arrival. */
  hold?(release: () => void): void;
}

export interface Surroundings {
  connections: Connections;
  memory: ReplyMemory;
  maxBytes: number;
  deadline: Deadline;
  intake: Intake;
  /** Is called once, when the connection is no longer needed. */
  onEnd(reply: Reply): void;
}

const NO_BYTES = new Uint8Array();
/** How far a stream may run ahead of its reader. */
const MAX_QUEUED_BYTES = 256 * 1024;

/** Below this, a download is read as any other reply, with its retries and its checks. */
const MAX_UNSAVED_BYTES = 8 * 1024 * 1024;
/** How many of a reply's first pieces show what it is. */
const START_PIECES = 16;

export const urlOf = ({ origin, target }: Outgoing): string => origin + target;
export const escapeByte = (byte: string): string =>
  `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

export function headerOf({ headers }: Reply, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(', ') : value;
}

/** A header that holds an address. Its bytes arrive as Latin-1, and go back as they came. */
export const addressIn = (reply: Reply, name: string): string | undefined =>
  headerOf(reply, name)?.replace(/[\x80-\xff]/g, escapeByte);

export function unanswered(request: Outgoing, fault?: Fault): Reply {
  return { request, sent: false, status: 0, statusText: '', headers: {}, body: NO_BYTES, fault };
}

export const faultAt = ({ ending = 'timeout', timeoutMs }: Deadline): Fault => ({
  kind: ending,
  detail: `${timeoutMs / 1000} s`,
});

/** Trying several addresses of one host fails with an AggregateError that has no message. */
function causeOf(error: Error & { code?: unknown }): string {
  const { code } = error;
  const message =
    error.message.trim() ||
    (error instanceof AggregateError ? error.errors.map(causeOf).join(', ') : error.name);
  return typeof code === 'string' && !code.startsWith('UND_') && !message.includes(code)
    ? `${message} (${code})`
    : message;
}

class Exchange implements WireHandler {
  readonly #reply: Reply;
  readonly #around: Surroundings;
  readonly #resolve: (reply: Reply) => void;
  readonly #chunks: Uint8Array[] = [];
  #size = 0;
  #controller: WireController | undefined;
  #stopWaiting: (() => void) | undefined;
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  #holding: Holding | undefined;
  #awaitsMemory = false;
  #hasEnded = false;
  /** Unset until the reply is large enough to ask. */
  #isSaved: boolean | undefined;

  constructor(request: Outgoing, around: Surroundings, resolve: (reply: Reply) => void) {
    this.#reply = unanswered(request);
    this.#around = around;
    this.#resolve = resolve;
  }

  start(): void {
    const { deadline, connections } = this.#around;
    this.#stopWaiting = deadline.onEnd(() => {
      const fault = faultAt(deadline);
      const isStarved = this.#awaitsMemory && fault.kind === 'timeout';
      this.#abort(isStarved ? { ...fault, kind: 'no_memory' } : fault);
    });
    if (this.#hasEnded) return;
    const { origin, method, target: path, content } = this.#reply.request;
    const headers: string[] = [];
    for (const [name, value] of this.#reply.request.headers.values()) headers.push(name, value);
    try {
      connections.dispatch({ origin, method, path, headers, body: content?.data }, this);
    } catch (error) {
      this.onResponseError(undefined, error as Error);
    }
  }

  onRequestStart(controller: WireController): void {
    // A request that was given up while it waited for a connection must never go out.
    if (this.#hasEnded) controller.abort(new Error('given up'));
    else this.#reply.sent = true;
    this.#controller = controller;
  }

  onResponseStart(_: unknown, status: number, headers: Reply['headers'], statusText = ''): void {
    if (status < 200 || this.#hasEnded) return;
    const reply = this.#reply;
    reply.status = status;
    reply.statusText = statusText;
    reply.headers = headers;
    if (isSuccess(status) && this.#around.intake.isStreamed?.(reply)) this.#openStream();
  }

  onResponseData(_: unknown, chunk: Uint8Array): void {
    if (this.#hasEnded || chunk.length === 0) return;
    const { maxBytes, intake } = this.#around;
    const isLarge = this.#size + chunk.length > Math.min(maxBytes, MAX_UNSAVED_BYTES);
    if (isLarge && !this.#stream) this.#isSaved ??= this.#startSaving(chunk);
    if (!(this.#isSaved || (this.#stream && intake.isPassedOn))) this.#size += chunk.length;
    if (this.#size > maxBytes) {
      this.#abort({ kind: 'too_large', detail: `${maxBytes}` });
      return;
    }
    if (this.#size > LARGE_REPLY_BYTES) this.#countMemory();
    if (this.#stream) this.#stream.enqueue(chunk);
    else this.#chunks.push(chunk);
    if (this.#mustWait) this.#controller?.pause();
  }

  onResponseEnd(): void {
    if (this.#hasEnded) return;
    if (this.#chunks.length > 0) this.#reply.body = concatBytes(this.#chunks);
    this.#end();
  }

  onResponseError(_: unknown, error: Error): void {
    const kind = error instanceof DecompressionError ? 'unreadable' : 'network';
    if (!this.#hasEnded) this.#end({ kind, detail: causeOf(error) });
  }

  get #mustWait(): boolean {
    return this.#awaitsMemory || (this.#stream?.desiredSize ?? 1) <= 0;
  }

  #resume(): void {
    if (!this.#hasEnded && !this.#mustWait) this.#controller?.resume();
  }

  #countMemory(): void {
    const { memory, intake } = this.#around;
    this.#holding ??= memory.hold(intake.caller ?? '', () => {
      this.#awaitsMemory = false;
      this.#resume();
    });
    this.#awaitsMemory = !this.#holding.growTo(this.#size);
  }

  /** Turns the reply into a stream if it is to be saved. `next` is the piece that has just come. */
  #startSaving(next: Uint8Array): boolean {
    const { isSaved } = this.#around.intake;
    if (!isSaved || !isSuccess(this.#reply.status)) return false;
    const body = concatBytes([...this.#chunks, next].slice(0, START_PIECES));
    if (!isSaved({ ...this.#reply, body })) return false;
    this.#holding?.release();
    this.#holding = undefined;
    this.#awaitsMemory = false;
    this.#size = 0;
    this.#openStream();
    for (const chunk of this.#chunks.splice(0)) this.#stream?.enqueue(chunk);
    return true;
  }

  #openStream(): void {
    this.#reply.chunks = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#stream = controller;
        },
        // This may run inside the connection's parser, which cannot be entered twice.
        pull: () => queueMicrotask(() => this.#resume()),
        cancel: () => {
          this.#stream = undefined;
          this.#abort({ kind: 'cancelled', detail: '' });
        },
      },
      { highWaterMark: MAX_QUEUED_BYTES, size: ({ length }) => length },
    );
    this.#resolve(this.#reply);
  }

  #abort(fault: Fault): void {
    if (this.#hasEnded) return;
    this.#end(fault);
    this.#controller?.abort(new Error(fault.kind));
  }

  #end(fault?: Fault): void {
    const reply = this.#reply;
    const { intake, onEnd } = this.#around;
    this.#hasEnded = true;
    this.#chunks.length = 0;
    reply.fault ??= fault;
    this.#stopWaiting?.();
    // Failing the stream would throw away the pieces that have arrived and are still unread.
    this.#stream?.close();
    if (this.#holding && intake.hold && !fault && isSuccess(reply.status)) {
      this.#holding.finish();
      intake.hold(this.#holding.release);
    } else this.#holding?.release();
    onEnd(reply);
    this.#resolve(reply);
  }
}

/** Never rejects. */
export function exchange(request: Outgoing, around: Surroundings): Promise<Reply> {
  return new Promise((resolve) => new Exchange(request, around, resolve).start());
}
