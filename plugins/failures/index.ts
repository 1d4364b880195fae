// Finds the failures that an API reports inside a 200.
import { REPLY_READERS } from '../../runtime/client/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const failures = definePlugin({
  name: 'failures',
  setUp(context) {
    context.provide(REPLY_READERS, {
      async read(_, { call: { capability }, api }, next) {
        const rule = capability.failure ?? api.failure;
        const result = await next();
        return rule
          ? (await import('./failure-check.js')).checkReply(result, rule, capability.mutates)
          : result;
      },
    });
  },
});
