// What each tool of search mode does. Search and describe pass the router too.
import {
  assertJsonLimits,
  type BuiltIn,
  Cache,
  type Call,
  CapsmithError,
  type Context,
  createArgumentReader,
  once,
  parseJson,
  toResult,
} from '../../runtime/core/index.js';
import {
  declareBuiltIn,
  type OwnTool,
  type Target,
  targetBuiltIn,
} from '../../runtime/mcp/index.js';
import { DESCRIBE_TOOL, EXECUTE_TOOL, READ_TOOL, SEARCH_TOOL } from './catalog-tools.js';
import type { Ranker } from './ranker.js';

const readEnvelope = once(() => createArgumentReader(READ_TOOL.inputSchema, () => undefined));

/** Callers who see the same capabilities share one. */
const MAX_RANKERS = 32;

export function declareSearch(context: Context): BuiltIn {
  const rankers = new Cache<Ranker>(MAX_RANKERS);
  return declareBuiltIn(SEARCH_TOOL, async (call) =>
    toResult(await (await import('./find.js')).find(context, call, rankers)),
  );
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
  const capability = await context.catalog.find(id, 'mcp', call.caller);
  if (call.id === READ_TOOL.name && capability.mutates && access !== 'read')
    throw new CapsmithError(
      'forbidden',
      `${id} mutates, so ${READ_TOOL.name} refuses it. Call it with ${EXECUTE_TOOL.name}.`,
    );
  return { call: { ...call, id, arguments: values }, capability, expression: jmespath };
}

export function createTools(context: Context, search: BuiltIn): Omit<OwnTool, 'isOffered'>[] {
  const describe = declareBuiltIn(DESCRIBE_TOOL, async (call) =>
    toResult(await (await import('./describe.js')).describe(context, call)),
  );
  return [
    { tool: SEARCH_TOOL, resolve: (call) => targetBuiltIn(call, search, 'Ask for less.') },
    { tool: DESCRIBE_TOOL, resolve: (call) => targetBuiltIn(call, describe, 'Ask for less.') },
    { tool: READ_TOOL, resolve: (call) => resolveCall(context, call) },
    { tool: EXECUTE_TOOL, resolve: (call) => resolveCall(context, call) },
  ];
}
