// Finds the capabilities that together serve a request.
import type { SearchEntry } from '../../core/declarations.js';
import { Links } from './links.js';
import { type Match, Matcher, type Scores } from './matcher.js';
import { Plan } from './plan.js';
import { type Profile, profilesOf, suitability } from './profile.js';
import { type Ask, OWN, type Request, readRequest } from './request.js';
import { intentsOf, PEOPLE, QUALIFIERS } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

interface Word extends Match {
  term: string;
  isName: boolean;
  /** Whether it says which thing is meant, as a shared verb and "my" do not. */
  isTopic: boolean;
}

const isUnknown = ({ term, isTopic, scores, isGuess }: Word): boolean =>
  isTopic && (isGuess || scores.size === 0) && !/^\d/.test(term);

/** From 0 to 1: how surely the word is some thing's name. */
function signOfAName(word: Word): number {
  if (word.isName && isUnknown(word)) return 1;
  return word.isName || isUnknown(word) ? WEIGHTS.unknownWord : 0;
}

const meaningsOf = (words: Word[]): Set<string> =>
  new Set(words.flatMap(({ meanings }) => meanings));

/** "My latest invoice" is no reason to show the current user, or the latest release. */
function tieQualifiers(words: Word[]): void {
  const things = words.filter(
    ({ term, isTopic, isName, scores }) =>
      isTopic && !isName && scores.size > 0 && !QUALIFIERS.includes(term),
  );
  for (const { term, scores } of things.length > 0 ? words : []) {
    if (!QUALIFIERS.includes(term)) continue;
    for (const [position, score] of scores) {
      const fit = Math.max(...things.map((each) => (each.scores.get(position) ?? 0) / each.best));
      scores.set(position, score * Math.min(1, WEIGHTS.loose + fit * 2));
    }
  }
}

const givesPeople = ({ entry: { yields = {} } }: Profile): boolean =>
  PEOPLE.some((kind) => yields[kind] === 1);

export class Ranker {
  readonly #entries: SearchEntry[];
  readonly #profiles: Profile[];
  readonly #titleTerms: Set<string>;
  readonly #matcher: Matcher;
  readonly #links: Links;

  constructor(entries: SearchEntry[]) {
    this.#entries = entries;
    ({ profiles: this.#profiles, titleTerms: this.#titleTerms } = profilesOf(entries));
    this.#matcher = new Matcher(entries, this.#titleTerms);
    this.#links = new Links(entries);
  }

  /** `isMiss`: no capability has any word that says what the request is about. */
  rank(query: string, count: number): { found: SearchEntry[]; isMiss: boolean } {
    const request = readRequest(query);
    const words = [...request.terms].map((term) => this.#wordOf(term, request));
    if (words.every(({ isName, scores }) => !isName && scores.size === 0))
      return { found: [], isMiss: true };
    for (const term of new Set(request.compounds)) {
      if (!request.terms.has(term) && this.#titleTerms.has(term))
        words.push(this.#wordOf(term, request));
    }
    tieQualifiers(words);
    const mentioned = meaningsOf(words);
    if (request.asksWho) for (const kind of PEOPLE) mentioned.add(kind);
    const plan = new Plan(this.#entries, this.#links, {
      mentioned,
      namesSomething: Math.max(0, ...words.map(signOfAName)),
      matches: words.map(({ scores }) => scores),
      suitability: this.#profiles.map(
        (profile) =>
          suitability(profile, request, mentioned) *
          (request.asksWho && givesPeople(profile) ? WEIGHTS.who : 1),
      ),
      steps: request.steps.length > 1 ? this.#stepsOf(request, words) : [],
    });
    for (const [position, { titles }] of this.#profiles.entries()) {
      if (plan.picked.size < count && titles.some((terms) => terms.join(' ') === request.whole))
        plan.pick(position);
    }
    while (plan.picked.size < count && plan.pickNext());
    const found = [...plan.picked].flatMap((position) => this.#entries[position] ?? []);
    const topics = words.filter(({ isTopic }) => isTopic);
    const isOffTopic = topics.length > 0 && topics.every(({ scores }) => scores.size === 0);
    return { found, isMiss: found.length === 0 || isOffTopic };
  }

  #wordOf(term: string, { names, verbs, changes }: Request): Word {
    const isName = names.has(term);
    const isVerb = intentsOf(term).length > 0;
    const match = this.#matcher.match(term, isName);
    const { scores, best, takers } = match;
    // In "close an issue" and "set its milestone", the word is an argument of a general write.
    for (const position of isName || isVerb || term === OWN ? [] : takers) {
      const { intents } = this.#profiles[position] as Profile;
      const isSet = changes.has('update') && intents.includes('update');
      if (isSet || (verbs.has(term) && intents.some((intent) => changes.has(intent))))
        scores.set(position, Math.max(scores.get(position) ?? 0, best * WEIGHTS.argument));
    }
    const weight = isName ? WEIGHTS.name : isVerb ? WEIGHTS.verb : term === OWN ? WEIGHTS.own : 1;
    if (weight !== 1) for (const [position, score] of scores) scores.set(position, score * weight);
    return { ...match, term, isName, isTopic: !isVerb && term !== OWN };
  }

  /** How well each capability serves each step. The other steps' things stand in for "it". */
  #stepsOf({ steps, verbs }: Request, words: Word[]): Scores[] {
    let previous: Ask | undefined;
    return steps.flatMap((step) => {
      const own = words.filter(({ term }) => step.terms.has(term));
      // In "list rates and currencies", the second step goes by the verb of the first.
      const ask =
        previous && !step.onlyAsks && step.changes.size === 0 && !this.#acts(own[0])
          ? previous
          : step;
      previous = ask;
      if (own.every(({ isName, scores }) => isName || scores.size === 0)) return [];
      const context = words.filter(
        (word) =>
          word.isTopic && !own.includes(word) && !(verbs.has(word.term) && this.#acts(word)),
      );
      const mentioned = meaningsOf([...own, ...context]);
      const sums: Scores = new Map();
      for (const { scores } of own)
        for (const [position, score] of scores)
          sums.set(position, score + (sums.get(position) ?? 0));
      const share = own.some((word) => word.isTopic && !this.#acts(word))
        ? WEIGHTS.context
        : WEIGHTS.it;
      for (const [position, sum] of sums) {
        const around = context.reduce((all, { scores }) => all + (scores.get(position) ?? 0), 0);
        const profile = this.#profiles[position] as Profile;
        sums.set(position, (sum + share * around) * suitability(profile, ask, mentioned));
      }
      return [sums];
    });
  }

  /** Whether the word is the verb of some capability. */
  #acts(word?: Word): boolean {
    return this.#profiles.some(({ action }) => action === word?.term);
  }
}
