// The API credentials that a web caller sends along, in the headers that the manifest names.

import type { AppDeclarations } from '../../core/app.js';
import type { AuthenticatedCaller } from '../../core/call.js';
import { CapsmithError } from '../../core/error.js';
import type { HttpRequest } from '../http.js';

export function createCredentialReader(
  app: AppDeclarations,
): (sender: AuthenticatedCaller, request: HttpRequest) => AuthenticatedCaller {
  const named = Object.entries(app.apis).flatMap(([api, { callerCredentialHeader: header }]) =>
    header ? [{ api, header }] : [],
  );
  if (named.length === 0) return (sender) => sender;

  return ({ caller, token }, request) => {
    const given = named.flatMap(({ api, header }) => {
      const value = request.header(header.toLowerCase());
      if (value === undefined) return [];
      // An empty one is a variable that the client failed to fill in. Repeats arrive joined.
      if (!value || value.includes(', '))
        throw new CapsmithError('invalid_arguments', `Send ${header} once, and not empty.`);
      if (value.split(' ').includes(token))
        throw new CapsmithError(
          'invalid_arguments',
          `${header} holds this server's token, which never goes to the API. Send the API's own.`,
        );
      return [[api, value]];
    });
    if (given.length === 0) return { caller, token };
    const credentials = { ...caller.credentials, ...Object.fromEntries(given) };
    return { caller: { ...caller, credentials }, token };
  };
}
