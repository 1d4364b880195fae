// How far a request got, and what came back.
import type { WireRequest, WireResponse } from '../../core/connections.js';
import { CapsmithError, type WriteOutcome } from '../../core/error.js';

/** Its status is 0 until the API has answered. With a fault, there may still be one. */
export interface Reply extends Omit<WireResponse, 'chunks'> {
  request: WireRequest;
  /** Whether any of the request, or of an earlier try, may have left this process. */
  sent: boolean;
  /** What became of it as a write, over all its tries. Absent if each was turned away. */
  outcome?: WriteOutcome | undefined;
  redirected?: boolean;
  /** After a timeout, it is what had arrived. */
  body: Uint8Array;
  /** What follows `body` in a streamed reply. After its last piece, look at `fault` again. */
  chunks?: AsyncIterable<Uint8Array>;
  /** What kept it from being sent, read to its end, or followed. */
  fault?: CapsmithError | undefined;
}

/** Chunks that are passed on are not kept, so no limit on a reply's size applies to them. */
export type Streaming = 'collected' | 'passed on';

const NO_BYTES = new Uint8Array();

export const getUrl = ({ origin, target }: WireRequest): string => origin + target;
export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

export function getHeader({ headers }: Reply, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(', ') : value;
}

/** Spells the characters from 0x80 to 0xFF as the bytes that they stand for, such as `%E9`. */
export const escapeBytes = (text: string): string =>
  text.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);

/** A header that holds an address. Its bytes arrive as Latin-1, and go back as they came. */
export function getAddressHeader(reply: Reply, name: string): string | undefined {
  const value = getHeader(reply, name);
  return value && escapeBytes(value);
}

export function createReply(request: WireRequest): Reply {
  return { request, sent: false, status: 0, statusText: '', headers: {}, body: NO_BYTES };
}

export const createSizeError = (maxBytes: number): CapsmithError =>
  new CapsmithError(
    'api_error',
    `The reply is too large: over ${maxBytes} bytes. Ask for less, or raise MAX_REPLY_BYTES.`,
  );
