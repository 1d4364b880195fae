// The server's own tokens: issuing, checking and revoking them. They hold nothing of the API's.
import { calculatePKCECodeChallenge } from 'oauth4webapi';
import { type Caller, lowerAccess } from '../../../runtime/core/call.js';
import { authenticateClient, GRANT_TYPES } from './clients.js';
import { GRANT_CALLER } from './source.js';
import {
  assertResource,
  jsonReply,
  OAuthFault,
  parametersOf,
  type Site,
  scopesAt,
  type WebRequest,
  type WebResponse,
} from './web.js';

interface TokenClaims {
  grant: string;
  generation: number;
}

export interface CodeClaims extends TokenClaims {
  challenge: string;
  redirectUri: string;
}

const MAX_VERIFIED_TOKENS = 10_000;

const invalidGrant = (cause: string): OAuthFault =>
  new OAuthFault('invalid_grant', `${cause} Sign in again.`);

export class TokenEndpoint {
  readonly #site: Site;
  /** Checking a signature would cost more than the rest of a call. */
  readonly #verified = new Map<string, { grant: string; expiresAt: number }>();

  constructor(site: Site) {
    this.#site = site;
  }

  /** Resolves to nothing unless this is a current access token of a live grant. */
  async callerOf(token: string): Promise<Caller | undefined> {
    const known = this.#verified.get(token) ?? (await this.#verify(token));
    if (!known || Date.now() >= known.expiresAt) return undefined;
    const grant = await this.#site.accounts.liveGrant(known.grant);
    if (!grant) return undefined;
    const access = lowerAccess(grant.access, this.#site.runtime.config.MCP_ACCESS);
    return { name: grant.name, id: GRANT_CALLER + grant.id, access };
  }

  async exchange(request: WebRequest): Promise<WebResponse> {
    const site = this.#site;
    const { accounts, signer, runtime } = site;
    const fields = parametersOf(new URLSearchParams(request.body), site);
    if (!GRANT_TYPES.includes(fields.grant_type ?? ''))
      throw new OAuthFault(
        fields.grant_type ? 'unsupported_grant_type' : 'invalid_request',
        `Send a form whose grant_type is ${GRANT_TYPES.join(' or ')}.`,
      );
    const clientHash = await authenticateClient(site, request, fields);
    assertResource(fields.resource, site);
    const shown =
      fields.grant_type === 'refresh_token'
        ? await signer.verify<TokenClaims>('refresh', fields.refresh_token ?? '')
        : await this.#checkCode(fields);
    const live = shown && (await accounts.liveGrant(shown.grant));
    if (!shown || live?.clientHash !== clientHash)
      throw invalidGrant("The code or token has expired, was revoked, or is not this client's.");
    const grant = await accounts.grants.spend(live.id, shown.generation);
    if (grant === 'replayed') {
      await accounts.revokeGrant(live);
      runtime.log(`A sign-in of ${live.name} is revoked, since a spent code or token came again.`);
      throw invalidGrant('The code or token was used before, so its sign-in is revoked.');
    }
    if (!grant) throw invalidGrant('The sign-in was revoked.');
    const claims: TokenClaims = { grant: grant.id, generation: grant.generation };
    const seconds = runtime.config.MCP_SIGN_IN_TOKEN_SECONDS;
    return jsonReply(200, {
      access_token: await signer.sign('access', claims, seconds),
      token_type: 'Bearer',
      expires_in: seconds,
      refresh_token: await signer.sign('refresh', claims),
      scope: scopesAt(lowerAccess(grant.access, runtime.config.MCP_ACCESS), site).join(' '),
    });
  }

  /** RFC 7009. Either token ends the whole sign-in, and an unknown one is no error. */
  async revoke(request: WebRequest): Promise<WebResponse> {
    const { accounts, signer, runtime } = this.#site;
    const fields = parametersOf(new URLSearchParams(request.body), this.#site);
    const clientHash = await authenticateClient(this.#site, request, fields);
    if (!fields.token) throw new OAuthFault('invalid_request', 'token is missing.');
    const shown =
      (await signer.verify<TokenClaims>('refresh', fields.token)) ??
      (await signer.verify<TokenClaims>('access', fields.token));
    const grant = shown && (await accounts.grants.find(shown.grant));
    if (grant && grant.clientHash !== clientHash)
      throw new OAuthFault('invalid_grant', "The token is not this client's.");
    if (grant) {
      await accounts.revokeGrant(grant);
      runtime.log(`${grant.name} signed out from ${JSON.stringify(grant.clientName)}.`);
    }
    return jsonReply(200, {});
  }

  async #checkCode(fields: Record<string, string>): Promise<TokenClaims | undefined> {
    const { code = '', code_verifier: verifier, redirect_uri: redirectUri } = fields;
    const claims = await this.#site.signer.verify<CodeClaims>('code', code);
    if (!claims) return undefined;
    if (!verifier || (await calculatePKCECodeChallenge(verifier)) !== claims.challenge)
      throw invalidGrant('code_verifier does not match the challenge.');
    if (redirectUri !== undefined && redirectUri !== claims.redirectUri)
      throw invalidGrant('redirect_uri is not the one that the code was sent to.');
    return claims;
  }

  async #verify(token: string): Promise<{ grant: string; expiresAt: number } | undefined> {
    const { signer, accounts } = this.#site;
    const claims = await signer.verify<TokenClaims>('access', token);
    if (!claims) return undefined;
    const known = { grant: claims.grant, expiresAt: (claims.exp ?? 0) * 1000 };
    await accounts.grants.markDelivered(claims.grant, claims.generation);
    if (this.#verified.size >= MAX_VERIFIED_TOKENS) this.#verified.clear();
    this.#verified.set(token, known);
    return known;
  }
}
