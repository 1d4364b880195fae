// Search and describe as capabilities of the runtime's own, so that they pass the router too.
import type { BuiltIn, Dispatch } from '../core/call.js';
import { once } from '../core/once.js';
import { resultOf } from '../core/result.js';
import type { Runtime } from '../runtime.js';
import { CATALOG_TOOLS, type ListedTool } from './catalog-tools.js';

/** The capability behind a tool whose name is its id with underscores. */
export function builtInOf({ name, inputSchema, annotations }: ListedTool, run: Dispatch): BuiltIn {
  const mutates = !annotations.readOnlyHint;
  const flags = { mutates, risk: 'normal', destructive: false, idempotent: !mutates } as const;
  return { capability: { id: name.replaceAll('_', '.'), input: inputSchema, ...flags }, run };
}

/** By the name of their tool. */
export function explorerBuiltIns(runtime: Runtime): Map<string, BuiltIn> {
  const explorer = once(async () => new (await import('./search/explorer.js')).Explorer(runtime));
  const builtIns = new Map<string, BuiltIn>();
  for (const tool of CATALOG_TOOLS) {
    const method = (['search', 'describe'] as const).find((each) => tool.name.endsWith(each));
    if (!method) continue;
    const run: Dispatch = async ({ arguments: values, caller }) =>
      resultOf(await (await explorer())[method](values, caller.access));
    builtIns.set(tool.name, builtInOf(tool, run));
  }
  return builtIns;
}
