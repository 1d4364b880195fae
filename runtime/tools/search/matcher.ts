// How well each capability's text matches one word of a request.
import MiniSearch, { type SearchOptions, type SearchResult } from 'minisearch';
import type { SearchEntry } from '../../core/declarations.js';
import { intentsOf, relatedTerms } from './vocabulary.js';
import { FIELD_WEIGHTS, WEIGHTS } from './weights.js';
import { termsOf } from './words.js';

/** By a capability's position among the entries. */
export type Scores = Map<number, number>;

export interface Match {
  scores: Scores;
  /** The term, and those that stood in for it. */
  meanings: string[];
  /** No capability has the term, and these are the matches of similar spellings. */
  isGuess?: true;
}

const MIN_MISTYPED_TERM_LENGTH = 5;
const MAX_PROSE_MENTIONS = 3;

/** From 0 to 1: the weight of the best field in which a hit has the term. */
function prominenceOf({ match }: SearchResult): number {
  const fields = Object.values(match).flat() as (keyof typeof FIELD_WEIGHTS)[];
  return Math.max(...fields.map((field) => FIELD_WEIGHTS[field])) / FIELD_WEIGHTS.summary;
}

export class Matcher {
  readonly #entries: SearchEntry[];
  readonly #index: MiniSearch;
  /** Holds only terms of the index, so callers cannot grow it. */
  readonly #known = new Map<string, { scores: Scores; inferred: string[] }>();

  constructor(entries: SearchEntry[]) {
    this.#entries = entries;
    this.#index = new MiniSearch({
      idField: 'position',
      fields: Object.keys(FIELD_WEIGHTS),
      tokenize: termsOf,
      processTerm: (term) => term,
      searchOptions: { boost: FIELD_WEIGHTS, tokenize: (term) => [term] },
    });
    this.#index.addAll(entries.map((entry, position) => ({ ...entry, position })));
  }

  match(term: string, isName: boolean): Match {
    const own = this.#lookUp(term);
    const scores = new Map(own.scores);
    const related = relatedTerms(term);
    const inferred = isName || related.length > 0 || intentsOf(term).length > 0 ? [] : own.inferred;
    for (const other of [...related, ...inferred]) {
      const share = related.length > 0 ? WEIGHTS.related : WEIGHTS.inferred;
      for (const [position, score] of this.#lookUp(other).scores)
        scores.set(position, Math.max(score * share, scores.get(position) ?? 0));
    }
    if (scores.size > 0 || isName || term.length < MIN_MISTYPED_TERM_LENGTH)
      return { scores, meanings: [term, ...related, ...inferred] };
    const { hits, scores: near } = this.#search(
      term,
      { fuzzy: 0.22, maxFuzzy: 2 },
      WEIGHTS.mistyped,
    );
    return { scores: near, meanings: hits[0]?.terms ?? [], isGuess: true };
  }

  #lookUp(term: string): { scores: Scores; inferred: string[] } {
    const known = this.#known.get(term);
    if (known) return known;
    const { hits, scores } = this.#search(term, {}, 1);
    const found = { scores, inferred: this.#infer(hits) };
    if (hits.length > 0) this.#known.set(term, found);
    return found;
  }

  /** A document is its own thesaurus: where only the prose of reads that return one kind of thing has a word, the word may mean that thing. */
  #infer(hits: SearchResult[]): string[] {
    if (
      hits.length > MAX_PROSE_MENTIONS ||
      !hits.every(({ match }) => Object.values(match).join() === 'description')
    )
      return [];
    const mainKinds = hits.flatMap(({ id }) =>
      Object.entries(this.#entries[id]?.yields ?? {}).filter(([, weight]) => weight === 1),
    );
    const kinds = [...new Set(mainKinds.map(([kind]) => kind.split(' ').at(-1) ?? kind))];
    return kinds.length === 1 ? kinds : [];
  }

  /** The library weighs a term's rarity field by field, so a common word counts for much wherever it is rare. Here it is weighed once. */
  #search(
    term: string,
    options: SearchOptions,
    share: number,
  ): { hits: SearchResult[]; scores: Scores } {
    const hits = this.#index.search(term, options);
    const [best] = hits;
    if (!best) return { hits, scores: new Map() };
    const spread = hits.reduce((sum, hit) => sum + prominenceOf(hit), 0);
    const ceiling =
      share *
      Math.log(1 + (this.#entries.length + 1) / (spread + 1)) *
      Math.sqrt(prominenceOf(best));
    return {
      hits,
      scores: new Map(hits.map(({ id, score }) => [id, ceiling * (score / best.score) ** 0.7])),
    };
  }
}
