// Who sent a request: the embedding program's word for it, a listed token, or an OAuth token.

import { ACCESS_LEVELS, type AuthenticatedCaller, type Caller } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import type { Runtime } from '../../runtime.js';
import { type HttpRequest, Refusal, type Routes } from '../http.js';
import type { ServerOptions } from '../server.js';
import { createCredentialReader } from './caller-credentials.js';
import type { ResourceServer } from './oauth.js';
import { assertCallersAreChecked, takesTokens } from './required.js';
import { ListedTokens } from './tokens.js';

export interface Authenticator {
  /** Throws unless the sender is known. */
  identify(request: HttpRequest): Promise<AuthenticatedCaller>;
  /** The routes that need no token, by their whole path. */
  openRoutes: Routes<HttpRequest>;
  stepUp?: ResourceServer['stepUp'];
}

const BEARER = /^bearer +(\S+)$/i;

function checked(caller: Caller): AuthenticatedCaller {
  if (typeof caller.name !== 'string' || !caller.name || !ACCESS_LEVELS.includes(caller.access))
    throw new CapsmithError(
      'misconfigured',
      `authenticate() must give nothing, or {name, access} with an access of: ${ACCESS_LEVELS.join(', ')}.`,
    );
  // This caller showed no token, so a confirmation is bound to its name.
  return { caller, token: `caller:${caller.name}` };
}

export async function createAuthenticator(
  runtime: Runtime,
  { toolset, publicUrl, authenticate, listensOn }: ServerOptions,
): Promise<Authenticator> {
  assertCallersAreChecked(runtime.config, { authenticate, listensOn });
  const issuer = runtime.config.MCP_OAUTH_ISSUER;
  const oauth = issuer
    ? new (await import('./oauth.js')).ResourceServer(runtime, toolset, issuer, publicUrl)
    : undefined;
  const tokens = await ListedTokens.read(runtime.config);

  const withCredentials = createCredentialReader(runtime.app);

  const unknown = (message: string, error?: string): Refusal =>
    oauth?.challenge('unauthenticated', message, error) ??
    new Refusal('unauthenticated', message, {
      headers: { 'www-authenticate': `Bearer realm="mcp"${error ? `, error="${error}"` : ''}` },
    });

  const senderOf = async (request: HttpRequest): Promise<AuthenticatedCaller> => {
    const vouched = authenticate && (await authenticate(request.toRequest()));
    if (vouched) return checked(vouched);
    if (!takesTokens(runtime.config))
      throw unknown('The server does not know who sent this request. Sign in.');
    const token = BEARER.exec(request.header('authorization') ?? '')?.[1];
    if (!token) throw unknown('Send a token in the header "Authorization: Bearer TOKEN".');
    const caller = tokens.callerOf(token) ?? (await oauth?.callerOf(token));
    if (caller) return { caller, token };
    throw unknown(
      'The bearer token is not one of MCP_BEARER_TOKEN. Ask the operator for a current one.',
      'invalid_token',
    );
  };

  return {
    identify: async (request) => withCredentials(await senderOf(request), request),
    openRoutes: oauth?.routes ?? {},
    stepUp: oauth?.stepUp.bind(oauth),
  };
}
