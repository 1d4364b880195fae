// Gives each caller of a shared server its own API account. The rest loads on the first call.
import { LOCAL_CALLER } from '../../../runtime/core/call.js';
import type { CredentialSource } from '../../../runtime/core/credential-source.js';
import type { Runtime } from '../../../runtime/runtime.js';

/** Begins the `id` of a caller who signed in. Its grant's id follows. */
export const GRANT_CALLER = 'sign-in:';

export function sharedSignIn({ accounts }: Runtime): CredentialSource {
  let isOpen = false;
  return {
    async get(request) {
      if (request.caller.name === LOCAL_CALLER && !request.caller.id) return undefined;
      const opened = await accounts();
      isOpen = true;
      return opened.credentialOf(request);
    },
    close: async () => isOpen && (await accounts()).signIns.close(),
  };
}
