// The stored sign-ins to one API, by person. Each is bound to the app, which has its own store and
// key, and to the API's address, which is part of the entry's name.
import { createUntrustedError, findAddress, getApiClient } from '../../runtime/client/index.js';
import {
  type Api,
  CapsmithError,
  type Context,
  type CredentialRequest,
  type SuppliedCredential,
  sleep,
} from '../../runtime/core/index.js';
import { OAuthRefusal, type Tokens, withLock } from '../oauth/index.js';
import { Entries } from './entries.js';
import { isForPeople, nameEntry } from './names.js';
import { Provider } from './provider.js';
import { Recent } from './recent.js';
import { isTokenDead, refusesToken, type User } from './users.js';

export interface SignIn extends Omit<Tokens, 'idToken'> {
  version: 1;
  /** The entry under `auth` that the token is for. Absent means the main credential. */
  name?: string;
  /** The token endpoint that issued it, and the only one that sees its refresh token. */
  tokenUrl?: string;
  /** The OAuth client's variables, for processes that are started without them. */
  client?: Record<string, string>;
  user?: User;
  /** The person was told that it would only be used to read. */
  isReadOnly?: boolean;
  /** In milliseconds since 1970. */
  signedInAt: number;
  /** A refresh has begun, and its outcome is not stored yet. */
  isRefreshing?: true;
  /** The provider no longer takes its tokens. */
  hasEnded?: true;
}

const SAVE_RETRY_MS = 250;
/** How long tokens that the store did not take hold up the call, and the closing of the app. */
const SAVE_WAIT_MS = 5000;
/** How long another process is given to store the outcome of its refresh. */
const UNFINISHED_WAIT_MS = 6 * SAVE_RETRY_MS;
/** Salesforce names no lifetime, and its shortest is 15 minutes. A refused write is not repeated. */
const UNKNOWN_LIFETIME_MS = 10 * 60_000;

const isPast = (time = Number.POSITIVE_INFINITY): boolean => Date.now() >= time;

const isDue = (signIn: SignIn | undefined): boolean =>
  signIn?.refreshToken !== undefined && !signIn.hasEnded && isPast(signIn.renewAt);

const addTokens = (old: Omit<SignIn, 'accessToken'>, { idToken, ...tokens }: Tokens): SignIn => ({
  ...old,
  expiresAt: undefined,
  renewAt: Date.now() + UNKNOWN_LIFETIME_MS,
  ...tokens,
});

export class SignIns extends Entries<SignIn> {
  /** The API's base URL. */
  readonly address: string;
  /** Absent if the API has no OAuth flow for people. */
  readonly provider: Provider | undefined;
  readonly #providerName: string | undefined;
  readonly #api: string;
  /** The API's origin, and a slash. */
  readonly #root: string;
  readonly #recent = new Recent<SignIn | undefined>();
  readonly #renewing = new Map<string, Promise<SignIn | undefined>>();
  /** New tokens that the store has not taken yet. The old refresh token is spent. */
  readonly #unsaved = new Map<string, { spent: SignIn; fresh: SignIn }>();
  #isClosed = false;

  /** `api` is a key of the app's APIs. */
  constructor(context: Context, api = 'main') {
    const declared = context.app.apis[api] as Api;
    const address = findAddress(declared, context.env);
    if (!address.trusted) throw createUntrustedError(declared, address, ['a sign-in']);
    super(context, nameEntry(api, address.origin + address.basePath, ''));
    this.#api = api;
    this.address = address.origin + address.basePath;
    this.#root = `${address.origin}/`;
    for (const [name, credential] of Object.entries(declared.credentials)) {
      if (this.provider || !isForPeople(credential)) continue;
      const parts = getApiClient(context).createLiveParts(declared, address);
      this.provider = new Provider(credential, parts);
      this.#providerName = name;
    }
  }

