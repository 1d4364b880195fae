// Gives a write that takes an idempotency key one of its own, so that it can be retried safely.
import { SAFE_TO_RETRY } from '../../runtime/client/index.js';
import { definePlugin, STAGES } from '../../runtime/core/index.js';

export const idempotency = definePlugin({
  name: 'idempotency',
  setUp(context) {
    context.provide(STAGES.send, (next) => (call) => {
      const name = call.capability.idempotencyKey;
      if (!name) return next(call);
      const values = { ...call.arguments, [name]: call.arguments[name] || crypto.randomUUID() };
      return next(SAFE_TO_RETRY.with({ ...call, arguments: values }, true));
    });
  },
});
