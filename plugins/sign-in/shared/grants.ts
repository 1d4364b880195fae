// A grant is one client's right to act for one person. Its code and tokens only name it, so
// deleting it revokes them all.
import { type Access, type Context, sha256 } from '../../../runtime/core/index.js';
import { Entries } from '../entries.js';
import type { User } from '../users.js';

export interface Grant {
  version: 1;
  id: string;
  /** Whose API tokens its calls carry. */
  account: string;
  /** The caller's name. */
  name: string;
  user?: User;
  access: Access;
  clientName: string;
  /** Of the client's id, which may be long. */
  clientHash: string;
  /** In milliseconds since 1970, like the other times. */
  signedInAt: number;
  expiresAt: number;
  /** The code is generation 0, and each exchange gives a refresh token of the next. */
  generation: number;
  /** When the latest generations were spent, the last one last. */
  spentAt: number[];
  /** The client has shown a token of this generation, so the answer that held it did arrive. */
  isDelivered?: true;
}

export const CODE_SECONDS = 120;
const IDLE_MS = 30 * 24 * 60 * 60_000;
/** A client with several calls in flight refreshes once for each, with the same token. */
const MIN_GRACE_MS = 30_000;
const MAX_RACING_GENERATIONS = 256;

/** An id begins with this, so an account's grants are found without decrypting any. */
export const makeGrantPrefix = async (account: string): Promise<string> =>
  `${(await sha256(account)).slice(0, 12)}-`;

/** Whether a spent refresh token may come from its own client, and need not be a stolen one. */
function isRepeat(
  { generation, spentAt, isDelivered }: Grant,
  shown: number,
  graceMs: number,
): boolean {
  const age = generation - shown;
  if (shown === 0 || age < 1) return false;
  return (age === 1 && !isDelivered) || Date.now() - (spentAt.at(-age) ?? 0) < graceMs;
}

export class Grants extends Entries<Grant> {
  constructor(context: Context) {
    super(context, 'grant:');
  }

  async create(
    given: Pick<Grant, 'account' | 'name' | 'user' | 'access' | 'clientName' | 'clientHash'>,
  ): Promise<Grant> {
    const grant: Grant = {
      version: 1,
      id: (await makeGrantPrefix(given.account)) + crypto.randomUUID().slice(-12),
      ...given,
      signedInAt: Date.now(),
      expiresAt: Date.now() + CODE_SECONDS * 1000,
      generation: 0,
      spentAt: [],
    };
    await this.#write(grant);
    return grant;
  }

  async listIds(account: string): Promise<string[]> {
    return this.listNames(await makeGrantPrefix(account));
  }

  /**
   * Spends a code or refresh token of the generation `shown`, and gives the grant as it then is.
   * Two windows of a client share a sign-in, and one learns of the other's refresh only when its
   * own access token ends. So a replaced token is taken for `accessSeconds` more.
   */
  async spend(
    id: string,
    shown: number,
    accessSeconds: number,
  ): Promise<Grant | 'replayed' | undefined> {
    const graceMs = Math.max(accessSeconds * 1000, MIN_GRACE_MS);
    for (;;) {
      const grant = await this.find(id);
      if (!grant) return undefined;
      if (shown < grant.generation) return isRepeat(grant, shown, graceMs) ? grant : 'replayed';
      // A store that was restored from a backup is behind its clients, and so catches up here.
      const now = Date.now();
      const racing = grant.spentAt.filter((at) => now - at < graceMs);
      const next: Grant = {
        ...grant,
        generation: shown + 1,
        spentAt: [...racing, now].slice(-MAX_RACING_GENERATIONS),
        expiresAt: now + IDLE_MS,
        isDelivered: undefined,
      };
      if (await this.#write(next, grant)) return next;
    }
  }

  async markDelivered(id: string, generation: number): Promise<void> {
    const grant = await this.find(id);
    if (grant?.generation === generation && !grant.isDelivered)
      await this.#write({ ...grant, isDelivered: true }, grant);
  }

  #write(grant: Grant, over?: Grant): Promise<boolean> {
    return this.write(grant.id, grant, over, grant.expiresAt - Date.now());
  }
}
