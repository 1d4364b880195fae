// What the MCP specification asks of a server that takes OAuth tokens, whoever issues them: scopes,
// metadata and challenges.
import {
  type Access,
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

export interface ProtectedResource extends Omit<TokenIssuer, 'identify'> {
  /** The MCP endpoint's public address. */
  url: string;
  scopes: Record<Access, string>;
  /** Clients ask for whatever is advertised, so the scope that skips confirmation never is. */
  listScopes(access?: Access): string[];
}

/** `namePrefix` begins the name of each caller that has a token of `issuer`. */
export function describeResource(
  context: Context,
  issuer: string,
  publicUrl: URL,
  namePrefix: string,
): ProtectedResource {
  const path = METADATA_PATH + withoutEndSlash(publicUrl.pathname);
  const scopes = readScopes(getIssuerSettings(context).MCP_OAUTH_SCOPES);
  const listScopes = (access = context.config.MCP_ACCESS): string[] =>
    access === 'read' ? [scopes.read] : [scopes.read, scopes.write];
  // RFC 9728.
  const metadata = {
    resource: publicUrl.href,
    resource_name: context.app.name,
    authorization_servers: [issuer],
    scopes_supported: listScopes(),
    bearer_methods_supported: ['header'],
  };
  const fields = `scope="${listScopes().join(' ')}", resource_metadata="${publicUrl.origin}${path}"`;
  const challenge: TokenIssuer['challenge'] = (code, message, error) =>
    new Refusal(code, message, {
      headers: { 'www-authenticate': `Bearer ${error ? `error="${error}", ` : ''}${fields}` },
    });
  return {
    url: publicUrl.href,
    scopes,
    listScopes,
    metadata: { [METADATA_PATH]: metadata, [path]: metadata },
    challenge,
    async stepUp(caller, findCapability) {
      const couldWrite = context.config.MCP_ACCESS !== 'read' && caller.name.startsWith(namePrefix);
      const capability = caller.access === 'read' && couldWrite && (await findCapability());
      if (!capability || isWithinAccess(capability, 'read')) return undefined;
      const message = `${capability.id} needs a token with the scope ${scopes.write}.`;
      return challenge('forbidden', message, 'insufficient_scope');
    },
  };
}
