// The HTTP client: the only code that talks to an app's APIs.

import type { Environment, RoutedCall } from '../core/call.js';
import type { Catalog } from '../core/catalog.js';
import type { Config } from '../core/config/config.js';
import type { Connections } from '../core/connections.js';
import { Deadline } from '../core/deadline.js';
import type { Api, App, Endpoint } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import type { ApiRequest } from '../core/handler.js';
import { httpUrl } from '../core/http-syntax.js';
import { once } from '../core/once.js';
import type { Result } from '../core/result.js';
import { MASK, type Secrets } from '../core/secrets/secrets.js';
import { type Chosen, credentialField } from './credentials/credentials.js';
import { AccessTokens, tokenUrlOf } from './credentials/oauth.js';
import { callFailure, failureOf } from './reply/failure.js';
import { intakeOf, type Receiving, receive } from './reply/receive.js';
import { replyText } from './reply/text.js';
import { addressOf } from './request/address.js';
import { loadCharsets } from './request/charset.js';
import { argumentsFor, endpointFor } from './request/free-request.js';
import { applyHook } from './request/hook.js';
import { DEFAULT_ACCEPT, type Plan, planOf } from './request/plan.js';
import { buildRequest, plainRequest, showRequest } from './request/request.js';
import { barredShapes, guardMethod, isRestrictedTarget, type Shape } from './request/restricted.js';
import { isSuccess, type Outgoing, type Reply } from './transport/exchange.js';
import { isSafeMethod, onOrigin, type RedirectRules } from './transport/redirect.js';
import { type Delivered, type DeliveryRules, Transport } from './transport/transport.js';

type Repeating = Pick<RedirectRules, 'repeatable' | 'within'>;

const PROBE_TIMEOUT_MS = 10_000;

function callerCredentialOf(
  { caller: { credentials } }: RoutedCall,
  apiKey: string,
): string | undefined {
  return credentials && Object.hasOwn(credentials, apiKey) ? credentials[apiKey] : undefined;
}

export interface ClientParts {
  app: App;
  env: Environment;
  config: Config;
  secrets: Secrets;
  catalog: Catalog;
  openConnections(): Promise<Connections>;
}

export class ApiClient {
  readonly #app: App;
  readonly #env: Environment;
  readonly #secrets: Secrets;
  readonly #catalog: Catalog;
  readonly #maxBytes: number;
  readonly #plans = new WeakMap<Endpoint, Plan>();
  readonly #barred = new WeakMap<Endpoint, Shape[]>();
  readonly #restrictedRoutes = once(async () => (await this.#app.restrictedRoutes?.()) ?? []);
  readonly #transport: Transport;
  readonly #tokens: AccessTokens;

  constructor({ app, env, config, secrets, catalog, openConnections }: ClientParts) {
    this.#app = app;
    this.#env = env;
    this.#secrets = secrets;
    this.#catalog = catalog;
    this.#maxBytes = config.MAX_REPLY_BYTES;
    this.#transport = new Transport(config, openConnections);
    this.#tokens = new AccessTokens(env, secrets, this.#transport);
  }

