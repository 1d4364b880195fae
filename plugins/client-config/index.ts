// The entry by which an MCP client starts or reaches the app.
import { OWN_COMMANDS } from '../../runtime/cli/index.js';
import { definePlugin } from '../../runtime/core/index.js';

export const clientConfig = definePlugin({
  name: 'client-config',
  setUp(context) {
    context.provide(OWN_COMMANDS, {
      path: 'mcp config',
      summary: 'Print the entry for an MCP client.',
      example: 'claude-code',
      choices: ['claude-desktop', 'claude-code', 'cursor', 'vscode', 'opencode'],
      run: async ({ operands: [client = ''], entryFile }) =>
        (await import('./node/client-config.js')).printClientConfig(context, client, entryFile),
    });
  },
});
