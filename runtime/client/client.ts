// The HTTP client: the only code that talks to an app's APIs.
import { ON_ANSWERED, type RoutedCall } from '../core/call.js';
import type { WireRequest } from '../core/connections.js';
import type { Context } from '../core/context.js';
import { Deadline } from '../core/deadline.js';
import type { Api, Endpoint } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { httpUrl } from '../core/http-syntax.js';
import { Hook } from '../core/keys.js';
import { type Result, withMeta } from '../core/result.js';
import { Authorizer } from './credentials/authorizer.js';
import { describeRefusal } from './credentials/refusal.js';
import { CREDENTIAL_SOURCES, type LiveParts, REPLY_READERS } from './hooks.js';
import { startsLikeJson } from './reply/body.js';
import { addWriteOutcome, createFailure, showBody } from './reply/failure.js';
import { describeHead } from './reply/head.js';
import { isNotModified, receive } from './reply/receive.js';
import { decodeReply } from './reply/text.js';
import { type Address, findAddress } from './request/address.js';
import type { Plan } from './request/plan.js';
import { buildRequest, createRequest, showRequest } from './request/request.js';
import { SAFE_TO_RETRY } from './state.js';
import { isSafeMethod, keepToOrigin, type RedirectRules } from './transport/redirect.js';
import { isSuccess, type Reply } from './transport/reply.js';
import { Transport } from './transport/transport.js';

const PROBE_TIMEOUT_MS = 10_000;

/** Keeps a call from becoming another operation. */
export interface RequestGuard {
  /** Runs before anything is sent, in a dry run too. It throws to refuse the call. */
  checkArguments(plan: Plan, call: RoutedCall): Promise<void>;
  allowsRedirect(plan: Plan, call: RoutedCall, request: WireRequest): Promise<boolean>;
}

/** An app has at most one. */
export const REQUEST_GUARDS = new Hook<RequestGuard>('request guards');
export const API_CLIENT = new Hook<() => ApiClient>('API client');

export const getApiClient = (context: Context): ApiClient =>
  context.provided(API_CLIENT)[0]?.() as ApiClient;

export class ApiClient {
  readonly #context: Context;
  readonly #transport: Transport;
  readonly #authorizer: Authorizer;

  constructor(context: Context) {
    this.#context = context;
    this.#transport = new Transport(context.config, () =>
      context.host.openConnections(context.config),
    );
    this.#authorizer = new Authorizer(context, this.#transport);
  }

  /** Calls a capability's endpoint. */
  async send(call: RoutedCall): Promise<Result> {
    const { endpoint, mutates, idempotent } = call.capability;
    if (!endpoint) throw new CapsmithError('internal', `${call.id} has no endpoint.`);
    const plan = await this.#authorizer.plan(this.getApi(endpoint.api), endpoint, call);
    await this.#context.provided(REQUEST_GUARDS)[0]?.checkArguments(plan, call);
    if (call.dryRun) return showRequest(buildRequest(plan, plan.masked, call));
    const repeatable = !mutates || idempotent || SAFE_TO_RETRY.get(call) === true;
    const [result, reply] = await this.#perform(plan, call, { repeatable });
    const head = describeHead(reply, endpoint.reply?.headers);
    return head ? withMeta({ ...result, meta: head }, result.meta ?? {}) : result;
  }

  /** Sends a handler's request, which stays under the base URL through every redirect. */
  async sendUnderBase(endpoint: Endpoint, call: RoutedCall): Promise<[Result, Reply]> {
    const { mutates, idempotent } = call.capability;
    const plan = await this.#authorizer.plan(this.getApi(endpoint.api), endpoint, call);
    // That a whole handler is idempotent says nothing of each write that it makes.
    const repeatable = !mutates || (idempotent && isSafeMethod(endpoint.method));
    return this.#perform(plan, call, { repeatable, within: plan.address });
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
    const api = Object.hasOwn(apis, key) && apis[key];
    if (api) return api;
    throw new CapsmithError(
      'misconfigured',
      `${name} has no API named "${key}". Declare it in app.yaml.`,
    );
  }

  async #visit(address: string, timeoutMs: number, repeatable: boolean): Promise<Reply> {
    const url = httpUrl(address);
    if (!url) throw new CapsmithError('misconfigured', 'The address is not an http or https one.');
    const deadline = new Deadline(timeoutMs);
    return this.#transport
      .deliver(createRequest('GET', url), deadline, keepToOrigin(url, repeatable))
      .finally(() => deadline.release());
  }

  async #perform(
    plan: Plan,
    call: RoutedCall,
    redirects: Pick<RedirectRules, 'repeatable' | 'within'>,
  ): Promise<[Result, Reply]> {
    const { api, endpoint, address, credentials } = plan;
    const { caller, capability } = call;
    const context = { call, api, endpoint, address };
    const readers = this.#context.provided(REPLY_READERS);
    const [guard] = this.#context.provided(REQUEST_GUARDS);
    const { reply, isRefused } = await this.#authorizer.deliver(plan, call, {
      repeatable: redirects.repeatable,
      within: redirects.within,
      caller: caller.name,
      // A caller's own credential has its own rate limit, and a hook may add one.
      account: `${endpoint.api} ${credentials.own?.secret ?? (call.onRequest ? caller.name : '')}`,
      holdsSecret: (text) => this.#context.secrets.of(caller).mayBeIn(text),
      mayReach: guard && ((request) => guard.allowsRedirect(plan, call, request)),
      chooseStreaming: (head) =>
        readers.map((reader) => reader.chooseStreaming?.(head, context)).find(Boolean),
      isSaved: (start) => readers.some((reader) => reader.isSaved?.(start, context)),
      hold: ON_ANSWERED.get(call),
    });
    if (!isRefused && (isSuccess(reply.status) || isNotModified(reply, context)))
      return [await receive(reply, context, readers), reply];

    const sources = this.#context.provided(CREDENTIAL_SOURCES);
    const signIn = sources
      .map((each) => each.howToSignIn?.({ api: endpoint.api, caller }))
      .find(Boolean);
    const lacksCredential = isRefused || (reply.status === 403 && credentials.chosen.length === 0);
    const advice = lacksCredential ? describeRefusal(credentials, reply, signIn) : '';
    if (isRefused && reply.status < 400) {
      const isNotice = reply.status < 300 && startsLikeJson(reply.body);
      const how = isNotice ? showBody(reply, api.charset) : 'It sent the call to its login page.';
      const error = new CapsmithError(
        'api_error',
        `The API did not take the session. ${how}\n${advice}`,
      );
      throw capability.mutates && !isNotice
        ? error.afterWrite('unknown', 'Check whether the write was done.')
        : error;
    }
    const error = createFailure(reply, advice, 'The API', api.charset);
    throw capability.mutates ? addWriteOutcome(error, reply) : error;
  }
}