  /** Calls a capability's endpoint. */
  async send(call: RoutedCall): Promise<Result> {
    const { endpoint, mutates, idempotent } = call.capability;
    if (!endpoint) throw new CapsmithError('internal', `${call.id} has no endpoint.`);
    const callerCredential = callerCredentialOf(call, endpoint.api);
    let plan = callerCredential ? undefined : this.#plans.get(endpoint);
    if (!plan) {
      if (endpoint.path.includes('{') && !this.#barred.has(endpoint))
        this.#barred.set(endpoint, barredShapes(await this.#restrictedRoutes(), call.capability));
      plan = planOf(
        this.#api(endpoint.api),
        endpoint,
        this.#env,
        callerCredential,
        this.#barred.get(endpoint),
      );
      plan.charsets = await loadCharsets(this.#api(endpoint.api), endpoint);
      if (!callerCredential) this.#plans.set(endpoint, plan);
    }
    if (call.dryRun) return showRequest(this.#maskedRequest(plan, call));
    const receiving = this.#receiving(plan, call);
    const reply = await this.#perform(receiving, { repeatable: !mutates || idempotent });
    return receive(reply, receiving, this.#catalog);
  }

  /** Sends a handler's request, which stays under the base URL through every redirect. */
  async request(request: ApiRequest, call: RoutedCall): Promise<Result> {
    const { api: key = 'main' } = request;
    const api = this.#api(key);
    const plan = planOf(
      api,
      endpointFor(request, key, api),
      this.#env,
      callerCredentialOf(call, key),
    );
    plan.charsets = await loadCharsets(api, plan.endpoint);
    guardMethod(
      { in: 'querystring', name: '', value: /\?([^#]*)/.exec(request.path)?.[1], source: 'path' },
      call.capability,
    );
    const { mutates, idempotent } = call.capability;
    // That a whole handler is idempotent says nothing of each write that it makes.
    const repeatable = !mutates || (idempotent && isSafeMethod(plan.endpoint.method));
    // A handler may make many requests, so none holds its memory until the call is answered.
    const releases: (() => void)[] = [];
    const own: RoutedCall = {
      ...call,
      arguments: argumentsFor(request),
      pageUrl: undefined,
      stream: false,
      acceptsIncomplete: false,
      onProgress: undefined,
      onceAnswered: (release) => releases.push(release),
    };
    const receiving = { ...this.#receiving(plan, own), withHeaders: request.withHeaders };
    try {
      const reply = await this.#perform(receiving, { repeatable, within: plan.address });
      return await receive(reply, receiving);
    } finally {
      for (const release of releases) release();
    }
  }

  /** A GET with no credentials. The address may be a secret, so redirects stay on its origin. */
  async get(address: string, timeoutMs: number): Promise<{ status: number; text: string }> {
    const reply = await this.#visit(address, timeoutMs, true);
    if (reply.fault) throw failureOf(reply);
    return { status: reply.status, text: replyText(reply) };
  }

  /** Whether an API answers at all. Any status will do. */
  async probe(apiKey: string): Promise<{ address: string; status: number }> {
    const { origin, basePath } = addressOf(this.#api(apiKey), this.#env);
    const reply = await this.#visit(`${origin}${basePath}/`, PROBE_TIMEOUT_MS, false);
    if (reply.status === 0) throw failureOf(reply);
    return { address: origin + basePath, status: reply.status };
  }

  close(): Promise<void> {
    return this.#transport.close();
  }

  #api(key: string): Api {
    const api = Object.hasOwn(this.#app.apis, key) ? this.#app.apis[key] : undefined;
    if (!api)
      throw new CapsmithError(
        'misconfigured',
        `${this.#app.name} has no API named "${key}". Declare it in app.yaml.`,
      );
    return api;
  }

  async #visit(address: string, timeoutMs: number, repeatable: boolean): Promise<Reply> {
    const url = httpUrl(address);
    if (!url) throw new CapsmithError('misconfigured', 'The address is not an http or https one.');
    const deadline = new Deadline(timeoutMs);
    const rules = onOrigin(url, repeatable);
    return this.#transport
      .deliver(plainRequest('GET', url, DEFAULT_ACCEPT), deadline, rules)
      .finally(() => deadline.release());
  }

  #receiving(plan: Plan, call: RoutedCall): Receiving {
    return { call, plan, charset: this.#api(plan.endpoint.api).charset, maxBytes: this.#maxBytes };
  }

  #maskedRequest(plan: Plan, call: RoutedCall): Outgoing {
    return buildRequest(plan, call, [
      ...plan.fixed.map((field) => (field.secret ? { ...field, value: MASK } : field)),
      ...plan.credentials.chosen.map((each) => credentialField(each, MASK)),
    ]);
  }

  #rulesOf(receiving: Receiving, repeating: Repeating): DeliveryRules {
    const { call, plan } = receiving;
    const { endpoint, address } = plan;
    return {
      ...repeating,
      ...intakeOf(receiving),
      // A caller's own credential has its own rate limit.
      account: `${endpoint.api} ${callerCredentialOf(call, endpoint.api) ?? ''}`,
      holdsSecret: (text) => this.#secrets.of(call.caller).mayBeIn(text),
      isRestricted: async (path) => {
        const isBelow = path.toLowerCase().startsWith(`${address.basePath.toLowerCase()}/`);
        const below = isBelow ? path.slice(address.basePath.length) : path;
        return isRestrictedTarget(await this.#restrictedRoutes(), call.capability, endpoint, below);
      },
    };
  }

  /** Sends the request, and gives its reply if that is a success. */
  async #perform(receiving: Receiving, repeating: Repeating): Promise<Reply> {
    const { call, plan, charset } = receiving;
    const { chosen, advice } = plan.credentials;
    const usesGrant = chosen.some(({ secret }) => secret === undefined);
    // This refuses a bad argument before a token is fetched for it.
    if (usesGrant) this.#maskedRequest(plan, call);

    const { deadline, onRequest } = call;
    const rules = this.#rulesOf(receiving, repeating);
    const deliver = async (): Promise<Delivered> => {
      const ready = usesGrant ? await this.#granted(chosen, plan, deadline) : chosen;
      const built = buildRequest(plan, call, [
        ...plan.fixed,
        ...ready.map((each) => credentialField(each, each.secret ?? '')),
      ]);
      const request = onRequest ? await applyHook(built, onRequest) : built;
      const reply = await this.#transport.deliver(request, deadline, rules);
      if (usesGrant && reply.status === 401)
        for (const { secret } of ready) this.#tokens.discard(secret);
      return reply;
    };
    let reply = await deliver();
    if (usesGrant && reply.status === 401 && rules.repeatable) reply = await deliver();
    // A stream's fault is told after the items that came before it.
    if (isSuccess(reply.status) && (reply.chunks || !reply.fault)) return reply;
    const lacksCredential = reply.status === 401 || (reply.status === 403 && chosen.length === 0);
    throw callFailure(reply, call.capability.mutates, lacksCredential ? advice : '', charset);
  }

  /** If the deadline passes first, the secrets stay absent and the transport sends nothing. */
  async #granted(chosen: Chosen[], { address }: Plan, deadline: Deadline): Promise<Chosen[]> {
    const withToken = async (each: Chosen): Promise<Chosen> => {
      const { credential, secret } = each;
      if (secret !== undefined || credential.type !== 'oauth2') return each;
      return {
        ...each,
        secret: await this.#tokens.get(credential, tokenUrlOf(credential, address)),
      };
    };
    return (await deadline.race(Promise.all(chosen.map(withToken)))) ?? chosen;
  }
}
