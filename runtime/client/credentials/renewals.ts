// Some resources answer 401 whatever the token. This keeps them from costing a new token, or a new
// login, on every call.

import { Cache } from '../../core/cache.js';

const MAX_ACCOUNTS = 10_000;
const WINDOW_MS = 60_000;
/** For each account, within the window. */
const MAX_UNHELPFUL_RENEWALS = 4;

export class RenewalLimit {
  /** By account, the renewals after which the resource has not yet answered. */
  readonly #unhelpful = new Cache<{ resource: string; secret: string; at: number }[]>(MAX_ACCOUNTS);

  /** Whether `secret`, which `resource` has refused, should be replaced. */
  allows(account: string, resource: string, secret: string): boolean {
    const at = performance.now();
    const recent = this.#unhelpful.get(account)?.filter((each) => at - each.at < WINDOW_MS) ?? [];
    // Calls that were in flight together share one renewal.
    if (recent.some((each) => each.secret === secret)) return true;
    if (recent.length >= MAX_UNHELPFUL_RENEWALS) return false;
    if (recent.some((each) => each.resource === resource)) return false;
    this.#unhelpful.set(account, [...recent, { resource, secret, at }]);
    return true;
  }

  accept(account: string, resource: string): void {
    const others = this.#unhelpful.get(account)?.filter((each) => each.resource !== resource);
    if (others) this.#unhelpful.set(account, others);
  }
}
