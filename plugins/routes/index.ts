// Knows which declared operation an address is, and holds a call that reaches one to its rules.
import { REQUEST_GUARDS } from '../../runtime/client/index.js';
import { definePlugin } from '../../runtime/core/index.js';
import { guardRequest, keepsVerdict, mayReach } from './guard.js';

export { readAddress } from './arguments.js';
export { mayRun, tryAddress } from './guard.js';
export { findRoutes, splitTarget } from './routes.js';

export const routes = definePlugin({
  name: 'routes',
  setUp(context) {
    context.provide(REQUEST_GUARDS, {
      checkRequest: (planned, request) => guardRequest(context, planned, request),
      allowsRedirect: async (planned, request) =>
        (await keepsVerdict(context, planned, request)) && mayReach(context, planned, request),
    });
  },
});
