// Sees a request through: its turn at a connection, retries and redirects, under one deadline.
import { Cache } from '../../core/cache.js';
import type { Config } from '../../core/config/config.js';
import type { Connections, WireRequest } from '../../core/connections.js';
import type { Deadline } from '../../core/deadline.js';
import { CapsmithError } from '../../core/error.js';
import { once } from '../../core/once.js';
import { chooseBackoffMs, chooseDelay, createHeldBackReply, RateLimits } from './backoff.js';
import { Exchange, type ReadingRules } from './exchange.js';
import { ReplyMemory } from './memory.js';
import { followRedirect, isRedirect, type RedirectRules } from './redirect.js';
import { getHeader, isSuccess, type Reply } from './reply.js';
import { Turns } from './turns.js';

export interface DeliveryRules extends RedirectRules, ReadingRules {
  /**
   * What the server counts requests against, such as one credential. After a 429, the requests of
   * that account to that origin wait. Without it, those to the very same address do.
   */
  account?: string;
}

const MAX_REDIRECTS = 5;
/** Redirects can name any number of them. */
const MAX_ORIGINS = 1000;

const isTurnedAway = ({ status }: Reply): boolean =>
  (status >= 400 && status < 500) || [304, 307, 308].includes(status);

export class Transport {
  readonly connect: () => Promise<Connections>;
  readonly #config: Config;
  readonly #turns = new Cache<Turns>(MAX_ORIGINS);
  readonly #memory: ReplyMemory;
  readonly #rateLimits = new RateLimits();

  constructor(config: Config, open: () => Promise<Connections>) {
    this.connect = once(open);
    this.#config = config;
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
        if (typeof next === 'string') {
          const message = `The redirect to ${getHeader(reply, 'location')} was not followed, because ${next}.`;
          return { ...reply, fault: new CapsmithError('api_error', message) };
        }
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
    const { MAX_API_CONNECTIONS, MAX_REPLY_BYTES: maxBytes } = this.#config;
    const { origin } = request;
    const key = `${origin} ${rules.account ?? request.target}`;
    const turns =
      this.#turns.get(origin) ?? this.#turns.set(origin, new Turns(MAX_API_CONNECTIONS));
    const turn = { caller: rules.caller ?? '', deadline };
    for (;;) {
      await turns.take(turn);
      // This comes second, since a request that was ahead of this one may have met a 429.
      const wait = this.#rateLimits.remainingMs(key);
      if (wait === 0 || deadline.ending) break;
      turns.leave(turn);
      const pause = wait + chooseBackoffMs(0);
      if (pause >= deadline.remainingMs) return createHeldBackReply(request, wait);
      await deadline.pause(pause);
    }
    const onEnd = (reply: Reply): void => {
      if (reply.status === 429) this.#rateLimits.record(key, reply);
      turns.leave(turn);
    };
    const parts = { memory: this.#memory, maxBytes, deadline, rules, onEnd };
    return await new Exchange(request, parts).run(connections);
  }
}
