// The older MCP transport, over server-sent events.
import { definePlugin } from '../../runtime/core/plugin.js';

export const sse = definePlugin({ name: 'sse', setUp() {} });
