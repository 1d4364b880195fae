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
import { CapsmithError } from '../../core/error.js';
import type { ReplyMemory, Share } from './memory.js';
import { createReply, createSizeError, isSuccess, type Reply, type Streaming } from './reply.js';

/** How a successful reply is read. */
export interface ReadingRules {
  /** Whose share of the connections and the memory it uses. */
  caller?: string;
  /** Is asked when the headers are in, and once more if the `body` grows large. */
  chooseStreaming?(reply: Reply): Streaming | undefined;
  /** Is handed what gives a large reply's memory back. Without it, that is done on arrival. */
  hold?(release: () => void): void;
}

interface ExchangeParts {
  memory: ReplyMemory;
  maxBytes: number;
  deadline: Deadline;
  rules: ReadingRules;
  /** Is called once, when the connection is no longer needed. */
  onEnd(reply: Reply): void;
}

/** Below this, a download is read as any other reply, with its retries and its checks. */
const MAX_UNSAVED_BYTES = 8 * 1024 * 1024;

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
  readonly #share: Share;
  #pending: PendingRequest | undefined;
  #stopWaiting: (() => void) | undefined;
  #size = 0;
  #hasEnded = false;

  constructor(request: WireRequest, parts: ExchangeParts) {
    this.#reply = createReply(request);
    this.#parts = parts;
    this.#share = { caller: parts.rules.caller ?? '', deadline: parts.deadline, bytes: 0 };
  }

  /** Never rejects. Once the deadline has ended, it sends nothing. */
  async run(connections: Connections): Promise<Reply> {
    const { deadline, rules, maxBytes, memory } = this.#parts;
    const reply = this.#reply;
    const large = Math.min(maxBytes, MAX_UNSAVED_BYTES);
    const kept: Uint8Array[] = [];
    this.#stopWaiting = deadline.onEnd(() => this.#end(this.#describeEnding()));
    if (this.#hasEnded) return reply;
    try {
      this.#pending = connections.send(reply.request);
      const response = await deadline.race(this.#pending.response);
      if (!response) return reply;
      const { status, statusText, headers, chunks } = response;
      Object.assign(reply, { status, statusText, headers, sent: true });
      let streaming = isSuccess(status) && rules.chooseStreaming?.(reply);
      // Leaving a `for await` would close the chunks that a streamed reply still needs.
      while (!streaming && !this.#hasEnded) {
        const { done, value } = await chunks.next();
        if (done) break;
        kept.push(value);
        if (isSuccess(status) && this.#size <= large && this.#size + value.length > large)
          streaming = rules.chooseStreaming?.({ ...reply, body: concatBytes(kept) });
        if (streaming) memory.release(this.#share);
        else await this.#count(value);
      }
      if (streaming) reply.chunks = this.#stream(chunks, streaming);
      else this.#end();
      // A decoder that was left in the middle must let go of its memory.
      if (reply.fault) chunks.return?.().catch(() => {});
    } catch (error) {
      this.#fail(error as Error);
    }
    if (!reply.fault || reply.fault.code === 'timeout') reply.body = concatBytes(kept);
    return reply;
  }

  /** It never throws, so that what came before a fault is kept. */
  async *#stream(chunks: WireResponse['chunks'], streaming: Streaming): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of chunks) {
        if (streaming === 'collected') await this.#count(chunk);
        if (this.#hasEnded) return;
        yield chunk;
      }
      this.#end();
    } catch (error) {
      this.#fail(error as Error);
    } finally {
      this.#end(this.#describeEnding());
    }
  }

  async #count({ length }: Uint8Array): Promise<void> {
    const { maxBytes, memory, deadline } = this.#parts;
    this.#size += length;
    if (this.#size > maxBytes) this.#end(createSizeError(maxBytes));
    const wait = !this.#hasEnded && memory.grow(this.#share, this.#size);
    if (!wait || (await wait)) return;
    const message = `Other large replies held the memory that this one needs for all of ${deadline.timeoutMs / 1000} s. Ask for less, or raise REPLY_MEMORY_BYTES.`;
    this.#end(new CapsmithError('overloaded', message));
  }

  // Only the origin is ever named, since the rest of an address may hold a credential.
  #describeEnding(): CapsmithError {
    const { ending, timeoutMs } = this.#parts.deadline;
    const { request, status } = this.#reply;
    if (ending !== 'timeout') return new CapsmithError('cancelled', 'The call was cancelled.');
    const message = `The call timed out: ${request.origin} did not ${status ? 'finish its reply' : 'answer'} within ${timeoutMs / 1000} s.`;
    return new CapsmithError('timeout', message);
  }

  #fail(error: Error): void {
    const { origin } = this.#reply.request;
    const lost = this.#pending?.isSent()
      ? `The connection to ${origin} was lost`
      : `${origin} could not be reached`;
    this.#end(
      error instanceof DecompressionError
        ? new CapsmithError('api_error', `The reply could not be decompressed: ${error.message}.`)
        : new CapsmithError('api_unreachable', `${lost}: ${describeCause(error)}.`),
    );
  }

  #end(fault?: CapsmithError): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const reply = this.#reply;
    const { rules, memory, onEnd } = this.#parts;
    reply.fault ??= fault;
    reply.sent ||= this.#pending?.isSent() ?? false;
    this.#stopWaiting?.();
    this.#pending?.abort();
    memory.finish(this.#share, !fault && isSuccess(reply.status) ? rules.hold : undefined);
    onEnd(reply);
  }
}
