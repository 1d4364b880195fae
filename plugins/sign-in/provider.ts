// The steps by which a person signs in to an API's OAuth provider, and out again.
import * as oauth from 'oauth4webapi';
import { failureOf } from '../../runtime/client/reply/failure.js';
import { isSuccess } from '../../runtime/client/transport/exchange.js';
import type { Access } from '../../runtime/core/call.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { sleep } from '../../runtime/core/sleep.js';
import { compileFilter } from '../filters/jmespath.js';
import { fieldsOf, OAuthClient, OAuthRefusal, type Tokens } from '../oauth/client.js';

/** What must be kept, secretly, while the person is in the browser. It is plain JSON. */
export interface PendingAuthorization {
  state: string;
  codeVerifier: string;
  redirectUri: string;
}

export interface User {
  /** Stays the same if the person is renamed. */
  id: string;
  name: string;
  email?: string;
}

const USER_ID = 'sub || id || user_id || account_id || uuid';
const USER_NAME = 'preferred_username || login || username || email || name';
const NO_SIGN_IN = 'Nobody was signed in.';
const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';
/** RFC 8628, 3.5: the default wait between polls, and what `slow_down` adds to it. */
const POLL_STEP_S = 5;

export class Provider extends OAuthClient {
  /** oauth4webapi wants an id even for a grant that names no client. */
  get client(): oauth.Client {
    return { client_id: this.read(this.credential.clientIdVariable) || 'unnamed' };
  }

  get server(): oauth.AuthorizationServer {
    return { issuer: this.urlOf('tokenUrl').origin };
  }

  get clientVariables(): Record<string, string> {
    const { clientIdVariable: id, clientSecretVariable: secret } = this.credential;
    return { [id]: this.read(id), [secret]: this.read(secret) };
  }

  /** The same provider, for the client that had these variables. A newer secret of it wins. */
  asClient(variables: Record<string, string>): Provider {
    const { clientIdVariable: id, clientSecretVariable: secret } = this.credential;
    if (this.read(id) === variables[id] && this.read(secret)) return this;
    if (variables[secret]) this.parts.secrets.add(variables[secret]);
    return new Provider(this.credential, { ...this.parts, env: variables });
  }

  /** Authorization code with PKCE. `access` decides which scopes are asked for. */
  async startAuthorization(
    redirectUri: string,
    access?: Access,
  ): Promise<{ url: URL; pending: PendingAuthorization }> {
    // A token URL that cannot be used should fail before the person has signed in.
    this.urlOf('tokenUrl');
    const url = this.urlOf('authorizationUrl');
    const state = oauth.generateRandomState();
    const codeVerifier = oauth.generateRandomCodeVerifier();
    const query = {
      ...this.parameters(access),
      response_type: 'code',
      client_id: this.client.client_id,
      redirect_uri: redirectUri,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(codeVerifier),
      code_challenge_method: 'S256',
    };
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return { url, pending: { state, codeVerifier, redirectUri } };
  }

  /** `callback` is the query that the browser came back with. The tokens are masked for `owner`. */
  async finishAuthorization(
    callback: URLSearchParams,
    { state, codeVerifier, redirectUri }: PendingAuthorization,
    owner: string,
  ): Promise<Tokens> {
    const { server, client } = this;
    const query = new URLSearchParams(callback);
    // The manifest names no issuer to compare it with, and a callback serves only one provider.
    query.delete('iss');
    let checked: URLSearchParams;
    try {
      checked = oauth.validateAuthResponse(server, client, query, state);
      if (!checked.get('code')) throw new Error('it holds no code');
    } catch (error) {
      if (!(error instanceof oauth.AuthorizationResponseError)) {
        const why = (error as Error).message;
        throw new OAuthRefusal(`The provider's answer is not valid: ${why}.`, 'invalid_request');
      }
      const why = [error.error, error.error_description].filter(Boolean).join(': ');
      throw new OAuthRefusal(`The provider refused the sign-in (${why}).`, error.error);
    }
    const code = checked.get('code') ?? '';
    return this.grant(
      'authorization_code',
      { code, redirect_uri: redirectUri, code_verifier: codeVerifier },
      { advice: `${NO_SIGN_IN} ${this.#clientAdvice}`, owner },
    );
  }

