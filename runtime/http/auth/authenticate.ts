// Who sent a request: the embedding program's word for it, a listed token, an OAuth token, or
// a token that this server gave at a sign-in.

import { GRANT_CALLER } from '../../../plugins/sign-in/shared/source.js';
import {
  ACCESS_LEVELS,
  type AuthenticatedCaller,
  type Caller,
  LOCAL_CALLER,
} from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import type { Runtime } from '../../runtime.js';
import type { KnownCallers } from '../hooks.js';
import { type HttpRequest, Refusal, type Routes } from '../http.js';
import type { ServerOptions } from '../server.js';
import { createCredentialReader } from './caller-credentials.js';
import type { ProtectedResource } from './protected-resource.js';
import { assertCallersAreChecked, takesTokens } from './required.js';
import { ListedTokens } from './tokens.js';

export interface Authenticator {
  /** Throws unless the sender is known. */
  identify(request: HttpRequest): Promise<AuthenticatedCaller>;
  /** The routes that need no token, by their whole path. */
  openRoutes: Routes<HttpRequest>;
  callers: KnownCallers;
  stepUp?: ProtectedResource['stepUp'];
}

const BEARER = /^bearer +(\S+)$/i;
/** The app's own callers. Whoever has such a name has their credentials, files and tasks. */
const RESERVED_NAME = new RegExp(`^(?:${LOCAL_CALLER}$|token-\\d+$|(?:api|oauth|task):)`);

function checked(caller: Caller): Caller {
  if (typeof caller.name !== 'string' || !caller.name || !ACCESS_LEVELS.includes(caller.access))
    throw new CapsmithError(
      'misconfigured',
      `authenticate() must give nothing, or {name, access} with an access of: ${ACCESS_LEVELS.join(', ')}.`,
    );
  if (caller.id !== undefined && typeof caller.id !== 'string')
    throw new CapsmithError('misconfigured', 'The id that authenticate() gives must be a string.');
  if (RESERVED_NAME.test(caller.name))
    throw new CapsmithError(
      'misconfigured',
      `authenticate() gave the name ${JSON.stringify(caller.name)}, which the app keeps for its own callers. Put a prefix such as "user:" before each name.`,
    );
  return caller;
}

export async function createAuthenticator(
  runtime: Runtime,
  options: ServerOptions,
): Promise<Authenticator> {
  const { config } = runtime;
  const { toolset, publicUrl, authenticate } = options;
  assertCallersAreChecked(config, options);
  const issuer = config.MCP_OAUTH_ISSUER;
  const oauth = issuer
    ? new (await import('./oauth.js')).IssuerTokens(runtime, toolset, issuer, publicUrl)
    : undefined;
  const tokens = await ListedTokens.read(config);
  const known = {
    ofToken: async (token: string) => tokens.callerOf(token) ?? oauth?.callerOf(token),
    async ofRequest(request: Request) {
      const vouched = await authenticate?.(request);
      return vouched ? checked(vouched) : undefined;
    },
  };
  const signIn =
    config.MCP_SIGN_IN &&
    (await (
      await import('../../../plugins/sign-in/shared/server.js')
    ).openSignIn(runtime, options, takesTokens(config) || authenticate ? known : undefined));
  const resource = oauth?.resource ?? signIn?.resource;

  const withCredentials = createCredentialReader(runtime.app);

  const unknown = (message: string, error?: string): Refusal =>
    resource?.challenge('unauthenticated', message, error) ??
    new Refusal('unauthenticated', message, {
      headers: { 'www-authenticate': `Bearer realm="mcp"${error ? `, error="${error}"` : ''}` },
    });

  const senderOf = async (request: HttpRequest): Promise<AuthenticatedCaller> => {
    const vouched = authenticate && (await known.ofRequest(request.toRequest()));
    // This caller showed no token, so a confirmation is bound to its name.
    if (vouched) return { caller: vouched, token: `caller:${vouched.name}` };
    if (!takesTokens(config) && !resource)
      throw unknown('The server does not know who sent this request. Sign in.');
    const token = BEARER.exec(request.header('authorization') ?? '')?.[1];
    if (!token) throw unknown('Send a token in the header "Authorization: Bearer TOKEN".');
    const caller = tokens.callerOf(token) ?? (await (oauth ?? signIn)?.callerOf?.(token));
    if (caller) return { caller, token };
    throw unknown(
      signIn?.callerOf
        ? "The token has expired, was revoked, or is not this server's. Refresh it, or sign in again."
        : 'The bearer token is not one of MCP_BEARER_TOKEN. Ask the operator for a current one.',
      'invalid_token',
    );
  };

  return {
    async identify(request) {
      const sender = withCredentials(await senderOf(request), request);
      const { caller } = sender;
      // A confirmation is bound to the sign-in, and so outlasts a refresh of its token.
      return caller.id?.startsWith(GRANT_CALLER) ? { caller, token: caller.id } : sender;
    },
    callers: { findByToken: known.ofToken, findByRequest: known.ofRequest },
    openRoutes: { ...resource?.routes, ...signIn?.routes },
    stepUp: resource?.stepUp.bind(resource),
  };
}
