// Sees a request through: its turn at a connection, retries and redirects, under one deadline.
import type { Config } from '../../core/config/config.js';
import type { ClientCertificate, Connections } from '../../core/connections.js';
import type { Deadline } from '../../core/deadline.js';
import { CapsmithError } from '../../core/error.js';
import { backoffMs, delayAfter, RateLimits } from './backoff.js';
import {
  exchange,
  faultAt,
  type Intake,
  isSuccess,
  type Outgoing,
  type Reply,
  unanswered,
} from './exchange.js';
import { ReplyMemory } from './memory.js';
import { isRedirect, type RedirectRules, redirected } from './redirect.js';
import { Turns } from './turns.js';

export interface Delivered extends Reply {
  /** The API has accepted the request, whatever went wrong afterwards. */
  accepted: boolean;
}

export interface DeliveryRules extends RedirectRules, Intake {
  /**
   * What the server counts requests against, such as one credential. After a 429, the requests of
   * that account to that origin wait. Without it, those to the very same address do.
   */
  account?: string;
}

const MAX_REDIRECTS = 5;

const limitKeyOf = ({ origin, target }: Outgoing, { account }: DeliveryRules): string =>
  `${origin} ${account ?? target}`;

export class Transport {
  readonly #open: () => Promise<Connections>;
  readonly #maxBytes: number;
  readonly #retries: number;
  readonly #turns: Turns;
  readonly #memory: ReplyMemory;
  readonly #rateLimits = new RateLimits();
  #connections: Promise<Connections> | undefined;

  constructor(config: Config, open: () => Promise<Connections>) {
    this.#open = open;
    this.#maxBytes = config.MAX_REPLY_BYTES;
    this.#retries = config.API_RETRIES;
    this.#turns = new Turns(config.MAX_API_CONNECTIONS);
    this.#memory = new ReplyMemory(config.REPLY_MEMORY_BYTES);
  }

  /** Waits for a connection and for the end of any rate limit, and then sends the request once. */
  async #attempt(request: Outgoing, deadline: Deadline, rules: DeliveryRules): Promise<Reply> {
    this.#connections ??= this.#open();
    const connections = await this.#connections;
    const limits = this.#rateLimits;
    const waitMs = (): number =>
      limits.isEmpty ? 0 : limits.remainingMs(limitKeyOf(request, rules));
    while (!deadline.ending) {
      const wait = waitMs();
      if (wait > 0) {
        const pause = wait + backoffMs(0);
        if (pause >= deadline.remainingMs)
          return unanswered(request, { kind: 'rate_limited', detail: `${Math.ceil(wait / 1000)}` });
        await deadline.pause(pause);
        continue;
      }
      const turn = this.#turns.take(request.origin, rules.caller ?? '');
      if (turn.ready) await deadline.race(turn.ready);
      // A request that was ahead of this one may have met a 429.
      if (waitMs() > 0) {
        turn.leave();
        continue;
      }
      return exchange(request, {
        connections,
        memory: this.#memory,
        maxBytes: this.#maxBytes,
        deadline,
        intake: rules,
        onEnd(reply) {
          if (reply.status === 429) limits.record(limitKeyOf(request, rules), reply);
          turn.leave();
        },
      });
    }
    return unanswered(request, faultAt(deadline));
  }

  async deliver(first: Outgoing, deadline: Deadline, rules: DeliveryRules): Promise<Delivered> {
    let request = first;
    let accepted = false;
    let sent = false;
    for (let retries = 0, redirects = 0; ; ) {
      const reply = await this.#attempt(request, deadline, rules);
      sent ||= reply.sent;
      accepted ||= isSuccess(reply.status) || reply.status === 303;
      if (isRedirect(reply)) {
        const next =
          redirects++ < MAX_REDIRECTS
            ? await redirected(reply, rules)
            : `there were more than ${MAX_REDIRECTS} redirects`;
        if (typeof next === 'string')
          return { ...reply, accepted, fault: { kind: 'redirect', detail: next } };
        request = next;
        continue;
      }
      const mayRetry = rules.repeatable && retries < this.#retries && !reply.chunks;
      const delay = mayRetry ? delayAfter(reply, retries++) : undefined;
      // The reply itself is returned, since a stream's fault is set on it later.
      if (delay === undefined || delay >= deadline.remainingMs)
        return Object.assign(reply, { accepted, sent });
      await deadline.pause(delay);
    }
  }

  async useCertificate(origin: string, certificate: ClientCertificate): Promise<void> {
    this.#connections ??= this.#open();
    const connections = await this.#connections;
    if (!connections.useCertificate)
      throw new CapsmithError('misconfigured', 'This host cannot show a client certificate.');
    await connections.useCertificate(origin, certificate);
  }

  async close(): Promise<void> {
    const opened = this.#connections?.catch(() => undefined);
    this.#connections = undefined;
    await (await opened)?.destroy();
  }
}
