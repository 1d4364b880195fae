// The stored sign-ins to one API, by person. Each is bound to the app, which has its own store and
// key, and to the API's address, which is part of the entry's name.

import { addressOf, untrustedAddress } from '../../runtime/client/request/address.js';
import type {
  CredentialRequest,
  SuppliedCredential,
} from '../../runtime/core/credential-source.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { sleep } from '../../runtime/core/sleep.js';
import { withLock } from '../../runtime/core/stores/lock.js';
import type { Runtime } from '../../runtime/runtime.js';
import { OAuthRefusal, type Tokens } from '../oauth/client.js';
import { signInKey } from './key.js';
import { Provider, type User } from './provider.js';

export interface SignIn extends Tokens {
  version: 1;
  /** The entry under `auth` that the token is for. Absent means the main credential. */
  name?: string;
  /** The token endpoint that issued it, and the only one that sees its refresh token. */
  tokenUrl?: string;
  /** The OAuth client's variables, for processes that are started without them. */
  client?: Record<string, string>;
  user?: User;
  /** In milliseconds since 1970. */
  signedInAt: number;
  /** A refresh has begun, and its outcome is not stored yet. */
  isRefreshing?: true;
  /** The issuer no longer takes the refresh token. */
  hasEnded?: true;
}

const SAVE_RETRY_MS = 250;
/** How long tokens that the store did not take hold up the call, and the closing of the app. */
const SAVE_WAIT_MS = 5000;
/** How long another process is given to store the outcome of its refresh. */
const UNFINISHED_WAIT_MS = 6 * SAVE_RETRY_MS;

const isPast = (time = Number.POSITIVE_INFINITY): boolean => Date.now() >= time;

export class SignIns {
  /** The API's base URL. */
  readonly address: string;
  /** Absent if the API has no OAuth flow for people. */
  readonly provider: Provider | undefined;
  readonly #runtime: Runtime;
  readonly #api: string;
  readonly #providerName: string | undefined;
  readonly #refreshing = new Map<string, Promise<SignIn | undefined>>();
  /** New tokens that the store has not taken yet. The old refresh token is spent. */
  readonly #unsaved = new Map<string, { spent: SignIn; fresh: SignIn }>();
  #isClosed = false;

  /** `api` is a key of the app's APIs. */
  constructor(runtime: Runtime, api = 'main') {
    const declared = runtime.app.apis[api];
    if (!declared) throw new CapsmithError('misconfigured', `The app has no API named "${api}".`);
    const address = addressOf(declared, runtime.env);
    if (!address.trusted) throw untrustedAddress(declared, address, ['a sign-in']);
    this.#runtime = runtime;
    this.#api = api;
    this.address = address.origin + address.basePath;
    for (const [name, credential] of Object.entries(declared.credentials)) {
      if (credential.type !== 'oauth2') continue;
      if (!credential.authorizationUrl && !credential.deviceAuthorizationUrl) continue;
      this.provider = new Provider(credential, runtime.apiClient().livePartsAt(declared, address));
      this.#providerName = name;
      break;
    }
  }

