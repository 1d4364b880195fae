// Sends a request with the credentials of its caller, and renews those that the API refuses.
import { type Caller, LOCAL_CALLER, type RoutedCall } from '../../core/call.js';
import type { Context } from '../../core/context.js';
import type { SuppliedCredential } from '../../core/credential-source.js';
import type { Api, Credential, Endpoint } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { MASK } from '../../core/secrets/secrets.js';
import { CREDENTIAL_KINDS, CREDENTIAL_SOURCES } from '../hooks.js';
import { type Address, addressOf } from '../request/address.js';
import { applyHook } from '../request/hook.js';
import { type Plan, planOf } from '../request/plan.js';
import { buildRequest } from '../request/request.js';
import { isSuccess, type Outgoing } from '../transport/exchange.js';
import type { Delivered, DeliveryRules, Transport } from '../transport/transport.js';
import { clientCertificate } from './certificate.js';
import { credentialField, maskedFields } from './credentials.js';
import type { Lease, LiveCredential, LiveParts } from './live.js';
import { describeRefusal } from './refusal.js';
import { RenewalLimit } from './renewals.js';

export interface Authorized {
  reply: Delivered;
  /** The API did not take the credentials, whatever status it gave. */
  isRefused: boolean;
}

/** How long a supplied secret that names no expiry stays masked after its last use. */
const UNDATED_SECRET_MS = 60 * 60_000;

/** The request with masks for its secrets. */
export function maskedRequest(plan: Plan, call: RoutedCall): Outgoing {
  return buildRequest(plan, call, [
    ...plan.fixed.map((field) => (field.secret ? { ...field, value: MASK } : field)),
    ...plan.credentials.chosen.flatMap(maskedFields),
  ]);
}

/** A web caller who leaves the header out must not run as the operator by accident. */
function refuseFallback(api: Api, { name }: Caller): undefined {
  const { callerCredentialHeader: header, callerCredentialFallback } = api;
  if (!header || callerCredentialFallback || name === LOCAL_CALLER) return undefined;
  throw new CapsmithError(
    'forbidden',
    `Nothing was sent: each caller brings their own credential for this API. Send yours in the ${header} header.`,
  );
}

export class Authorizer {
  readonly #context: Context;
  readonly #transport: Transport;
  readonly #live = new Map<Credential, Map<string, Promise<LiveCredential>>>();
  readonly #addresses = new WeakMap<Endpoint, string>();
  readonly #renewals = new RenewalLimit();

  constructor(context: Context, transport: Transport) {
    this.#context = context;
    this.#transport = transport;
  }

  /** The caller's own credential: the one that it brought, or else the first that a source gives. */
  async ownCredential(
    api: Api,
    endpoint: Endpoint,
    { caller, deadline, dryRun = false }: RoutedCall,
  ): Promise<SuppliedCredential | undefined> {
    const { env, secrets } = this.#context;
    const sources = this.#context.provided(CREDENTIAL_SOURCES);
    const { credentials = {} } = caller;
    const brought = Object.hasOwn(credentials, endpoint.api) && credentials[endpoint.api];
    if (brought) return { secret: brought, label: 'the credential that you brought' };
    if (sources.length === 0) return refuseFallback(api, caller);

    let address = this.#addresses.get(endpoint);
    if (!address) {
      const { origin, basePath } = addressOf(api, env, endpoint.server);
      address = origin + basePath;
      this.#addresses.set(endpoint, address);
    }
    const request = { api: endpoint.api, address, caller, dryRun };
    for (const source of sources) {
      const supplied = await deadline.race(Promise.resolve(source.get(request)));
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
      secrets.add(supplied.secret, { expiresAt, owner: caller.name });
      return supplied;
    }
    return refuseFallback(api, caller);
  }

