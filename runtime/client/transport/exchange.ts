// One request and its reply, with no retry and no redirect.

import type { Deadline } from '../../core/deadline.js';
import type { Content } from '../request/body.js';
import type { HeaderMap } from '../request/headers.js';
import type { Connections, WireHandler } from './connections.js';

export interface Outgoing {
  method: string;
  origin: string;
  /** The path and the query. */
  target: string;
  headers: HeaderMap;
  content?: Content | undefined;
}

export interface Fault {
  kind: 'timeout' | 'cancelled' | 'network' | 'too_large' | 'unreadable' | 'redirect';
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
  body: Buffer;
  fault?: Fault | undefined;
}

type Controller = Parameters<WireHandler['onRequestStart']>[0];

const NO_BYTES = Buffer.alloc(0);

export const urlOf = ({ origin, target }: Outgoing): string => origin + target;

export function headerOf({ headers }: Reply, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(', ') : value;
}

export function unanswered(request: Outgoing, fault?: Fault): Reply {
  return { request, sent: false, status: 0, statusText: '', headers: {}, body: NO_BYTES, fault };
}

/** Trying several addresses of one host fails with an AggregateError that has no message of its own. */
function causeOf(error: Error & { code?: string }): string {
  const message =
    error.message.trim() ||
    (error instanceof AggregateError ? error.errors.map(causeOf).join(', ') : error.name);
  return error.code && !error.code.startsWith('UND_') && !message.includes(error.code)
    ? `${message} (${error.code})`
    : message;
}

class Exchange implements WireHandler {
  readonly #reply: Reply;
  readonly #maxBytes: number;
  readonly #resolve: (reply: Reply) => void;
  readonly #chunks: Buffer[] = [];
  #size = 0;
  #controller: Controller | undefined;
  #settled = false;

  constructor(request: Outgoing, maxBytes: number, resolve: (reply: Reply) => void) {
    this.#reply = unanswered(request);
    this.#maxBytes = maxBytes;
    this.#resolve = resolve;
  }

  abort(fault: Fault): void {
    if (this.#settled) return;
    this.#settle(fault);
    this.#controller?.abort(new Error(fault.kind));
  }

  onRequestStart(controller: Controller): void {
    // A request that was given up while it waited for a connection must never go out.
    if (this.#settled) controller.abort(new Error('given up'));
    else this.#reply.sent = true;
    this.#controller = controller;
  }

  onResponseStart(_: unknown, status: number, headers: Reply['headers'], statusText = ''): void {
    if (status < 200) return;
    this.#reply.status = status;
    this.#reply.statusText = statusText;
    this.#reply.headers = headers;
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.#size += chunk.length;
    if (this.#size > this.#maxBytes) this.abort({ kind: 'too_large', detail: `${this.#maxBytes}` });
    else this.#chunks.push(chunk);
  }

  onResponseEnd(): void {
    if (this.#settled) return;
    this.#reply.body = Buffer.concat(this.#chunks, this.#size);
    this.#settle();
  }

  onResponseError(_: unknown, error: Error): void {
    if (!this.#settled) this.#settle({ kind: 'network', detail: causeOf(error) });
  }

  #settle(fault?: Fault): void {
    this.#settled = true;
    this.#chunks.length = 0;
    this.#reply.fault = fault;
    this.#resolve(this.#reply);
  }
}

/** Never rejects. */
export function exchange(
  connections: Connections,
  request: Outgoing,
  deadline: Deadline,
  maxBytes: number,
): Promise<Reply> {
  return new Promise((resolve) => {
    let stopWaiting = (): void => {};
    const handler = new Exchange(request, maxBytes, (reply) => {
      stopWaiting();
      resolve(reply);
    });
    stopWaiting = deadline.onEnd(() =>
      handler.abort({
        kind: deadline.ending ?? 'timeout',
        detail: `${deadline.timeoutMs / 1000} s`,
      }),
    );
    if (deadline.ending) return;
    const headers: string[] = [];
    for (const [name, value] of request.headers.values()) headers.push(name, value);
    const { origin, method, target: path, content } = request;
    connections.dispatch({ origin, method, path, headers, body: content?.data }, handler);
  });
}
