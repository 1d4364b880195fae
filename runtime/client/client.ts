// The HTTP client: the only code that talks to an app's APIs.
import { ON_ANSWERED, type RoutedCall } from '../core/call.js';
import type { WireRequest } from '../core/connections.js';
import type { Context } from '../core/context.js';
import { Deadline } from '../core/deadline.js';
import type { Api, Endpoint } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { httpUrl } from '../core/http-syntax.js';
import { Hook } from '../core/keys.js';
import type { Result } from '../core/result.js';
import { Authorizer } from './credentials/authorizer.js';
import { createRefusal } from './credentials/refusal.js';
import { type LiveParts, REPLY_READERS } from './hooks.js';
import { addWriteOutcome, createFailure } from './reply/failure.js';
import { isAnswer, receive } from './reply/receive.js';
import { decodeReply } from './reply/text.js';
import { type Address, findAddress } from './request/address.js';
import type { Field } from './request/field.js';
import type { Plan } from './request/plan.js';
import { buildRequest, createRequest, readArguments, showRequest } from './request/request.js';
import { SAFE_TO_RETRY } from './state.js';
import { isSafeMethod, keepToOrigin } from './transport/redirect.js';
import type { Reply } from './transport/reply.js';
import { Transport } from './transport/transport.js';

const PROBE_TIMEOUT_MS = 10_000;

/** A call on its way out. `given` holds its arguments. */
export interface PlannedCall {
  plan: Plan;
  call: RoutedCall;
  given: Field[];
}

/** Keeps a call from becoming another operation. */
export interface RequestGuard {
  /** Runs before anything is sent, in a dry run too. It throws to refuse the call. */
  checkRequest(planned: PlannedCall, request: WireRequest): Promise<void>;
  allowsRedirect(planned: PlannedCall, request: WireRequest): Promise<boolean>;
}

/** An app has at most one. */
export const REQUEST_GUARDS = new Hook<RequestGuard>();
export const API_CLIENT = new Hook<() => ApiClient>();

export const getApiClient = (context: Context): ApiClient =>
  context.provided(API_CLIENT)[0]?.() as ApiClient;

export class ApiClient {
  readonly #context: Context;
  readonly #transport: Transport;
  readonly #authorizer: Authorizer;

  constructor(context: Context) {
    const { config, host } = context;
    this.#context = context;
    this.#transport = new Transport(config, () => host.openConnections(config));
    this.#authorizer = new Authorizer(context, this.#transport);
  }

  /** Calls a capability's endpoint, or a handler's `free` one, which stays under the base URL. */
  async send(call: RoutedCall, free?: Endpoint): Promise<Result> {
    const { caller, capability, dryRun } = call;
    const { mutates, idempotent } = capability;
    const endpoint = free ?? (capability.endpoint as Endpoint);
    const plan = await this.#authorizer.plan(this.getApi(endpoint.api), endpoint, call);
    const asked = { call, api: plan.api, endpoint, address: plan.address };
    const given = readArguments(endpoint, call);
    // A bad argument is refused here, before a token is fetched for it.
    const pinned = dryRun || plan.isLive ? plan.masked : plan.pinned;
    const request = buildRequest(plan, [...pinned, ...given], call);
    const [guard] = this.#context.provided(REQUEST_GUARDS);
    if (!free) await guard?.checkRequest({ plan, call, given }, request);
    if (dryRun) return showRequest(request);

    const readers = this.#context.provided(REPLY_READERS);
    // That a whole handler is idempotent says nothing of each write that it makes.
    const isIdempotent = idempotent && (!free || isSafeMethod(free.method));
    const { reply, isRefused } = await this.#authorizer.deliver(plan, call, request, {
      repeatable: !mutates || isIdempotent || SAFE_TO_RETRY.get(call) === true,
      within: free && plan.address,
      caller: caller.name,
      // A caller's own credential has its own rate limit, and a hook may add one.
      account: `${endpoint.api} ${plan.own?.secret ?? (call.onRequest ? caller.name : '')}`,
      holdsSecret: (text) => this.#context.secrets.of(caller).mayBeIn(text),
      mayReach: guard && ((next) => guard.allowsRedirect({ plan, call, given }, next)),
      chooseStreaming: (head) =>
        readers.map((reader) => reader.chooseStreaming?.(head, asked)).find(Boolean),
      hold: ON_ANSWERED.get(call),
    });
    if (isRefused || (reply.status === 403 && plan.chosen.length === 0))
      throw createRefusal(this.#context, plan, call, reply);
    if (isAnswer(reply, mutates)) return await receive(reply, asked, readers);
    const error = createFailure(reply, '', 'The API', plan.api.charset);
    throw mutates ? addWriteOutcome(error, reply) : error;
  }

  /** A GET with no credentials. The address may be a secret, so redirects stay on its origin. */
  async get(address: string, timeoutMs: number): Promise<{ status: number; text: string }> {
    const reply = await this.#visit(address, timeoutMs, true);
    if (reply.fault) throw createFailure(reply);
    return { status: reply.status, text: decodeReply(reply) };
  }

  /** Whether an API answers at all. Any status will do. */
  async probe(apiKey: string): Promise<{ address: string; status: number }> {
    const { origin, basePath } = findAddress(this.getApi(apiKey), this.#context.env);
    const reply = await this.#visit(`${origin}${basePath}/`, PROBE_TIMEOUT_MS, false);
    if (reply.status === 0) throw createFailure(reply);
    return { address: origin + basePath, status: reply.status };
  }

  createLiveParts(api: Api, address: Address): LiveParts {
    return this.#authorizer.createLiveParts(api, address);
  }

  async close(): Promise<void> {
    (await this.#transport.connect().catch(() => undefined))?.close?.();
  }

  getApi(key: string): Api {
    const { apis, name } = this.#context.app;
    if (Object.hasOwn(apis, key)) return apis[key] as Api;
    const message = `${name} has no API named "${key}". Declare it in app.yaml.`;
    throw new CapsmithError('misconfigured', message);
  }

  async #visit(address: string, timeoutMs: number, repeatable: boolean): Promise<Reply> {
    const url = httpUrl(address);
    if (!url) throw new CapsmithError('misconfigured', 'The address is not an http or https one.');
    const deadline = new Deadline(timeoutMs);
    return this.#transport
      .deliver(createRequest('GET', url), deadline, keepToOrigin(url, repeatable))
      .finally(() => deadline.release());
  }
}
