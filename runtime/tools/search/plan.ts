// Picks results one at a time. Each pick uses up the words that it matches, and draws in what it depends on and what can follow it.
import type { SearchEntry } from '../../core/declarations.js';
import type { Links } from './links.js';
import type { Scores } from './matcher.js';
import { WEIGHTS } from './weights.js';

/** One request, weighed against every capability. */
export interface Evidence {
  /** For each word of the request. */
  matches: Scores[];
  /** From 0 to 1: how well each capability suits the request, apart from its text. */
  suitability: number[];
  mentioned: Set<string>;
  /** From 0 to 1: how surely the request calls some thing by its name. */
  namesSomething: number;
}

interface Want {
  urgency: number;
  /** From 0 to 1, by provider. */
  appeal: Scores;
}

export class Plan {
  readonly picked = new Set<number>();
  readonly #entries: SearchEntry[];
  readonly #links: Links;
  readonly #evidence: Evidence;
  readonly #words: { scores: Scores; best: number; left: number }[];
  readonly #relevance: Float64Array;
  readonly #top: number;
  readonly #wants = new Map<string, Want>();
  /** From 0 to 1: how surely a pick has supplied an identifier that the capability takes. */
  readonly #reach: Float64Array;
  readonly #detail: Float64Array;

  constructor(entries: SearchEntry[], links: Links, evidence: Evidence) {
    this.#entries = entries;
    this.#links = links;
    this.#evidence = evidence;
    this.#words = evidence.matches.map((scores) => ({
      scores,
      best: [...scores.values()].reduce((a, b) => Math.max(a, b), 0),
      left: 1,
    }));
    this.#relevance = this.#unusedRelevance();
    this.#top = this.#relevance.reduce((a, b) => Math.max(a, b), 0) || 1;
    this.#reach = new Float64Array(entries.length);
    this.#detail = new Float64Array(entries.length);
    const finders = entries.flatMap(({ findsByName }, position): [number, number][] =>
      findsByName ? [[position, 1]] : [],
    );
    this.#want('', new Map(finders), (this.#top * evidence.namesSomething) / 2);
  }

  /** False once nothing else has any bearing on the request. */
  pickNext(): boolean {
    const values = this.#unusedRelevance();
    const support = this.#support();
    let best: number | undefined;
    let bestValue = 0;
    values.forEach((matched, position) => {
      const followed =
        (matched + (support[position] ?? 0)) * (1 + WEIGHTS.follow * (this.#reach[position] ?? 0));
      const value = followed + WEIGHTS.detail * this.#top * (this.#detail[position] ?? 0);
      if (value > bestValue && !this.picked.has(position)) [best, bestValue] = [position, value];
    });
    if (best === undefined) return false;
    this.pick(best, bestValue);
    return true;
  }

  pick(position: number, value = this.#top): void {
    this.picked.add(position);
    for (const word of this.#words)
      word.left *= 1 - (WEIGHTS.used * (word.scores.get(position) ?? 0)) / (word.best || 1);
    const { mentioned, namesSomething } = this.#evidence;
    const urgency = (WEIGHTS.lookup * ((this.#relevance[position] ?? 0) + value)) / 2;
    for (const { kinds, fitness } of this.#links.needsOf(position)) {
      const isAsked = namesSomething === 1 || kinds.some((kind) => mentioned.has(kind));
      this.#want(kinds.join(), fitness, isAsked ? urgency : urgency * WEIGHTS.unasked);
    }
    this.#followFrom(position, Math.min(1, (1.5 * value) / this.#top));
  }

  #unusedRelevance(): Float64Array {
    const sums = new Float64Array(this.#entries.length);
    for (const { scores, left } of this.#words) {
      for (const [position, score] of scores)
        sums[position] =
          (sums[position] ?? 0) + score * left * (this.#evidence.suitability[position] ?? 0);
    }
    return sums;
  }

  #want(key: string, fitness: Scores, urgency: number): void {
    if (urgency <= (this.#wants.get(key)?.urgency ?? 0)) return;
    const { suitability, namesSomething } = this.#evidence;
    const appeals = [...fitness].map(([position, fit]): [number, number] => {
      const byName = this.#entries[position]?.findsByName
        ? WEIGHTS.finderAppeal * namesSomething
        : 0;
      return [
        position,
        fit *
          (WEIGHTS.plainAppeal * (suitability[position] ?? 0) ** 2 +
            (this.#relevance[position] ?? 0) / this.#top +
            byName),
      ];
    });
    const most = appeals.reduce((largest, [, appeal]) => Math.max(largest, appeal), 0.1);
    this.#wants.set(key, {
      urgency,
      appeal: new Map(appeals.map(([position, appeal]) => [position, appeal / most])),
    });
  }

  #support(): Float64Array {
    const support = new Float64Array(this.#entries.length);
    // The best match comes first, and its look-ups after it.
    if (this.picked.size === 0 && this.#relevance.some(Boolean)) return support;
    for (const { urgency, appeal } of this.#wants.values()) {
      const unmet = [...this.picked].reduce(
        (left, position) => left * (1 - WEIGHTS.met * (appeal.get(position) ?? 0)),
        urgency,
      );
      for (const [position, each] of appeal) {
        const [one, other] = [support[position] ?? 0, unmet * each];
        support[position] = Math.max(one, other) + Math.min(one, other) / 2;
      }
    }
    return support;
  }

  #followFrom(picked: number, confidence: number): void {
    for (const [kind, weight] of Object.entries(this.#entries[picked]?.yields ?? {})) {
      const gain =
        confidence * weight * (this.#evidence.mentioned.has(kind) ? 1 : WEIGHTS.unmentioned);
      for (const position of this.#links.consumersOf(kind)) {
        const { id, mutates, needs, yields } = this.#entries[position] as SearchEntry;
        this.#reach[position] = Math.max(this.#reach[position] ?? 0, gain);
        if (mutates || needs?.length !== 1) continue;
        const tellsAll = yields?.[kind] === 1 && id.endsWith('.get');
        this.#detail[position] = Math.max(
          this.#detail[position] ?? 0,
          tellsAll ? gain : gain * WEIGHTS.part,
        );
      }
    }
  }
}
