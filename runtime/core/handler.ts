// What a domain's own code is given, and what it gives back.
import type { Caller, Environment } from './call.js';
import type { Capability } from './declarations.js';

/** A request to one of the app's APIs, with its address, credentials and limits. It cannot leave the base URL. */
export interface ApiRequest {
  api?: string;
  method: string;
  /** May hold a query, and a path credential's placeholder such as `{TOKEN}`. */
  path: string;
  query?: Record<string, unknown>;
  /** Sent as JSON. */
  body?: unknown;
}

export interface HandlerContext {
  caller: Caller;
  /** Aborted when the caller cancels or the deadline passes. */
  signal: AbortSignal;
  request(request: ApiRequest): Promise<unknown>;
}

/** Returns JSON data, or `Bytes`. */
export type Handler<Input = never, Output = unknown> = (
  input: Input,
  context: HandlerContext,
) => Output | Promise<Output>;

export interface DomainContext {
  env: Environment;
  /** The exposed capabilities that `caller` may run with nobody there to confirm. */
  capabilities(caller: Caller): Promise<Capability[]>;
  /** Throws what `call` would throw before it dispatches, and runs nothing. */
  check(id: string, input: Record<string, unknown>, caller: Caller): Promise<void>;
  /** Calls through the router, with the lower of the caller's access and the process's. */
  call(id: string, input: Record<string, unknown>, caller: Caller): Promise<unknown>;
  /** Writes a line to stderr, with secrets masked. */
  log(message: string): void;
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
  context: DomainContext,
) => DomainInstance<Handlers> | Promise<DomainInstance<Handlers>>;