  async find(person: string): Promise<SignIn | undefined> {
    const text = await (await this.#runtime.secretStore()).get(this.#keyOf(person));
    if (text === undefined) return undefined;
    const signIn = JSON.parse(text) as SignIn;
    if (signIn.version === 1) return signIn;
    throw new CapsmithError(
      'misconfigured',
      'A stored sign-in was written by a newer version of this app. Upgrade it, or sign in again.',
    );
  }

  /** Everyone who has a stored sign-in at this address. */
  async people(): Promise<string[]> {
    const prefix = this.#keyOf('');
    const keys = await (await this.#runtime.secretStore()).keys(prefix);
    return keys.map((key) => key.slice(prefix.length));
  }

  /** Stores the provider's tokens, in place of any earlier sign-in of that person. */
  save(person: string, tokens: Tokens, user?: User, { keepsClient = false } = {}): Promise<void> {
    const tokenUrl = this.provider?.urlOf('tokenUrl').href;
    const client = keepsClient ? this.provider?.clientVariables : undefined;
    return this.#replace(person, { ...tokens, name: this.#providerName, tokenUrl, client, user });
  }

  /** Stores a secret that stands for the API's main credential, and is never refreshed. */
  saveSecret(person: string, secret: string): Promise<void> {
    return this.#replace(person, { accessToken: secret });
  }

  /** Forgets a sign-in, and then revokes it. Resolves to nothing if there was none. */
  async remove(person: string): Promise<{ isRevoked: boolean; failure?: string } | undefined> {
    const { signIn, existed } = await this.#locked(person, async () => ({
      // One that cannot be decrypted can still be forgotten.
      signIn: this.#unsaved.get(person)?.fresh ?? (await this.find(person).catch(() => undefined)),
      existed: await (await this.#runtime.secretStore()).delete(this.#keyOf(person)),
    }));
    this.#unsaved.delete(person);
    if (!existed) return undefined;
    if (!signIn) return { isRevoked: false };
    this.#mask(signIn, person);
    try {
      return { isRevoked: (await this.#issuerOf(signIn)?.revoke(signIn)) ?? false };
    } catch (error) {
      const failure = this.#runtime.secrets.mask(CapsmithError.from(error).message);
      return { isRevoked: false, failure };
    }
  }

  /**
   * What a credential source gives for `person`, refreshed if need be. It is nothing if they are
   * not signed in to the request's address. `advice` says how to sign in again, and ends the
   * `unauthenticated` error of a sign-in that has ended.
   */
  async credentialOf(
    person: string,
    { api, address, dryRun, caller }: CredentialRequest,
    advice: string,
  ): Promise<SuppliedCredential | undefined> {
    if (api !== this.#api || new URL(address).origin !== new URL(this.address).origin)
      return undefined;
    if (this.#unsaved.has(person)) await this.#flush(person);
    let signIn = await this.find(person);
    if (signIn?.refreshToken && !signIn.hasEnded && isPast(signIn.renewAt) && !dryRun) {
      const old = signIn;
      signIn = await this.#refresh(person, old, caller.name).catch((error) => {
        // The old token serves until it expires.
        if (!isPast(old.expiresAt)) return old;
        // Gitea, for one, refuses a spent refresh token with another code than `invalid_grant`.
        throw error instanceof OAuthRefusal
          ? new CapsmithError(error.code, `${error.message} ${advice}`)
          : error;
      });
    }
    if (!signIn) return undefined;
    const current = signIn;
    if (!dryRun && isPast(current.expiresAt) && (current.hasEnded || !current.refreshToken))
      throw new CapsmithError('unauthenticated', `Your sign-in has ended. ${advice}`);
    return {
      secret: current.accessToken,
      name: current.name,
      expiresAt: current.expiresAt,
      label: 'your sign-in',
      advice,
      ...(current.refreshToken &&
        !current.hasEnded && { onRefused: () => this.#refresh(person, current, caller.name) }),
    };
  }

  /** Waits for the refreshes under way, since their tokens exist nowhere else. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#refreshing.values());
    await Promise.all([...this.#unsaved.keys()].map((person) => this.#flushFor(person)));
    this.#isClosed = true;
    for (const { fresh } of this.#unsaved.values())
      this.#runtime.log(
        `The store did not take the refreshed tokens of ${fresh.user?.name ?? 'a person'}, who may have to sign in again.`,
      );
  }

  #keyOf(person: string): string {
    return signInKey(this.#api, this.address, person);
  }

  #issuerOf({ tokenUrl, client }: SignIn): Provider | undefined {
    const { provider } = this;
    if (!tokenUrl || provider?.urlOf('tokenUrl').href !== tokenUrl) return undefined;
    return client ? provider.asClient(client) : provider;
  }

  #mask({ accessToken, refreshToken }: Tokens, owner: string): void {
    for (const secret of [accessToken, refreshToken])
      if (secret) this.#runtime.secrets.add(secret, { owner, expiresAt: Date.now() });
  }

  async #locked<T>(person: string, work: () => Promise<T>): Promise<T> {
    return withLock(await this.#runtime.store(), this.#keyOf(person), work);
  }

  async #write(person: string, signIn: SignIn, over?: SignIn): Promise<boolean> {
    const store = await this.#runtime.secretStore();
    const ifValue = over && JSON.stringify(over);
    return store.set(this.#keyOf(person), JSON.stringify(signIn), { ifValue });
  }

  async #replace(person: string, given: Omit<SignIn, 'version' | 'signedInAt'>): Promise<void> {
    const signIn: SignIn = { version: 1, ...given, signedInAt: Date.now() };
    await this.#locked(person, () => this.#write(person, signIn));
  }

  /** Replaces `stale`, unless another call or process has. One runs at a time for each person. */
  #refresh(person: string, stale: SignIn, owner: string): Promise<SignIn | undefined> {
    const refreshing =
      this.#refreshing.get(person) ??
      this.#locked(person, () => this.#refreshLocked(person, stale, owner)).finally(() =>
        this.#refreshing.delete(person),
      );
    this.#refreshing.set(person, refreshing);
    return refreshing;
  }

  async #refreshLocked(person: string, stale: SignIn, owner: string): Promise<SignIn | undefined> {
    if (this.#unsaved.has(person)) await this.#flush(person);
    let found = await this.find(person);
    // The last holder of the lock lost the store, or died. It may still hold newer tokens.
    for (let ms = 0; found?.isRefreshing && ms < UNFINISHED_WAIT_MS; ms += SAVE_RETRY_MS) {
      await sleep(SAVE_RETRY_MS);
      found = await this.find(person);
    }
    if (!found?.refreshToken || found.hasEnded) return found;
    // Some issuers give the same access token again, so the other fields are compared too.
    const same = ['accessToken', 'refreshToken', 'renewAt'] as const;
    if (same.some((key) => found?.[key] !== stale[key]) && !isPast(found.renewAt)) return found;

    const { isRefreshing, ...old } = found;
    const marked: SignIn = { ...old, isRefreshing: true };
    // This also shows that the store can be written to, before the refresh token is spent.
    if (!(await this.#write(person, marked, found))) return this.find(person);
    this.#mask(old, owner);
    let fresh: SignIn;
    try {
      const issuer = this.#issuerOf(old);
      if (!issuer) throw new OAuthRefusal('The token URL has changed.', 'invalid_grant');
      const { expiresAt, renewAt, ...lasting } = old;
      const parameters = { refresh_token: found.refreshToken };
      const advice = 'The sign-in is kept. If this goes on, sign in again.';
      fresh = {
        ...lasting,
        ...(await issuer.grant('refresh_token', parameters, { advice, owner })),
      };
    } catch (error) {
      const hasEnded = error instanceof OAuthRefusal && error.reason === 'invalid_grant';
      const kept: SignIn = hasEnded ? { ...old, hasEnded } : old;
      await this.#write(person, kept, marked).catch(() => {});
      if (hasEnded) return kept;
      throw error;
    }
    if (fresh.refreshToken !== old.refreshToken)
      this.#runtime.secrets.release(found.refreshToken, { owner });
    this.#unsaved.set(person, { spent: old, fresh });
    if (!(await this.#flushFor(person))) void this.#flushUntilClosed(person);
    return fresh;
  }

  /** Stores unsaved tokens, unless the person has signed out or in again since. */
  async #flush(person: string): Promise<void> {
    for (let unsaved = this.#unsaved.get(person); unsaved; unsaved = this.#unsaved.get(person)) {
      const stored = await this.find(person);
      const isOutdated =
        stored?.accessToken === unsaved.spent.accessToken &&
        stored.refreshToken === unsaved.spent.refreshToken;
      if (isOutdated && !(await this.#write(person, unsaved.fresh, stored))) continue;
      if (this.#unsaved.get(person) === unsaved) this.#unsaved.delete(person);
    }
  }

  /** Tries for a while, and resolves to whether the tokens are stored. */
  async #flushFor(person: string): Promise<boolean> {
    const endsAt = Date.now() + SAVE_WAIT_MS;
    for (;;) {
      await this.#flush(person).catch(() => {});
      if (!this.#unsaved.has(person)) return true;
      if (isPast(endsAt) || this.#isClosed) return false;
      await sleep(SAVE_RETRY_MS);
    }
  }

  async #flushUntilClosed(person: string): Promise<void> {
    while (!this.#isClosed && !(await this.#flushFor(person)));
  }
}
