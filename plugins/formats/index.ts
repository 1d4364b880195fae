// Reads CSV and XML replies as data.
import { REPLY_READERS } from '../../runtime/client/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const formats = definePlugin({
  name: 'formats',
  setUp(context) {
    context.provide(REPLY_READERS, {
      async read(reply, asked, next) {
        const format = asked.endpoint.reply?.format;
        if (reply.fault || !(format === 'csv' || format === 'xml')) return next();
        return (await import('./read.js')).readFormat(reply, asked);
      },
    });
  },
});
