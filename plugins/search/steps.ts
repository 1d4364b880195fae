// Weighs each step of a request by itself, so that the second is not drowned by the first.
import { highest, type Scores } from './matcher.js';
import { type Profile, suitability } from './profile.js';
import type { Ask, Request } from './request.js';
import { meaningsOf, type Word } from './weighed.js';
import { WEIGHTS } from './weights.js';

/** For each step, from 0 to 1, how well each capability serves it. A lone step gives none. */
export function scoreSteps(
  { steps, verbs }: Request,
  words: Word[],
  profiles: Profile[],
): Scores[] {
  if (steps.length < 2) return [];
  const actions = new Set(profiles.map(({ action }) => action));
  let ask: Ask | undefined;
  return steps.flatMap((step) => {
    const own = words.filter(({ term }) => step.terms.has(term));
    // In "list rates and currencies", the second step goes by the verb of the first.
    const hasVerb = step.onlyAsks || step.changes.size > 0 || actions.has([...step.terms][0] ?? '');
    if (hasVerb || !ask) ask = step;
    if (own.every(({ isName, scores }) => isName || scores.size === 0)) return [];
    // The other steps' things stand in for "it".
    const context = words.filter(
      ({ term, isTopic }) =>
        isTopic && !step.terms.has(term) && !(verbs.has(term) && actions.has(term)),
    );
    const namesItsThing = own.some(({ term, isTopic }) => isTopic && !actions.has(term));
    const share = namesItsThing ? WEIGHTS.context : WEIGHTS.it;
    const mentioned = meaningsOf([...own, ...context]);
    const sumOf = (some: Word[], position: number): number =>
      some.reduce((sum, { scores }) => sum + (scores.get(position) ?? 0), 0);
    const scores: Scores = new Map();
    for (const [position, profile] of profiles.entries()) {
      const matched = sumOf(own, position);
      if (matched === 0) continue;
      const value = matched + share * sumOf(context, position);
      scores.set(position, value * suitability(profile, ask, mentioned));
    }
    const most = highest(scores);
    for (const [position, score] of scores) scores.set(position, score / most);
    return [scores];
  });
}

/** From 0 to 1: low for a write that has the verb of one step and the thing of another. */
export function fitToSteps(steps: Scores[], position: number): number {
  if (steps.length === 0) return 1;
  return Math.max(WEIGHTS.crossed, ...steps.map((scores) => scores.get(position) ?? 0));
}
