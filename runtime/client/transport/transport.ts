// Sees a request through: retries, redirects and decompression, all under one deadline.
import type { Config } from '../../core/config/config.js';
import type { Deadline } from '../../core/deadline.js';
import { type Connections, openConnections } from './connections.js';
import { exchange, headerOf, type Outgoing, type Reply } from './exchange.js';
import { isRedirect, type RedirectRules, redirected } from './redirect.js';

export interface Delivered extends Reply {
  /** The API has accepted the request, whatever went wrong afterwards. */
  accepted: boolean;
}

const MAX_REDIRECTS = 5;
const FIRST_BACKOFF_MS = 200;
const PASSING_STATUSES = new Set([408, 429, 502, 503, 504]);

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

/** How long to wait before trying again, or nothing if that would not help. */
function delayAfter(reply: Reply, retries: number): number | undefined {
  if (reply.fault ? reply.fault.kind !== 'network' : !PASSING_STATUSES.has(reply.status))
    return undefined;
  // The jitter keeps callers that failed together from coming back together.
  const backoff = FIRST_BACKOFF_MS * 2 ** retries * (0.5 + Math.random() / 2);
  const asked = headerOf(reply, 'retry-after')?.trim() ?? '';
  const askedMs = /^\d+(?:\.\d+)?$/.test(asked)
    ? Number(asked) * 1000
    : Date.parse(asked) - Date.now();
  return Math.max(askedMs || 0, backoff);
}

export class Transport {
  readonly #open: () => Promise<Connections>;
  readonly #maxBytes: number;
  readonly #retries: number;
  #connections: Promise<Connections> | undefined;

  constructor(config: Config, serving: boolean) {
    this.#open = () => openConnections(config, serving);
    this.#maxBytes = config.MAX_REPLY_BYTES;
    this.#retries = config.API_RETRIES;
  }

  /** One attempt, whose reply is decompressed. */
  async #attempt(request: Outgoing, deadline: Deadline): Promise<Reply> {
    this.#connections ??= this.#open();
    const reply = await exchange(await this.#connections, request, deadline, this.#maxBytes);
    const encoding = headerOf(reply, 'content-encoding');
    if (reply.body.length === 0 || encoding === undefined) return reply;
    return (await import('../../node/connections/decompress.js')).decompress(
      reply,
      encoding,
      this.#maxBytes,
    );
  }

  async deliver(first: Outgoing, deadline: Deadline, rules: RedirectRules): Promise<Delivered> {
    let request = first;
    let accepted = false;
    let sent = false;
    for (let retries = 0, redirects = 0; ; ) {
      const reply = await this.#attempt(request, deadline);
      sent ||= reply.sent;
      accepted ||= isSuccess(reply.status) || reply.status === 303;
      if (isRedirect(reply)) {
        const next =
          redirects++ < MAX_REDIRECTS
            ? redirected(reply, rules)
            : `there were more than ${MAX_REDIRECTS} redirects`;
        if (typeof next === 'string')
          return { ...reply, accepted, fault: { kind: 'redirect', detail: next } };
        request = next;
        continue;
      }
      const delay =
        rules.repeatable && retries < this.#retries ? delayAfter(reply, retries++) : undefined;
      if (delay === undefined || delay >= deadline.remainingMs)
        return Object.assign(reply, { accepted, sent });
      await deadline.pause(delay);
    }
  }

  async close(): Promise<void> {
    const opened = this.#connections?.catch(() => undefined);
    this.#connections = undefined;
    await (await opened)?.destroy();
  }
}
