// How well a capability suits a request, apart from how well its text matches.
import type { SearchEntry } from '../../runtime/core/declarations.js';
import type { Ask } from './request.js';
import { type Intent, intentsOf, isSharedVerb } from './vocabulary.js';
import { WEIGHTS } from './weights.js';
import { termsOf } from './words.js';

const MAX_UNSAID = 4;
const MIN_COMMON_USES = 40;
/** A capability with one of these in its id is the endless twin of a plain read. */
const STREAMING = termsOf('watch stream');

export interface Profile {
  entry: SearchEntry;
  /** Empty for a verb of the API's own, such as merge. */
  intents: Intent[];
  action: string;
  /** Its id and its summary, as terms. */
  titles: string[][];
  /** The words of its id, and those of its summary, that say which thing it is about. */
  subjects: string[][];
  /** The words that much of the API is about. */
  common?: Set<string>;
}

const isSubject = (term: string, index: number, terms: string[]): boolean =>
  terms.indexOf(term) === index && !isSharedVerb(term);

function profileOf(entry: SearchEntry): Profile {
  const [action = ''] = termsOf(entry.id.slice(entry.id.lastIndexOf('.')));
  const reads = !entry.mutates || entry.findsByName || action === 'list' || action === 'search';
  const titles = [termsOf(entry.id), termsOf(entry.summary)];
  const changes = (): Intent[] =>
    action.startsWith('un')
      ? ['delete']
      : [action, titles[1]?.[0] ?? ''].flatMap(intentsOf).filter((intent) => intent !== 'read');
  const subjects = titles.map((terms) => terms.filter(isSubject));
  return { entry, action, titles, subjects, intents: reads ? ['read'] : changes() };
}

/** Also gives every term that their ids and summaries have. */
export function profilesOf(entries: SearchEntry[]): {
  profiles: Profile[];
  titleTerms: Set<string>;
} {
  const profiles = entries.map(profileOf);
  const uses = new Map<string, number>();
  for (const { subjects } of profiles)
    for (const term of new Set(subjects[0]?.concat(subjects[1] ?? [])))
      uses.set(term, (uses.get(term) ?? 0) + 1);
  // On a code host nearly everything is about a repository, which goes without saying.
  const most = Math.max(MIN_COMMON_USES, entries.length * WEIGHTS.commonShare);
  const common = new Set([...uses.keys()].filter((term) => (uses.get(term) ?? 0) > most));
  for (const profile of profiles) profile.common = common;
  return { profiles, titleTerms: new Set(uses.keys()) };
}

/** Whether it does the sort of thing that is asked for. */
function agreement({ intents, action, titles }: Profile, ask: Ask, mentioned: Set<string>): number {
  const { verbs, changes, onlyAsks } = ask;
  const getsOne = action === 'get' && titles[1]?.[0] !== 'list';
  if (getsOne && verbs.size === 1 && verbs.has('list') && onlyAsks) return WEIGHTS.single;
  if (intents.includes('read')) return onlyAsks ? 1 : WEIGHTS.read;
  // "Download" mostly asks for a read, but an API may have a write of that very name.
  const isAskedByName = verbs.has(action) && !isSharedVerb(action);
  if (onlyAsks && !isAskedByName) return WEIGHTS.unwanted;
  if (mentioned.has(action) || intents.some((intent) => changes.has(intent))) return 1;
  if (intents.includes('delete')) return WEIGHTS.unwanted;
  return intents.length > 0 && changes.size > 0
    ? WEIGHTS.otherChange
    : Math.sqrt(WEIGHTS.otherChange);
}

/** From 0 to 1: low for a deprecated capability, and for a streaming one that nobody asked for. */
export function standing({ entry, action, titles }: Profile, mentioned: Set<string>): number {
  const streams = STREAMING.includes(action) || (!entry.mutates && titles[1]?.[0] === 'watch');
  const isUnasked = streams && !STREAMING.some((term) => mentioned.has(term));
  return (entry.deprecated ? WEIGHTS.deprecated : 1) * (isUnasked ? WEIGHTS.deprecated : 1);
}

/** From 0 to 1. */
export function suitability(profile: Profile, ask: Ask, mentioned: Set<string>): number {
  const [byId = 0, bySummary = 0] = profile.subjects.map((subject) => {
    let count = 0;
    for (const term of subject)
      if (!mentioned.has(term)) count += profile.common?.has(term) ? WEIGHTS.common : 1;
    return Math.min(MAX_UNSAID, count);
  });
  const unsaid =
    Math.min(byId, bySummary) * WEIGHTS.closer + Math.max(byId, bySummary) * (1 - WEIGHTS.closer);
  return (
    agreement(profile, ask, mentioned) * WEIGHTS.unsaid ** unsaid * standing(profile, mentioned)
  );
}
