// The API credentials that a web caller sends along, in the headers that the manifest names.
import type { AppDeclarations } from '../../core/app.js';
import type { AuthenticatedCaller } from '../../core/call.js';
import { isPlaceholder } from '../../core/config/placeholders.js';
import { CapsmithError } from '../../core/error.js';
import type { HttpRequest } from '../http.js';

export function addCallerCredentials(
  app: AppDeclarations,
  { caller, token }: AuthenticatedCaller,
  request: HttpRequest,
): AuthenticatedCaller {
  let { credentials } = caller;
  for (const [api, { callerCredentialHeader: header }] of Object.entries(app.apis)) {
    const value = header ? request.header(header.toLowerCase()) : undefined;
    if (value === undefined) continue;
    // The client may have failed to fill in a variable. Repeats arrive joined.
    if (!value || isPlaceholder(value) || value.includes(', '))
      throw new CapsmithError(
        'invalid_arguments',
        `Send ${header} once, and not empty or a placeholder.`,
      );
    if (value.split(' ').includes(`${request.header('authorization')?.split(' ').at(-1)}`))
      throw new CapsmithError(
        'invalid_arguments',
        `${header} holds this server's token, which never goes to the API. Send the API's own.`,
      );
    credentials = { ...credentials, [api]: value };
  }
  return { caller: credentials ? { ...caller, credentials } : caller, token };
}
