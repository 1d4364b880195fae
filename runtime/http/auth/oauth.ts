// The callers that show a JWT access token of MCP_OAUTH_ISSUER.
import { errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { ACCESS_LEVELS, type Caller, lowerAccess } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import type { Toolset } from '../../mcp/toolset.js';
import type { Runtime } from '../../runtime.js';
import { webUrl } from '../address.js';
import { Refusal } from '../http.js';
import { isSecure, issuerKeys } from './issuer.js';
import { ProtectedResource } from './protected-resource.js';

const CLOCK_TOLERANCE_SECONDS = 5;
const NAME_PREFIX = 'oauth:';

/** RFC 9068 says `scope`; Entra ID and Okta say `scp`. */
function scopesOf({ scope, scp }: JWTPayload): unknown[] {
  return [scope, scp].flatMap((claim) => (typeof claim === 'string' ? claim.split(' ') : claim));
}

export class IssuerTokens {
  readonly resource: ProtectedResource;
  readonly #runtime: Runtime;
  readonly #issuer: string;
  readonly #audience: string;
  readonly #keys: JWTVerifyGetKey;

  constructor(runtime: Runtime, toolset: Toolset, issuer: string, publicUrl: URL | undefined) {
    if (!isSecure(webUrl('MCP_OAUTH_ISSUER', issuer, 'https://login.example.com')))
      throw new CapsmithError(
        'misconfigured',
        'MCP_OAUTH_ISSUER must be an https address, unless it is on this machine.',
      );
    if (!publicUrl)
      throw new CapsmithError(
        'misconfigured',
        'OAuth needs MCP_PUBLIC_URL: the address that clients use, such as https://tools.example.com/mcp.',
      );
    this.resource = new ProtectedResource(runtime, toolset, {
      issuer,
      publicUrl,
      namePrefix: NAME_PREFIX,
    });
    this.#runtime = runtime;
    this.#issuer = issuer;
    this.#audience = runtime.config.MCP_OAUTH_AUDIENCE ?? publicUrl.href;
    this.#keys = issuerKeys(issuer, (message) => runtime.log(message));
  }

  async callerOf(token: string): Promise<Caller> {
    const claims = await this.#verify(token);
    const granted = scopesOf(claims);
    const access = ACCESS_LEVELS.findLast((level) => granted.includes(this.resource.scopes[level]));
    if (!access)
      throw this.resource.challenge(
        'forbidden',
        `The token needs the scope ${this.resource.everydayScopes().join(' or ')}.`,
        'insufficient_scope',
      );
    return {
      name: `${NAME_PREFIX}${claims.sub}`,
      access: lowerAccess(access, this.#runtime.config.MCP_ACCESS),
    };
  }

  async #verify(token: string): Promise<JWTPayload> {
    const expected = {
      issuer: this.#issuer,
      audience: this.#audience,
      requiredClaims: ['exp', 'sub'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    };
    try {
      return (await jwtVerify(token, this.#keys, expected)).payload;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const isClaim =
        error instanceof errors.JWTClaimValidationFailed || error instanceof errors.JWTExpired;
      const cause = isClaim ? error.message : 'it is not a JWT that the issuer signed';
      throw this.resource.challenge(
        'unauthenticated',
        `The token is refused: ${cause}. Get one for ${this.#audience} from ${this.#issuer}.`,
        'invalid_token',
      );
    }
  }
}
