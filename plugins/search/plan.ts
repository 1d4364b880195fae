// Picks results one at a time. A request wants its words matched and its steps served, and each
// pick wants the look-ups that it depends on. The next pick is what does most for the wants left.
import type { Profile } from './suitability.js';
import { listSynonyms } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

interface Want {
  urgency: number;
  /** From 0 to 1, by capability. */
  appeal: number[];
  /** How much of it the best capability meets. */
  share: number;
}

/** One request, weighed against every capability. */
export interface Evidence {
  /** How well each capability suits a step, and how well it then serves each of the step's words. */
  steps: { suitability: number[]; words: number[][] }[];
  mentioned: Set<string>;
  /** The request calls some thing by a name that the API's own text does not have. */
  isNamed: boolean;
  /** The capabilities whose id or summary is the request. They are picked first. */
  exact: number[];
}

export const multiply = (first: number[], ...others: number[][]): number[] =>
  first.map((rating, at) => others.reduce((product, other) => product * (other[at] ?? 0), rating));

/** From 0 to 1: how good a source of an identifier of these kinds `source` is for `taker`. */
function rateSource(source: Profile, kinds: string[], taker: Profile): number {
  const { id, needs = [], yields = {} } = source;
  // Making a thing is no way to look one up, nor is what needs this very identifier.
  const usable = kinds.filter((kind) => yields[kind] && !needs.flat().includes(kind));
  if (usable.length === 0 || id.endsWith('.create')) return 0;
  const held = taker.needs?.flat() ?? [];
  const further = needs.filter((each) => !each.some((kind) => held.includes(kind))).length;
  const penalty = source.deprecated || source.action === 'watch' ? WEIGHTS.unwanted : 1;
  return (
    Math.max(...usable.map((kind) => yields[kind] ?? 0)) * WEIGHTS.further ** further * penalty
  );
}

/** From 0 to 1: how much more a capability tells of one thing of a kind. */
function rateDetail({ mutates, needs = [], yields, action }: Profile, kind: string): number {
  if (mutates || needs.length !== 1 || !needs[0]?.includes(kind)) return 0;
  return yields?.[kind] === 1 && action === 'get' ? 1 : WEIGHTS.minor;
}

export function pickResults(profiles: Profile[], evidence: Evidence, count: number): Profile[] {
  const { steps, mentioned, isNamed, exact } = evidence;
  const suitability = profiles.map((_, at) =>
    Math.max(...steps.map((step) => step.suitability[at] ?? 0)),
  );
  const wants = new Map<unknown, Want>();
  const picked: number[] = [];
  const want = (key: unknown, urgency: number, share: number, ratings: number[]): void => {
    const most = Math.max(...ratings) || 1;
    if (urgency > (wants.get(key)?.urgency ?? 0))
      wants.set(key, { urgency, share, appeal: ratings.map((rating) => rating / most) });
  };
  const addUp = (): number[] => {
    const values = profiles.map(() => 0);
    for (const { urgency, appeal, share } of wants.values()) {
      const left = picked.reduce((rest, at) => rest * (1 - share * (appeal[at] ?? 0)), urgency);
      for (const [at, rating] of appeal.entries()) values[at] = (values[at] ?? 0) + left * rating;
    }
    return values;
  };

  for (const scores of steps.flatMap(({ words }) => words))
    want(scores, Math.max(...scores), WEIGHTS.used, scores);
  const relevance = addUp();
  const top = Math.max(...relevance) || 1;
  // Each step counts as much as the best match, so that the second is not drowned by the first.
  for (const { words } of steps.length > 1 ? steps : []) {
    const scores = profiles.map((_, at) => words.reduce((sum, word) => sum + (word[at] ?? 0), 0));
    want(words, top, WEIGHTS.met, multiply(scores, scores, scores));
  }
  const finders = profiles.map(({ findsByName }) => Number(isNamed && Boolean(findsByName)));
  const asLookUp = relevance.map(
    (value, at) =>
      value / top +
      WEIGHTS.plain * (suitability[at] ?? 0) ** 2 +
      WEIGHTS.finder * (finders[at] ?? 0),
  );
  want('by name', top * WEIGHTS.byName, WEIGHTS.met, multiply(finders, asLookUp));

  const wantLookUps = (taker: Profile, urgency: number): void => {
    const { needs = [], mayNeed = [] } = taker;
    for (const named of [...needs, ...mayNeed]) {
      const kinds = named.flatMap(listSynonyms);
      const isMentioned = kinds.some((kind) => mentioned.has(kind));
      if (mayNeed.includes(named) && !isMentioned) continue;
      const need = urgency * WEIGHTS.lookUp * (isMentioned || isNamed ? 1 : WEIGHTS.unasked);
      const sources = profiles.map((source) => rateSource(source, kinds, taker));
      want(kinds.join(), need, WEIGHTS.met, multiply(sources, asLookUp));
      // However the words fall, the plainest way to look the thing up stays in the running.
      const plainness = multiply(sources, sources, suitability).map((rating) => rating ** 3);
      want(`plainest ${kinds}`, need * WEIGHTS.plainest, 1, plainness);
    }
  };
  const wantSequels = ({ id, action, yields = {} }: Profile, urgency: number): void => {
    // A thing is read before it is changed.
    const read = id.replace(/\w+$/, 'get');
    const isRead = profiles.map((other) => Number(other.id === read));
    if (action === 'updat') want(read, 2 * urgency, 1, isRead);
    for (const kind of Object.keys(yields).filter((each) => yields[each] === 1)) {
      const details = profiles.map((other) => rateDetail(other, kind));
      want(`more on ${kind}`, urgency, 0, details);
    }
  };

  while (picked.length < count) {
    const values = addUp().map((value, at) => (picked.includes(at) ? 0 : value));
    const best = exact[picked.length] ?? values.indexOf(Math.max(...values));
    if (!values[best] && !exact.includes(best)) break;
    picked.push(best);
    const urgency = ((relevance[best] ?? 0) + Math.min(values[best] ?? 0, top)) / 2;
    wantLookUps(profiles[best] as Profile, urgency);
    wantSequels(profiles[best] as Profile, urgency * WEIGHTS.follow);
  }
  return picked.map((at) => profiles[at] as Profile);
}
