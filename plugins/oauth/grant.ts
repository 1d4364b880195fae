// The OAuth 2.0 grants that need no person: client credentials, a password, or a refresh token.
// All calls share one access token, which is renewed before it expires.

import type { Lease, LiveCredential, LiveParts } from '../../runtime/client/index.js';
import { writeToken } from '../../runtime/client/index.js';
import type { Context, OAuthCredential } from '../../runtime/core/index.js';
import { listObtainingVariables } from '../../runtime/core/index.js';
import { OAuthClient, OAuthRefusal, type Tokens } from './client.js';
import { rotateSecret } from './shared-secret.js';

/** Repeating a wrong password on every call would lock the account. */
const REFUSAL_KEPT_MS = 30_000;

export class GrantedTokens implements LiveCredential {
  readonly #client: OAuthClient;
  readonly #context: Context;
  #tokens: Tokens | undefined;
  #refreshToken: string | undefined;
  #lastStored: string | undefined;
  #refusal: { error: OAuthRefusal; endsAt: number } | undefined;
  #fetching: Promise<Tokens> | undefined;

  constructor(credential: OAuthCredential, parts: LiveParts, context: Context) {
    this.#context = context;
    this.#client = new OAuthClient(credential, parts);
  }

  async lease(): Promise<Lease> {
    const { credential } = this.#client;
    const tokens = await this.#current();
    // A late 401 must not discard the token that has already replaced this one.
    const discard = (): void => {
      if (this.#tokens === tokens) this.#tokens = undefined;
    };
    return {
      fields: writeToken(credential, tokens.accessToken, 'The access token'),
      renewal: { id: tokens.accessToken, discard },
    };
  }

  async #current(): Promise<Tokens> {
    if (this.#tokens && Date.now() < (this.#tokens.renewAt ?? Number.POSITIVE_INFINITY))
      return this.#tokens;
    this.#fetching ??= this.#fetch()
      .then((tokens) => {
        this.#refreshToken = tokens.refreshToken ?? this.#refreshToken;
        this.#tokens = tokens;
        return tokens;
      })
      .finally(() => {
        this.#fetching = undefined;
      });
    return this.#fetching;
  }

  /** The variable's token may work only once, so its successors are stored under its name. */
  async #rotate(refresh: (token: string) => Promise<Tokens>): Promise<Tokens> {
    const first = this.#client.read(this.#client.credential.refreshTokenVariable);
    const name = `${await this.#client.locate('tokenUrl')} ${first}`;
    return rotateSecret(this.#context, name, async (stored, save) => {
      // Unless another process has stored a token since, the one that this process holds is later.
      const news = stored === this.#lastStored ? undefined : stored;
      const latest = news ?? this.#refreshToken ?? stored ?? first;
      this.#context.secrets.add(latest);
      const tokens = await refresh(latest);
      const { refreshToken = latest } = tokens;
      const isSaved = refreshToken !== latest && (await save(refreshToken)) === true;
      this.#lastStored = isSaved ? refreshToken : (stored ?? this.#lastStored);
      return { ...tokens, refreshToken };
    });
  }

  async #fetch(): Promise<Tokens> {
    const client = this.#client;
    const { credential } = client;
    const { grant = 'client_credentials' } = credential;
    const variables = listObtainingVariables(credential).join(', ');
    const advice = `No access token was obtained, so the call was not sent. Check ${variables} and the token URL.`;
    const refresh = (token: string): Promise<Tokens> =>
      client.refresh(token, client.parameters().scope, { advice }, credential.params);

    if (grant === 'refresh_token') return this.#rotate(refresh);
    if (grant !== 'password') {
      // The scope that keeps a person signed in means nothing here, and some issuers refuse it.
      const { scope: all = '', ...form } = client.parameters();
      const scope = all
        .split(' ')
        .filter((each) => each !== 'offline_access')
        .join(' ');
      return client.grant(
        grant,
        { ...(scope && { scope }), ...form },
        { advice, repeatable: true },
      );
    }
    if (this.#refreshToken) {
      try {
        return await refresh(this.#refreshToken);
      } catch (error) {
        if (!(error instanceof OAuthRefusal)) throw error;
        this.#refreshToken = undefined;
      }
    }
    const username = client.read(credential.usernameVariable);
    const password = client.read(credential.passwordVariable);
    const parameters = { username, password, ...client.parameters() };
    if (this.#refusal && Date.now() < this.#refusal.endsAt) throw this.#refusal.error;
    return client.grant(grant, parameters, { advice, repeatable: true }).catch((error) => {
      if (error instanceof OAuthRefusal)
        this.#refusal = { error, endsAt: Date.now() + REFUSAL_KEPT_MS };
      throw error;
    });
  }
}
