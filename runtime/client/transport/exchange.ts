// One request and its reply, with no retry and no redirect.
import { concatBytes } from '../../core/bytes.js';
import {
  type Connections,
  DecompressionError,
  type PendingRequest,
  type WireRequest,
  type WireResponse,
} from '../../core/connections.js';
import type { Deadline } from '../../core/deadline.js';
import type { MemoryShare } from './memory.js';
import { createReply, type Fault, isSuccess, type Reply, type Streaming } from './reply.js';

/** How a successful reply is read. */
export interface ReadingRules {
  /** Whether to give the reply as `chunks`, as soon as its headers are in. */
  chooseStreaming?(reply: Reply): Streaming | undefined;
  /** Whether to give the rest of a large reply as `chunks`. It is asked once. */
  isSaved?(reply: Reply): boolean;
  /** Is handed what gives a large reply's memory back. Without it, that is done on arrival. */
  hold?(release: () => void): void;
}

interface ExchangeParts {
  connections: Connections;
  memory: MemoryShare;
  maxBytes: number;
  deadline: Deadline;
  rules: ReadingRules;
  /** Is called once, when the connection is no longer needed. */
  onEnd(reply: Reply): void;
}

/** Below this, a download is read as any other reply, with its retries and its checks. */
const MAX_UNSAVED_BYTES = 8 * 1024 * 1024;

export const describeEnding = ({ ending = 'timeout', timeoutMs }: Deadline): Fault => ({
  kind: ending,
  detail: `${timeoutMs / 1000} s`,
});

function describeCause(error: Error & { code?: unknown }): string {
  // "fetch failed" says nothing, and its cause says what did.
  if (error.cause instanceof Error) return describeCause(error.cause);
  // Trying several addresses of one host fails with an AggregateError that has no message.
  if (error instanceof AggregateError) return error.errors.map(describeCause).join(', ');
  const { code } = error;
  const message = error.message.trim() || error.name;
  return typeof code === 'string' && !message.includes(code) ? `${message} (${code})` : message;
}

export class Exchange {
  readonly #reply: Reply;
  readonly #parts: ExchangeParts;
  #pending: PendingRequest | undefined;
  #stopWaiting: (() => void) | undefined;
  #size = 0;
  #hasEnded = false;

  constructor(request: WireRequest, parts: ExchangeParts) {
    this.#reply = createReply(request);
    this.#parts = parts;
  }

  /** Never rejects. */
  async run(): Promise<Reply> {
    const { connections, deadline, rules } = this.#parts;
    const reply = this.#reply;
    this.#stopWaiting = deadline.onEnd(() => this.#end(describeEnding(deadline)));
    if (this.#hasEnded) return reply;
    try {
      this.#pending = connections.send(reply.request);
      const response = await deadline.race(this.#pending.response);
      if (!response) return reply;
      const { status, statusText, headers, chunks } = response;
      Object.assign(reply, { status, statusText, headers, sent: true });
      const streaming = isSuccess(reply.status) && rules.chooseStreaming?.(reply);
      if (streaming) reply.chunks = this.#read(chunks, streaming === 'collected');
      else await this.#collect(chunks);
    } catch (error) {
      this.#fail(error as Error);
    }
    return reply;
  }

  /** It never throws, so that what came before a fault is kept. */
  async *#read(chunks: WireResponse['chunks'], isCounted: boolean): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of chunks) {
        if (isCounted) await this.#count(chunk);
        if (this.#hasEnded) return;
        yield chunk;
      }
      this.#end();
    } catch (error) {
      this.#fail(error as Error);
    } finally {
      this.#end({ kind: 'cancelled', detail: '' });
    }
  }

  async #collect(chunks: WireResponse['chunks']): Promise<void> {
    const { rules, maxBytes, memory } = this.#parts;
    const reply = this.#reply;
    const kept: Uint8Array[] = [];
    let isSaved = isSuccess(reply.status) ? rules.isSaved : undefined;
    try {
      // Leaving a `for await` would close the chunks that a saved reply still needs.
      for (
        let step = await chunks.next();
        !step.done && !this.#hasEnded;
        step = await chunks.next()
      ) {
        kept.push(step.value);
        if (isSaved && this.#size + step.value.length > Math.min(maxBytes, MAX_UNSAVED_BYTES)) {
          const body = concatBytes(kept);
          if (isSaved({ ...reply, body })) {
            memory.release();
            return void Object.assign(reply, { body, chunks: this.#read(chunks, false) });
          }
          isSaved = undefined;
        }
        await this.#count(step.value);
      }
      this.#end();
    } catch (error) {
      this.#fail(error as Error);
    }
    // A decoder that was left in the middle must let go of its memory.
    if (reply.fault) chunks.return?.().catch(() => {});
    if (!reply.fault || reply.fault.kind === 'timeout') reply.body = concatBytes(kept);
  }

  async #count({ length }: Uint8Array): Promise<void> {
    const { maxBytes, memory, deadline } = this.#parts;
    this.#size += length;
    if (this.#size > maxBytes) this.#end({ kind: 'too_large', detail: `${maxBytes}` });
    const wait = this.#hasEnded ? undefined : memory.growTo(this.#size, deadline);
    if (wait && !(await wait)) this.#end({ ...describeEnding(deadline), kind: 'no_memory' });
  }

  #fail(error: Error): void {
    const kind = error instanceof DecompressionError ? 'unreadable' : 'network';
    this.#end({ kind, detail: describeCause(error) });
  }

  #end(fault?: Fault): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const reply = this.#reply;
    const { rules, memory, onEnd } = this.#parts;
    reply.fault ??= fault;
    reply.sent ||= this.#pending?.isSent() ?? false;
    this.#stopWaiting?.();
    this.#pending?.abort();
    memory.finish(!fault && isSuccess(reply.status) ? rules.hold : undefined);
    onEnd(reply);
  }
}
