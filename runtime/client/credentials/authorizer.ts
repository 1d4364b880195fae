// Sends a request with the credentials of its caller, and renews those that the API refuses.
import { LOCAL_CALLER, type RoutedCall } from '../../core/call.js';
import type { Context } from '../../core/context.js';
import type { SuppliedCredential } from '../../core/credential-source.js';
import type { Api, Credential, Endpoint } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import {
  CREDENTIAL_KINDS,
  CREDENTIAL_SOURCES,
  type Lease,
  type LiveCredential,
  type LiveParts,
} from '../hooks.js';
import { type Address, findAddress } from '../request/address.js';
import { applyHook } from '../request/hook.js';
import { createPlan, type Plan } from '../request/plan.js';
import { buildRequest } from '../request/request.js';
import { isSuccess, type Reply } from '../transport/reply.js';
import type { DeliveryRules, Transport } from '../transport/transport.js';
import { RenewalLimit } from './renewals.js';

interface Attempt {
  reply: Reply;
  /** The API did not take the credentials, whatever status it gave. */
  isRefused: boolean;
  /** No redirect came first, as one may after a write that was done. */
  isDirect: boolean;
  /** The method and the path. */
  resource: string;
  renewals: NonNullable<Lease['renewal']>[];
}

/** How long a supplied secret that names no expiry stays masked after its last use. */
const UNDATED_SECRET_MS = 60 * 60_000;

export class Authorizer {
  readonly #context: Context;
  readonly #transport: Transport;
  readonly #live = new Map<Credential, Map<string, Promise<LiveCredential>>>();
  /** Those that hold no caller's own credential. */
  readonly #plans = new WeakMap<Endpoint, Plan>();
  readonly #renewals = new RenewalLimit();

  constructor(context: Context, transport: Transport) {
    this.#context = context;
    this.#transport = transport;
  }

