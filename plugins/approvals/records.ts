// Keeps approvals encrypted in the store, or in this process where the store cannot take them.
import { compactDecrypt } from 'jose/jwe/compact/decrypt';
import { CompactEncrypt } from 'jose/jwe/compact/encrypt';
import { type Context, sha256, utf8Bytes } from '../../runtime/core/index.js';
import type { ApprovalRecord } from './state.js';

const toTtl = ({ expiresAt }: ApprovalRecord): number => Math.max(expiresAt - Date.now(), 1);

export class Records {
  readonly #context: Context;
  readonly #prefix: string;
  readonly #local = new Map<string, ApprovalRecord>();
  #hasWarned = false;

  constructor(context: Context) {
    this.#context = context;
    this.#prefix = `approval:v1:${context.app.name}:`;
  }

  /** A store that cannot be read holds no approval, so the call is asked about. */
  async get(key: string): Promise<ApprovalRecord | undefined> {
    const record = this.#local.get(key) ?? (await this.#read(key).catch(() => undefined));
    return record && record.expiresAt > Date.now() ? record : undefined;
  }

  async listKeys(start: string): Promise<string[]> {
    const stored = await this.#context
      .secretStore()
      .then((store) => store.keys(this.#prefix + start))
      .catch(() => []);
    const keys = [...this.#local.keys(), ...stored.map((key) => key.slice(this.#prefix.length))];
    return keys.filter((key) => key.startsWith(start));
  }

  /** Resolves to whether `old`, or nothing, was still there. Only then is it written. */
  async put(record: ApprovalRecord, old: ApprovalRecord | undefined): Promise<boolean> {
    const { key } = record;
    for (const [each, { expiresAt }] of this.#local)
      if (expiresAt <= Date.now()) this.#local.delete(each);
    if (!this.#local.has(key)) {
      try {
        const condition = old ? { ifValue: JSON.stringify(old) } : { ifAbsent: true };
        const store = await this.#context.secretStore();
        return await store.set(this.#prefix + key, JSON.stringify(record), {
          ttlMs: toTtl(record),
          ...condition,
        });
      } catch (error) {
        // The old one may still be in the store, where another replica could use it too.
        if (old) throw error;
        this.#warn(error as Error);
      }
    }
    if (this.#local.get(key) !== old) return false;
    this.#local.set(key, record);
    return true;
  }

  /** Resolves to whether this call removed it, which only one of all replicas can. */
  async remove(record: ApprovalRecord): Promise<boolean> {
    const { key } = record;
    if (this.#local.has(key)) return this.#local.get(key) === record && this.#local.delete(key);
    const store = await this.#context.secretStore().catch(() => undefined);
    return store?.delete(this.#prefix + key, JSON.stringify(record)) ?? false;
  }

  /**
   * Replicas with no STORE_KEY share no secret. So a record of this process moves to the store under
   * a key of its own, which the client brings back with its answer. Gives that key, or ''.
   */
  async handOver(record: ApprovalRecord): Promise<string> {
    if (!this.#local.has(record.key)) return '';
    const secret = crypto.randomUUID().replaceAll('-', '');
    const sealed = await new CompactEncrypt(utf8Bytes(JSON.stringify(record)))
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .encrypt(utf8Bytes(secret));
    try {
      const store = await this.#context.store();
      await store.set(this.#prefix + (await sha256(secret)), sealed, { ttlMs: toTtl(record) });
    } catch {
      return '';
    }
    this.#local.delete(record.key);
    return secret;
  }

  async takeOver(secret: string): Promise<void> {
    const [store, key] = [await this.#context.store(), this.#prefix + (await sha256(secret))];
    const sealed = await store.get(key);
    if (!sealed || !(await store.delete(key))) return;
    const { plaintext } = await compactDecrypt(sealed, utf8Bytes(secret));
    const record: ApprovalRecord = JSON.parse(new TextDecoder().decode(plaintext));
    this.#local.set(record.key, record);
  }

  async #read(key: string): Promise<ApprovalRecord | undefined> {
    const text = await (await this.#context.secretStore()).get(this.#prefix + key);
    return text === undefined ? undefined : JSON.parse(text);
  }

  #warn({ message }: Error): void {
    if (!this.#hasWarned) this.#context.log(`Approvals are kept only in this process. ${message}`);
    this.#hasWarned = true;
  }
}
