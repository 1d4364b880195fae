// Finds the failures that an API reports inside a 200.
import { REPLY_CHECKS } from '../../runtime/client/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const failures = definePlugin({
  name: 'failures',
  setUp(context) {
    context.provide(REPLY_CHECKS, async (result, { capability }, api) => {
      const rule = capability.failure ?? api.failure;
      if (!rule) return result;
      return (await import('./failure-check.js')).checkReply(result, rule, capability.mutates);
    });
  },
});
