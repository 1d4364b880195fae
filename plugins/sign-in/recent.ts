// What was lately read from the store, so that a busy caller costs one read a second.
import { Cache } from '../../runtime/core/index.js';

/** How long a read stands, and so how long a revocation takes to reach every replica. */
const RECENT_MS = 1000;

export class Recent<Value> extends Cache<Promise<Value>> {
  constructor() {
    super(10_000);
  }

  /** Calls that come while `read` runs share its outcome. A failure is not kept. */
  read(key: string, read: () => Promise<Value>): Promise<Value> {
    const forget = (error: unknown): never => {
      this.delete(key);
      throw error;
    };
    return this.get(key) ?? this.set(key, read().catch(forget), RECENT_MS);
  }
}
