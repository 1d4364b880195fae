// The older MCP transport, over server-sent events.

import { definePlugin, integer, type VariableTable } from '../../runtime/core/index.js';
import { TRANSPORTS } from '../../runtime/mcp/index.js';

const variables = {
  MAX_SSE_SESSIONS: {
    group: 'limits',
    read: integer(1),
    default: '256',
    serverOnly: true,
    about: 'How many SSE sessions may be open.',
  },
} as const satisfies VariableTable;

export const sse = definePlugin({
  name: 'sse',
  variables,
  setUp(context, config) {
    context.provide(TRANSPORTS, {
      name: 'sse',
      open: async (app) => (await import('./node/sse.js')).sseRoutes(app, config.MAX_SSE_SESSIONS),
    });
  },
});
