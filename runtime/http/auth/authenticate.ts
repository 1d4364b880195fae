// Who sent a request: the embedding program's word for it, a listed token, or an issuer's token.
import {
  ACCESS_LEVELS,
  type Authenticate,
  type AuthenticatedCaller,
  type Caller,
  LOCAL_CALLER,
} from '../../core/call.js';
import type { Context } from '../../core/context.js';
import { CapsmithError } from '../../core/error.js';
import type { KnownCallers, TokenIssuer } from '../hooks.js';
import { type HttpRequest, Refusal } from '../http.js';
import { addCallerCredentials } from './caller-credentials.js';
import { findListedCaller, listTokens } from './tokens.js';

export interface Authenticator extends KnownCallers {
  /** Throws unless the sender is known. */
  identify(request: HttpRequest): Promise<AuthenticatedCaller>;
}

const BEARER = /^bearer +(\S+)$/i;
/** The app's own callers. Whoever has such a name has their credentials, files and tasks. */
const RESERVED_NAME = new RegExp(`^(?:${LOCAL_CALLER}$|token-\\d+$|(?:api|oauth|task):)`);

function findFault({ name, access, id = '', groups = [] }: Caller): string | undefined {
  if (typeof name !== 'string' || !name || !ACCESS_LEVELS.includes(access))
    return `authenticate() must give nothing, or {name, access} with an access of: ${ACCESS_LEVELS.join(', ')}.`;
  if (typeof id !== 'string') return 'The id that authenticate() gives must be a string.';
  if (!Array.isArray(groups) || groups.some((group) => typeof group !== 'string'))
    return 'The groups that authenticate() gives must be an array of strings.';
  if (!RESERVED_NAME.test(name)) return undefined;
  return `authenticate() gave the name ${JSON.stringify(name)}, which the app keeps for its own callers. Put a prefix such as "user:" before each name.`;
}

export async function createAuthenticator(
  { app, config }: Context,
  authenticate: Authenticate | undefined,
  issuer: TokenIssuer | undefined,
): Promise<Authenticator> {
  const tokens = await listTokens(config);

  const findByRequest = async (request: Request): Promise<Caller | undefined> => {
    const caller = await authenticate?.(request);
    const fault = caller && findFault(caller);
    if (fault) throw new CapsmithError('misconfigured', fault);
    return caller || undefined;
  };

  const checkToken = (token: string) => {
    const caller = findListedCaller(tokens, token);
    return caller ? { caller, token } : issuer?.identify(token);
  };

  const challenge = (message: string, error?: string): Refusal =>
    issuer?.challenge('unauthenticated', message, error) ??
    new Refusal('unauthenticated', message, {
      headers: { 'www-authenticate': `Bearer realm="mcp"${error ? `, error="${error}"` : ''}` },
    });

  const identify = async (request: HttpRequest): Promise<AuthenticatedCaller> => {
    const vouched = authenticate && (await findByRequest(request.toRequest()));
    // This caller showed no token, so a confirmation is bound to its name.
    if (vouched)
      return addCallerCredentials(
        app,
        { caller: vouched, token: `caller:${vouched.name}` },
        request,
      );
    if (tokens.length === 0 && !issuer)
      throw challenge('The server does not know who sent this request. Sign in.');
    const token = BEARER.exec(request.header('authorization') ?? '')?.[1];
    if (!token) throw challenge('Send a token in the header "Authorization: Bearer TOKEN".');
    const sender = await checkToken(token);
    if (sender) return addCallerCredentials(app, sender, request);
    const message = issuer
      ? "The token has expired, was revoked, or is not this server's. Refresh it, or sign in again."
      : 'The bearer token is not one of MCP_BEARER_TOKEN. Ask the operator for a current one.';
    throw challenge(message, 'invalid_token');
  };

  return {
    identify,
    findByRequest,
    async findByToken(token, url) {
      if (!/^[!-~]+$/.test(token)) return undefined;
      const request = new Request(url, { headers: { authorization: `Bearer ${token}` } });
      return (await findByRequest(request)) ?? (await checkToken(token))?.caller;
    },
  };
}
