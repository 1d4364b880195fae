// A running app: the one router that every surface calls, and what it is made of.

import { ApiClient } from './client/client.js';
import {
  ACCESS_LEVELS,
  type Access,
  type Call,
  type Caller,
  type Dispatch,
  type Environment,
  type Interceptor,
  lowerAccess,
} from './core/call.js';
import { Catalog, isWithinAccess } from './core/catalog.js';
import { now } from './core/clock.js';
import { choiceSetting, integerSetting } from './core/config/settings.js';
import type { App } from './core/declarations.js';
import { CapsmithError } from './core/error.js';
import type { DomainContext } from './core/handler.js';
import { once } from './core/once.js';
import { dataOf, type Result } from './core/result.js';
import { enforceAccess, requireConfirmation } from './core/router/access.js';
import { type Audit, type AuditEvent, createAudit } from './core/router/audit.js';
import { createSubscriptionCheck, enforceGate, gateAddress } from './core/router/gate.js';
import { Handlers } from './core/router/handlers.js';
import { maskSecrets } from './core/router/mask.js';
import { traceCalls } from './core/router/trace.js';
import { validateArguments } from './core/router/validate.js';
import { Secrets } from './core/secrets/secrets.js';
import { secretsIn } from './core/secrets/variables.js';

const DEFAULT_MAX_CALLS = 512;

export class Runtime {
  readonly app: App;
  readonly env: Environment;
  /** MCP_ACCESS: no caller gets more. */
  readonly access: Access;
  readonly catalog: Catalog;
  readonly secrets: Secrets;
  /** For refusals that never reach the router, such as a wrong bearer token. */
  readonly audit: Audit;
  /** Resolves if the app has no gate or its subscription is valid. */
  readonly checkSubscription: () => Promise<void> | undefined;
  readonly apiClient: () => ApiClient;
  readonly #handlers: Handlers;
  readonly #route: Dispatch;
  readonly #maxCalls: number;
  #openedClient: ApiClient | undefined;
  #inFlight = 0;
  #onIdle: (() => void)[] = [];
  #serving = false;

  constructor(app: App, env: Environment) {
    this.app = app;
    this.env = env;
    this.access = choiceSetting(env, 'MCP_ACCESS', ACCESS_LEVELS, 'write');
    this.#maxCalls = integerSetting(env, 'MAX_CALLS_IN_FLIGHT', DEFAULT_MAX_CALLS);
    this.catalog = new Catalog(app, env);
    this.secrets = new Secrets(secretsIn(env, app));
    this.audit = createAudit(env, this.secrets, () => this.#serving);
    this.apiClient = once(() => {
      this.#openedClient = new ApiClient(app, env, this.secrets, this.#serving);
      return this.#openedClient;
    });
    this.checkSubscription = app.gate
      ? createSubscriptionCheck(app.gate, env, async (url, timeoutMs) =>
          this.apiClient().get(url, timeoutMs),
        )
      : () => undefined;
    this.#handlers = new Handlers(this.catalog.domains, this.#domainContext(), (request, call) =>
      this.apiClient().request(request, call),
    );

    const dispatch: Dispatch = (call) =>
      call.capability.endpoint ? this.apiClient().send(call) : this.#handlers.run(call);
    const gate = app.gate ? [enforceGate(this.checkSubscription)] : [];
    const interceptors: Interceptor[] = [
      traceCalls,
      maskSecrets(this.secrets),
      enforceAccess,
      ...gate,
      validateArguments(app),
      requireConfirmation,
    ];
    this.#route = interceptors.reduceRight((next, intercept) => intercept(next), dispatch);
  }

  /** The caller on a surface with no sign-in: stdio, the CLI or a service method. */
  get localCaller(): Caller {
    return { name: 'local', access: this.access };
  }

  /** Rejects only with a CapsmithError. Results and messages are already masked. */
  async call(call: Call): Promise<Result> {
    const started = now();
    const caller = this.#limited(call.caller);
    const event: AuditEvent = {
      caller: caller.name,
      surface: call.surface,
      capability: call.id,
      outcome: 'ok',
      confirmed: call.confirmed,
      arguments: call.arguments,
    };
    try {
      if (this.#inFlight++ >= this.#maxCalls) {
        throw new CapsmithError(
          'overloaded',
          `${this.#maxCalls} calls are already in flight, so this one was not run. Try again shortly.`,
        );
      }
      const capability = await this.catalog.find(call.id, call.surface, caller.access);
      event.mutates = capability.mutates && !call.dryRun;
      return await this.#route({ ...call, caller, capability });
    } catch (thrown) {
      const error = CapsmithError.from(thrown);
      event.outcome = error.code;
      throw error;
    } finally {
      if (event.mutates || event.outcome !== 'ok')
        this.audit({ ...event, durationMs: Math.round(now() - started) });
      if (--this.#inFlight === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
    }
  }

  /** Called once by a server, before it accepts callers. Throws if the gate lacks its variables. */
  async startServing(): Promise<void> {
    if (this.app.gate) gateAddress(this.app.gate, this.env);
    this.#serving = true;
    await this.#handlers.start();
  }

  /** Waits for the calls in flight, then releases what the domains and the HTTP client hold. */
  async close(): Promise<void> {
    if (this.#inFlight > 0) await new Promise<void>((resolve) => this.#onIdle.push(resolve));
    await this.#handlers.stop();
    await this.#openedClient?.close();
  }

  /** Writes a line to stderr, with secrets masked. */
  log(message: string): void {
    process.stderr.write(`${this.secrets.mask(message)}\n`);
  }

  #limited(caller: Caller): Caller {
    const access = lowerAccess(caller.access, this.access);
    return access === caller.access ? caller : { ...caller, access };
  }

  #domainContext(): DomainContext {
    return {
      env: this.env,
      log: (message) => this.log(message),
      call: async (id, input, caller) =>
        dataOf(await this.call({ id, arguments: input, caller, surface: 'domain' })),
      check: async (id, input, caller) => {
        await this.call({ id, arguments: input, caller, surface: 'domain', dryRun: true });
      },
      capabilities: async (caller) => {
        const { access } = this.#limited(caller);
        const shown = (await this.catalog.onSurface('domain')).filter((capability) =>
          isWithinAccess(capability, access),
        );
        return shown.filter(({ risk }) => risk !== 'high' || access === 'high');
      },
    };
  }
}
