// Reads CSV and XML replies as data.
import { REPLY_FORMATS } from '../../runtime/client/index.js';
import { definePlugin, runInTurns } from '../../runtime/core/index.js';

export const formats = definePlugin({
  name: 'formats',
  setUp(context) {
    context.provide(REPLY_FORMATS, {
      format: 'csv',
      read: async (text, { delimiter }) =>
        runInTurns((await import('./csv.js')).readCsv(text, delimiter)),
    });
    context.provide(REPLY_FORMATS, {
      format: 'xml',
      read: async (text, { lists }) =>
        JSON.stringify((await import('./xml.js')).readXml(text, lists)),
    });
  },
});
