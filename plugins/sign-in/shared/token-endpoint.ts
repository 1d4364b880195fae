// The server's own tokens: issuing, checking and revoking them. They hold nothing of the API's.
import { Cache, lowerAccess } from '../../../runtime/core/index.js';
import type { HttpResponse, TokenIssuer } from '../../../runtime/http/index.js';
import { makeChallenge, type Visit } from '../../pages/index.js';
import { GRANT_CALLER } from '../settings.js';
import { authenticateClient, GRANT_TYPES } from './clients.js';
import { assertResource, OAuthFault, readParameters, replyInJson, type Site } from './site.js';

interface TokenClaims {
  grant: string;
  generation: number;
}

export interface CodeClaims extends TokenClaims {
  challenge: string;
  redirectUri: string;
}

const refuseGrant = (cause: string): OAuthFault =>
  new OAuthFault('invalid_grant', `${cause} Sign in again.`);

/** The function resolves to nothing unless it is given a current access token of a live grant. */
export function createIdentifier({ accounts, signer }: Site): TokenIssuer['identify'] {
  /** Checking a signature would cost more than the rest of a call. */
  const verified = new Cache<TokenClaims & { exp?: number }>(10_000);
  return async (token) => {
    let claims = verified.get(token);
    if (!claims) {
      claims = await signer.verify<TokenClaims>('access', token);
      if (!claims) return undefined;
      await accounts.grants.markDelivered(claims.grant, claims.generation);
      verified.set(token, claims);
    }
    const isCurrent = Date.now() < (claims.exp ?? 0) * 1000;
    const grant = isCurrent && (await accounts.findLiveGrant(claims.grant));
    if (!grant) return undefined;
    const { name, access } = grant;
    const id = GRANT_CALLER + grant.id;
    // A confirmation is bound to the sign-in, and so outlasts a refresh of its token.
    return { caller: accounts.context.limit({ name, id, access }), token: id };
  };
}

async function checkCode(
  site: Site,
  fields: Record<string, string>,
): Promise<TokenClaims | undefined> {
  const { code = '', code_verifier: verifier, redirect_uri: redirectUri } = fields;
  const claims = await site.signer.verify<CodeClaims>('code', code);
  if (!claims) return undefined;
  if (!verifier || (await makeChallenge(verifier)) !== claims.challenge)
    throw refuseGrant('code_verifier does not match the challenge.');
  if (redirectUri !== undefined && redirectUri !== claims.redirectUri)
    throw refuseGrant('redirect_uri is not the one that the code was sent to.');
  return claims;
}

export async function exchange(site: Site, visit: Visit): Promise<HttpResponse> {
  const { accounts, signer } = site;
  const seconds = accounts.settings.MCP_SIGN_IN_TOKEN_SECONDS;
  const fields = readParameters(visit.fields);
  if (!GRANT_TYPES.includes(fields.grant_type ?? ''))
    throw new OAuthFault(
      fields.grant_type ? 'unsupported_grant_type' : 'invalid_request',
      `Send a form whose grant_type is ${GRANT_TYPES.join(' or ')}.`,
    );
  const clientHash = await authenticateClient(site, visit, fields);
  assertResource(visit.fields, site);
  const shown =
    fields.grant_type === 'refresh_token'
      ? await signer.verify<TokenClaims>('refresh', fields.refresh_token ?? '')
      : await checkCode(site, fields);
  const live = shown && (await accounts.findLiveGrant(shown.grant));
  if (!shown || live?.clientHash !== clientHash)
    throw refuseGrant("The code or token has expired, was revoked, or is not this client's.");
  const grant = await accounts.grants.spend(live.id, shown.generation, seconds);
  if (grant === 'replayed') {
    await accounts.revokeGrant(live);
    accounts.context.log(
      `A sign-in of ${live.name} is revoked, since a spent code or token came again.`,
    );
    throw refuseGrant('The code or token was used before, so its sign-in is revoked.');
  }
  if (!grant) throw refuseGrant('The sign-in was revoked.');
  const claims: TokenClaims = { grant: grant.id, generation: grant.generation };
  return replyInJson(200, {
    access_token: await signer.sign('access', claims, seconds),
    token_type: 'Bearer',
    expires_in: seconds,
    refresh_token: await signer.sign('refresh', claims),
    scope: site.resource.listScopes(lowerAccess(grant.access, site.ceiling)).join(' '),
  });
}

/** RFC 7009. Either token ends the whole sign-in, and an unknown one is no error. */
export async function revoke(site: Site, visit: Visit): Promise<HttpResponse> {
  const { accounts, signer } = site;
  const fields = readParameters(visit.fields);
  const clientHash = await authenticateClient(site, visit, fields);
  if (!fields.token) throw new OAuthFault('invalid_request', 'token is missing.');
  const shown =
    (await signer.verify<TokenClaims>('refresh', fields.token)) ??
    (await signer.verify<TokenClaims>('access', fields.token));
  const grant = shown && (await accounts.grants.find(shown.grant));
  if (grant && grant.clientHash !== clientHash)
    throw new OAuthFault('invalid_grant', "The token is not this client's.");
  if (grant) {
    await accounts.revokeGrant(grant);
    accounts.context.log(`${grant.name} signed out from ${JSON.stringify(grant.clientName)}.`);
  }
  return replyInJson(200, {});
}
