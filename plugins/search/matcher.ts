// How well each capability's text matches one word of a request.
import MiniSearch, { type SearchResult } from 'minisearch';
import type { SearchEntry } from '../../runtime/core/index.js';
import { listRelated } from './vocabulary.js';
import { FIELD_WEIGHTS, WEIGHTS } from './weights.js';
import { toTerms } from './words.js';

export interface Match {
  /** By a capability's position among the entries. */
  scores: number[];
  /** The capabilities that have the term among their arguments. */
  takers: number[];
  /** The term, and those that stood in for it. */
  meanings: string[];
}

const MIN_MISTYPED_LENGTH = 5;

/** From 0 to 1: the weight of the best field in which a hit has the term. */
const rateField = ({ match }: SearchResult): number =>
  Math.max(
    ...Object.values(match)
      .flat()
      .map((field) => FIELD_WEIGHTS[field as 'id']),
  ) / FIELD_WEIGHTS.summary;

export function createMatcher(entries: SearchEntry[]): (term: string, isName: boolean) => Match {
  const index = new MiniSearch({
    idField: 'position',
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: toTerms,
    searchOptions: { boost: FIELD_WEIGHTS, tokenize: (term) => [term] },
  });
  index.addAll(entries.map((entry, position) => ({ ...entry, position })));

  return (term, isName) => {
    const own = index.search(term);
    const others = (isName ? [] : listRelated(term)).map((other) => index.search(other));
    if (!isName && term.length >= MIN_MISTYPED_LENGTH && own.length + others.flat().length === 0)
      others.push(index.search(term, { fuzzy: 0.22, prefix: true, fields: ['summary', 'id'] }));
    const scores = entries.map(() => 0);
    for (const hits of [own, ...others].filter(({ length }) => length > 0)) {
      // BM25 weighs a term's rarity field by field, so a common word counts for much wherever it
      // is rare. Here the best hit is worth the term's rarity overall.
      const best = hits[0] as SearchResult;
      const uses = hits.reduce((sum, hit) => sum + rateField(hit), 1);
      const worth =
        Math.log(1 + (entries.length + 1) / uses) *
        Math.sqrt(rateField(best)) *
        (hits === own ? 1 : WEIGHTS.related);
      for (const { id, score } of hits)
        scores[id] = Math.max(scores[id] ?? 0, worth * (score / best.score) ** WEIGHTS.spread);
    }
    return {
      scores,
      takers: own.filter(({ match }) => match[term]?.includes('takes')).map(({ id }) => id),
      meanings: [term, ...others.flatMap((hits) => hits[0]?.terms ?? [])],
    };
  };
}
