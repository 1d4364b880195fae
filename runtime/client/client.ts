// The HTTP client: the only code that talks to an app's APIs.

import type { AppDeclarations } from '../core/app.js';
import type { Environment, RoutedCall } from '../core/call.js';
import type { Catalog } from '../core/catalog.js';
import type { Connections } from '../core/connections.js';
import type { Context } from '../core/context.js';
import type { SuppliedCredential } from '../core/credential-source.js';
import { Deadline } from '../core/deadline.js';
import type { Api, Endpoint } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import type { ApiRequest } from '../core/handler.js';
import { httpUrl } from '../core/http-syntax.js';
import { Hook } from '../core/keys.js';
import { once } from '../core/once.js';
import type { Result } from '../core/result.js';
import type { Secrets } from '../core/secrets/secrets.js';
import { Authorizer, maskedRequest } from './credentials/authorizer.js';
import type { LiveParts } from './credentials/live.js';
import { sessionEnded } from './credentials/refusal.js';
import { REPLY_CHECKS, REPLY_FORMATS } from './hooks.js';
import { callFailure, failureOf } from './reply/failure.js';
import { intakeOf, type Receiving, receive } from './reply/receive.js';
import { replyText } from './reply/text.js';
import { type Address, addressOf } from './request/address.js';
import { loadCharsets } from './request/charset.js';
import { argumentsFor, endpointFor } from './request/free-request.js';
import { DEFAULT_ACCEPT, type Plan, planOf } from './request/plan.js';
import { LINKED_URL, plainRequest, showRequest } from './request/request.js';
import { barredShapes, guardMethod, isRestrictedTarget, type Shape } from './request/restricted.js';
import { REQUEST_HEADERS, SAFE_TO_RETRY } from './state.js';
import { isSuccess, type Reply } from './transport/exchange.js';
import { isSafeMethod, onOrigin, type RedirectRules } from './transport/redirect.js';
import { type DeliveryRules, Transport } from './transport/transport.js';

type Repeating = Pick<RedirectRules, 'repeatable' | 'within'>;

const PROBE_TIMEOUT_MS = 10_000;

export const API_CLIENT = new Hook<() => ApiClient>('API client');

export const getApiClient = (context: Context): ApiClient =>
  context.provided(API_CLIENT)[0]?.() as ApiClient;

export class ApiClient {
  readonly #context: Context;
  readonly #app: AppDeclarations;
  readonly #env: Environment;
  readonly #secrets: Secrets;
  readonly #catalog: Catalog;
  readonly #maxBytes: number;
  readonly #plans = new WeakMap<Endpoint, Plan>();
  readonly #barred = new WeakMap<Endpoint, Shape[]>();
  readonly #restrictedRoutes = once(async () => (await this.#app.restrictedRoutes?.()) ?? []);
  readonly #ownPlans = new WeakMap<SuppliedCredential, Map<Endpoint, Plan>>();
  readonly #transport: Transport;
  readonly #authorizer: Authorizer;

  constructor(context: Context, openConnections: () => Promise<Connections>) {
    const { app, env, config, secrets, catalog } = context;
    this.#context = context;
    this.#app = app;
    this.#env = env;
    this.#secrets = secrets;
    this.#catalog = catalog;
    this.#maxBytes = config.MAX_REPLY_BYTES;
    this.#transport = new Transport(config, openConnections);
    this.#authorizer = new Authorizer(context, this.#transport);
  }

