// What the MCP specification asks of a server that takes OAuth tokens, whoever issues them: scopes,
// metadata and challenges.
import {
  type Access,
  type Caller,
  CapsmithError,
  type Context,
  isWithinAccess,
  withoutEndSlash,
} from '../../runtime/core/index.js';
import { Refusal, type TokenIssuer } from '../../runtime/http/index.js';
import { getIssuerSettings } from './settings.js';

const METADATA_PATH = '/.well-known/oauth-protected-resource';
const SCOPE = /^[!#-[\]-~]+$/;

function readScopes(listed: string[]): Record<Access, string> {
  const [read = '', write = '', high = ''] = listed;
  if (listed.length === 3 && new Set(listed.filter((scope) => SCOPE.test(scope))).size === 3)
    return { read, write, high };
  throw new CapsmithError(
    'misconfigured',
    'MCP_OAUTH_SCOPES must list three different scopes, comma-separated: for read, write and high.',
  );
}

export class ProtectedResource implements Omit<TokenIssuer, 'identify'> {
  /** RFC 9728. */
  readonly metadata: Record<string, object>;
  readonly scopes: Record<Access, string>;
  readonly #context: Context;
  readonly #metadataUrl: string;
  readonly #namePrefix: string;

  /** `namePrefix` begins the name of each caller that has a token of `issuer`. */
  constructor(context: Context, issuer: string, publicUrl: URL, namePrefix: string) {
    const path = METADATA_PATH + withoutEndSlash(publicUrl.pathname);
    this.scopes = readScopes(getIssuerSettings(context).MCP_OAUTH_SCOPES);
    this.#context = context;
    this.#metadataUrl = publicUrl.origin + path;
    this.#namePrefix = namePrefix;
    const metadata = {
      resource: publicUrl.href,
      resource_name: context.app.name,
      authorization_servers: [issuer],
      scopes_supported: this.listScopes(),
      bearer_methods_supported: ['header'],
    };
    this.metadata = { [METADATA_PATH]: metadata, [path]: metadata };
  }

  /** Clients ask for whatever is advertised, so the scope that skips confirmation never is. */
  listScopes(access = this.#context.config.MCP_ACCESS): string[] {
    return access === 'read' ? [this.scopes.read] : [this.scopes.read, this.scopes.write];
  }

  challenge(code: 'unauthenticated' | 'forbidden', message: string, error?: string): Refusal {
    const fields = [
      ...(error ? [`error="${error}"`] : []),
      `scope="${this.listScopes().join(' ')}"`,
      `resource_metadata="${this.#metadataUrl}"`,
    ];
    return new Refusal(code, message, {
      headers: { 'www-authenticate': `Bearer ${fields.join(', ')}` },
    });
  }

  async stepUp(
    caller: Caller,
    findCapability: Parameters<TokenIssuer['stepUp']>[1],
  ): Promise<Refusal | undefined> {
    const couldWrite =
      this.#context.config.MCP_ACCESS !== 'read' && caller.name.startsWith(this.#namePrefix);
    const capability = caller.access === 'read' && couldWrite && (await findCapability());
    if (!capability || isWithinAccess(capability, 'read')) return undefined;
    const message = `${capability.id} needs a token with the scope ${this.scopes.write}.`;
    return this.challenge('forbidden', message, 'insufficient_scope');
  }
}
