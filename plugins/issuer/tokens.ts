// The callers that show a JWT access token of MCP_OAUTH_ISSUER.
import { errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import {
  ACCESS_LEVELS,
  type AuthenticatedCaller,
  CapsmithError,
  type Context,
  isSecureUrl,
} from '../../runtime/core/index.js';
import { Refusal, type TokenIssuer, type WebServer, webUrl } from '../../runtime/http/index.js';
import { createKeyFinder } from './keys.js';
import { ProtectedResource } from './protected-resource.js';
import { getIssuerSettings, ISSUER_CALLER } from './settings.js';

const CLOCK_TOLERANCE_SECONDS = 5;

const listStrings = (claim: unknown): string[] =>
  [claim].flat().filter((each) => typeof each === 'string');

/** RFC 9068 says `scope`; Entra ID and Okta say `scp`. */
function grants({ scope, scp }: JWTPayload, wanted: string): boolean {
  const granted = listStrings([scope, scp].flat()).flatMap((claim) => claim.split(' '));
  // Entra ID is asked for api://APP/mcp.read, and grants mcp.read. The audience names the app.
  const short = scp === undefined ? wanted : wanted.replace(/^\w+:\/\/.+\//, '');
  return granted.includes(wanted) || granted.includes(short);
}

export class IssuerTokens extends ProtectedResource implements TokenIssuer {
  readonly issuer: string;
  readonly publicUrl: URL;
  readonly #context: Context;
  readonly #findKey: JWTVerifyGetKey;

  constructor(context: Context, { publicUrl }: WebServer, issuer: string) {
    if (!isSecureUrl(webUrl('MCP_OAUTH_ISSUER', issuer, 'https://login.example.com')))
      throw new CapsmithError(
        'misconfigured',
        'MCP_OAUTH_ISSUER must be an https address, unless it is on this machine.',
      );
    if (!publicUrl)
      throw new CapsmithError(
        'misconfigured',
        'OAuth needs MCP_PUBLIC_URL: the address that clients use, such as https://tools.example.com/mcp.',
      );
    super(context, issuer, publicUrl, ISSUER_CALLER);
    this.issuer = issuer;
    this.publicUrl = publicUrl;
    this.#context = context;
    this.#findKey = createKeyFinder(issuer, (message) => context.log(message));
  }

  async identify(token: string): Promise<AuthenticatedCaller> {
    const claims = await this.#verify(token);
    const access = ACCESS_LEVELS.findLast((level) => grants(claims, this.scopes[level]));
    if (!access)
      throw this.challenge(
        'forbidden',
        `The token needs the scope ${this.listScopes().join(' or ')}.`,
        'insufficient_scope',
      );
    const caller = {
      name: ISSUER_CALLER + claims.sub,
      access,
      groups: listStrings(claims.groups),
      issuer: this.issuer,
      expiresAt: (claims.exp ?? 0) * 1000,
    };
    return { caller: this.#context.limit(caller), token };
  }

  async #verify(token: string): Promise<JWTPayload> {
    const audience = getIssuerSettings(this.#context).MCP_OAUTH_AUDIENCE ?? this.publicUrl.href;
    const expected = {
      issuer: this.issuer,
      audience,
      requiredClaims: ['exp', 'sub'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    };
    try {
      return (await jwtVerify(token, this.#findKey, expected)).payload;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const isClaim =
        error instanceof errors.JWTClaimValidationFailed || error instanceof errors.JWTExpired;
      const cause = isClaim ? error.message : 'it is not a JWT that the issuer signed';
      throw this.challenge(
        'unauthenticated',
        `The token is refused: ${cause}. Get one for ${audience} from ${this.issuer}.`,
        'invalid_token',
      );
    }
  }
}
