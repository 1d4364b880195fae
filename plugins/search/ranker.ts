// Finds the capabilities that together serve a request. It needs only the entries, so it also runs
// in a browser.
import type { SearchEntry } from '../../runtime/core/index.js';
import { createMatcher, type Match } from './matcher.js';
import { normalise, pickResults } from './plan.js';
import { type Ask, type Request, readRequest } from './request.js';
import { makeProfile, type Profile, rateSuitability } from './suitability.js';
import { isSharedVerb } from './vocabulary.js';
import { WEIGHTS } from './weights.js';
import { toTerms } from './words.js';

export interface Ranking {
  found: SearchEntry[];
  /** No capability has any word that says what the request is about. */
  isMiss: boolean;
}

interface Word extends Omit<Match, 'takers'> {
  term: string;
  /** Whether it says which thing is meant, as a shared verb and "my" do not. */
  isTopic: boolean;
}

const addUp = (words: Word[], at: number): number =>
  words.reduce((sum, { scores }) => sum + (scores[at] ?? 0), 0);

export class Ranker {
  readonly #profiles: Profile[];
  readonly #match: ReturnType<typeof createMatcher>;
  readonly #titleTerms: Set<string>;

  constructor(entries: SearchEntry[]) {
    this.#profiles = entries.map(makeProfile);
    this.#match = createMatcher(entries);
    this.#titleTerms = new Set(this.#profiles.flatMap(({ titles }) => titles.flat()));
  }

  rank(query: string, count: number): Ranking {
    const profiles = this.#profiles;
    const request = readRequest(query);
    const { terms, names } = request;
    // "Work order" may be written as one word.
    const compounds = terms
      .slice(1)
      .flatMap((term, index) => toTerms(terms[index] + term))
      .filter((term) => this.#titleTerms.has(term));
    const words = [...terms, ...compounds].map((term) => this.#weigh(term, request));
    const mentioned = new Set(words.flatMap(({ meanings }) => meanings));
    const topics = words.filter(({ isTopic }) => isTopic);
    const unknown = topics.filter(({ scores }) => !scores.some(Boolean));
    // "My invoices" is no reason to show the current user.
    for (const own of unknown.length < topics.length
      ? words.filter(({ term }) => term === 'my')
      : [])
      own.scores = own.scores.map((score, at) =>
        addUp(topics, at) ? score : score * WEIGHTS.minor,
      );
    const steps =
      request.steps.length > 1
        ? request.steps.map((step, index) => this.#scoreStep(step, request.steps[index - 1], words))
        : [];
    const suitability = profiles.map((profile, at) => {
      // A write that has the verb of one step and the thing of another suits neither.
      const fit = Math.max(WEIGHTS.other, ...steps.map((scores) => scores[at] ?? 0));
      return rateSuitability(profile, request, mentioned) * (profile.mutates && steps[0] ? fit : 1);
    });
    const isNamed = unknown.some(({ term }) => names.includes(term));
    if (!isNamed && unknown.length === words.length) return { found: [], isMiss: true };
    const naming = isNamed ? 1 : Number(unknown.length + names.length > 0) * WEIGHTS.unasked;
    const whole = toTerms(query).join() || undefined;
    const exact = profiles.flatMap(({ titles }, at) =>
      titles.some((title) => title.join() === whole) ? at : [],
    );
    const evidence = {
      words: words.map(({ scores }) => scores),
      steps,
      suitability,
      mentioned,
      naming,
    };
    const found = pickResults(profiles, evidence, exact, count).map(
      (at) => profiles[at] as Profile,
    );
    const isOffTopic = !isNamed && unknown.length > 0 && unknown.length === topics.length;
    return { found, isMiss: found.length === 0 || isOffTopic };
  }

  #weigh(term: string, { names, nouns, verbs, intents }: Request): Word {
    const isName = names.includes(term);
    const isTopic = term !== 'my' && (!isSharedVerb(term) || nouns.includes(term));
    const { scores, takers, meanings } = this.#match(term, isName);
    if (isName || !isTopic)
      return { term, isTopic, meanings, scores: scores.map((score) => score * WEIGHTS.minor) };
    // In "close an issue" and "set its milestone", the word is an argument of a general write.
    const asArgument = Math.max(...scores) * WEIGHTS.argument;
    const changes = intents.filter(
      (each) => each === 'update' || (each !== 'read' && verbs.includes(term)),
    );
    for (const at of takers)
      if (this.#profiles[at]?.intents.some((each) => changes.includes(each)))
        scores[at] = Math.max(scores[at] ?? 0, asArgument);
    return { term, isTopic, meanings, scores };
  }

  /** Weighs a step by itself, so that the second is not drowned by the first. */
  #scoreStep(step: Ask, before: Ask | undefined, words: Word[]): number[] {
    // In "list rates and currencies", the second step goes by the verb of the first.
    const ask = step.intents.length > 0 ? step : (before ?? step);
    const own = words.filter(({ term }) => step.terms.includes(term));
    // The other steps' things stand in for "it".
    const context = words.filter((word) => word.isTopic && !own.includes(word));
    const mentioned = new Set([...own, ...context].flatMap(({ meanings }) => meanings));
    const score = (profile: Profile, at: number): number =>
      addUp(own, at) &&
      (addUp(own, at) + WEIGHTS.context * addUp(context, at)) *
        rateSuitability(profile, ask, mentioned);
    return normalise(this.#profiles.map(score));
  }
}
