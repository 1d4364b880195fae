// A running app. This file only wires the parts together, so it reads as their table of contents.

import { API_CLIENT, ApiClient } from './client/client.js';
import { CREDENTIAL_SOURCES } from './client/hooks.js';
import {
  type Call,
  type Caller,
  type Dispatch,
  type Environment,
  LOCAL_CALLER,
  lowerAccess,
  type RefusedRequest,
} from './core/call.js';
import { Catalog } from './core/catalog.js';
import { type Config, checkFeatures, listVariables, readConfig } from './core/config/config.js';
import type { VariableTable } from './core/config/variables.js';
import { CLOSERS, type Context, START_CHECKS, STARTERS } from './core/context.js';
import type { CapsmithError } from './core/error.js';
import { chain, type Hook } from './core/keys.js';
import { once } from './core/once.js';
import { type App, HANDLERS, STAGES } from './core/plugin.js';
import type { Result } from './core/result.js';
import { RIGHTS } from './core/rights.js';
import { enforceAccess } from './core/router/access.js';
import { Admission } from './core/router/admission.js';
import { AuditLog } from './core/router/audit.js';
import { createSubscriptionCheck, enforceGate, gateAddress } from './core/router/gate.js';
import { validatedInterceptors } from './core/router/interceptors.js';
import { maskSecrets } from './core/router/mask.js';
import { createRouter } from './core/router/router.js';
import { traceCalls } from './core/router/trace.js';
import { createValidation } from './core/router/validate.js';
import { decide, JUDGE, requireAnswer } from './core/router/verdict.js';
import type { RuntimeOptions } from './core/runtime-options.js';
import { Secrets } from './core/secrets/secrets.js';
import { listSecrets } from './core/secrets/variables.js';
import { STORES, type Store } from './core/stores/store.js';
import { host } from './current-host.js';

const NOTHING: ReadonlySet<string> = new Set();

export class Runtime implements Context {
  readonly host = host;
  readonly variables: VariableTable;
  readonly #provided = new Map<Hook<unknown>, unknown[]>();
  readonly app: App;
  /** For the app's own variables. The runtime's are in `config`. */
  readonly env: Environment;
  readonly config: Config;
  readonly catalog: Catalog;
  readonly secrets: Secrets;
  readonly #admission = new Admission(this);
  readonly #route: Context['call'];
  readonly #audit: AuditLog;
  #client: ApiClient | undefined;
  #store: Promise<Store> | undefined;

  constructor(app: App, env: Environment, options: RuntimeOptions = {}) {
    const { interceptors = [], credentialSources = [], store } = options;
    this.#store = store && Promise.resolve(store);
    checkFeatures(env, app.omittedFeatures);
    checkFeatures(env, app.nodeFeatures, 'a Worker cannot have. Run the app on Node');
    this.variables = listVariables(app.plugins);
    const config = readConfig(env, this.variables);
    this.app = app;
    this.env = env;
    this.config = config;
    for (const source of credentialSources) this.provide(CREDENTIAL_SOURCES, source);
    const openJudge = once(async () => {
      const { findListedRights, listTokens } = await import('./http/auth/tokens.js');
      return findListedRights.bind(undefined, await listTokens(config));
    });
    this.provide(RIGHTS, async (caller) => (await openJudge())(caller));
    this.catalog = new Catalog(this);
    this.secrets = new Secrets(listSecrets(env, app, config));
    this.#audit = new AuditLog(this);

    this.provide(API_CLIENT, () => this.apiClient());
    for (const plugin of app.plugins) plugin.setUp(this, config);

    const gate =
      app.gate &&
      createSubscriptionCheck(app.gate, env, async (url, ms) => this.apiClient().get(url, ms));
    const steps = [
      traceCalls,
      maskSecrets(this.secrets),
      enforceAccess,
      ...(gate ? [enforceGate(gate)] : []),
      ...this.provided(STAGES.shield),
      ...validatedInterceptors(interceptors, createValidation(app, host.withTimeLimit)),
      decide(this.provided(JUDGE)[0]),
      ...this.provided(STAGES.prepare),
      ...this.provided(STAGES.approve),
      requireAnswer,
      ...this.provided(STAGES.send),
      this.#audit.recordStart,
    ];
    this.#route = createRouter(this, this.#admission, this.#audit, chain(steps, this.#dispatch));
  }

