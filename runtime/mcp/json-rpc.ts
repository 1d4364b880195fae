// JSON-RPC messages, and what the revision 2026-07-28 adds to each request.
import type { ClientCapabilities } from '@modelcontextprotocol/server';
import { isRecord } from '../core/json.js';

export type RequestId = string | number;

/** Without an id it is a notification, and without a method it answers a request of ours. */
export interface Message {
  jsonrpc?: '2.0';
  id?: RequestId;
  method?: string;
  params?: Record<string, unknown> & { _meta?: Record<string, unknown> };
  result?: unknown;
  error?: { code: number };
}

export const PARSE_ERROR = -32_700;
export const INVALID_REQUEST = -32_600;
export const METHOD_NOT_FOUND = -32_601;
export const INVALID_PARAMS = -32_602;
export const HEADER_MISMATCH = -32_020;
const INTERNAL_ERROR = -32_603;
const UNSUPPORTED_REVISION = -32_022;

export const MODERN_REVISION = '2026-07-28';
/** The prefix of the protocol's own keys in `_meta`. */
export const META = 'io.modelcontextprotocol/';
export const REVISION_KEY = `${META}protocolVersion`;
const CAPABILITIES_KEY = `${META}clientCapabilities`;

/** A fault of the request, as opposed to a tool's own failure. */
export class JsonRpcError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }

  /** Any other error is a bug, whose words may hold a secret. */
  static from(thrown: unknown): JsonRpcError {
    return thrown instanceof JsonRpcError
      ? thrown
      : new JsonRpcError(INTERNAL_ERROR, 'Internal error.');
  }

  /** MCP allows no null id, so one that is not valid is left out. */
  toResponse(id?: unknown): Message {
    const error = { code: this.code, message: this.message, data: this.data };
    return { jsonrpc: '2.0', id: isRequestId(id) ? id : undefined, error };
  }
}

export const isRequestId = (id: unknown): id is RequestId =>
  typeof id === 'string' || Number.isSafeInteger(id);

export function isMessage(value: unknown): value is Message {
  if (!isRecord(value) || value.jsonrpc !== '2.0') return false;
  const { id, method, params = {} } = value;
  if ('result' in value || 'error' in value) return method === undefined;
  const hasValidParams = isRecord(params) && isRecord(params._meta ?? {});
  return typeof method === 'string' && (id === undefined || isRequestId(id)) && hasValidParams;
}

export function unsupportedRevision(requested: string): JsonRpcError {
  const data = { supported: [MODERN_REVISION], requested };
  return new JsonRpcError(UNSUPPORTED_REVISION, `Unsupported protocol version: ${requested}`, data);
}

/** Gives what a 2026 client declares with each request. Throws if the request lacks that. */
export function readEnvelope({ params }: Message): ClientCapabilities {
  const { [REVISION_KEY]: revision, [CAPABILITIES_KEY]: capabilities } = params?._meta ?? {};
  if (typeof revision !== 'string' || !isRecord(capabilities))
    throw new JsonRpcError(INVALID_PARAMS, `_meta needs ${REVISION_KEY} and ${CAPABILITIES_KEY}.`);
  if (revision !== MODERN_REVISION) throw unsupportedRevision(revision);
  return capabilities;
}
