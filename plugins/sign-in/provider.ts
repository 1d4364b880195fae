// The steps by which a person signs in to an API's OAuth provider, and out again.
import { createFailure } from '../../runtime/client/index.js';
import { type Access, CapsmithError, sleep } from '../../runtime/core/index.js';
import { OAuthClient, OAuthRefusal, type Tokens } from '../oauth/index.js';
import { type CodeExchange, readCode, startAuthorization } from '../pages/index.js';

const NO_SIGN_IN = 'Nobody was signed in.';
const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';
/** RFC 8628, 3.5: the default wait between polls, and what `slow_down` adds to it. */
const POLL_STEP_S = 5;

export class Provider extends OAuthClient {
  /** What `findOpenId` has found. */
  openId: Record<string, unknown> | undefined;
  /** It has proved to say who signed in only when it is asked for the scope `openid`. */
  needsOpenIdScope = false;

  get clientVariables(): Record<string, string> {
    const { clientIdVariable: id, clientSecretVariable: secret } = this.credential;
    return { [id]: this.clientId, [secret]: this.clientSecret };
  }

  /** The same provider, for the client that had these variables. A newer secret of it wins. */
  asClient(variables: Record<string, string>): Provider {
    const stored = new Provider(this.credential, { ...this.parts, env: variables });
    if (this.clientId === stored.clientId && this.clientSecret) return this;
    if (stored.clientSecret) this.parts.secrets.add(stored.clientSecret);
    return stored;
  }

  /** Its OpenID Connect metadata. Without a `discoveryUrl`, it is sought above the token URL. */
  async findOpenId(): Promise<Record<string, unknown> | undefined> {
    this.openId ??= await this.discover();
    const { href, origin, pathname } = await this.locate('tokenUrl');
    const folders = pathname.split('/').slice(0, -1);
    const paths = folders.map((_, index) => folders.slice(0, index + 1).join('/'));
    // Entra ID's issuer lacks a folder that its endpoints have.
    for (const path of new Set([...paths, folders.join('/').replace('/oauth2/', '/')])) {
      if (this.openId) break;
      const reply = await this.send(new URL(`${origin}${path}/.well-known/openid-configuration`));
      // Taking a passing fault for "there is none" would sign the person in with no name.
      if (reply.status >= 500 || reply.status === 429 || (reply.fault && !reply.status))
        throw createFailure(reply, '', 'Asked for its metadata, the provider');
      if (reply.fields.token_endpoint === href) this.openId = reply.fields;
    }
    return this.openId;
  }

  /** `access` decides which scopes are asked for. With `asksWho`, OpenID Connect's join them. */
  async startAuthorization(
    redirectUri: string,
    access?: Access,
    asksWho?: boolean,
  ): ReturnType<typeof startAuthorization> {
    // A token URL that cannot be used should fail before the person has signed in.
    await this.locate('tokenUrl');
    return startAuthorization(await this.locate('authorizationUrl'), {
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
    return this.grant('authorization_code', form, { advice: NO_SIGN_IN, owner }).catch(
      this.#addAdvice,
    );
  }

  /** RFC 8628. `show` tells the person where to go, and which code to enter there. */
  async authorizeDevice(
    show: (url: string, code: string) => unknown,
    owner: string,
  ): Promise<Tokens> {
    const url = await this.locate('deviceAuthorizationUrl');
    const device = await this.post(
      'The device authorization endpoint',
      url,
      await this.#listParameters(),
      NO_SIGN_IN,
    ).catch(this.#addAdvice);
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
        return await this.grant(DEVICE_GRANT, form, { advice: NO_SIGN_IN, owner });
      } catch (error) {
        // An issuer that cannot be reached is asked again, less often.
        const reason = error instanceof OAuthRefusal ? error.reason : 'slow_down';
        if (reason === 'slow_down') seconds += POLL_STEP_S;
        else if (reason !== 'authorization_pending') throw error;
      }
    }
    throw new CapsmithError('timeout', `The code expired before it was entered. ${NO_SIGN_IN}`);
  }

  /** RFC 7009. Resolves to false if the provider has no address for it. */
  async revoke({ accessToken, refreshToken }: Tokens): Promise<boolean> {
    if (!(await this.has('revocationUrl'))) return false;
    const url = await this.locate('revocationUrl');
    const revoke = (token: string, hint: string): Promise<unknown> =>
      this.post('The revocation endpoint', url, { token, token_type_hint: hint }, '', true);
    if (refreshToken) await revoke(refreshToken, 'refresh_token');
    await revoke(accessToken, 'access_token').catch((error) => {
      // An issuer need only revoke refresh tokens, and may have ended this one with its own.
      if (!refreshToken) throw error;
    });
    return true;
  }

  async #listParameters(access?: Access, asksWho = false): Promise<Record<string, string>> {
    const parameters = this.parameters(access);
    if (!asksWho && !this.credential.discoveryUrl) return parameters;
    const { scopes_supported: known } = (await this.findOpenId()) ?? {};
    const isKnown = (scope: string): boolean => !Array.isArray(known) || known.includes(scope);
    const own = parameters.scope?.split(' ') ?? [];
    const scopes = [...own, 'openid', ...['profile', 'email'].filter(isKnown)];
    return { ...parameters, scope: [...new Set(scopes)].join(' ') };
  }

  /** Only a provider that has answered can be objecting to the client. */
  readonly #addAdvice = (error: unknown): never => {
    if (!(error instanceof OAuthRefusal) || error.reason === 'invalid_grant') throw error;
    const names = Object.keys(this.clientVariables).join(' and ');
    throw new CapsmithError(error.code, `${error.message} Check ${names}.`);
  };
}
