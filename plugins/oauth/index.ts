// Obtains and renews an API's OAuth2 tokens.
import { CREDENTIAL_KINDS } from '../../runtime/client/index.js';
import { definePlugin, type OAuthCredential } from '../../runtime/core/index.js';
import { shareTokens } from './grant.js';

export * from './client.js';
export { withLock } from './lock.js';

export const oauth = definePlugin({
  name: 'oauth',
  setUp(context) {
    context.provide(CREDENTIAL_KINDS, {
      type: 'oauth2',
      advise: (variables) =>
        `The next call gets a new token. If that fails too, check ${variables} and the scopes.`,
      open: async (credential: OAuthCredential, parts) => shareTokens(credential, parts, context),
    });
  },
});
