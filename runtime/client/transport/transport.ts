// Sees a request through: its turn at a connection, retries and redirects, under one deadline.
import type { Config } from '../../core/config/config.js';
import type { Connections, WireRequest } from '../../core/connections.js';
import type { Deadline } from '../../core/deadline.js';
import { once } from '../../core/once.js';
import { chooseBackoffMs, chooseDelay, RateLimits } from './backoff.js';
import { describeEnding, Exchange, type ReadingRules } from './exchange.js';
import { ReplyMemory } from './memory.js';
import { followRedirect, isRedirect, type RedirectRules } from './redirect.js';
import { createReply, isSuccess, type Reply } from './reply.js';
import { Turns } from './turns.js';

export interface DeliveryRules extends RedirectRules, ReadingRules {
  /** Whose share of the connections and the memory it uses. */
  caller?: string;
  /**
   * What the server counts requests against, such as one credential. After a 429, the requests of
   * that account to that origin wait. Without it, those to the very same address do.
   */
  account?: string;
}

const MAX_REDIRECTS = 5;

const isTurnedAway = ({ status }: Reply): boolean =>
  (status >= 400 && status < 500) || [304, 307, 308].includes(status);

export class Transport {
  readonly connect: () => Promise<Connections>;
  readonly #config: Config;
  readonly #turns: Turns;
  readonly #memory: ReplyMemory;
  readonly #rateLimits = new RateLimits();

  constructor(config: Config, open: () => Promise<Connections>) {
    this.connect = once(open);
    this.#config = config;
    this.#turns = new Turns(config.MAX_API_CONNECTIONS);
    this.#memory = new ReplyMemory(config.REPLY_MEMORY_BYTES);
  }

  async deliver(first: WireRequest, deadline: Deadline, rules: DeliveryRules): Promise<Reply> {
    let request = first;
    let sent = false;
    let outcome: Reply['outcome'];
    for (let retries = 0, redirects = 0; ; ) {
      const reply = await this.#attempt(request, deadline, rules);
      sent ||= reply.sent;
      if (isSuccess(reply.status) || reply.status === 303) outcome = 'done';
      else if (reply.sent && !isTurnedAway(reply)) outcome ??= 'unknown';
      Object.assign(reply, { sent, outcome, redirected: redirects > 0 });
      if (isRedirect(reply)) {
        const next =
          redirects++ < MAX_REDIRECTS
            ? await followRedirect(reply, rules)
            : `there were more than ${MAX_REDIRECTS} redirects`;
        if (typeof next === 'string')
          return { ...reply, fault: { kind: 'redirect', detail: next } };
        request = next;
        continue;
      }
      const mayRetry = rules.repeatable && retries < this.#config.API_RETRIES && !reply.chunks;
      const delay = mayRetry ? chooseDelay(reply, retries++) : undefined;
      if (delay === undefined || delay >= deadline.remainingMs) return reply;
      await deadline.pause(delay);
    }
  }

  /** Waits for a connection and for the end of any rate limit, and then sends the request once. */
  async #attempt(request: WireRequest, deadline: Deadline, rules: DeliveryRules): Promise<Reply> {
    const connections = await this.connect();
    const { caller = '', account = request.target } = rules;
    const key = `${request.origin} ${account}`;
    while (!deadline.ending) {
      const wait = this.#rateLimits.remainingMs(key);
      if (wait > 0) {
        const pause = wait + chooseBackoffMs(0);
        if (pause >= deadline.remainingMs)
          return createReply(request, {
            kind: 'rate_limited',
            detail: `${Math.ceil(wait / 1000)}`,
          });
        await deadline.pause(pause);
        continue;
      }
      const leave = await this.#turns.take(request.origin, caller, deadline);
      // A request that was ahead of this one may have met a 429.
      if (this.#rateLimits.remainingMs(key) === 0) {
        const onEnd = (reply: Reply): void => {
          if (reply.status === 429) this.#rateLimits.record(key, reply);
          leave();
        };
        const [memory, maxBytes] = [this.#memory.open(caller), this.#config.MAX_REPLY_BYTES];
        return new Exchange(request, {
          connections,
          memory,
          maxBytes,
          deadline,
          rules,
          onEnd,
        }).run();
      }
      leave();
    }
    return createReply(request, describeEnding(deadline));
  }
}
