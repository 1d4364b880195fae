// The two tools that run a script, and the capabilities behind them. The rest loads on first use.

import type { BuiltIn, Dispatch } from '../core/call.js';
import type { JsonSchema } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { once } from '../core/once.js';
import type { Runtime } from '../runtime.js';
import { builtInOf } from '../tools/built-ins.js';
import type { ListedTool } from '../tools/catalog-tools.js';

const MAX_CODE_LENGTH = 200_000;
/**
 * A script keeps its own time, which stands still while a person is asked. This is the last resort.
 */
const OUTER_LIMIT_MS = 24 * 3600 * 1000;

const code: JsonSchema = { type: 'string', maxLength: MAX_CODE_LENGTH };

export const READ_SCRIPT: ListedTool = {
  name: 'catalog_script_read',
  description:
    'Does a whole job of reads in one call. code is the body of an async JS or TS function; return only what you need. `await api.domain.resource.action(args)` gives the data or throws; `.all(args)` gives every item of a paged list; `.withMeta(args)` gives {data,status,headers}. Promise.all runs calls side by side. Also: sleep(ms), console.log, toBase64(text), fromBase64(text). No network, files or imports.',
  inputSchema: { type: 'object', properties: { code }, required: ['code'] },
  annotations: { readOnlyHint: true },
};

export const EXECUTE_SCRIPT: ListedTool = {
  name: 'catalog_script_execute',
  description:
    'As catalog_script_read, and it may mutate. A high-risk call waits for the person. As a file argument, pass a download as it is, or file(text, filename). A failure lists the writes that were done.',
  inputSchema: {
    type: 'object',
    properties: {
      code,
      preview: { type: 'boolean', description: 'Sends the reads, and only lists the writes.' },
    },
    required: ['code'],
  },
  annotations: { readOnlyHint: false, destructiveHint: true },
};

export const SCRIPT_TOOLS = [READ_SCRIPT, EXECUTE_SCRIPT];

/** By the name of their tool. */
export function scriptBuiltIns(runtime: Runtime): Map<string, BuiltIn> {
  const start = runtime.startSandbox;
  if (!start && runtime.config.MCP_SCRIPTS === 'on')
    throw new CapsmithError(
      'misconfigured',
      'MCP_SCRIPTS is on, but scripts need threads, which this host lacks.',
    );
  if (!start) return new Map();
  const runner = once(async () => (await import('./runner.js')).createRunner(runtime, start));
  const run: Dispatch = async (call) => (await runner())(call);
  return new Map(
    SCRIPT_TOOLS.map((tool) => {
      const { capability } = builtInOf(tool, run);
      return [
        tool.name,
        { capability: { ...capability, timeoutMs: OUTER_LIMIT_MS }, run, asks: true },
      ];
    }),
  );
}
