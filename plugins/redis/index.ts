// A store that replicas share.
import { definePlugin, STORES } from '../../runtime/core/index.js';

export const redis = definePlugin({
  name: 'redis',
  setUp(context) {
    const { STORE_URL = '' } = context.config;
    if (/^rediss?:/i.test(STORE_URL))
      context.provide(STORES, async () =>
        (await import('./node/redis.js')).openRedis(STORE_URL, context.app.name),
      );
  },
});
