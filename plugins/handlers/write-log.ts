// The writes that a handler has made, so that its failure can say how far it got.
import { CapsmithError, getOutcome, tally } from '../../runtime/core/index.js';

type Write = { name: string; outcome: ReturnType<typeof getOutcome> };

export class WriteLog {
  readonly #writes: Write[] = [];

  async track<T>(name: string, run: () => Promise<T>): Promise<T> {
    // It stays unknown for as long as it is under way.
    const write: Write = { name, outcome: 'unknown' };
    this.#writes.push(write);
    const result = await run().catch((error) => {
      write.outcome = getOutcome(CapsmithError.from(error));
      throw error;
    });
    write.outcome = 'done';
    return result;
  }

  /** Sentences for an error's message. It is empty if nothing was written. */
  get summary(): string {
    const list = (wanted: Write['outcome'], start: string): string => {
      const names = this.#writes.flatMap(({ name, outcome }) => (outcome === wanted ? name : []));
      const counted = [...tally(names)].map(([name, n]) => (n > 1 ? `${name} (${n} times)` : name));
      return names.length > 0 ? `${start}: ${counted.join(', ')}.` : '';
    };
    const done = list('done', 'These writes were done, and must not be repeated');
    return `${done} ${list('unknown', 'For these the outcome is unknown')}`.trim();
  }
}
