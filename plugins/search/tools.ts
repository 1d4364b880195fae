// What each tool of search mode does. Search and describe pass the router too.
import {
  assertJsonLimits,
  type BuiltIn,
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
import type { Explorer } from './explorer.js';

const readEnvelope = once(() => createArgumentReader(READ_TOOL.inputSchema, () => undefined));

export type OpenExplorer = () => Promise<Explorer>;

export const declareTool = (open: OpenExplorer, method: 'search' | 'describe'): BuiltIn =>
  declareBuiltIn(
    method === 'search' ? SEARCH_TOOL : DESCRIBE_TOOL,
    async ({ arguments: values, caller }) => toResult(await (await open())[method](values, caller)),
  );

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

export function createTools(context: Context, open: OpenExplorer): Omit<OwnTool, 'isOffered'>[] {
  const [search, describe] = [declareTool(open, 'search'), declareTool(open, 'describe')];
  return [
    { tool: SEARCH_TOOL, resolve: (call) => targetBuiltIn(call, search, 'Ask for less.') },
    { tool: DESCRIBE_TOOL, resolve: (call) => targetBuiltIn(call, describe, 'Ask for less.') },
    { tool: READ_TOOL, resolve: (call) => resolveCall(context, call) },
    { tool: EXECUTE_TOOL, resolve: (call) => resolveCall(context, call) },
  ];
}
