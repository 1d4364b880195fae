// Logs in to an API that keeps a session.
import { CREDENTIAL_KINDS, writeToken } from '../../runtime/client/index.js';
import { definePlugin, type SessionCredential } from '../../runtime/core/index.js';
import { loadJmespath } from '../filters/index.js';

export const sessions = definePlugin({
  name: 'sessions',
  setUp(context) {
    context.provide(CREDENTIAL_KINDS, {
      type: 'session',
      write: (credential: SessionCredential, value, source) =>
        credential.token
          ? writeToken(credential, value, source)
          : [{ in: 'header', name: 'Cookie', value, source, pinned: true }],
      async open(credential: SessionCredential, parts) {
        const { SharedSession } = await import('./session.js');
        return new SharedSession(credential, { ...parts, ...(await loadJmespath()), context });
      },
    });
  },
});
