// What goes back over HTTP, and how a request is turned away before it reaches the router.
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { AuthenticatedCaller } from '../core/call.js';
import { CapsmithError, type ErrorCode } from '../core/error.js';

/** A request whose sender is known. `body` is a POST's JSON. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  authenticated: AuthenticatedCaller;
  body: unknown;
}

/** By path and then by method. */
export type Routes = Record<string, Record<string, (exchange: Exchange) => Promise<void> | void>>;

/** The routes of one MCP transport. */
export interface McpRoutes {
  routes: Routes;
  /** Ends the streams that would otherwise stay open for ever. */
  close?(): Promise<void>;
}

/** An error that HTTP has a particular status or header for. */
export class Refusal extends CapsmithError {
  readonly headers: OutgoingHttpHeaders;
  readonly #status: number | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    { status, headers = {} }: { status?: number; headers?: OutgoingHttpHeaders },
  ) {
    super(code, message);
    this.#status = status;
    this.headers = headers;
  }

  override get httpStatus(): number {
    return this.#status ?? super.httpStatus;
  }
}

export function sendJson(
  response: ServerResponse,
  status: number,
  text: string,
  headers?: OutgoingHttpHeaders,
): void {
  response
    .writeHead(status, {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(text),
      ...headers,
    })
    .end(text);
}

/** The action API's form. */
export function sendError(
  response: ServerResponse,
  error: CapsmithError,
  text = errorText(error),
): void {
  const headers = error instanceof Refusal ? error.headers : {};
  sendJson(
    response,
    error.httpStatus,
    text,
    error.code === 'overloaded' ? { 'retry-after': '1', ...headers } : headers,
  );
}

function errorText({ code, message }: CapsmithError): string {
  return JSON.stringify({ ok: false, error: { code, message } });
}

/** Runs `cancel` if the caller leaves before it has its answer. */
export function onDropped(response: ServerResponse, cancel: () => void): void {
  if (response.destroyed) cancel();
  else response.on('close', () => response.writableEnded || cancel());
}