  override write(person: string, signIn: SignIn, over?: SignIn): Promise<boolean> {
    return super.write(person, signIn, over).finally(() => this.#recent.delete(person));
  }

  /** Whether a sign-in may be sent to this base URL. */
  covers(address: string): boolean {
    return `${address}/`.startsWith(this.#root);
  }

  async describe(person: string): Promise<string> {
    const { user, tokenUrl } = (await this.find(person)) ?? {};
    if (!tokenUrl) return `A token is stored for ${this.address}.`;
    return `Signed in to ${this.address}${user ? ` as ${user.name}` : ''}.`;
  }

  /** Stores the provider's tokens, in place of any earlier sign-in of that person. */
  async save(
    person: string,
    tokens: Tokens,
    more: Pick<SignIn, 'user' | 'client' | 'isReadOnly'> = {},
  ): Promise<void> {
    const tokenUrl = (await this.provider?.locate('tokenUrl'))?.href;
    await this.#lock(person, async (lost) => {
      // Google gives a refresh token only with the first consent, so that one must not be lost.
      const old = await this.find(person).catch(() => undefined);
      const isSame = more.user && old?.user?.id === more.user.id && old.tokenUrl === tokenUrl;
      const refreshToken = isSame && !old.hasEnded ? old.refreshToken : undefined;
      const facts = { name: this.#providerName, tokenUrl, refreshToken, signedInAt: Date.now() };
      lost.throwIfAborted();
      await this.write(person, addTokens({ version: 1, ...facts, ...more }, tokens));
    });
  }

  /** Forgets a sign-in, and then revokes it. Resolves to nothing if there was none. */
  async remove(person: string): Promise<{ isRevoked: boolean; failure?: string } | undefined> {
    const { signIn, existed } = await this.#lock(person, async () => ({
      // One that cannot be decrypted can still be forgotten.
      signIn: this.#unsaved.get(person)?.fresh ?? (await this.find(person).catch(() => undefined)),
      existed: await this.delete(person),
    }));
    this.#unsaved.delete(person);
    this.#recent.delete(person);
    if (!existed) return undefined;
    try {
      const issuer = signIn && (await this.#findIssuer(signIn, person));
      return { isRevoked: Boolean(signIn && (await issuer?.revoke(signIn))) };
    } catch (error) {
      const failure = this.context.secrets.mask(CapsmithError.from(error).message);
      return { isRevoked: false, failure };
    }
  }

  /**
   * What a credential source gives for `person`, refreshed if need be. It is nothing if they are
   * not signed in to the request's address, or not as `isUsable` asks. `advice` says how to sign in
   * again.
   */
  async supply(
    person: string,
    { api, address, dryRun, caller }: CredentialRequest,
    advice: string,
    isUsable?: (signIn: SignIn) => boolean,
  ): Promise<SuppliedCredential | undefined> {
    if (api !== this.#api || !this.covers(address)) return undefined;
    // What another process has changed may show a second late. A new sign-in shows at once.
    let found = await this.#recent.read(person, () => this.find(person));
    // From `renewAt` on another replica may have replaced the token, which may end the old one.
    if (!found || found.hasEnded || isDue(found)) found = await this.find(person);
    if (!found || isUsable?.(found) === false) return undefined;
    const signIn =
      isDue(found) && !dryRun
        ? await this.#renew(person, found, caller.name).catch((error) => {
            // The old token serves until it expires.
            if (isPast(found.expiresAt)) throw error;
            return found;
          })
        : found;
    if (!signIn) return undefined;
    const { accessToken: secret, name, expiresAt, hasEnded } = signIn;
    if (!dryRun && isPast(expiresAt) && (hasEnded || !signIn.refreshToken))
      throw new CapsmithError('unauthenticated', `Your sign-in has ended. ${advice}`);
    const onRefused =
      signIn.tokenUrl && !hasEnded ? () => this.#renew(person, signIn, caller.name) : undefined;
    return {
      secret,
      name,
      expiresAt,
      label: 'your sign-in',
      advice,
      onRefused,
      isRefusedBy: refusesToken,
    };
  }

  /** Waits for the refreshes under way, since their tokens exist nowhere else. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#renewing.values());
    await Promise.all([...this.#unsaved.keys()].map((person) => this.#keepFlushing(person)));
    this.#isClosed = true;
    for (const { fresh } of this.#unsaved.values())
      this.context.log(
        `The store did not take the refreshed tokens of ${fresh.user?.name ?? 'a person'}, who may have to sign in again.`,
      );
  }

  /** The provider that may be shown these tokens, which are masked from here on. */
  async #findIssuer(signIn: SignIn, owner: string): Promise<Provider | undefined> {
    const { provider } = this;
    for (const secret of [signIn.accessToken, signIn.refreshToken])
      if (secret) this.context.secrets.add(secret, { owner, expiresAt: Date.now() });
    if (!signIn.tokenUrl || (await provider?.locate('tokenUrl'))?.href !== signIn.tokenUrl)
      return undefined;
    return signIn.client ? provider?.asClient(signIn.client) : provider;
  }

  async #lock<T>(person: string, work: (lost: AbortSignal) => Promise<T>): Promise<T> {
    return withLock(await this.context.store(), nameEntry(this.#api, this.address, person), work);
  }

  /** Replaces or ends `stale`, unless another call or process has. One runs at a time for each person. */
  #renew(person: string, stale: SignIn, owner: string): Promise<SignIn | undefined> {
    const renewing =
      this.#renewing.get(person) ??
      this.#lock(person, async (lost) => {
        const found = await this.#awaitLastHolder(person);
        // Some issuers give the same access token again, so the other fields are compared too.
        const same = ['accessToken', 'refreshToken', 'renewAt'] as const;
        const isReplaced = same.some((key) => found?.[key] !== stale[key]) && !isDue(found);
        return !found || found.hasEnded || isReplaced
          ? found
          : this.#replace(person, found, owner, lost);
      }).finally(() => {
        this.#renewing.delete(person);
        this.#recent.delete(person);
      });
    this.#renewing.set(person, renewing);
    this.context.host.keepAlive?.(renewing);
    return renewing;
  }

  /** The last holder of the lock may have lost the store, or died, and still hold newer tokens. */
  async #awaitLastHolder(person: string): Promise<SignIn | undefined> {
    await this.#flush(person);
    for (let ms = 0; ; ms += SAVE_RETRY_MS) {
      const found = await this.find(person);
      if (!found?.isRefreshing || ms >= UNFINISHED_WAIT_MS) return found;
      await sleep(SAVE_RETRY_MS);
    }
  }

  async #replace(
    person: string,
    found: SignIn,
    owner: string,
    lost: AbortSignal,
  ): Promise<SignIn | undefined> {
    const { isRefreshing, ...old } = found;
    const marked: SignIn = { ...old, isRefreshing: true };
    // This also shows that the store can be written to, before the refresh token is spent.
    if (!(await this.write(person, marked, found))) return this.find(person);
    const fresh = await this.#askProvider(old, owner, lost).catch(async (error) => {
      await this.write(person, old, marked).catch(() => {});
      throw error;
    });
    if (fresh.refreshToken !== old.refreshToken)
      this.context.secrets.release(`${old.refreshToken}`, { owner });
    this.#unsaved.set(person, { spent: old, fresh });
    if (!(await this.#keepFlushing(person))) void this.#keepFlushing(person, Infinity);
    return fresh;
  }

  /** Gives the sign-in as it is from now on. */
  async #askProvider(old: SignIn, owner: string, lost: AbortSignal): Promise<SignIn> {
    const ended: SignIn = { ...old, hasEnded: true };
    const issuer = await this.#findIssuer(old, owner);
    if (!issuer) return ended;
    // Such a token is renewed only after the API has refused it.
    if (!old.refreshToken) return (await isTokenDead(issuer, old.accessToken)) ? ended : old;
    // The lock's next holder may be spending the same token, and a second use can end them all.
    lost.throwIfAborted();
    const advice = 'The sign-in is kept. If this goes on, sign in again.';
    const scope = old.scope ?? issuer.parameters().scope;
    try {
      return addTokens(old, await issuer.refresh(old.refreshToken, scope, { advice, owner }));
    } catch (error) {
      if (error instanceof OAuthRefusal && error.isFinal && !lost.aborted) return ended;
      throw error;
    }
  }

  /** Stores unsaved tokens, unless the person has signed out or in again since. */
  async #flush(person: string): Promise<void> {
    for (let unsaved = this.#unsaved.get(person); unsaved; unsaved = this.#unsaved.get(person)) {
      const stored = await this.find(person);
      const isOutdated =
        stored?.accessToken === unsaved.spent.accessToken &&
        stored.refreshToken === unsaved.spent.refreshToken;
      if (isOutdated && !(await this.write(person, unsaved.fresh, stored))) continue;
      if (this.#unsaved.get(person) === unsaved) this.#unsaved.delete(person);
    }
  }

  /** Resolves to whether the tokens were stored in time. */
  async #keepFlushing(person: string, ms = SAVE_WAIT_MS): Promise<boolean> {
    const endsAt = Date.now() + ms;
    for (;;) {
      await this.#flush(person).catch(() => {});
      if (!this.#unsaved.has(person)) return true;
      if (isPast(endsAt) || this.#isClosed) return false;
      await sleep(SAVE_RETRY_MS);
    }
  }
}
