// Lets an agent do a whole job in one call, as a script in a sandbox.
import { OWN_COMMANDS } from '../../runtime/cli/hooks.js';
import { definePlugin } from '../../runtime/core/plugin.js';
import { OWN_TOOLS, TOOL_SELECTION, targetBuiltIn } from '../../runtime/mcp/hooks.js';
import { declareScript, SCRIPT_TOOLS } from './script-tools.js';

const CUT_ADVICE =
  'The script ran to its end, so its writes must not be repeated. To see the rest, read it with a script that returns less.';

export const scripts = definePlugin({
  name: 'scripts',
  setUp(context) {
    const { MCP_SCRIPTS: mode } = context.config;
    const declare = declareScript(context);
    for (const tool of SCRIPT_TOOLS) {
      const builtIn = declare(tool);
      context.provide(OWN_TOOLS, {
        tool,
        isOffered: (access) =>
          mode === 'auto' ? Boolean(context.provided(TOOL_SELECTION)[0]?.(access)) : mode === 'on',
        resolve: (call) => targetBuiltIn(call, builtIn, CUT_ADVICE),
      });
    }
    context.provide(OWN_COMMANDS, {
      path: 'script',
      summary: 'Run a JavaScript file that makes many calls. "-" reads standard input.',
      usage: '<file> [--dry-run] [--yes]',
      example: 'job.js --dry-run',
      maxOperands: 1,
      run: async ({ operands, own }) =>
        (await import('./node/command.js')).runScriptFile(context, operands[0], own),
    });
  },
});
