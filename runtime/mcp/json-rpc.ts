// The JSON-RPC messages that the runtime writes itself. Loading the SDK for them would slow a
// start.
export type RequestId = string | number;

export const PARSE_ERROR = -32_700;
export const INVALID_REQUEST = -32_600;
export const INVALID_PARAMS = -32_602;

/**
 * A fault of the request, as opposed to a tool's own failure. The SDK answers with its `code` too.
 */
export class JsonRpcError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

/** MCP allows no null id, so one that is not known is left out. */
export function errorMessage(id: RequestId | undefined, code: number, message: string): object {
  return { jsonrpc: '2.0', id, error: { code, message } };
}

export const isRequestId = (id: unknown): id is RequestId =>
  typeof id === 'string' || Number.isSafeInteger(id);
