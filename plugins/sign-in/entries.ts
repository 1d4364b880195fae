// One kind of JSON entry in the encrypted store.
import { CapsmithError, type Context } from '../../runtime/core/index.js';

export class Entries<Entry extends { version: 1 }> {
  protected readonly context: Context;
  readonly #prefix: string;

  constructor(context: Context, prefix: string) {
    this.context = context;
    this.#prefix = prefix;
  }

  async find(name: string): Promise<Entry | undefined> {
    const text = await (await this.context.secretStore()).get(this.#prefix + name);
    const entry: Entry | undefined = text && JSON.parse(text);
    if (!entry || entry.version === 1) return entry;
    throw new CapsmithError(
      'misconfigured',
      'A stored sign-in was written by a newer version of this app. Upgrade it, or sign in again.',
    );
  }

  async listNames(start = ''): Promise<string[]> {
    const keys = await (await this.context.secretStore()).keys(this.#prefix + start);
    return keys.map((key) => key.slice(this.#prefix.length));
  }

  /** With `over`, it writes only if that is still there, and resolves to whether it was. */
  async write(name: string, entry: Entry, over?: Entry, ttlMs?: number): Promise<boolean> {
    const store = await this.context.secretStore();
    const ifValue = over && JSON.stringify(over);
    return store.set(this.#prefix + name, JSON.stringify(entry), { ifValue, ttlMs });
  }

  async delete(name: string): Promise<boolean> {
    return (await this.context.secretStore()).delete(this.#prefix + name);
  }
}
