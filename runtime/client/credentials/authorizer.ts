// Sends a request with the credentials of its caller, and renews those that the API refuses.
import { Cache } from '../../core/cache.js';
import { LOCAL_CALLER, type RoutedCall } from '../../core/call.js';
import type { WireRequest } from '../../core/connections.js';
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
import { buildRequest, readArguments } from '../request/request.js';
import { isSuccess, type Reply } from '../transport/reply.js';
import type { DeliveryRules, Transport } from '../transport/transport.js';
import { RenewalLimit } from './renewals.js';

interface Attempt {
  reply: Reply;
  /** The API did not take the credentials, whatever status it gave. */
  isRefused: boolean;
}

/** How long a supplied secret that names no expiry stays masked after its last use. */
const UNDATED_SECRET_MS = 60 * 60_000;
const MAX_PLANS = 5000;

const toLease = (own: SuppliedCredential): Lease => ({
  fields: [],
  isRefusedBy: (reply) => own.isRefusedBy?.(reply) === true,
  renewal: own.onRefused && { id: own.secret, discard: () => own.onRefused?.() },
});

export class Authorizer {
  readonly #context: Context;
  readonly #transport: Transport;
  readonly #live = new Map<Credential, Map<string, Promise<LiveCredential>>>();
  readonly #addresses = new WeakMap<Endpoint, Address>();
  /** By capability, and by any credential of the caller's own. */
  readonly #plans = new Cache<Plan>(MAX_PLANS);
  readonly #renewals = new RenewalLimit();

  constructor(context: Context, transport: Transport) {
    this.#context = context;
    this.#transport = transport;
  }

  async plan(api: Api, endpoint: Endpoint, call: RoutedCall): Promise<Plan> {
    const address =
      this.#addresses.get(endpoint) ?? findAddress(api, this.#context.env, endpoint.server);
    const own = await this.#findOwn(endpoint.api, address, call);
    const { callerCredentialHeader: header, callerCredentialFallback } = api;
    // A web caller who leaves the header out must not run as the operator by accident.
    if (!own && header && !callerCredentialFallback && call.caller.name !== LOCAL_CALLER)
      throw new CapsmithError(
        'forbidden',
        `Nothing was sent: each caller brings their own credential for this API. Send yours in the ${header} header.`,
      );
    const key = own ? `${call.id} ${own.name} ${own.label} ${own.secret}` : call.id;
    const known = this.#plans.get(key);
    if (known?.endpoint === endpoint) return known.own ? { ...known, own } : known;
    this.#addresses.set(endpoint, address);
    return this.#plans.set(key, await createPlan(this.#context, { api, endpoint, address }, own));
  }

  /** `draft` is the request without what must be obtained. A second try is given none. */
  async deliver(
    plan: Plan,
    call: RoutedCall,
    draft: WireRequest | undefined,
    rules: DeliveryRules,
  ): Promise<Attempt> {
    const { api, endpoint, own, isLive } = plan;
    // If the deadline passes first, the transport sends nothing.
    const leases = (isLive && (await this.#share(this.#lease(plan), call))) || [];
    if (own) leases.push(toLease(own));
    let request = draft;
    if (isLive || !request) {
      const leased = leases.map(({ fields }) => fields);
      request = buildRequest(
        plan,
        plan.pinned.concat(...leased, readArguments(endpoint, call)),
        call,
      );
    }
    if (call.onRequest) request = await applyHook(request, call.onRequest);
    for (const { finish } of leases) if (finish) request = await finish(request);

    const reply = await this.#transport.deliver(request, call.deadline, rules);
    const verdicts = leases.map((lease) => lease.isRefusedBy?.(reply, request));
    const attempt = { reply, isRefused: reply.status === 401 || verdicts.includes(true) };
    const renewals = leases.map(({ renewal }) => renewal).filter((each) => each !== undefined);
    if (renewals.length === 0) return attempt;
    const account = `${endpoint.api} ${own ? call.caller.name : ''}`;
    const resource = `${request.method} ${request.target.split('?', 1)[0]}`;
    if (!attempt.isRefused && isSuccess(reply.status)) this.#renewals.accept(account, resource);
    if (!attempt.isRefused || !draft) return attempt;
    const secrets = renewals.map(({ id }) => id).join('\n');
    if (!this.#renewals.allows(account, resource, secrets)) return attempt;

    await this.#share(Promise.all(renewals.map((each) => each.discard())), call);
    // A redirect may come after a write that was done.
    const isDirect = !reply.redirected && !reply.fault;
    const mayRepeat = rules.repeatable || (isDirect && renewals.some((each) => each.repeatsWrites));
    if (!mayRepeat || call.deadline.ending) return attempt;
    if (!own?.onRefused) return this.deliver(plan, call, undefined, rules);
    const renewed = await this.plan(api, endpoint, call);
    const isNew = renewed.own && renewed.own.secret !== own.secret;
    return isNew ? this.deliver(renewed, call, undefined, rules) : attempt;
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
    for (const source of this.#context.provided(CREDENTIAL_SOURCES)) {
      const answer = source.get({ api, address: origin + basePath, caller, dryRun });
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

  async #lease({ api, address, endpoint, chosen }: Plan): Promise<Lease[]> {
    const key = address.origin + address.basePath;
    const leases: Lease[] = [];
    for (const kind of this.#context.provided(CREDENTIAL_KINDS))
      for (const { credential, secret } of chosen) {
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
