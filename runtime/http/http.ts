// The little that the server needs of a request and a response. `fetch.ts` fills it from the
// standard classes, and Node's listener from its own, which cost far less to make.
import type { AuthenticatedCaller } from '../core/call.js';
import { CapsmithError, type ErrorCode } from '../core/error.js';
import { stringifyJson } from '../core/json.js';

export type HttpHeaders = Record<string, string>;

export interface HttpRequest {
  method: string;
  /** With no query and no slash at the end. */
  path: string;
  /** Without the question mark. */
  query: string;
  /** The other end of the connection, where the host tells it. */
  remoteAddress?: string;
  /** `name` is in lower case. */
  header(name: string): string | undefined;
  /** Resolves at the body's end. If `onChunk` throws, it stops reading and rejects with that. */
  readBody(onChunk: (chunk: Uint8Array) => void): Promise<void>;
  /** Calls `listener` once the answer has been handed on, or the caller has dropped the request. */
  onClose(listener: (wasDropped: boolean) => void): void;
  /** The standard form. Its body is not to be read. */
  toRequest(): Request;
}

export interface HttpResponse {
  status: number;
  headers?: HttpHeaders;
  body?: string | ReadableStream<Uint8Array>;
}

/** A request whose sender is known. `body` is a POST's JSON. */
export interface Exchange extends AuthenticatedCaller {
  request: HttpRequest;
  body: unknown;
  /** The headers that any answer to this request gets. */
  sharedHeaders: HttpHeaders | undefined;
}

/** It gives nothing only where the host's own route has written the answer itself. */
export type Route<Input> = (input: Input) => Promise<HttpResponse | undefined> | HttpResponse;

/** By path and then by method. */
export type Routes<Input = Exchange> = Record<string, Record<string, Route<Input>>>;

/** The routes of one MCP transport. */
export interface McpRoutes {
  /** The path that clients are given. */
  path: string;
  routes: Routes;
  /** Ends the streams that would otherwise stay open for ever. */
  close?(): Promise<void>;
}

/** An error that HTTP has a particular status or header for. */
export class Refusal extends CapsmithError {
  readonly headers: HttpHeaders;
  readonly #status: number | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    { status, headers = {} }: { status?: number; headers?: HttpHeaders },
  ) {
    super(code, message);
    this.#status = status;
    this.headers = headers;
  }

  override get httpStatus(): number {
    return this.#status ?? super.httpStatus;
  }
}

const JSON_HEADERS = { 'content-type': 'application/json' };

export function jsonResponse(status: number, body: string, more?: HttpHeaders): HttpResponse {
  return { status, body, headers: more ? { ...JSON_HEADERS, ...more } : JSON_HEADERS };
}

/** By default its body has the action API's form. */
export function errorResponse(error: CapsmithError, body?: string): HttpResponse {
  const {
    code,
    message,
    details,
    retryAfterSeconds = code === 'overloaded' ? 1 : undefined,
  } = error;
  return jsonResponse(
    error.httpStatus,
    body ?? stringifyJson({ ok: false, error: { code, message, details } }),
    {
      ...(retryAfterSeconds !== undefined && { 'retry-after': `${retryAfterSeconds}` }),
      ...(error instanceof Refusal && error.headers),
    },
  );
}

export function splitTarget(target: string): Pick<HttpRequest, 'path' | 'query'> {
  const mark = target.indexOf('?');
  const path = mark < 0 ? target : target.slice(0, mark);
  return {
    path: path.length > 1 && path.endsWith('/') ? path.slice(0, -1) : path,
    query: mark < 0 ? '' : target.slice(mark + 1),
  };
}

/** Aborts if the caller leaves before it has its answer. */
export function abortOnDrop(request: HttpRequest): AbortController {
  const controller = new AbortController();
  request.onClose((wasDropped) => wasDropped && controller.abort());
  return controller;
}

export const cutOff = (): CapsmithError =>
  new CapsmithError('cancelled', 'The request was cut off.');
