// What a surface or a plug-in is handed. It is all that they know of the running app.
import type { AppDeclarations } from './app.js';
import type { Call, Caller, Environment, RefusedRequest } from './call.js';
import type { Catalog } from './catalog.js';
import type { Config } from './config/config.js';
import type { VariableTable } from './config/variables.js';
import type { CapsmithError } from './error.js';
import type { Host } from './host.js';
import { Hook } from './keys.js';
import type { Result } from './result.js';
import type { Secrets } from './secrets/secrets.js';
import type { SecretStore } from './stores/encrypted.js';
import type { Store } from './stores/store.js';

export interface Context {
  readonly app: AppDeclarations;
  /** For the app's own variables. The runtime's are in `config`. */
  readonly env: Environment;
  readonly config: Config;
  /** The runtime's variables and those of every plug-in. */
  readonly variables: VariableTable;
  readonly catalog: Catalog;
  readonly secrets: Secrets;
  readonly host: Host;
  /** The caller on a surface with no sign-in: stdio, the CLI or a service method. */
  readonly localCaller: Caller;
  /** The one way to a capability. It rejects only with a CapsmithError, and all is masked. */
  call(call: Call): Promise<Result>;
  /** Records a request that was turned away before it became a call. */
  refuse(request: RefusedRequest, error: CapsmithError): void;
  /** The caller, with no more access than MCP_ACCESS gives. */
  limit(caller: Caller): Caller;
  /** The ids that the caller may never use, which no list or search may show them. */
  listBarred(caller: Caller): Promise<ReadonlySet<string>>;
  /** It is opened on first use, so an app that stores nothing needs no writable disk. */
  store(): Promise<Store>;
  /** The same store, for values that must be encrypted. Rejects if it needs STORE_KEY. */
  secretStore(): Promise<SecretStore>;
  /** Writes a line to stderr, with secrets masked. */
  log(message: string): void;
  /** Counts work that a stop must wait for. Gives the function that ends it. */
  hold(): () => void;
  /** Runs START_CHECKS. */
  check(): Promise<void>;
  /** Resolves once no call and no held work is left. */
  idle(): Promise<void>;
  /** Adds a value to a hook. A plug-in does so while it is set up. */
  provide<Value>(hook: Hook<Value>, value: NoInfer<Value>): void;
  /** What was added to a hook, in order. It is whole once every plug-in is set up. */
  provided<Value>(hook: Hook<Value>): readonly Value[];
}

/** Run before a server accepts callers. One that throws stops the start. */
export const START_CHECKS = new Hook<() => unknown>();
/** Run when a server starts, to begin work in the background. */
export const STARTERS = new Hook<() => unknown>();
/** Run in turn, once the app's last call has ended. */
export const CLOSERS = new Hook<() => unknown>();
