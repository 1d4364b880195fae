// Some resources answer 401 whatever the token. This keeps them from costing a new token, or a new
// login, on every call.

const WINDOW_MS = 60_000;
/** For each account, within the window. */
const MAX_UNHELPFUL_RENEWALS = 4;

interface Renewal {
  resource: string;
  /** The secret that was given up. */
  secret: string;
  at: number;
}

export class RenewalLimit {
  /** By account, the recent renewals after which the resource has not yet answered. */
  readonly #unhelpful = new Map<string, Renewal[]>();

  /** Whether `secret`, which `resource` has refused, should be replaced. */
  allows(account: string, resource: string, secret: string): boolean {
    const at = performance.now();
    for (const key of this.#unhelpful.keys()) this.#keep(key, (each) => at - each.at < WINDOW_MS);
    const recent = this.#unhelpful.get(account) ?? [];
    // Calls that were in flight together share one renewal.
    if (recent.some((each) => each.secret === secret)) return true;
    if (recent.length >= MAX_UNHELPFUL_RENEWALS) return false;
    if (recent.some((each) => each.resource === resource)) return false;
    this.#unhelpful.set(account, [...recent, { resource, secret, at }]);
    return true;
  }

  accept(account: string, resource: string): void {
    this.#keep(account, (each) => each.resource !== resource);
  }

  #keep(account: string, stays: (renewal: Renewal) => boolean): void {
    const kept = this.#unhelpful.get(account)?.filter(stays) ?? [];
    if (kept.length > 0) this.#unhelpful.set(account, kept);
    else this.#unhelpful.delete(account);
  }
}
