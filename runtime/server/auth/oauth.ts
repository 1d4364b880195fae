// An OAuth resource server, as the MCP specification asks: JWT access tokens, scopes, metadata and challenges.
import { getOAuthProtectedResourceMetadataUrl } from '@modelcontextprotocol/server';
import { errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { ACCESS_LEVELS, type Access, type Caller, lowerAccess } from '../../core/call.js';
import { isWithinAccess } from '../../core/catalog.js';
import { CapsmithError } from '../../core/error.js';
import { isRecord } from '../../core/json.js';
import type { Runtime } from '../../runtime.js';
import type { Toolset } from '../../tools/toolset.js';
import { webUrl } from '../address.js';
import { type HttpRequest, jsonResponse, Refusal, type Routes } from '../http.js';
import { isSecure, issuerKeys } from './issuer.js';

const METADATA_PATH = '/.well-known/oauth-protected-resource';
const CLOCK_TOLERANCE_SECONDS = 5;
const SCOPE = /^[!#-[\]-~]+$/;
const NAME_PREFIX = 'oauth:';

function readScopes({ config }: Runtime): Record<Access, string> {
  const listed = config.MCP_OAUTH_SCOPES;
  const [read, write, high, ...more] = listed;
  if (
    read &&
    write &&
    high &&
    more.length === 0 &&
    new Set(listed).size === listed.length &&
    listed.every((scope) => SCOPE.test(scope))
  )
    return { read, write, high };
  throw new CapsmithError(
    'misconfigured',
    'MCP_OAUTH_SCOPES must list three different scopes, comma-separated: for read, write and high.',
  );
}

/** RFC 9068 says `scope`; Entra ID and Okta say `scp`. */
function scopesOf({ scope, scp }: JWTPayload): unknown[] {
  return [scope, scp].flatMap((claim) => (typeof claim === 'string' ? claim.split(' ') : claim));
}

export class ResourceServer {
  /** The protected-resource metadata (RFC 9728), by the paths that it is served at. */
  readonly routes: Routes<HttpRequest>;
  readonly #runtime: Runtime;
  readonly #toolset: Toolset;
  readonly #issuer: string;
  readonly #audience: string;
  readonly #scopes: Record<Access, string>;
  readonly #metadataUrl: string;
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
    this.#runtime = runtime;
    this.#toolset = toolset;
    this.#issuer = issuer;
    this.#audience = runtime.config.MCP_OAUTH_AUDIENCE ?? publicUrl.href;
    this.#scopes = readScopes(runtime);
    this.#metadataUrl = getOAuthProtectedResourceMetadataUrl(publicUrl);
    this.#keys = issuerKeys(issuer, (message) => runtime.log(message));
    const metadata = JSON.stringify({
      resource: publicUrl.href,
      resource_name: runtime.app.name,
      authorization_servers: [issuer],
      scopes_supported: this.#everydayScopes(),
      bearer_methods_supported: ['header'],
    });
    const methods = { GET: () => jsonResponse(200, metadata) };
    this.routes = { [METADATA_PATH]: methods, [new URL(this.#metadataUrl).pathname]: methods };
  }

  challenge(code: 'unauthenticated' | 'forbidden', message: string, error?: string): Refusal {
    const fields = [
      ...(error ? [`error="${error}"`] : []),
      `scope="${this.#everydayScopes().join(' ')}"`,
      `resource_metadata="${this.#metadataUrl}"`,
    ];
    return new Refusal(code, message, {
      headers: { 'www-authenticate': `Bearer ${fields.join(', ')}` },
    });
  }

  async callerOf(token: string): Promise<Caller> {
    const claims = await this.#verify(token);
    const granted = scopesOf(claims);
    const access = ACCESS_LEVELS.findLast((level) => granted.includes(this.#scopes[level]));
    if (!access)
      throw this.challenge(
        'forbidden',
        `The token needs the scope ${this.#everydayScopes().join(' or ')}.`,
        'insufficient_scope',
      );
    return {
      name: `${NAME_PREFIX}${claims.sub}`,
      access: lowerAccess(access, this.#runtime.access),
    };
  }

  /** A call that a wider scope would allow is answered with the 403 that makes a client ask for that scope. */
  async stepUp(
    caller: Caller,
    body: unknown,
    surface: 'mcp' | 'http',
  ): Promise<{ capability: string; refusal: Refusal } | undefined> {
    if (
      caller.access !== 'read' ||
      this.#runtime.access === 'read' ||
      !caller.name.startsWith(NAME_PREFIX) ||
      !isRecord(body)
    )
      return;
    // Whatever else is wrong with the call, the router says so.
    const capability = await this.#targetOf(body, surface)
      .then((id) =>
        typeof id === 'string' ? this.#runtime.catalog.find(id, surface, caller.access) : undefined,
      )
      .catch(() => undefined);
    if (!capability || isWithinAccess(capability, caller.access)) return;
    const refusal = this.challenge(
      'forbidden',
      `${capability.id} needs a token with the scope ${this.#scopes.write}.`,
      'insufficient_scope',
    );
    return { capability: capability.id, refusal };
  }

  async #targetOf(
    { action, method, params }: Record<string, unknown>,
    surface: 'mcp' | 'http',
  ): Promise<unknown> {
    if (surface === 'http') return action;
    if (method !== 'tools/call' || !isRecord(params)) return undefined;
    return (
      await this.#toolset.target(
        String(params.name),
        isRecord(params.arguments) ? params.arguments : {},
      )
    ).id;
  }

  /** Clients ask for whatever is advertised, so the scope that skips confirmation never is. */
  #everydayScopes(): string[] {
    return this.#runtime.access === 'read'
      ? [this.#scopes.read]
      : [this.#scopes.read, this.#scopes.write];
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
      throw this.challenge(
        'unauthenticated',
        `The token is refused: ${cause}. Get one for ${this.#audience} from ${this.#issuer}.`,
        'invalid_token',
      );
    }
  }
}
