// The two tools that run a script, and the capabilities behind them. The rest loads on first use.

import type { BuiltIn, Dispatch } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { once } from '../../runtime/core/once.js';
import { declareBuiltIn, type ListedTool } from '../../runtime/mcp/hooks.js';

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

/** Gives the capability behind a script tool. All of them share one runner. */
export function declareScript(context: Context): (tool: ListedTool) => BuiltIn {
  const runner = once(async () => {
    const [{ createRunner }, { startSandbox }] = await Promise.all([
      import('./runner.js'),
      import('./node/threads.js'),
    ]);
    return createRunner(context, startSandbox);
  });
  const run: Dispatch = async (call) => (await runner())(call);
  return (tool) => {
    const { capability } = declareBuiltIn(tool, run);
    return { capability: { ...capability, timeoutMs: OUTER_LIMIT_MS }, run, asks: true };
  };
}
