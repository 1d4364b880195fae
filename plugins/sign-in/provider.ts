// The steps by which a person signs in to an API's OAuth provider, and out again.
import type { LiveParts } from '../../runtime/client/index.js';
import {
  type Access,
  CapsmithError,
  type OAuthCredential,
  sleep,
} from '../../runtime/core/index.js';
import { loadOAuth, type OAuthClient, type OAuthRefusal, type Tokens } from '../oauth/index.js';
import { type CodeExchange, readCode, startAuthorization } from '../pages/index.js';
import { Users } from './users.js';

const NO_SIGN_IN = 'Nobody was signed in.';
const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';
/** RFC 8628, 3.5: the default wait between polls, and what `slow_down` adds to it. */
const POLL_STEP_S = 5;

export const isRefusal = (error: unknown): error is OAuthRefusal =>
  error instanceof CapsmithError && 'isFinal' in error;

export class Provider {
  readonly client: OAuthClient;
  readonly users: Users;

  private constructor(client: OAuthClient) {
    this.client = client;
    this.users = new Users(client);
  }

  static async open(credential: OAuthCredential, parts: LiveParts): Promise<Provider> {
    return new Provider(new (await loadOAuth()).OAuthClient(credential, parts));
  }

  get clientId(): string {
    return this.client.read(this.client.credential.clientIdVariable);
  }

  get clientVariables(): Record<string, string> {
    const { clientIdVariable: id, clientSecretVariable: secret } = this.client.credential;
    return { [id]: this.clientId, [secret]: this.client.read(secret) };
  }

  /** The same provider, for the client that had these variables. A newer secret of it wins. */
  async asClient(variables: Record<string, string>): Promise<Provider> {
    const { credential, parts } = this.client;
    const { clientIdVariable: id, clientSecretVariable: secret } = credential;
    if (this.clientId === variables[id] && this.client.read(secret)) return this;
    if (variables[secret]) parts.secrets.add(variables[secret]);
    return Provider.open(credential, { ...parts, env: variables });
  }

  /** `access` decides which scopes are asked for. With `asksWho`, OpenID Connect's join them. */
  async startAuthorization(
    redirectUri: string,
    access?: Access,
    asksWho?: boolean,
  ): ReturnType<typeof startAuthorization> {
    // A token URL that cannot be used should fail before the person has signed in.
    await this.client.locate('tokenUrl');
    return startAuthorization(await this.client.locate('authorizationUrl'), {
      ...(await this.#listParameters(access, asksWho)),
      client_id: this.clientId,
      redirect_uri: redirectUri,
    });
  }

  /** `callback` is the query that the browser came back with. The tokens are masked for `owner`. */
  async finishAuthorization(
    callback: URLSearchParams,
    exchange: CodeExchange,
    owner: string,
  ): Promise<Tokens> {
    const form = { code: readCode(callback), ...exchange };
    return this.client
      .grant('authorization_code', form, { advice: NO_SIGN_IN, owner })
      .catch(this.#addAdvice);
  }

  /** RFC 8628. `show` tells the person where to go, and which code to enter there. */
  async authorizeDevice(
    show: (url: string, code: string) => unknown,
    owner: string,
  ): Promise<Tokens> {
    const { client } = this;
    const url = await client.locate('deviceAuthorizationUrl');
    const device = await client
      .post('The device authorization endpoint', url, await this.#listParameters(), NO_SIGN_IN)
      .catch(this.#addAdvice);
    // Google calls it `verification_url`.
    const page =
      device.verification_uri_complete ?? device.verification_uri ?? device.verification_url;
    if (!page || !device.user_code || !device.device_code || !(Number(device.expires_in) > 0))
      throw new CapsmithError(
        'api_error',
        'The device code is not valid: a field of it is missing.',
      );
    await show(`${page}`, `${device.user_code}`);

    const endsAt = Date.now() + Number(device.expires_in) * 1000;
    for (let seconds = Number(device.interval) || POLL_STEP_S; Date.now() < endsAt; ) {
      await sleep(seconds * 1000);
      try {
        const form = { device_code: `${device.device_code}` };
        return await client.grant(DEVICE_GRANT, form, { advice: NO_SIGN_IN, owner });
      } catch (error) {
        // An issuer that cannot be reached is asked again, less often.
        const reason = isRefusal(error) ? error.reason : 'slow_down';
        if (reason === 'slow_down') seconds += POLL_STEP_S;
        else if (reason !== 'authorization_pending') throw error;
      }
    }
    throw new CapsmithError('timeout', `The code expired before it was entered. ${NO_SIGN_IN}`);
  }

  /** RFC 7009. Resolves to false if the provider has no address for it. */
  async revoke({ accessToken, refreshToken }: Tokens): Promise<boolean> {
    if (!(await this.client.has('revocationUrl'))) return false;
    const url = await this.client.locate('revocationUrl');
    const revoke = (token: string, hint: string): Promise<unknown> =>
      this.client.post('The revocation endpoint', url, { token, token_type_hint: hint }, '', true);
    if (refreshToken) await revoke(refreshToken, 'refresh_token');
    await revoke(accessToken, 'access_token').catch((error) => {
      // An issuer need only revoke refresh tokens, and may have ended this one with its own.
      if (!refreshToken) throw error;
    });
    return true;
  }

  async #listParameters(access?: Access, asksWho = false): Promise<Record<string, string>> {
    const parameters = this.client.parameters(access);
    if (!asksWho && !this.client.credential.discoveryUrl) return parameters;
    const scopes = [...(parameters.scope?.split(' ') ?? []), ...(await this.users.listScopes())];
    return { ...parameters, scope: [...new Set(scopes)].join(' ') };
  }

  /** Only a provider that has answered can be objecting to the client. */
  readonly #addAdvice = (error: unknown): never => {
    if (!isRefusal(error) || error.reason === 'invalid_grant') throw error;
    const names = Object.keys(this.clientVariables).join(' and ');
    throw new CapsmithError(error.code, `${error.message} Check ${names}.`);
  };
}
