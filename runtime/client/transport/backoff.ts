// How long to wait after a refusal, for the call that met it and for the calls that follow.
import { Cache } from '../../core/cache.js';
import type { WireRequest } from '../../core/connections.js';
import { CapsmithError } from '../../core/error.js';
import { createReply, getHeader, type Reply } from './reply.js';

const FIRST_BACKOFF_MS = 200;
/** One mistaken header must not shut an API off for a day. */
const MAX_SHARED_WAIT_MS = 15 * 60_000;
const MAX_LIMITED_ACCOUNTS = 10_000;
const PASSING_STATUSES = new Set([408, 429, 502, 503, 504]);

/** RFC 9110, 10.2.3: seconds, or a date. Nothing if it is neither. */
export function readRetryAfterMs(reply: Reply): number | undefined {
  const asked = getHeader(reply, 'retry-after')?.trim() ?? '';
  if (/^\d+(?:\.\d+)?$/.test(asked)) return Number(asked) * 1000;
  // An asctime date names no zone, and is in GMT like the other forms.
  const date = Date.parse(/:\d\d \d{4}$/.test(asked) ? `${asked} GMT` : asked);
  return Number.isNaN(date) ? undefined : date - Date.now();
}

/** The jitter keeps callers that failed together from coming back together. */
export const chooseBackoffMs = (retries: number): number =>
  FIRST_BACKOFF_MS * 2 ** retries * (0.5 + Math.random() / 2);

/** How long to wait before trying again, or nothing if that would not help. */
export function chooseDelay(reply: Reply, retries: number): number | undefined {
  if (reply.fault ? reply.fault.code !== 'api_unreachable' : !PASSING_STATUSES.has(reply.status))
    return undefined;
  return Math.max(readRetryAfterMs(reply) ?? 0, chooseBackoffMs(retries));
}

/** Stands for the reply to a request that was not sent, because it cannot wait out a 429. */
export function createHeldBackReply(request: WireRequest, waitMs: number): Reply {
  const message = 'That was its answer to an earlier request, so this one was held back.';
  const fault = new CapsmithError('api_error', message);
  const headers = { 'retry-after': `${Math.ceil(waitMs / 1000)}` };
  return { ...createReply(request), status: 429, statusText: 'Too Many Requests', headers, fault };
}

/** The waits that 429s have asked for, by whatever the server counts requests against. */
export class RateLimits {
  readonly #endsAt = new Cache<number>(MAX_LIMITED_ACCOUNTS);

  record(key: string, reply: Reply): void {
    const wait = Math.min(readRetryAfterMs(reply) ?? chooseBackoffMs(0), MAX_SHARED_WAIT_MS);
    if (wait > this.remainingMs(key)) this.#endsAt.set(key, performance.now() + wait);
  }

  /** Zero if requests may go out. */
  remainingMs(key: string): number {
    const endsAt = this.#endsAt.get(key);
    return endsAt ? Math.max(0, endsAt - performance.now()) : 0;
  }
}
