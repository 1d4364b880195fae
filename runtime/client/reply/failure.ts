// Says what went wrong with a request, and what became of a write.
import { CapsmithError } from '../../core/error.js';
import { parseJson, stringifyJson } from '../../core/json.js';
import { SLICE_LENGTH } from '../../core/slices.js';
import { BYTES_TYPE, readEssence } from '../media-type.js';
import { IS_BARE } from '../state.js';
import { readRetryAfterMs } from '../transport/backoff.js';
import { getHeader, isSuccess, type Reply } from '../transport/reply.js';
import { decodeReply, getContentType } from './text.js';

/** A body for a message. */
export function showBody(reply: Reply, charset?: string): string {
  const text = decodeReply(reply, charset).trim();
  if (text.includes('\0'))
    return `${reply.body.length} bytes of ${readEssence(getContentType(reply)) || BYTES_TYPE}`;
  try {
    return text.length <= SLICE_LENGTH ? stringifyJson(parseJson(text)) : text;
  } catch {
    return text;
  }
}

/** `advice` comes last, after the API's whole body: the router masks, then shortens the middle. */
export function createFailure(
  reply: Reply,
  advice = '',
  speaker = 'The API',
  charset?: string,
): CapsmithError {
  const { status, fault } = reply;
  const isRefused = status !== 0 && !isSuccess(status);
  const body = fault ? '' : showBody(reply, charset);
  const retryAfter = isRefused && getHeader(reply, 'retry-after');
  const lines = [
    isRefused &&
      `${speaker} answered ${`${status} ${reply.statusText}`.trim()}${body ? `: ${body}` : '.'}`,
    fault?.message,
    retryAfter && `Retry-After: ${retryAfter}`,
    advice,
  ];
  const message = lines.filter(Boolean).join('\n');
  const code = fault?.code ?? 'api_error';
  const error = new CapsmithError(code, message, isRefused ? status : undefined);
  const waitMs = retryAfter ? readRetryAfterMs(reply) : undefined;
  if (waitMs !== undefined) error.retryAfterSeconds = Math.max(0, Math.ceil(waitMs / 1000));
  return !fault && ['', '[]', '{}', 'null'].includes(body) ? IS_BARE.set(error, true) : error;
}

export function addWriteOutcome(error: CapsmithError, { outcome, sent }: Reply): CapsmithError {
  if (error.writeOutcome) return error;
  if (outcome) return error.afterWrite(outcome);
  return sent ? error : error.with({ message: `${error.message}\nNothing was sent.` });
}
