// What the results still lack: a capability for each step, and a look-up for each identifier.
import type { SearchEntry } from '../../runtime/core/declarations.js';
import { highest, type Scores } from './matcher.js';
import { WEIGHTS } from './weights.js';

interface Want {
  urgency: number;
  /** From 0 to 1, by capability. */
  appeal: Scores;
  /** From 0 to 1: how much of the want a result meets. */
  metBy: (position: number) => number;
}

/** What makes one look-up more appealing than another, for one request. */
export interface Leanings {
  suitability: number[];
  /** From 0 to 1: how well each capability matches the request. */
  relevance: Float64Array;
  namesSomething: number;
}

export class Wants {
  readonly #entries: SearchEntry[];
  readonly #leanings: Leanings;
  readonly #wants = new Map<string | number, Want>();

  constructor(entries: SearchEntry[], leanings: Leanings) {
    this.#entries = entries;
    this.#leanings = leanings;
  }

  addStep(scores: Scores, urgency: number): void {
    const appeal: Scores = new Map();
    for (const [position, score] of scores) appeal.set(position, score ** WEIGHTS.stepFocus);
    const metBy = (position: number): number => WEIGHTS.stepMet * (appeal.get(position) ?? 0);
    this.#wants.set(this.#wants.size, { urgency, appeal, metBy });
  }

  /** `kinds` is empty for a thing that the request names without saying what it is. */
  addLookUp(kinds: string[], fitness: Scores, urgency: number): void {
    if (urgency <= (this.#wants.get(kinds.join())?.urgency ?? 0)) return;
    const { suitability, relevance, namesSomething } = this.#leanings;
    const appeal: Scores = new Map();
    let plainest = { position: -1, plainness: 0 };
    for (const [position, fit] of fitness) {
      const suits = suitability[position] ?? 0;
      const byName = this.#entries[position]?.findsByName ? namesSomething : 0;
      const reasons = WEIGHTS.plainAppeal * suits ** 2 + WEIGHTS.finderAppeal * byName;
      appeal.set(position, fit * (reasons + (relevance[position] ?? 0)));
      const plainness = fit ** 2 * suits;
      if (kinds.length > 0 && plainness > plainest.plainness) plainest = { position, plainness };
    }
    const most = Math.max(highest(appeal), 0.1);
    // However the words fall, the plainest way to look the thing up stays in the running.
    for (const [position, each] of appeal)
      appeal.set(
        position,
        Math.max(each / most, position === plainest.position ? WEIGHTS.plainest : 0),
      );
    // A reply that only mentions such things is a poor way to find the one that is meant.
    const fittest = highest(fitness) || 1;
    const metBy = (position: number): number =>
      WEIGHTS.met * (appeal.get(position) ?? 0) * ((fitness.get(position) ?? 0) / fittest);
    this.#wants.set(kinds.join(), { urgency, appeal, metBy });
  }

  /** How much each capability would do for what `picked` leaves wanting. */
  support(picked: Set<number>): Float64Array {
    const support = new Float64Array(this.#entries.length);
    for (const { urgency, appeal, metBy } of this.#wants.values()) {
      let unmet = urgency;
      for (const position of picked) unmet *= 1 - metBy(position);
      appeal.forEach((each, position) => {
        const [one, other] = [support[position] ?? 0, unmet * each];
        support[position] = Math.max(one, other) + Math.min(one, other) / 2;
      });
    }
    return support;
  }
}