  /** RFC 8628. `show` tells the person where to go, and which code to enter there. */
  async authorizeDevice(
    show: (url: string, code: string) => unknown,
    owner: string,
  ): Promise<Tokens> {
    const { server, client } = this;
    const fields = await this.post(
      'The device authorization endpoint',
      this.urlOf('deviceAuthorizationUrl'),
      this.parameters(),
      `${NO_SIGN_IN} ${this.#clientAdvice}`,
    );
    // Google calls it `verification_url`.
    const response = Response.json({ verification_uri: fields.verification_url, ...fields });
    const device = await oauth
      .processDeviceAuthorizationResponse(server, client, response)
      .catch(({ message }: Error) => {
        throw new CapsmithError('api_error', `The device code is not valid: ${message}.`);
      });
    await show(device.verification_uri_complete ?? device.verification_uri, device.user_code);

    const endsAt = Date.now() + device.expires_in * 1000;
    for (let seconds = device.interval ?? POLL_STEP_S; Date.now() < endsAt; ) {
      await sleep(seconds * 1000);
      try {
        const parameters = { device_code: device.device_code };
        return await this.grant(DEVICE_GRANT, parameters, { advice: NO_SIGN_IN, owner });
      } catch (error) {
        // An issuer that cannot be reached is asked again, less often.
        const reason = error instanceof OAuthRefusal ? error.reason : 'slow_down';
        if (reason === 'slow_down') seconds += POLL_STEP_S;
        else if (reason !== 'authorization_pending') throw error;
      }
    }
    throw new CapsmithError('timeout', `The code expired before it was entered. ${NO_SIGN_IN}`);
  }

  /** RFC 7009. Resolves to false if the manifest names no `revocationUrl`. */
  async revoke({ accessToken, refreshToken }: Tokens): Promise<boolean> {
    if (!this.credential.revocationUrl) return false;
    const url = this.urlOf('revocationUrl');
    const revoke = (token: string, hint: string): Promise<unknown> =>
      this.post('The revocation endpoint', url, { token, token_type_hint: hint }, '', true);
    if (refreshToken) await revoke(refreshToken, 'refresh_token');
    await revoke(accessToken, 'access_token').catch((error) => {
      // An issuer need only revoke refresh tokens, and may have ended this one with its own.
      if (!refreshToken) throw error;
    });
    return true;
  }

  /** Who the token belongs to. Resolves to nothing if the manifest has no `userInfo`. */
  async userOf(accessToken: string): Promise<User | undefined> {
    const { userInfo, prefix = 'Bearer ' } = this.credential;
    if (!userInfo) return undefined;
    const authorization = prefix + accessToken;
    const reply = await this.send(this.urlOf('userInfo'), { authorization, repeatable: true });
    if (reply.fault || !isSuccess(reply.status)) {
      const advice = 'Check userInfo under auth in the manifest, and the scopes.';
      const { code, message } = failureOf(reply, advice, 'Asked who is signed in, the API');
      throw new CapsmithError(code, message);
    }
    const fields = fieldsOf(reply);
    const textAt = (expression: string): string | undefined => {
      const value = compileFilter(expression)(fields);
      return /^(?:string|number|bigint)$/.test(typeof value) ? `${value}` || undefined : undefined;
    };
    const name = textAt(userInfo.name ?? USER_NAME);
    const id = userInfo.id ? textAt(userInfo.id) : (textAt(USER_ID) ?? name);
    if (!id)
      throw new CapsmithError(
        'misconfigured',
        'The reply of userInfo does not say who is signed in. Set its "id" and "name" in the manifest.',
      );
    // Some providers, such as Amazon Cognito, give the flag as text.
    const isUnverified = [false, 'false'].some((no) => fields.email_verified === no);
    const email = isUnverified ? undefined : textAt('email');
    return { id, name: name ?? id, ...(email && { email }) };
  }

  get #clientAdvice(): string {
    const { clientIdVariable, clientSecretVariable } = this.credential;
    return `Check ${clientIdVariable} and ${clientSecretVariable}.`;
  }
}
