// The `requestState` that ties an answer to its question: one caller, one call, once, for a short while.
import { createHash, randomUUID } from 'node:crypto';
import { createRequestStateCodec } from '@modelcontextprotocol/server';
import { canonicalJson } from '../../core/json.js';

export class ConfirmationTokens {
  readonly #seconds: number;
  /** When each used ticket may be forgotten, earliest first. */
  readonly #used = new Map<string, number>();

  constructor(seconds: number) {
    this.#seconds = seconds;
  }

  issue(token: string, call: unknown): Promise<string> {
    return this.#codec(token, call).mint(randomUUID());
  }

  /** Gives the reason, if the ticket is not good. */
  async redeem(ticket: string, token: string, call: unknown): Promise<string | undefined> {
    const serial = await this.#codec(token, call)
      .verify(ticket, undefined as never)
      .catch(() => undefined);
    if (serial === undefined)
      return 'its confirmation has expired, or was given for another call or caller. Call it again to ask anew';
    for (const [old, until] of this.#used) {
      if (until > Date.now()) break;
      this.#used.delete(old);
    }
    if (this.#used.has(serial))
      return 'its confirmation was used before. Check what that call did before asking anew';
    // The codec counts whole seconds.
    this.#used.set(serial, Date.now() + (this.#seconds + 1) * 1000);
    return undefined;
  }

  /**
   * The key comes from the caller's token, so replicas need no shared secret.
   * The token's holder gains nothing by knowing it: that client is the one trusted to relay the person's answer.
   */
  #codec(token: string, call: unknown): ReturnType<typeof createRequestStateCodec<string>> {
    const key = createHash('sha256')
      .update(canonicalJson(['confirmation', token, call]))
      .digest();
    return createRequestStateCodec<string>({ key, ttlSeconds: this.#seconds });
  }
}