  /** Calls a capability's endpoint. */
  async send(call: RoutedCall): Promise<Result> {
    const { endpoint, mutates, idempotent } = call.capability;
    if (!endpoint) throw new CapsmithError('internal', `${call.id} has no endpoint.`);
    const api = this.#api(endpoint.api);
    const own = await this.#authorizer.ownCredential(api, endpoint, call);
    const plans = own ? this.#plansWith(own) : this.#plans;
    let plan = plans.get(endpoint);
    if (!plan) {
      if (endpoint.path.includes('{') && !this.#barred.has(endpoint))
        this.#barred.set(endpoint, barredShapes(await this.#restrictedRoutes(), call.capability));
      plan = planOf(api, endpoint, this.#env, own, this.#barred.get(endpoint));
      plan.charsets = await loadCharsets(api, endpoint);
      plans.set(endpoint, plan);
    }
    if (call.dryRun) return showRequest(maskedRequest(plan, call));
    const receiving = this.#receiving(plan, call);
    const repeatable = !mutates || idempotent || SAFE_TO_RETRY.get(call) === true;
    const reply = await this.#perform(receiving, { repeatable });
    return this.#check(await receive(reply, receiving, this.#catalog), receiving);
  }

  /** Sends a handler's request, which stays under the base URL through every redirect. */
  async request(request: ApiRequest, call: RoutedCall): Promise<Result> {
    const { api: key = 'main' } = request;
    const api = this.#api(key);
    const endpoint = endpointFor(request, key, api);
    const credential = await this.#authorizer.ownCredential(api, endpoint, call);
    const plan = planOf(api, endpoint, this.#env, credential);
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
      ...REQUEST_HEADERS.with(LINKED_URL.with(call, undefined), undefined),
      arguments: argumentsFor(request),
      needsData: true,
      stream: false,
      acceptsIncomplete: false,
      onProgress: undefined,
      onceAnswered: (release) => releases.push(release),
    };
    const receiving = { ...this.#receiving(plan, own), withHeaders: request.withHeaders };
    try {
      const reply = await this.#perform(receiving, { repeatable, within: plan.address });
      return await this.#check(await receive(reply, receiving), receiving);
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

  /** What a feature needs to obtain credentials for the API at `address`. */
  livePartsAt(api: Api, address: Address): LiveParts {
    return this.#authorizer.livePartsAt(api, address);
  }

  close(): Promise<void> {
    return this.#transport.close();
  }

  /** A source spares the planning by giving the same frozen credential again. */
  #plansWith(own: SuppliedCredential): Map<Endpoint, Plan> {
    const plans = this.#ownPlans.get(own) ?? new Map<Endpoint, Plan>();
    if (Object.isFrozen(own)) this.#ownPlans.set(own, plans);
    return plans;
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
    const formats = this.#context.provided(REPLY_FORMATS);
    return { call, plan, api: this.#api(plan.endpoint.api), maxBytes: this.#maxBytes, formats };
  }

  async #check(result: Result, { call, api }: Receiving): Promise<Result> {
    let checked = result;
    for (const check of this.#context.provided(REPLY_CHECKS))
      checked = await check(checked, call, api);
    return checked;
  }

  #rulesOf(receiving: Receiving, repeating: Repeating): DeliveryRules {
    const { call, plan } = receiving;
    const { endpoint, address } = plan;
    const rules: DeliveryRules = {
      repeatable: repeating.repeatable,
      within: repeating.within,
      // A caller's own credential has its own rate limit, and a hook may add one.
      account: `${endpoint.api} ${plan.credentials.own?.secret ?? (call.onRequest ? call.caller.name : '')}`,
      holdsSecret: (text) => this.#secrets.of(call.caller).mayBeIn(text),
      isRestricted: async (method, path) => {
        const isBelow = path.toLowerCase().startsWith(`${address.basePath.toLowerCase()}/`);
        const below = isBelow ? path.slice(address.basePath.length) : path;
        const all = await this.#restrictedRoutes();
        // A read that an app offers may be answered from any harmless address. The download tool's
        // address may be anybody's text.
        const routes =
          isSafeMethod(method) && !call.builtIn
            ? all.filter(({ mutates, risk }) => mutates || risk === 'high')
            : all;
        return isRestrictedTarget(routes, call.capability, { ...endpoint, method }, below);
      },
    };
    // Adding keys after a spread would take a twentieth of a plain call's time.
    return Object.assign(rules, intakeOf(receiving));
  }

  /** Sends the request, and gives its reply if that is a success. */
  async #perform(receiving: Receiving, repeating: Repeating): Promise<Reply> {
    const { call, plan, api } = receiving;
    const { chosen } = plan.credentials;
    const rules = this.#rulesOf(receiving, repeating);
    const { reply, isRefused } = await this.#authorizer.deliver(api, plan, call, rules);
    const advice = (): string => this.#authorizer.adviceFor(plan, call, reply);
    if (isRefused && reply.status < 400) throw sessionEnded(reply, call, advice(), api.charset);
    // A stream's fault is told after the items that came before it.
    if (isSuccess(reply.status) && (reply.chunks || !reply.fault)) return reply;
    const lacksCredential = isRefused || (reply.status === 403 && chosen.length === 0);
    throw callFailure(reply, call.capability.mutates, lacksCredential ? advice() : '', api.charset);
  }
}
