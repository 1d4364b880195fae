// Picks results one at a time. Each pick uses up the words that it matches, and draws in what it depends on and what can follow it.
import type { SearchEntry } from '../../core/declarations.js';
import type { Links } from './links.js';
import { highest, type Scores } from './matcher.js';
import { resourceOf } from './results.js';
import { WEIGHTS } from './weights.js';

/** One request, weighed against every capability. */
export interface Evidence {
  /** For each word of the request. */
  matches: Scores[];
  /** From 0 to 1: how well each capability suits the request, apart from its text. */
  suitability: number[];
  /** For each step of a request that has several, how well each capability serves it. */
  steps: Scores[];
  mentioned: Set<string>;
  /** From 0 to 1: how surely the request calls some thing by its name. */
  namesSomething: number;
}

interface Want {
  urgency: number;
  /** From 0 to 1, by provider. */
  appeal: Scores;
  /** How much of it the most appealing pick meets. */
  met: number;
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
  /** From 0 to 1: how surely the capability is another verb of a resource that was picked. */
  readonly #kinship: Float64Array;

  constructor(entries: SearchEntry[], links: Links, evidence: Evidence) {
    this.#entries = entries;
    this.#links = links;
    this.#evidence = evidence;
    this.#words = evidence.matches.map((scores) => ({
      scores,
      best: highest(scores),
      left: 1,
    }));
    this.#relevance = this.#unusedRelevance();
    this.#top = this.#relevance.reduce((a, b) => Math.max(a, b), 0) || 1;
    this.#reach = new Float64Array(entries.length);
    this.#detail = new Float64Array(entries.length);
    this.#kinship = new Float64Array(entries.length);
    const finders = entries.flatMap(({ findsByName }, position): [number, number][] =>
      findsByName ? [[position, 1]] : [],
    );
    this.#want('', new Map(finders), (this.#top * evidence.namesSomething) / 2);
    for (const [index, scores] of evidence.steps.entries()) {
      const most = highest(scores);
      this.#wants.set(`step ${index}`, {
        urgency: this.#top * WEIGHTS.step,
        appeal: new Map(
          [...scores].map(([position, score]) => [position, (score / most) ** WEIGHTS.stepFocus]),
        ),
        met: WEIGHTS.stepMet,
      });
    }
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
      const value =
        followed +
        this.#top *
          (WEIGHTS.detail * (this.#detail[position] ?? 0) +
            WEIGHTS.sibling * (this.#kinship[position] ?? 0));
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
    for (const { kinds, fitness, isOuter, isOptional } of this.#links.needsOf(position)) {
      const isMentioned = kinds.some((kind) => mentioned.has(kind));
      if (isOptional && !isMentioned) continue;
      const isAsked = namesSomething === 1 || isMentioned;
      const share = (isAsked ? 1 : WEIGHTS.unasked) * (isOuter && !isAsked ? WEIGHTS.outer : 1);
      this.#want(kinds.join(), fitness, urgency * share);
    }
    this.#offerSiblingsOf(position, Math.min(1, (this.#relevance[position] ?? 0) / this.#top));
    this.#followFrom(position, Math.min(1, (1.5 * value) / this.#top));
  }

  /** The right resource is often found by the wrong verb. Entries are sorted by id. */
  #offerSiblingsOf(picked: number, confidence: number): void {
    const prefix = `${resourceOf(this.#entries[picked]?.id ?? '')}.`;
    for (const step of [-1, 1]) {
      for (let at = picked + step; this.#entries[at]?.id.startsWith(prefix); at += step) {
        const gain = confidence * (this.#evidence.suitability[at] ?? 0);
        this.#kinship[at] = Math.max(this.#kinship[at] ?? 0, gain);
      }
    }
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
    // However the words fall, the plainest way to look the thing up stays in the running.
    const plainness = (position: number): number =>
      (fitness.get(position) ?? 0) ** 2 * (suitability[position] ?? 0);
    const plainest = key
      ? [...fitness.keys()].reduce(
          (best, each) => (plainness(each) > plainness(best) ? each : best),
          -1,
        )
      : -1;
    const most = appeals.reduce((largest, [, appeal]) => Math.max(largest, appeal), 0.1);
    this.#wants.set(key, {
      urgency,
      met: WEIGHTS.met,
      appeal: new Map(
        appeals.map(([position, appeal]) => [
          position,
          Math.max(appeal / most, position === plainest ? WEIGHTS.plainest : 0),
        ]),
      ),
    });
  }

  #support(): Float64Array {
    const support = new Float64Array(this.#entries.length);
    // The best match comes first, and its look-ups after it.
    if (this.picked.size === 0 && this.#relevance.some(Boolean)) return support;
    for (const { urgency, appeal, met } of this.#wants.values()) {
      const unmet = [...this.picked].reduce(
        (left, position) => left * (1 - met * (appeal.get(position) ?? 0)),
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