  async plan(api: Api, endpoint: Endpoint, call: RoutedCall): Promise<Plan> {
    const shared = this.#plans.get(endpoint);
    const address = shared?.address ?? findAddress(api, this.#context.env, endpoint.server);
    const own = await this.#findOwn(endpoint.api, address, call);
    const { callerCredentialHeader: header, callerCredentialFallback } = api;
    // A web caller who leaves the header out must not run as the operator by accident.
    if (!own && header && !callerCredentialFallback && call.caller.name !== LOCAL_CALLER)
      throw new CapsmithError(
        'forbidden',
        `Nothing was sent: each caller brings their own credential for this API. Send yours in the ${header} header.`,
      );
    if (shared && !own) return shared;
    const plan = await createPlan(this.#context, { api, endpoint, address }, own);
    if (!own) this.#plans.set(endpoint, plan);
    return plan;
  }

  async deliver(plan: Plan, call: RoutedCall, rules: DeliveryRules): Promise<Attempt> {
    const { own } = plan.credentials;
    const account = `${plan.endpoint.api} ${own ? call.caller.name : ''}`;
    const attempt = (planned: Plan) => this.#attempt(planned, call, rules, account);
    const first = await attempt(plan);
    const { renewals, resource } = first;
    if (own?.onRefused) renewals.push({ id: own.secret, discard: () => own.onRefused?.() });
    if (!first.isRefused || renewals.length === 0) return first;
    if (!this.#renewals.allows(account, resource, renewals.map(({ id }) => id).join('\n')))
      return first;
    await this.#share(Promise.all(renewals.map((each) => each.discard())), call);
    const mayRepeat =
      rules.repeatable || (first.isDirect && renewals.some((each) => each.repeatsWrites));
    if (!mayRepeat || call.deadline.ending) return first;
    if (!own?.onRefused) return attempt(plan);
    const renewed = await this.plan(plan.api, plan.endpoint, call);
    const secret = renewed.credentials.own?.secret;
    return secret && secret !== own.secret ? attempt(renewed) : first;
  }

  createLiveParts(api: Api, address: Address): LiveParts {
    const { env, config, secrets } = this.#context;
    return { api, address, env, secrets, transport: this.#transport, access: config.MCP_ACCESS };
  }

  /** Waits for work that other calls may wait for too, so it must go on if this call ends. */
  #share<Value>(work: Promise<Value>, { deadline }: RoutedCall): Promise<Value | undefined> {
    this.#context.host.keepAlive?.(work);
    return deadline.race(work);
  }

  /** The caller's own credential: the one that it brought, or else the first that a source gives. */
  async #findOwn(
    api: string,
    { origin, basePath }: Address,
    call: RoutedCall,
  ): Promise<SuppliedCredential | undefined> {
    const { caller, deadline, dryRun = false } = call;
    const { credentials = {} } = caller;
    const brought = Object.hasOwn(credentials, api) && credentials[api];
    if (brought) return { secret: brought, label: 'the credential that you brought' };
    const request = { api, address: origin + basePath, caller, dryRun };
    for (const source of this.#context.provided(CREDENTIAL_SOURCES)) {
      const answer = source.get(request);
      const supplied = answer && (await this.#share(Promise.resolve(answer), call));
      if (deadline.ending)
        throw new CapsmithError(
          deadline.ending,
          'The call ended while it waited for its credential. Nothing was sent.',
        );
      if (!supplied) continue;
      // Falling back on the variables would run the call as someone else.
      if (typeof supplied.secret !== 'string' || !supplied.secret)
        throw new CapsmithError(
          'misconfigured',
          'A credential source gave no `secret`. Nothing was sent.',
        );
      const { expiresAt = Date.now() + UNDATED_SECRET_MS } = supplied;
      this.#context.secrets.add(supplied.secret, { expiresAt, owner: caller.name });
      return supplied;
    }
    return undefined;
  }

  async #attempt(
    plan: Plan,
    call: RoutedCall,
    rules: DeliveryRules,
    account: string,
  ): Promise<Attempt> {
    const { chosen } = plan.credentials;
    const isLive = chosen.some(({ secret }) => secret === undefined);
    // This refuses a bad argument before a token is fetched for it.
    if (isLive) buildRequest(plan, plan.masked, call);
    // If the deadline passes first, the transport sends nothing.
    const leases = (isLive && (await this.#share(this.#lease(plan), call))) || [];
    const pinned = plan.pinned.concat(...leases.map(({ fields }) => fields));
    let request = buildRequest(plan, pinned, call);
    if (call.onRequest) request = await applyHook(request, call.onRequest);
    for (const { finish } of leases) if (finish) request = await finish(request);

    const reply = await this.#transport.deliver(request, call.deadline, rules);
    const verdicts = leases.map((lease) => lease.isRefusedBy?.(reply, request));
    verdicts.push(plan.credentials.own?.isRefusedBy?.(reply));
    const isRefused = reply.status === 401 || verdicts.includes(true);
    const resource = `${request.method} ${request.target.replace(/\?.*/, '')}`;
    if (!isRefused && isSuccess(reply.status)) this.#renewals.accept(account, resource);
    return {
      reply,
      isRefused,
      isDirect: reply.request === request && !reply.fault,
      resource,
      renewals: leases.flatMap(({ renewal }) => renewal ?? []),
    };
  }

  async #lease({ api, address, endpoint, credentials }: Plan): Promise<Lease[]> {
    const key = address.origin + address.basePath;
    const leases: Lease[] = [];
    for (const kind of this.#context.provided(CREDENTIAL_KINDS))
      for (const { credential, secret } of credentials.chosen) {
        if (secret !== undefined || credential.type !== kind.type) continue;
        const byAddress = this.#live.get(credential) ?? new Map<string, Promise<LiveCredential>>();
        const live =
          byAddress.get(key) ?? kind.open(credential, this.createLiveParts(api, address));
        this.#live.set(credential, byAddress.set(key, live));
        leases.push(await (await live).lease(endpoint));
      }
    return leases;
  }
}
