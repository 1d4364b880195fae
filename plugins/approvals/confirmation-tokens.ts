// The `requestState` that ties an answer to its question: one caller, one call, once, for a short
// while. An answer counts only while its question is on record, so no restart or replica repeats
// it.
import { createRequestStateCodec } from '@modelcontextprotocol/server';
import { sha256 } from '../../runtime/core/bytes.js';
import type { Context } from '../../runtime/core/context.js';
import { canonicalJson } from '../../runtime/core/json.js';
import type { ToolRequest } from '../../runtime/mcp/tool-request.js';

export type Subject = Pick<ToolRequest, 'token' | 'name' | 'input'>;

/** `unknown` is a sound token whose question is not on record here, or which brought no answer. */
export type Redemption = 'redeemed' | 'spent' | 'invalid' | 'unknown';

type Codec = ReturnType<typeof createRequestStateCodec<string>>;

const keyOf = (serial: string): string => `confirmation:${serial}`;

export class ConfirmationTokens {
  readonly #context: Context;
  readonly #seconds: number;
  /** The codec counts whole seconds, so a record must outlast its token by one. */
  readonly #ttlMs: number;
  /** The questions that only this process knows, earliest first. */
  readonly #local = new Map<string, { expiresAt: number; isSpent: boolean }>();

  constructor(context: Context) {
    this.#context = context;
    this.#seconds = context.config.MCP_CONFIRMATION_SECONDS;
    this.#ttlMs = (this.#seconds + 1) * 1000;
  }

  /** `isShared` says that other replicas can take the answer. */
  async issue(subject: Subject): Promise<{ state: string; serial: string; isShared: boolean }> {
    const serial = crypto.randomUUID();
    // A caller with no token is on stdio, and talks to this process alone.
    const isShared = subject.token !== '' && (await this.#share(serial));
    if (!isShared) this.#keepLocally(serial);
    return { state: await (await this.#codec(subject)).mint(serial), serial, isShared };
  }

  async redeem(
    state: string,
    subject: Subject,
    isAnswered: boolean,
  ): Promise<{ status: Redemption; serial: string }> {
    const codec = await this.#codec(subject);
    const serial = await codec.verify(state, undefined as never).catch(() => '');
    if (!serial) return { status: 'invalid', serial };
    return { status: isAnswered ? await this.#spend(serial, subject) : 'unknown', serial };
  }

  async #spend(serial: string, subject: Subject): Promise<Redemption> {
    const local = this.#local.get(serial);
    if (local) {
      const wasSpent = local.isSpent;
      local.isSpent = true;
      return wasSpent ? 'spent' : 'redeemed';
    }
    return subject.token ? this.#redeemShared(keyOf(serial)).catch(() => 'unknown') : 'unknown';
  }

  async #redeemShared(key: string): Promise<Redemption> {
    const store = await this.#context.store();
    if (await store.set(key, 'spent', { ifValue: 'open', ttlMs: this.#ttlMs })) return 'redeemed';
    return (await store.get(key)) === 'spent' ? 'spent' : 'unknown';
  }

  /** Without a store that works, this replica can still take the answer, and others ask again. */
  async #share(serial: string): Promise<boolean> {
    try {
      return await (await this.#context.store()).set(keyOf(serial), 'open', { ttlMs: this.#ttlMs });
    } catch {
      return false;
    }
  }

  #keepLocally(serial: string): void {
    for (const [old, { expiresAt }] of this.#local) {
      if (expiresAt > Date.now()) break;
      this.#local.delete(old);
    }
    this.#local.set(serial, { expiresAt: Date.now() + this.#ttlMs, isSpent: false });
  }

  /**
   * The key comes from the caller's token, so replicas need no shared secret. The token's holder
   * gains nothing by knowing it: that client is the one trusted to relay the person's answer.
   */
  async #codec({ token, name, input }: Subject): Promise<Codec> {
    const key = await sha256(canonicalJson(['confirmation', token, name, input]));
    return createRequestStateCodec<string>({ key, ttlSeconds: this.#seconds });
  }
}
