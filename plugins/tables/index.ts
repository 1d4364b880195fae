// Tables for people at a terminal.
import { TABLES } from '../../runtime/cli/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const tables = definePlugin({
  name: 'tables',
  setUp(context) {
    context.provide(TABLES, async (...given) =>
      (await import('./node/table.js')).renderTable(...given),
    );
  },
});
