// How well each capability's text matches one word of a request.
import { distance } from 'fastest-levenshtein';
import type { SearchEntry } from '../../runtime/core/declarations.js';
import { Corpus, type Hit } from './corpus.js';
import { isSharedVerb, relatedTerms } from './vocabulary.js';
import { FIELD_WEIGHTS, WEIGHTS } from './weights.js';

/** By a capability's position among the entries. */
export type Scores = Map<number, number>;

export interface Match {
  scores: Scores;
  /** The highest of the scores. */
  best: number;
  /** The capabilities that have the term among their arguments. */
  takers: number[];
  /** The term, and those that stood in for it. */
  meanings: string[];
  /** No capability has the term, and these are the matches of similar spellings. */
  isGuess?: true;
}

interface Found {
  scores: Scores;
  takers: number[];
  inferred: string[];
}

const MIN_MISTYPED_TERM_LENGTH = 5;
const LETTERS_PER_SLIP = 4.5;
const MAX_SLIPS = 2;
const MAX_PROSE_MENTIONS = 3;

/** From 0 to 1: the weight of the best field in which a hit has the term. */
const prominenceOf = ({ fields: [best = 'returns'] }: Hit): number =>
  FIELD_WEIGHTS[best] / FIELD_WEIGHTS.summary;

/** A slip of the pen, or a word of the same root that stemming left apart. */
function isNear(term: string, other: string): boolean {
  const slips = Math.min(MAX_SLIPS, Math.round(term.length / LETTERS_PER_SLIP));
  if (
    other.length >= MIN_MISTYPED_TERM_LENGTH &&
    (other.startsWith(term) || term.startsWith(other))
  )
    return true;
  return Math.abs(term.length - other.length) <= slips && distance(term, other) <= slips;
}

export function highest(scores: Scores): number {
  let most = 0;
  scores.forEach((score) => {
    if (score > most) most = score;
  });
  return most;
}

export class Matcher {
  readonly #entries: SearchEntry[];
  readonly #corpus: Corpus;
  readonly #titleTerms: Set<string>;
  /** Holds only terms that the capabilities have, so callers cannot grow it. */
  readonly #known = new Map<string, Found>();

  /** `titleTerms` are those of the ids and summaries. */
  constructor(entries: SearchEntry[], titleTerms: Set<string>) {
    this.#titleTerms = titleTerms;
    this.#entries = entries;
    this.#corpus = new Corpus(entries);
  }

  isInATitle(term: string): boolean {
    return this.#titleTerms.has(term);
  }

  match(term: string, isName: boolean): Match {
    const own = this.#lookUp(term);
    const scores = new Map(own.scores);
    const related = isName ? [] : relatedTerms(term);
    const inferred = isName || related.length > 0 || isSharedVerb(term) ? [] : own.inferred;
    const matchOf = (meanings: string[]): Match => ({
      scores,
      best: highest(scores),
      takers: own.takers,
      meanings,
    });
    this.#add(scores, related, WEIGHTS.related);
    this.#add(scores, inferred, WEIGHTS.inferred);
    if (scores.size > 0 || isName || term.length < MIN_MISTYPED_TERM_LENGTH)
      return matchOf([term, ...related, ...inferred]);
    const near = [...this.#titleTerms].filter((other) => isNear(term, other));
    this.#add(scores, near, WEIGHTS.mistyped);
    return { ...matchOf(near), isGuess: true };
  }

  #add(scores: Scores, terms: string[], share: number): void {
    for (const term of terms) {
      for (const [position, score] of this.#lookUp(term).scores)
        scores.set(position, Math.max(score * share, scores.get(position) ?? 0));
    }
  }

  #lookUp(term: string): Found {
    const known = this.#known.get(term);
    if (known) return known;
    const hits = this.#corpus.find(term);
    const takers = [...hits.keys()].filter((position) =>
      hits.get(position)?.fields.includes('takes'),
    );
    const found = { scores: this.#scoresOf(hits), takers, inferred: this.#infer(hits) };
    if (hits.size > 0) this.#known.set(term, found);
    return found;
  }

  /**
   * A document is its own thesaurus: where only the prose of reads that return one kind of thing
   * has a word, the word may mean that thing.
   */
  #infer(hits: Map<number, Hit>): string[] {
    const isOnlyProse = ({ fields }: Hit): boolean => fields.join() === 'description';
    if (hits.size > MAX_PROSE_MENTIONS || ![...hits.values()].every(isOnlyProse)) return [];
    const mainKinds = [...hits.keys()].flatMap((position) =>
      Object.entries(this.#entries[position]?.yields ?? {}).filter(([, weight]) => weight === 1),
    );
    const kinds = [...new Set(mainKinds.map(([kind]) => kind.split(' ').at(-1) ?? kind))];
    return kinds.length === 1 ? kinds : [];
  }

  /**
   * BM25 weighs a term's rarity field by field, so a common word counts for much wherever it is
   * rare. Here the best hit is worth the term's rarity overall, and the others follow from it.
   */
  #scoresOf(hits: Map<number, Hit>): Scores {
    let best: Hit = { score: 0, fields: [] };
    let spread = 0;
    for (const hit of hits.values()) {
      spread += prominenceOf(hit);
      if (hit.score > best.score) best = hit;
    }
    const ceiling =
      Math.log(1 + (this.#entries.length + 1) / (spread + 1)) * Math.sqrt(prominenceOf(best));
    const scores: Scores = new Map();
    for (const [position, { score }] of hits)
      scores.set(position, ceiling * (score / best.score) ** WEIGHTS.spread);
    return scores;
  }
}
