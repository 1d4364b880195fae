// Logs in to an API that keeps a session.
import { CREDENTIAL_KINDS, writeToken } from '../../runtime/client/index.js';
import { definePlugin, type SessionCredential } from '../../runtime/core/index.js';

export const sessions = definePlugin({
  name: 'sessions',
  setUp(context) {
    context.provide(CREDENTIAL_KINDS, {
      type: 'session',
      write: (credential: SessionCredential, value, source) =>
        credential.token
          ? writeToken(credential, value, source)
          : [{ in: 'header', name: 'Cookie', value, source, pinned: true }],
      open: async (credential: SessionCredential, parts) =>
        (await import('./login.js')).shareSession(credential, parts, context),
    });
  },
});
