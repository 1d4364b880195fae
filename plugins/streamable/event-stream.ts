// The answer to one request over HTTP: plain JSON, or an event stream once there is something to
// send before the response, or the response takes long.
import { utf8Bytes } from '../../runtime/core/index.js';
import type { HttpResponse } from '../../runtime/http/index.js';
import type { Message } from '../../runtime/mcp/index.js';

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache',
  // Otherwise nginx holds events back until its buffer is full.
  'x-accel-buffering': 'no',
};
/** Clients and proxies cut off a request that stays silent, and the cut cancels its call. */
const KEEP_ALIVE_MS = 5000;
/** Notifications are left out while this many events are unread. */
const MAX_UNREAD_EVENTS = 256;

export class EventStream {
  readonly #onOpen: (response: HttpResponse) => void;
  readonly #keepAlive = setInterval(() => this.#write(':\n\n'), KEEP_ALIVE_MS);
  #events: ReadableStreamDefaultController<Uint8Array> | undefined;
  #isOver = false;

  /** It opens with its first event, if there is any. */
  constructor(onOpen: (response: HttpResponse) => void) {
    this.#onOpen = onOpen;
  }

  get isOpen(): boolean {
    return this.#events !== undefined;
  }

  send(message: Message): void {
    const isBehind = (this.#events?.desiredSize ?? 1) <= 0;
    if (!isBehind || message.id !== undefined)
      this.#write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
  }

  end(): void {
    if (!this.#isOver) this.#events?.close();
    this.#stop();
  }

  #stop(): void {
    this.#isOver = true;
    clearInterval(this.#keepAlive);
  }

  #write(text: string): void {
    if (this.#isOver) return;
    if (!this.#events) {
      const start = (events: ReadableStreamDefaultController<Uint8Array>): void => {
        this.#events = events;
      };
      const source = { start, cancel: () => this.#stop() };
      const body = new ReadableStream<Uint8Array>(source, { highWaterMark: MAX_UNREAD_EVENTS });
      this.#onOpen({ status: 200, headers: STREAM_HEADERS, body });
    }
    this.#events?.enqueue(utf8Bytes(text));
  }
}
