// Says what went wrong with a request, and what became of a write.
import { CapsmithError, type ErrorCode } from '../../core/error.js';
import { retryAfterMs } from '../transport/backoff.js';
import { type Fault, headerOf, isSuccess, type Reply } from '../transport/exchange.js';
import type { Delivered } from '../transport/transport.js';
import { shownBody } from './reply.js';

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
      return `The redirect to ${headerOf(reply, 'location')} was not followed, because ${detail}.`;
  }
}

function addWriteOutcome(
  error: CapsmithError,
  { accepted, sent, status }: Delivered,
): CapsmithError {
  if (accepted) return error.afterWrite('done');
  if (!sent) return error.with({ message: `${error.message}\nNothing was sent.` });
  const wasTurnedAway = (status >= 400 && status < 500) || [304, 307, 308].includes(status);
  return wasTurnedAway ? error : error.afterWrite('unknown');
}

/** `advice` comes last, after the API's whole body: the router masks, then shortens the middle. */
export function failureOf(
  reply: Reply,
  advice = '',
  speaker = 'The API',
  charset?: string,
): CapsmithError {
  const { status, fault } = reply;
  const refused = status !== 0 && !isSuccess(status);
  const body = fault ? '' : shownBody(reply, charset);
  const retryAfter = refused && headerOf(reply, 'retry-after');
  const lines = [
    refused &&
      `${speaker} answered ${`${status} ${reply.statusText}`.trim()}${body ? `: ${body}` : '.'}`,
    fault && describeFault(reply, fault),
    retryAfter && `Retry-After: ${retryAfter}`,
    advice,
  ];
  const error = new CapsmithError(
    fault ? CODES[fault.kind] : 'api_error',
    lines.filter(Boolean).join('\n'),
    fault?.kind === 'rate_limited' ? 429 : refused ? status : undefined,
  );
  const waitMs =
    fault?.kind === 'rate_limited'
      ? Number(fault.detail) * 1000
      : retryAfter && retryAfterMs(reply);
  return waitMs ? error.with({ retryAfterSeconds: Math.max(0, Math.ceil(waitMs / 1000)) }) : error;
}

export function callFailure(
  reply: Delivered,
  mutates: boolean,
  advice: string,
  charset?: string,
): CapsmithError {
  const error = failureOf(reply, advice, 'The API', charset);
  return mutates ? addWriteOutcome(error, reply) : error;
}
