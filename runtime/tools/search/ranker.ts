// Finds the capabilities that together serve a request.
import type { SearchEntry } from '../../core/declarations.js';
import { Links } from './links.js';
import { Matcher } from './matcher.js';
import { Plan } from './plan.js';
import { type Request, readRequest } from './request.js';
import { type Intent, intentsOf } from './vocabulary.js';
import { WEIGHTS } from './weights.js';
import { termsOf } from './words.js';

const MAX_UNSAID = 4;

interface Profile {
  entry: SearchEntry;
  /** Empty for a verb of the API's own, such as merge. */
  intents: Intent[];
  action: string;
  /** Its id and its summary, as terms. */
  titles: string[];
  /** The words of its id, and those of its summary, that say which thing it is about. */
  subjects: string[][];
}

function profileOf(entry: SearchEntry): Profile {
  const [action = ''] = termsOf(entry.id.split('.')[2] ?? '');
  const reads = !entry.mutates || entry.findsByName || action === 'list' || action === 'search';
  const titles = [entry.id, entry.summary].map(termsOf);
  const subjects = titles.map((terms) =>
    [...new Set(terms)].filter((term) => intentsOf(term).length === 0),
  );
  const verbs = [action, ...termsOf(entry.summary).slice(0, 1)];
  const changes = action.startsWith('un')
    ? ['delete' as const]
    : verbs.flatMap(intentsOf).filter((intent) => intent !== 'read');
  return {
    entry,
    action,
    subjects,
    titles: titles.map((terms) => terms.join(' ')),
    intents: reads ? ['read'] : changes,
  };
}

/** Whether it does the sort of thing that the request asks for. */
function agreement(
  { intents, action }: Profile,
  { changes, onlyAsks }: Request,
  mentioned: Set<string>,
): number {
  if (intents.includes('read')) return onlyAsks ? 1 : WEIGHTS.read;
  if (onlyAsks) return WEIGHTS.unwanted;
  if (mentioned.has(action) || intents.some((intent) => changes.has(intent))) return 1;
  if (intents.includes('delete')) return WEIGHTS.unwanted;
  return intents.length > 0 && changes.size > 0
    ? WEIGHTS.otherChange
    : Math.sqrt(WEIGHTS.otherChange);
}

export class Ranker {
  readonly #entries: SearchEntry[];
  readonly #profiles: Profile[];
  readonly #matcher: Matcher;
  readonly #links: Links;

  constructor(entries: SearchEntry[]) {
    this.#entries = entries;
    this.#profiles = entries.map(profileOf);
    this.#matcher = new Matcher(entries);
    this.#links = new Links(entries);
  }

  rank(query: string, count: number): SearchEntry[] {
    const request = readRequest(query);
    const words = request.terms.map(({ term, isName }) => ({
      term,
      isName,
      ...this.#matcher.match(term, isName),
    }));
    if (words.every(({ isName, scores }) => !isName && scores.size === 0)) return [];
    const mentioned = new Set(words.flatMap(({ meanings }) => meanings));
    const signsOfAName = words.map(({ term, isName, scores, isGuess }) => {
      const isUnknown =
        (isGuess || scores.size === 0) && !/^\d/.test(term) && intentsOf(term).length === 0;
      return isName && isUnknown ? 1 : isName || isUnknown ? WEIGHTS.unknownWord : 0;
    });
    const plan = new Plan(this.#entries, this.#links, {
      mentioned,
      namesSomething: Math.max(0, ...signsOfAName),
      matches: words.map(({ term, isName, scores }) => {
        const weight = isName ? WEIGHTS.name : intentsOf(term).length > 0 ? WEIGHTS.verb : 1;
        return weight === 1
          ? scores
          : new Map([...scores].map(([position, score]) => [position, score * weight]));
      }),
      suitability: this.#profiles.map((profile) => {
        const counts = profile.subjects.map((subject) =>
          Math.min(MAX_UNSAID, subject.filter((term) => !mentioned.has(term)).length),
        );
        const unsaid = counts.reduce((sum, each) => sum + each) / counts.length;
        return (
          agreement(profile, request, mentioned) *
          WEIGHTS.unsaid ** unsaid *
          (profile.entry.deprecated ? WEIGHTS.deprecated : 1)
        );
      }),
    });
    for (const [position, { titles }] of this.#profiles.entries())
      if (plan.picked.size < count && titles.includes(request.whole)) plan.pick(position);
    while (plan.picked.size < count && plan.pickNext());
    return [...plan.picked].flatMap((position) => this.#entries[position] ?? []);
  }
}
