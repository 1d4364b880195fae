// Finds the capabilities that together serve a request.
import type { SearchEntry } from '../../runtime/core/declarations.js';
import { Links } from './links.js';
import { Matcher } from './matcher.js';
import { Plan } from './plan.js';
import { type Profile, profilesOf, suitability } from './profile.js';
import { readRequest } from './request.js';
import { fitToSteps, scoreSteps } from './steps.js';
import { PEOPLE } from './vocabulary.js';
import { meaningsOf, signOfAName, weighWords } from './weighed.js';
import { WEIGHTS } from './weights.js';

export interface Ranking {
  found: SearchEntry[];
  /** No capability has any word that says what the request is about. */
  isMiss: boolean;
}

const givesPeople = ({ entry: { yields = {} } }: Profile): boolean =>
  PEOPLE.some((kind) => yields[kind] === 1);

const areSame = (one: string[], other: string[]): boolean =>
  one.length === other.length && one.every((term, index) => term === other[index]);

export class Ranker {
  readonly #entries: SearchEntry[];
  readonly #profiles: Profile[];
  readonly #matcher: Matcher;
  readonly #links: Links;

  constructor(entries: SearchEntry[]) {
    const { profiles, titleTerms } = profilesOf(entries);
    this.#entries = entries;
    this.#profiles = profiles;
    this.#matcher = new Matcher(entries, titleTerms);
    this.#links = new Links(entries);
  }

  rank(query: string, count: number): Ranking {
    const profiles = this.#profiles;
    const request = readRequest(query);
    const words = weighWords(request, this.#matcher, profiles);
    const unmatched = words.filter(({ isName, scores }) => !isName && scores.size === 0);
    if (unmatched.length === words.length) return { found: [], isMiss: true };
    const mentioned = meaningsOf(words);
    if (request.asksWho) for (const kind of PEOPLE) mentioned.add(kind);
    const steps = scoreSteps(request, words, profiles);
    const plan = new Plan(this.#entries, this.#links, {
      mentioned,
      namesSomething: Math.max(0, ...words.map(signOfAName)),
      matches: words.map(({ scores }) => scores),
      suitability: profiles.map(
        (profile, position) =>
          (profile.entry.mutates ? fitToSteps(steps, position) : 1) *
          suitability(profile, request, mentioned) *
          (request.asksWho && givesPeople(profile) ? WEIGHTS.who : 1),
      ),
      steps,
    });
    profiles.forEach(({ titles }, position) => {
      if (plan.picked.size < count && titles.some((title) => areSame(title, request.whole)))
        plan.pick(position);
    });
    while (plan.picked.size < count && plan.pickNext());
    const found = [...plan.picked].flatMap((position) => this.#entries[position] ?? []);
    const topics = words.filter(({ isTopic }) => isTopic);
    const isOffTopic = topics.length > 0 && topics.every((word) => unmatched.includes(word));
    return { found, isMiss: found.length === 0 || isOffTopic };
  }
}
