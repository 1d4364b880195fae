// Finds out whose tokens these are: from the manifest's `userInfo`, or else by OpenID Connect.
import { decodeJwt } from 'jose/jwt/decode';
import { createFailure, isSuccess, type Reply } from '../../runtime/client/index.js';
import {
  binaryString,
  CapsmithError,
  httpUrl,
  isRecord,
  type OAuthCredential,
  parseIfJson,
} from '../../runtime/core/index.js';
import { loadJmespath } from '../filters/index.js';
import type { Answer, OAuthClient, Tokens } from '../oauth/index.js';

export interface User {
  /** Stays the same if the person is renamed. */
  id: string;
  /** For people to read. It may be any text that the person chose. */
  name: string;
  email?: string;
  /** What the provider vouches for. Version 0.2 stored none. */
  checked?: { username?: string; isEmailVerified?: boolean };
}

type Fields = Record<string, unknown>;

const ID = 'sub || id || user_id || account_id || uuid';
const USERNAME = 'preferred_username || login || username || userPrincipalName';
/** OpenID Connect's name for it, Google's older one, and Entra ID's. */
const IS_VERIFIED = 'not_null(email_verified, verified_email, xms_edov)';

const SLACK_REFUSAL = /^(?:invalid_auth|token_(?:revoked|expired)|account_inactive)$/;
const MAX_REFUSAL_BYTES = 1024;

/** Slack refuses a token with the status 200, and names the reason by a code. */
export function refusesToken({ status, body }: Pick<Reply, 'status' | 'body'>): boolean {
  const text = body.length <= MAX_REFUSAL_BYTES ? binaryString(body) : '';
  const data = text.includes('"ok"') && parseIfJson(text);
  const code = isRecord(data) && data.ok === false && data.error;
  return status === 401 || (typeof code === 'string' && SLACK_REFUSAL.test(code));
}

async function readUser(fields: Fields, paths: OAuthCredential['userInfo']): Promise<User> {
  const { compileFilter } = await loadJmespath();
  const read = (expression: string): string | undefined => {
    const value = compileFilter(expression)(fields);
    return value === undefined || typeof value === 'object' ? undefined : `${value}` || undefined;
  };
  const [username, email] = [read(paths?.name ?? USERNAME), read('email || mail')];
  const id = paths?.id ? read(paths.id) : (read(ID) ?? username ?? email);
  if (!id)
    throw new CapsmithError(
      'misconfigured',
      'The reply of userInfo does not say who is signed in. Set its "id" and "name" in the manifest.',
    );
  const verified = read(IS_VERIFIED);
  const isEmailVerified = verified === undefined ? undefined : verified === 'true';
  const name = username ?? email ?? read('name || displayName') ?? id;
  return { id, name, email, checked: { username, isEmailVerified } };
}

export class Users {
  readonly #client: OAuthClient;
  #metadata: Fields | undefined;

  constructor(client: OAuthClient) {
    this.#client = client;
  }

  /** Resolves to nothing if the provider has no way to say. */
  async find({ accessToken, idToken }: Tokens): Promise<User | undefined> {
    const { userInfo } = this.#client.credential;
    const reply = await this.#askUserInfo(accessToken);
    // The two are never merged, since Gitea's ID token calls every address verified.
    if (reply && !reply.fault && isSuccess(reply.status)) return readUser(reply.fields, userInfo);
    if (idToken && !userInfo && (!reply || [401, 403].includes(reply.status)))
      return readUser(this.#readIdToken(idToken), undefined);
    if (!reply) return undefined;
    const advice = reply.fault ? '' : 'Check userInfo under auth in the manifest, and the scopes.';
    throw createFailure(reply, advice, 'Asked who is signed in, the API');
  }

  /** Whether a token that one request was refused with is dead for all. */
  async isDead(accessToken: string): Promise<boolean> {
    const reply = await this.#askUserInfo(accessToken);
    return !reply || refusesToken(reply);
  }

  /** The scopes for which an OpenID Connect provider says who has signed in. */
  async listScopes(): Promise<string[]> {
    const { scopes_supported: known } = (await this.findMetadata()) ?? {};
    const more = ['profile', 'email'].filter(
      (scope) => !Array.isArray(known) || known.includes(scope),
    );
    return ['openid', ...more];
  }

  /** Without a `discoveryUrl`, the places where the token URL's issuer would keep it are tried. */
  async findMetadata(): Promise<Fields | undefined> {
    this.#metadata ??= await this.#client.discover();
    const { href, origin, pathname } = await this.#client.locate('tokenUrl');
    const folders = pathname.split('/').slice(0, -1);
    const paths = folders.map((_, index) => folders.slice(0, index + 1).join('/'));
    // Entra ID's issuer lacks a folder that its endpoints have.
    for (const path of new Set([...paths, folders.join('/').replace('/oauth2/', '/')])) {
      if (this.#metadata) break;
      const url = new URL(`${origin}${path}/.well-known/openid-configuration`);
      const reply = await this.#client.send(url, { repeatable: true });
      // Taking a passing fault for "there is none" would sign the person in with no name.
      if (reply.status >= 500 || reply.status === 429 || (reply.fault && !reply.status))
        throw createFailure(reply, '', 'Asked for its metadata, the provider');
      if (reply.fields.token_endpoint === href) this.#metadata = reply.fields;
    }
    return this.#metadata;
  }

  async #askUserInfo(accessToken: string): Promise<Answer | undefined> {
    const client = this.#client;
    const { userInfo, prefix = 'Bearer ' } = client.credential;
    const url = userInfo
      ? client.resolve(userInfo.url)
      : httpUrl(`${(await this.findMetadata())?.userinfo_endpoint}`);
    // The person's token goes to no origin that the operator has not chosen.
    if (!url || (!userInfo && url.origin !== (await client.locate('tokenUrl')).origin))
      return undefined;
    const authorization = (userInfo ? prefix : 'Bearer ') + accessToken;
    return client.send(url, { authorization, repeatable: true });
  }

  /** It came straight from the token endpoint, so its signature adds nothing (OpenID Connect, 3.1.3.7). */
  #readIdToken(idToken: string): Fields {
    const claims = decodeJwt(idToken);
    const { issuer = claims.iss } = this.#metadata ?? {};
    const isOurs =
      [claims.aud].flat().includes(this.#client.read(this.#client.credential.clientIdVariable)) &&
      // Entra ID's metadata for several tenants has a placeholder.
      `${issuer}`.replace('{tenantid}', `${claims.tid}`) === `${claims.iss}`;
    if (isOurs && Date.now() < (claims.exp ?? 0) * 1000) return claims;
    throw new CapsmithError(
      'api_error',
      'The ID token has expired, or is of another issuer or client.',
    );
  }
}