  async deliver(api: Api, plan: Plan, call: RoutedCall, rules: DeliveryRules): Promise<Authorized> {
    const { chosen, own } = plan.credentials;
    const isLive = chosen.some(({ secret }) => secret === undefined);
    // This refuses a bad argument before a token is fetched for it.
    if (isLive) maskedRequest(plan, call);
    const first = await this.#attempt(api, plan, call, rules);
    if (!isLive && !own?.onRefused) return first;

    const { reply, leases, request } = first;
    const resource = resourceOf(request);
    const account = `${plan.endpoint.api} ${own ? call.caller.name : ''}`;
    const noted = (attempt: Authorized): Authorized => {
      if (!attempt.isRefused && isSuccess(attempt.reply.status))
        this.#renewals.accepted(account, resource);
      return attempt;
    };
    if (!first.isRefused) return noted(first);

    const renewals = leases.flatMap(({ renewal }) => renewal ?? []);
    if (own?.onRefused) renewals.push({ id: own.secret, discard: () => own.onRefused?.() });
    const id = renewals.map((each) => each.id).join('\n');
    if (renewals.length === 0 || !this.#renewals.allows(account, resource, id)) return first;
    await call.deadline.race(Promise.all(renewals.map((each) => each.discard())));
    // A redirect may follow a write that was done.
    const wasTurnedAway = reply.request === request && !reply.fault;
    const mayRepeat =
      rules.repeatable || (wasTurnedAway && renewals.some((each) => each.repeatsWrites));
    if (!mayRepeat || call.deadline.ending) return first;
    if (!own?.onRefused) return noted(await this.#attempt(api, plan, call, rules));

    const next = await this.ownCredential(api, plan.endpoint, call);
    if (!next || next.secret === own.secret) return first;
    const renewed = {
      ...plan,
      ...planOf(api, plan.endpoint, this.#context.env, next, plan.barred),
    };
    return noted(await this.#attempt(api, renewed, call, rules));
  }

  /** The end of the error of a call whose credentials were refused. */
  adviceFor({ credentials, endpoint }: Plan, { caller }: RoutedCall, reply: Delivered): string {
    const request = { api: endpoint.api, caller };
    const signIn = this.#context
      .provided(CREDENTIAL_SOURCES)
      .map((source) => source.howToSignIn?.(request))
      .find(Boolean);
    return describeRefusal(credentials, reply, signIn);
  }

  livePartsAt(api: Api, address: Address): LiveParts {
    const { env, config, secrets } = this.#context;
    const transport = this.#transport;
    return { api, env, secrets, transport, address, access: config.MCP_ACCESS };
  }

  async #attempt(
    api: Api,
    plan: Plan,
    call: RoutedCall,
    rules: DeliveryRules,
  ): Promise<Authorized & { leases: Lease[]; request: Outgoing }> {
    const { deadline, onRequest } = call;
    const fields: Lease['fields'] = [...plan.fixed];
    const live: Credential[] = [];
    for (const each of plan.credentials.chosen) {
      if (each.secret === undefined) live.push(each.credential);
      else fields.push(credentialField(each, each.secret));
    }
    // If the deadline passes first, the transport sends nothing.
    const leases =
      live.length > 0 ? ((await deadline.race(this.#leases(api, live, plan))) ?? []) : [];
    for (const lease of leases) fields.push(...lease.fields);
    let request = buildRequest(plan, call, fields);
    if (onRequest) request = await applyHook(request, onRequest);
    for (const { finish } of leases) if (finish) request = await finish(request);

    const reply = await this.#transport.deliver(request, deadline, rules);
    const verdicts = leases.map((lease) => lease.isRefusedBy?.(reply, request));
    const isRefused = reply.status === 401 || verdicts.includes(true);
    return { reply, isRefused, leases, request };
  }

  async #leases(api: Api, credentials: Credential[], plan: Plan): Promise<Lease[]> {
    // A login needs the certificate too, and a signature covers what the others have added.
    const rank = ({ type }: Credential): number =>
      type === 'certificate' ? -1 : +(type === 'aws');
    const leases: Lease[] = [];
    for (const credential of credentials.sort((one, other) => rank(one) - rank(other)))
      leases.push(await this.#lease(api, credential, plan));
    return leases;
  }

  async #lease(api: Api, credential: Credential, { address, endpoint }: Plan): Promise<Lease> {
    const byAddress = this.#live.get(credential) ?? new Map<string, Promise<LiveCredential>>();
    this.#live.set(credential, byAddress);
    const key = address.origin + address.basePath;
    const live = byAddress.get(key) ?? this.#open(credential, this.livePartsAt(api, address));
    byAddress.set(key, live);
    return (await live).lease(endpoint);
  }

  async #open(credential: Credential, parts: LiveParts): Promise<LiveCredential> {
    if (credential.type === 'certificate') return clientCertificate(credential, parts);
    const kind = this.#context
      .provided(CREDENTIAL_KINDS)
      .find(({ type }) => type === credential.type);
    if (kind) return kind.open(credential, parts);
    throw new CapsmithError('internal', `A ${credential.type} credential cannot be obtained.`);
  }
}

const resourceOf = ({ method, target }: Outgoing): string => `${method} ${target.split('?')[0]}`;
