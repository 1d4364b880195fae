// The writes that a handler has made, so that its failure can say how far it got.
import { CapsmithError, getOutcome } from '../../runtime/core/index.js';

type Counts = Map<string, number>;

function add(counts: Counts, name: string, change: number): void {
  const count = (counts.get(name) ?? 0) + change;
  if (count > 0) counts.set(name, count);
  else counts.delete(name);
}

const listed = (counts: Counts): string =>
  [...counts].map(([name, count]) => (count > 1 ? `${name} (${count} times)` : name)).join(', ');

export class WriteLog {
  readonly done: Counts = new Map();
  /** Still under way, or ended with no word on whether they took effect. */
  readonly uncertain: Counts = new Map();

  async track<T>(name: string, write: () => Promise<T>): Promise<T> {
    add(this.uncertain, name, 1);
    let outcome: ReturnType<typeof getOutcome> = 'done';
    try {
      return await write();
    } catch (error) {
      outcome = getOutcome(CapsmithError.from(error));
      throw error;
    } finally {
      if (outcome !== 'unknown') add(this.uncertain, name, -1);
      if (outcome === 'done') add(this.done, name, 1);
    }
  }

  /** Sentences for an error's message. It is empty if nothing was written. */
  get summary(): string {
    const { done, uncertain } = this;
    return [
      done.size > 0 && `These writes were done, and must not be repeated: ${listed(done)}.`,
      uncertain.size > 0 && `For these the outcome is unknown: ${listed(uncertain)}.`,
    ]
      .filter(Boolean)
      .join(' ');
  }
}
