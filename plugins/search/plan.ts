// Picks results one at a time. Each pick uses up the words that it matches, and draws in what it
// depends on and what can follow it.
import type { SearchEntry } from '../../runtime/core/declarations.js';
import type { Links } from './links.js';
import { highest, type Scores } from './matcher.js';
import { resourceOf } from './results.js';
import { PEOPLE } from './vocabulary.js';
import { Wants } from './wants.js';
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

export class Plan {
  readonly picked = new Set<number>();
  readonly #entries: SearchEntry[];
  readonly #links: Links;
  readonly #evidence: Evidence;
  readonly #words: { scores: Scores; best: number; left: number }[];
  readonly #relevance: Float64Array;
  readonly #top: number;
  readonly #wants: Wants;
  /** From 0 to 1: how surely a pick has supplied an identifier that the capability takes. */
  readonly #reach: Float64Array;
  readonly #detail: Float64Array;
  /** How surely the capability is a wanted other verb of a resource that was picked. */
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
    const relevance = this.#relevance.map((each) => each / this.#top);
    this.#wants = new Wants(entries, { ...evidence, relevance });
    for (const scores of evidence.steps) this.#wants.addStep(scores, this.#top * WEIGHTS.step);
    this.#wants.addLookUp([], new Map(finders), (this.#top * evidence.namesSomething) / 2);
  }

  /** False once nothing else has any bearing on the request. */
  pickNext(): boolean {
    const values = this.#unusedRelevance();
    // The best match comes first, and its look-ups after it.
    const isFirst = this.picked.size === 0 && this.#relevance.some(Boolean);
    const support = isFirst ? [] : this.#wants.support(this.picked);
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
      const mayBeNamed = namesSomething === 1 && kinds.some((kind) => PEOPLE.includes(kind));
      if (isOptional && !isMentioned && !mayBeNamed) continue;
      const isAsked = namesSomething === 1 || isMentioned;
      const share = (isAsked ? 1 : WEIGHTS.unasked) * (isOuter && !isAsked ? WEIGHTS.outer : 1);
      this.#wants.addLookUp(kinds, fitness, urgency * share);
    }
    this.#offerSiblingsOf(position, Math.min(1, (this.#relevance[position] ?? 0) / this.#top));
    this.#followFrom(position, Math.min(1, (1.5 * value) / this.#top));
  }

  /** The right resource is often found by the wrong verb. Entries are sorted by id. */
  #offerSiblingsOf(picked: number, confidence: number): void {
    const { id } = this.#entries[picked] as SearchEntry;
    const prefix = `${resourceOf(id)}.`;
    for (const step of [-1, 1]) {
      for (let at = picked + step; this.#entries[at]?.id.startsWith(prefix); at += step) {
        // A thing is usually read before it is changed.
        const isReadFirst = id.endsWith('.update') && this.#entries[at]?.id === `${prefix}get`;
        const gain =
          confidence * (isReadFirst ? WEIGHTS.readFirst : (this.#evidence.suitability[at] ?? 0));
        this.#kinship[at] = Math.max(this.#kinship[at] ?? 0, gain);
      }
    }
  }

  #unusedRelevance(): Float64Array {
    const sums = new Float64Array(this.#entries.length);
    for (const { scores, left } of this.#words) {
      scores.forEach((score, position) => {
        sums[position] =
          (sums[position] ?? 0) + score * left * (this.#evidence.suitability[position] ?? 0);
      });
    }
    return sums;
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
