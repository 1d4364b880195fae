// Finds out whose tokens these are: from the manifest's `userInfo`, or else by OpenID Connect.
import { decodeJwt } from 'jose/jwt/decode';
import { createFailure, type Reply } from '../../runtime/client/index.js';
import {
  binaryString,
  CapsmithError,
  httpUrl,
  isRecord,
  type OAuthCredential,
  parseIfJson,
} from '../../runtime/core/index.js';
import { loadJmespath } from '../filters/index.js';
import { type Answer, isGood, type Tokens } from '../oauth/index.js';
import type { Provider } from './provider.js';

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

async function readUser(fields: Fields, paths?: OAuthCredential['userInfo']): Promise<User> {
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

async function askUserInfo(provider: Provider, accessToken: string): Promise<Answer | undefined> {
  const { userInfo, prefix = 'Bearer ' } = provider.credential;
  const url = userInfo
    ? provider.resolve(userInfo.url)
    : httpUrl(`${(await provider.findOpenId())?.userinfo_endpoint}`);
  // The person's token goes to no origin that the operator has not chosen.
  if (!url || (!userInfo && url.origin !== (await provider.locate('tokenUrl')).origin))
    return undefined;
  return provider.send(url, { authorization: (userInfo ? prefix : 'Bearer ') + accessToken });
}

/** It came straight from the token endpoint, so its signature adds nothing (OpenID Connect, 3.1.3.7). */
function readIdToken({ clientId, openId }: Provider, idToken: string): Fields {
  const claims = decodeJwt(idToken);
  // Entra ID's metadata for several tenants has a placeholder.
  const issuer = `${openId?.issuer ?? claims.iss}`.replace('{tenantid}', `${claims.tid}`);
  const isOurs = [claims.aud].flat().includes(clientId) && issuer === `${claims.iss}`;
  if (isOurs && Date.now() < (claims.exp ?? 0) * 1000) return claims;
  throw new CapsmithError(
    'api_error',
    'The ID token has expired, or is of another issuer or client.',
  );
}

/** Resolves to nothing if the provider has no way to say. */
export async function findUser(provider: Provider, tokens: Tokens): Promise<User | undefined> {
  const { userInfo } = provider.credential;
  const reply = await askUserInfo(provider, tokens.accessToken);
  // The two are never merged, since Gitea's ID token calls every address verified.
  if (reply && isGood(reply)) return readUser(reply.fields, userInfo);
  if (tokens.idToken && !userInfo && (!reply || [401, 403].includes(reply.status)))
    return readUser(readIdToken(provider, tokens.idToken));
  if (!reply) return undefined;
  const advice = reply.fault ? '' : 'Check userInfo under auth in the manifest, and the scopes.';
  throw createFailure(reply, advice, 'Asked who is signed in, the API');
}

/** Whether a token that one request was refused with is dead for all. */
export async function isTokenDead(provider: Provider, accessToken: string): Promise<boolean> {
  const reply = await askUserInfo(provider, accessToken);
  return !reply || refusesToken(reply);
}
