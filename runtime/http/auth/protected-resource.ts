// What the MCP specification asks of a server that takes OAuth tokens, whoever issues them: scopes,
// metadata and challenges.
import { getOAuthProtectedResourceMetadataUrl } from '@modelcontextprotocol/server';
import type { Access, Caller } from '../../core/call.js';
import { isWithinAccess } from '../../core/catalog.js';
import { CapsmithError } from '../../core/error.js';
import { isRecord } from '../../core/json.js';
import type { Toolset } from '../../mcp/toolset.js';
import type { Runtime } from '../../runtime.js';
import { type HttpRequest, jsonResponse, Refusal, type Routes } from '../http.js';

const METADATA_PATH = '/.well-known/oauth-protected-resource';
const SCOPE = /^[!#-[\]-~]+$/;

export function readScopes({ config }: Runtime): Record<Access, string> {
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

export class ProtectedResource {
  /** The protected-resource metadata (RFC 9728), by the paths that it is served at. */
  readonly routes: Routes<HttpRequest>;
  readonly scopes: Record<Access, string>;
  readonly #runtime: Runtime;
  readonly #toolset: Toolset;
  readonly #metadataUrl: string;
  readonly #namePrefix: string;

  /** `namePrefix` begins the name of each caller that has a token of the issuer. */
  constructor(
    runtime: Runtime,
    toolset: Toolset,
    { issuer, publicUrl, namePrefix }: { issuer: string; publicUrl: URL; namePrefix: string },
  ) {
    this.scopes = readScopes(runtime);
    this.#runtime = runtime;
    this.#toolset = toolset;
    this.#metadataUrl = getOAuthProtectedResourceMetadataUrl(publicUrl);
    this.#namePrefix = namePrefix;
    const metadata = JSON.stringify({
      resource: publicUrl.href,
      resource_name: runtime.app.name,
      authorization_servers: [issuer],
      scopes_supported: this.everydayScopes(),
      bearer_methods_supported: ['header'],
    });
    const methods = { GET: () => jsonResponse(200, metadata) };
    this.routes = { [METADATA_PATH]: methods, [new URL(this.#metadataUrl).pathname]: methods };
  }

  challenge(code: 'unauthenticated' | 'forbidden', message: string, error?: string): Refusal {
    const fields = [
      ...(error ? [`error="${error}"`] : []),
      `scope="${this.everydayScopes().join(' ')}"`,
      `resource_metadata="${this.#metadataUrl}"`,
    ];
    return new Refusal(code, message, {
      headers: { 'www-authenticate': `Bearer ${fields.join(', ')}` },
    });
  }

  /** A call that a wider scope would allow gets the 403 that makes a client ask for that scope. */
  async stepUp(
    caller: Caller,
    body: unknown,
    surface: 'mcp' | 'http',
  ): Promise<{ capability: string; refusal: Refusal } | undefined> {
    if (
      caller.access !== 'read' ||
      this.#runtime.config.MCP_ACCESS === 'read' ||
      !caller.name.startsWith(this.#namePrefix) ||
      !isRecord(body)
    )
      return;
    // Whatever else is wrong with the call, the router says so.
    const capability = await this.#targetOf(body, surface, caller)
      .then((id) =>
        typeof id === 'string' ? this.#runtime.catalog.find(id, surface, caller.access) : undefined,
      )
      .catch(() => undefined);
    if (!capability || isWithinAccess(capability, caller.access)) return;
    const refusal = this.challenge(
      'forbidden',
      `${capability.id} needs a token with the scope ${this.scopes.write}.`,
      'insufficient_scope',
    );
    return { capability: capability.id, refusal };
  }

  async #targetOf(
    { action, method, params }: Record<string, unknown>,
    surface: 'mcp' | 'http',
    caller: Caller,
  ): Promise<unknown> {
    if (surface === 'http') return action;
    if (method !== 'tools/call' || !isRecord(params)) return undefined;
    return (
      await this.#toolset.resolve(String(params.name), {
        arguments: isRecord(params.arguments) ? params.arguments : {},
        caller,
      })
    ).call.id;
  }

  /** Clients ask for whatever is advertised, so the scope that skips confirmation never is. */
  everydayScopes(): string[] {
    return this.#runtime.config.MCP_ACCESS === 'read'
      ? [this.scopes.read]
      : [this.scopes.read, this.scopes.write];
  }
}
