// MCP over Streamable HTTP.
import { definePlugin } from '../../runtime/core/index.js';
import { TRANSPORTS } from '../../runtime/mcp/index.js';

export const streamable = definePlugin({
  name: 'streamable',
  setUp(context) {
    context.provide(TRANSPORTS, {
      name: 'streamable-http',
      open: async (app) => (await import('./streamable.js')).streamableRoutes(app),
    });
  },
});
