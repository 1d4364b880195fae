// The short way for a tool call that is plainly well formed, which is nearly every message. The SDK
// would parse it and its result four times over. Any doubt, and every other message, goes to the
// SDK.
import type { ClientCapabilities } from '@modelcontextprotocol/server';
import { isRecord } from '../core/json.js';
import { errorMessage, isRequestId, type JsonRpcError, type RequestId } from './json-rpc.js';
import type { McpApp } from './mcp-app.js';
import {
  CAPABILITIES_KEY,
  CLIENT_INFO_KEY,
  MODERN_REVISION,
  progressReporter,
  SERVER_INFO_KEY,
  type ToolRequest,
  VERSION_KEY,
} from './tool-request.js';

export interface PlainCall extends Pick<ToolRequest, 'name' | 'input' | 'clientCapabilities'> {
  id: RequestId;
  era: 'modern' | 'legacy';
  progressToken: RequestId | undefined;
}

/** What the transport knows about a call. */
export type CallContext = Pick<ToolRequest, 'caller' | 'token' | 'signal'> &
  Partial<Pick<ToolRequest, 'elicit' | 'clientCapabilities' | 'revision'>> & {
    notify(message: object): void;
  };

const PLAIN_PARAMS = ['name', 'arguments', '_meta'];

function hasPlainEnvelope(meta: Record<string, unknown>): boolean {
  const client = meta[CLIENT_INFO_KEY];
  const isNamed =
    isRecord(client) && typeof client.name === 'string' && typeof client.version === 'string';
  return (
    meta[VERSION_KEY] === MODERN_REVISION &&
    isRecord(meta[CAPABILITIES_KEY]) &&
    (isNamed || !client)
  );
}

export function plainCallOf(message: unknown): PlainCall | undefined {
  if (!isRecord(message) || message.method !== 'tools/call') return undefined;
  const { jsonrpc, id, params } = message;
  if (jsonrpc !== '2.0' || !isRequestId(id) || !isRecord(params)) return undefined;
  if (Object.keys(message).length !== 4) return undefined;
  if (!Object.keys(params).every((key) => PLAIN_PARAMS.includes(key))) return undefined;
  const { name, arguments: input = {}, _meta: meta = {} } = params;
  if (typeof name !== 'string' || !isRecord(input) || !isRecord(meta)) return undefined;
  const { progressToken } = meta;
  if (progressToken !== undefined && !isRequestId(progressToken)) return undefined;
  const era = VERSION_KEY in meta ? 'modern' : 'legacy';
  if (era === 'modern' && !hasPlainEnvelope(meta)) return undefined;
  const clientCapabilities =
    era === 'modern' ? (meta[CAPABILITIES_KEY] as ClientCapabilities) : undefined;
  return { id, era, name, input, progressToken, clientCapabilities };
}

/** Resolves to the JSON-RPC response. */
export async function answerPlainCall(
  app: McpApp,
  { id, era, name, input, progressToken, clientCapabilities }: PlainCall,
  context: CallContext,
): Promise<object> {
  try {
    const outcome = await app.callTool({
      name,
      input,
      caller: context.caller,
      token: context.token,
      signal: context.signal,
      elicit: context.elicit,
      revision: context.revision,
      clientCapabilities: clientCapabilities ?? context.clientCapabilities,
      onProgress: progressReporter(progressToken, (sent) =>
        context.notify({ jsonrpc: '2.0', ...sent }),
      ),
    });
    const result =
      era === 'modern'
        ? {
            ...outcome,
            resultType: outcome.resultType ?? 'complete',
            _meta: { [SERVER_INFO_KEY]: app.identity },
          }
        : outcome;
    return { jsonrpc: '2.0', id, result };
  } catch (thrown) {
    const { code, message } = thrown as JsonRpcError;
    return errorMessage(id, code, message);
  }
}
