// Logs in to an API that keeps a session.
import { CREDENTIAL_KINDS } from '../../runtime/client/index.js';
import type { SessionCredential } from '../../runtime/core/index.js';
import { definePlugin } from '../../runtime/core/index.js';
import { loadJmespath } from '../filters/index.js';

export const sessions = definePlugin({
  name: 'sessions',
  setUp(context) {
    context.provide(CREDENTIAL_KINDS, {
      type: 'session',
      open: async (credential: SessionCredential, parts) =>
        new (await import('./session.js')).SharedSession(credential, {
          ...parts,
          ...(await loadJmespath()),
        }),
    });
  },
});
