// What a domain's own code is given, and what it gives back.

import type { Access, Caller, Environment, Progress } from './call.js';
import type { CallsOf, IdIn, InputOf, ItemOf, OutputOf } from './call-types.js';
import type { Capability } from './declarations.js';
import type { PastCaller, Rights } from './rights.js';

/**
 * A request to one of the app's APIs, with its address, credentials and limits. It cannot leave the
 * base URL.
 */
export interface ApiRequest {
  api?: string;
  method: string;
  /** May hold a query, and a path credential's placeholder such as `{TOKEN}`. */
  path: string;
  query?: Record<string, unknown>;
  /** They cannot replace a credential or a header that the manifest sets. */
  headers?: Record<string, string | undefined>;
  /**
   * Sent as JSON. Under a `Content-Type` header that is not JSON, it is text or a file
   * (`{base64}`), and is sent as it is.
   */
  body?: unknown;
  withHeaders?: boolean;
  /** Sent in place of `body`: URL-encoded, or as multipart if a value is a file. */
  form?: Record<string, unknown>;
}

export interface ApiResponse {
  status: number;
  /** By lower-case name. Cookies are left out. */
  headers: Record<string, string>;
  data: unknown;
}

export interface HandlerContext {
  caller: Caller;
  /** Aborted when the caller cancels or the deadline passes. */
  signal: AbortSignal;
  /** Gives the reply's data, or with `withHeaders` its status and headers too. */
  request(request: ApiRequest & { withHeaders: true }): Promise<ApiResponse>;
  request(request: ApiRequest): Promise<unknown>;
  /** Tells the caller how far the work has got. */
  progress(progress: Progress): void;
}

/** Returns JSON data, or `Bytes`. */
export type Handler<Input = never, Output = unknown> = (
  input: Input,
  context: HandlerContext,
) => Output | Promise<Output>;

/** The access that a caller has now. It is `unknown` where this process cannot tell. */
export type Standing = Access | 'revoked' | 'unknown';

export interface DomainContext {
  env: Environment;
  /** The exposed capabilities that `caller` may run with nobody there to confirm. */
  capabilities(caller: Caller): Promise<Capability[]>;
  /** Throws what `call` would throw before it dispatches, and runs nothing. */
  check(id: string, input: object, caller: Caller): Promise<void>;
  /**
   * Calls through the router. With the caller that a handler was given, the call shares that
   * handler's deadline, cancellation and confirmation.
   */
  call(id: string, input: object, caller: Caller): Promise<unknown>;
  /** Every item of every page of a paged capability. */
  iterate(id: string, input: object, caller: Caller): AsyncGenerator<unknown>;
  /** For work that is done later in a caller's name, such as a scheduled task. */
  accessOf(caller: PastCaller): Promise<Standing>;
  /** The same, with the caller's current groups where this process knows them. */
  findRights(caller: PastCaller): Promise<Rights | 'revoked' | 'unknown'>;
  /** Writes a line to stderr, with secrets masked. */
  log(message: string): void;
}

/** The same, with the types of the app's own capabilities. */
export interface TypedDomainContext<Calls>
  extends Omit<DomainContext, 'check' | 'call' | 'iterate'> {
  check<Id extends string>(
    id: IdIn<Calls, Id>,
    input: InputOf<Calls, Id>,
    caller: Caller,
  ): Promise<void>;
  call<Id extends string>(
    id: IdIn<Calls, Id>,
    input: InputOf<Calls, Id>,
    caller: Caller,
  ): Promise<OutputOf<Calls, Id>>;
  iterate<Id extends string>(
    id: IdIn<Calls, Id>,
    input: InputOf<Calls, Id>,
    caller: Caller,
  ): AsyncGenerator<ItemOf<Calls, Id>>;
}

export interface DomainInstance<Handlers = object> {
  /** Keyed by service method name. */
  handlers: Handlers;
  /** Runs when a server starts, and never for a CLI command. */
  start?(): void | Promise<void>;
  stop?(): void | Promise<void>;
}

/** The default export of `domains/<domain>/index.ts`. It runs once, on first use. */
export type DomainFactory<Handlers = object> = (
  context: TypedDomainContext<CallsOf<Handlers>>,
) => DomainInstance<Handlers> | Promise<DomainInstance<Handlers>>;
