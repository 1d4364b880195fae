// Obtains and renews an API's OAuth2 tokens.
import { CREDENTIAL_KINDS } from '../../runtime/client/index.js';
import { definePlugin, type OAuthCredential } from '../../runtime/core/index.js';

export type { Answer, OAuthClient, OAuthRefusal, Tokens } from './client.js';
export { withLock } from './lock.js';

/** The client, for a plug-in that signs people in. */
export const loadOAuth = (): Promise<typeof import('./client.js')> => import('./client.js');

export const oauth = definePlugin({
  name: 'oauth',
  setUp(context) {
    context.provide(CREDENTIAL_KINDS, {
      type: 'oauth2',
      advise: (variables) =>
        `The next call gets a new token. If that fails too, check ${variables} and the scopes.`,
      open: async (credential: OAuthCredential, parts) =>
        (await import('./grant.js')).shareTokens(credential, parts, context),
    });
  },
});
