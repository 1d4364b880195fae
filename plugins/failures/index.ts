// Finds the failures that hide inside a 200.
import { REPLY_READERS } from '../../runtime/client/index.js';
import { definePlugin } from '../../runtime/core/index.js';
import { assertNoWebPage } from './web-page.js';

export const failures = definePlugin({
  name: 'failures',
  setUp(context) {
    context.provide(REPLY_READERS, {
      async read(reply, asked, next) {
        const { capability } = asked.call;
        const rule = capability.failure ?? asked.api.failure;
        const result = await next();
        if (result.kind === 'text') assertNoWebPage(reply, result.text, asked);
        return rule
          ? (await import('./failure-check.js')).checkReply(result, rule, capability.mutates)
          : result;
      },
    });
  },
});
