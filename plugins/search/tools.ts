// What each tool of search mode does. Search and describe pass the router too.
import type { BuiltIn, Call } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { parseJson } from '../../runtime/core/json.js';
import { once } from '../../runtime/core/once.js';
import { assertJsonLimits } from '../../runtime/core/read-json.js';
import { resultOf } from '../../runtime/core/result.js';
import { createArgumentReader } from '../../runtime/core/router/validate.js';
import {
  declareBuiltIn,
  type ListedTool,
  type OwnTool,
  type Target,
  targetBuiltIn,
} from '../../runtime/mcp/hooks.js';
import { DESCRIBE_TOOL, EXECUTE_TOOL, READ_TOOL, SEARCH_TOOL } from './catalog-tools.js';

const readEnvelope = once(() => createArgumentReader(READ_TOOL.inputSchema, () => undefined));

export function createBuiltIns(context: Context): Record<'search' | 'describe', BuiltIn> {
  const explorer = once(async () => new (await import('./explorer.js')).Explorer(context));
  const declare = (tool: ListedTool, method: 'search' | 'describe'): BuiltIn =>
    declareBuiltIn(tool, async ({ arguments: values, caller }) =>
      resultOf(await (await explorer())[method](values, caller.access)),
    );
  return { search: declare(SEARCH_TOOL, 'search'), describe: declare(DESCRIBE_TOOL, 'describe') };
}

function readInnerArguments(given: unknown): Call['arguments'] {
  if (typeof given !== 'string') return (given ?? {}) as Call['arguments'];
  assertJsonLimits(given);
  try {
    return parseJson(given) as Call['arguments'];
  } catch {
    throw new CapsmithError('invalid_arguments', 'arguments must be an object.');
  }
}

async function resolveCall(context: Context, call: Call): Promise<Target> {
  const { access } = context.limit(call.caller);
  // The inner arguments are read by the router, against the capability's own schema.
  const envelope = readEnvelope()({ ...call.arguments, arguments: undefined });
  const { id, jmespath } = envelope as { id: string; jmespath?: string };
  const values = readInnerArguments(call.arguments.arguments);
  const capability = await context.catalog.find(id, 'mcp', access);
  if (call.id === READ_TOOL.name && capability.mutates && access !== 'read')
    throw new CapsmithError(
      'forbidden',
      `${id} mutates, so ${READ_TOOL.name} refuses it. Call it with ${EXECUTE_TOOL.name}.`,
    );
  return { call: { ...call, id, arguments: values }, capability, expression: jmespath };
}

export function createTools(context: Context): Omit<OwnTool, 'isOffered'>[] {
  const { search, describe } = createBuiltIns(context);
  return [
    { tool: SEARCH_TOOL, resolve: (call) => targetBuiltIn(call, search, 'Ask for less.') },
    { tool: DESCRIBE_TOOL, resolve: (call) => targetBuiltIn(call, describe, 'Ask for less.') },
    { tool: READ_TOOL, resolve: (call) => resolveCall(context, call) },
    { tool: EXECUTE_TOOL, resolve: (call) => resolveCall(context, call) },
  ];
}
