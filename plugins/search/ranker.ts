// Finds the capabilities that together serve a request. It needs only the entries, so it also runs
// in a browser.
import type { SearchEntry } from '../../runtime/core/index.js';
import { createMatcher, type Match } from './matcher.js';
import { multiply, pickResults } from './plan.js';
import { readSteps, type Step, type Word } from './request.js';
import { makeProfile, type Profile, rateSuitability } from './suitability.js';
import { WEIGHTS } from './weights.js';
import { toTerms } from './words.js';

export interface Ranking {
  found: SearchEntry[];
  /** No capability has any word that says what the request is about. */
  isMiss: boolean;
}

export class Ranker {
  readonly #profiles: Profile[];
  readonly #match: ReturnType<typeof createMatcher>;

  constructor(entries: SearchEntry[]) {
    this.#profiles = entries.map(makeProfile);
    this.#match = createMatcher(entries);
  }

  rank(query: string, count: number): Ranking {
    const profiles = this.#profiles;
    const matched = readSteps(query).map((step) => ({
      ...step,
      words: [...step.words, ...this.#listCompounds(step)].map((word) => this.#weigh(word, step)),
    }));
    const words = matched.flatMap((step) => step.words);
    const topics = words.filter(({ isTopic }) => isTopic);
    const unknown = topics.filter(({ scores }) => !scores.some(Boolean));
    const isNamed = unknown.some(({ isName }) => isName);
    if (!isNamed && unknown.length === words.length) return { found: [], isMiss: true };

    const mentioned = new Set(words.flatMap(({ meanings }) => meanings));
    const steps = matched.map((step) => {
      const suitability = profiles.map((profile) => rateSuitability(profile, step, mentioned));
      return { suitability, words: step.words.map(({ scores }) => multiply(scores, suitability)) };
    });
    const whole = toTerms(query).join() || undefined;
    const exact = profiles.flatMap(({ titles }, at) =>
      titles.some((title) => title.join() === whole) ? at : [],
    );
    const found = pickResults(profiles, { steps, mentioned, isNamed, exact }, count);
    const isOffTopic = !isNamed && unknown.length > 0 && unknown.length === topics.length;
    return { found, isMiss: found.length === 0 || isOffTopic };
  }

  /** "Work order" may be written as one word. */
  #listCompounds({ words }: Step): Word[] {
    return words
      .slice(1)
      .flatMap(({ term }, index) => toTerms(words[index]?.term + term))
      .filter((term) =>
        this.#profiles.some(({ titles }) => titles.some((all) => all.includes(term))),
      )
      .map((term) => ({ term, isName: false, isTopic: true }));
  }

  #weigh(word: Word, { verb, intents }: Step): Word & Match {
    const { term, isName, isTopic } = word;
    const match = { ...word, ...this.#match(term, isName) };
    const { scores, takers } = match;
    // "My invoices" is no reason to show the current user.
    const weight = term === 'my' ? WEIGHTS.minor ** 2 : WEIGHTS.minor;
    if (isName || !isTopic) return { ...match, scores: scores.map((score) => score * weight) };
    // In "close an issue" and "set its milestone", the word is an argument of a general write.
    const asArgument = Math.max(...scores) * WEIGHTS.argument;
    const changes = intents.filter(
      (each) => each === 'update' || (each !== 'read' && verb === term),
    );
    for (const at of takers)
      if (this.#profiles[at]?.intents.some((each) => changes.includes(each)))
        scores[at] = Math.max(scores[at] ?? 0, asArgument);
    return match;
  }
}
