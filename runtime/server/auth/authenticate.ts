// Who sent a request: a bearer token from the list or from the OAuth issuer, and any API credential that came with it.
import type { IncomingMessage } from 'node:http';
import type { AuthenticatedCaller, Caller } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import type { Runtime } from '../../runtime.js';
import { Refusal } from '../reply.js';
import type { ResourceServer } from './oauth.js';
import { ListedTokens } from './tokens.js';

const BEARER = /^bearer +(\S+)$/i;

export async function createIdentifier(
  runtime: Runtime,
  oauth: ResourceServer | undefined,
): Promise<(request: IncomingMessage) => Promise<AuthenticatedCaller>> {
  const tokens = await ListedTokens.read(runtime.config);
  if (tokens.isEmpty && !oauth)
    throw new CapsmithError(
      'misconfigured',
      'A web transport does not start without a way to check callers. Set MCP_BEARER_TOKEN to a long random value, or MCP_OAUTH_ISSUER.',
    );
  const credentialHeaders = Object.entries(runtime.app.apis).flatMap(
    ([api, { callerCredentialHeader: header }]) => (header ? [{ api, header }] : []),
  );

  const unknown = (message: string, error?: string): Refusal =>
    oauth?.challenge('unauthenticated', message, error) ??
    new Refusal('unauthenticated', message, {
      headers: { 'www-authenticate': `Bearer realm="mcp"${error ? `, error="${error}"` : ''}` },
    });

  const withCredentials = (
    caller: Caller,
    token: string,
    { headersDistinct }: IncomingMessage,
  ): Caller => {
    const brought = credentialHeaders.flatMap(({ api, header }) => {
      const values = headersDistinct[header.toLowerCase()];
      if (!values) return [];
      // An empty one is a variable that the client failed to fill in, and must not fall back on the server's credential.
      if (values.length > 1 || !values[0])
        throw new CapsmithError(
          'invalid_arguments',
          `Send ${header} once and not empty, or not at all.`,
        );
      if (values[0].split(' ').includes(token))
        throw new CapsmithError(
          'invalid_arguments',
          `${header} holds this server's token, which never goes to the API. Send the API's own.`,
        );
      return [[api, values[0]]];
    });
    return brought.length > 0 ? { ...caller, credentials: Object.fromEntries(brought) } : caller;
  };

  return async (request) => {
    const token = BEARER.exec(request.headers.authorization ?? '')?.[1];
    if (!token) throw unknown('Send a token in the header "Authorization: Bearer TOKEN".');
    const caller = tokens.callerOf(token) ?? (await oauth?.callerOf(token));
    if (!caller)
      throw unknown(
        'The bearer token is not one of MCP_BEARER_TOKEN. Ask the operator for a current one.',
        'invalid_token',
      );
    return {
      token,
      caller: credentialHeaders.length > 0 ? withCredentials(caller, token, request) : caller,
    };
  };
}