  /** The same as the constructor, with the manifest's interceptors before those of `options`. */
  static async open(app: App, env: Environment, options: RuntimeOptions = {}): Promise<Runtime> {
    const interceptors = [(await app.interceptors?.()) ?? [], options.interceptors ?? []].flat();
    return new Runtime(app, env, { ...options, interceptors: [...new Set(interceptors)] });
  }

  /** The caller on a surface with no sign-in: stdio, the CLI or a service method. */
  get localCaller(): Caller {
    return { name: LOCAL_CALLER, access: this.config.MCP_ACCESS };
  }

  /** Rejects only with a CapsmithError. Results and messages are already masked. */
  call(call: Call): Promise<Result> {
    const result = this.#route(call);
    host.keepAlive?.(result);
    return result;
  }

  refuse(request: RefusedRequest, error: CapsmithError): void {
    this.#audit.recordEnd({ request, openedAt: performance.now() }, error);
  }

  limit(caller: Caller): Caller {
    const access = lowerAccess(caller.access, this.config.MCP_ACCESS);
    return access === caller.access ? caller : { ...caller, access };
  }

  async listBarred(caller: Caller): Promise<ReadonlySet<string>> {
    return this.provided(JUDGE)[0]?.listBarred(caller) ?? NOTHING;
  }

  hold(): () => void {
    return this.#admission.hold();
  }

  idle(): Promise<void> {
    return this.#admission.idle();
  }

  provide<Value>(hook: Hook<Value>, value: Value): void {
    this.#provided.set(hook, [...this.provided(hook), value]);
  }

  provided<Value>(hook: Hook<Value>): readonly Value[] {
    return (this.#provided.get(hook) ?? []) as Value[];
  }

  /** Throws if a plug-in's settings are wrong, so that a server does not start with them. */
  async check(): Promise<void> {
    for (const check of this.provided(START_CHECKS)) await check();
  }

  apiClient(): ApiClient {
    this.#client ??= new ApiClient(this);
    return this.#client;
  }

  /** It is opened on first use, so an app that stores nothing needs no writable disk. */
  readonly store = (): Promise<Store> => {
    this.#store ??= this.provided(STORES)[0]?.() ?? host.openStore(this.config, this.app.name);
    return this.#store;
  };

  /** The same store, for values that must be encrypted. Rejects if it needs STORE_KEY. */
  readonly secretStore = once(async () => {
    const { encryptedStore } = await import('./core/stores/encrypted.js');
    return encryptedStore(await this.store(), this.app.name, this.config.STORE_KEY);
  });

  /** Writes a line to stderr, with secrets masked. */
  readonly log = (message: string): void => host.log(this.secrets.mask(message));

  /** Called once by a server, before it accepts callers. Throws if the gate lacks its variables. */
  async startServing(): Promise<void> {
    if (this.app.gate) gateAddress(this.app.gate, this.env);
    this.#audit.isOn = true;
    for (const start of this.provided(STARTERS)) await start();
  }

  /** Waits for the calls in flight, then releases what the plug-ins, client and store hold. */
  async close(): Promise<void> {
    await this.#admission.idle();
    for (const close of this.provided(CLOSERS))
      await Promise.resolve()
        .then(close)
        .catch((error) => this.log(`A part of the app did not stop cleanly: ${error}`));
    await Promise.allSettled(
      this.provided(CREDENTIAL_SOURCES).map(async (source) => source.close?.()),
    );
    await this.#client?.close();
    await (await this.#store?.catch(() => undefined))?.close();
  }

  readonly #dispatch: Dispatch = async (call) => {
    if (call.builtIn) return call.builtIn.run(call);
    if (call.capability.endpoint) return await this.apiClient().send(call);
    return (this.provided(HANDLERS)[0] as Dispatch)(call);
  };
}
