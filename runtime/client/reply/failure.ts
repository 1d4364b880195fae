// Says what went wrong with a request, and what became of a write.
import { CapsmithError, type ErrorCode } from '../../core/error.js';
import { parseJson, stringifyJson } from '../../core/json.js';
import { SLICE_LENGTH } from '../../core/slices.js';
import { BYTES_TYPE, readEssence } from '../media-type.js';
import { IS_BARE } from '../state.js';
import { readRetryAfterMs } from '../transport/backoff.js';
import { type Fault, getHeader, isSuccess, type Reply } from '../transport/reply.js';
import { decodeReply, getContentType } from './text.js';

const CODES: Record<Fault['kind'], ErrorCode> = {
  timeout: 'timeout',
  cancelled: 'cancelled',
  network: 'api_unreachable',
  too_large: 'api_error',
  no_memory: 'overloaded',
  unreadable: 'api_error',
  rate_limited: 'api_error',
  redirect: 'api_error',
};

// Only the origin is named, since the rest of an address may hold a credential.
function describeFault(reply: Reply, { kind, detail }: Fault): string {
  const { origin } = reply.request;
  switch (kind) {
    case 'timeout':
      return `The call timed out: ${origin} did not ${reply.status ? 'finish its reply' : 'answer'} within ${detail}.`;
    case 'cancelled':
      return 'The call was cancelled.';
    case 'network':
      return reply.sent
        ? `The connection to ${origin} was lost: ${detail}.`
        : `${origin} could not be reached: ${detail}.`;
    case 'too_large':
      return `The reply is too large: over ${detail} bytes. Ask for less, or raise MAX_REPLY_BYTES.`;
    case 'no_memory':
      return `Other large replies held the memory that this one needs for all of ${detail}. Ask for less, or raise REPLY_MEMORY_BYTES.`;
    case 'rate_limited':
      return `${origin} answered an earlier request with 429 Too Many Requests, so this one was held back.\nRetry-After: ${detail}`;
    case 'unreadable':
      return `The reply could not be decompressed: ${detail}.`;
    case 'redirect':
      return `The redirect to ${getHeader(reply, 'location')} was not followed, because ${detail}.`;
  }
}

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
    fault && describeFault(reply, fault),
    retryAfter && `Retry-After: ${retryAfter}`,
    advice,
  ];
  const isHeldBack = fault?.kind === 'rate_limited';
  const error = new CapsmithError(
    fault ? CODES[fault.kind] : 'api_error',
    lines.filter(Boolean).join('\n'),
    isHeldBack ? 429 : isRefused ? status : undefined,
  );
  const waitMs = isHeldBack
    ? Number(fault.detail) * 1000
    : retryAfter
      ? readRetryAfterMs(reply)
      : undefined;
  if (waitMs !== undefined) error.retryAfterSeconds = Math.max(0, Math.ceil(waitMs / 1000));
  return !fault && ['', '[]', '{}', 'null'].includes(body) ? IS_BARE.set(error, true) : error;
}

export function addWriteOutcome(error: CapsmithError, { outcome, sent }: Reply): CapsmithError {
  if (error.writeOutcome) return error;
  if (outcome) return error.afterWrite(outcome);
  return sent ? error : error.with({ message: `${error.message}\nNothing was sent.` });
}
