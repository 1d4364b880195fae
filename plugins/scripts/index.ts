// Lets an agent do a whole job in one call, as a script in a sandbox.
import { OWN_COMMANDS } from '../../runtime/cli/index.js';
import { type BuiltIn, definePlugin, once } from '../../runtime/core/index.js';
import {
  declareBuiltIn,
  type ListedTool,
  OWN_TOOLS,
  TOOL_SELECTION,
  targetBuiltIn,
} from '../../runtime/mcp/index.js';
import { EXECUTE_SCRIPT, READ_SCRIPT, variables } from './declarations.js';

const CUT_ADVICE =
  'The script ran to its end, so its writes must not be repeated. To see the rest, read it with a script that returns less.';
/** A script keeps its own time, so that it can say how far it got. This is the last resort. */
const OUTER_LIMIT_MS = 24 * 3600 * 1000;

export const scripts = definePlugin({
  name: 'scripts',
  variables,
  setUp(context, config) {
    const runner = once(async () =>
      (await import('./node/runner.js')).createRunner(context, config),
    );
    const declare = (tool: ListedTool): BuiltIn => {
      const { capability, run } = declareBuiltIn(tool, async (call) => (await runner())(call));
      return { capability: { ...capability, timeoutMs: OUTER_LIMIT_MS }, run };
    };
    const { MCP_SCRIPTS: mode } = config;
    for (const tool of [READ_SCRIPT, EXECUTE_SCRIPT]) {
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
      hasDryRun: true,
      async run(invocation) {
        const tool = context.config.MCP_ACCESS === 'read' ? READ_SCRIPT : EXECUTE_SCRIPT;
        return (await import('./node/command.js')).runScriptFile(invocation, declare(tool));
      },
    });
  },
});
