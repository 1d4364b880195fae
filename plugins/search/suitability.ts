// How well a capability suits a step of a request, apart from how well its text matches.
import type { SearchEntry } from '../../runtime/core/index.js';
import type { Step } from './request.js';
import { type Intent, isSharedVerb, listIntents } from './vocabulary.js';
import { WEIGHTS } from './weights.js';
import { toTerms } from './words.js';

const MAX_UNSAID = 4;

export interface Profile extends SearchEntry {
  action: string;
  /** Empty for a verb of the API's own, such as merge. */
  intents: Intent[];
  /** Its id and its summary, as terms. */
  titles: string[][];
}

export function makeProfile(entry: SearchEntry): Profile {
  const [action = ''] = toTerms(entry.id.slice(entry.id.lastIndexOf('.')));
  const titles = [toTerms(entry.id), toTerms(entry.summary)];
  const reads = !entry.mutates || entry.findsByName || action === 'list' || action === 'search';
  const verbs = action.startsWith('un') ? ['delet'] : [action, titles[1]?.[0] ?? ''];
  const changes = verbs.flatMap((verb) => listIntents(verb)).filter((intent) => intent !== 'read');
  return { ...entry, action, titles, intents: reads ? ['read'] : changes };
}

/** Whether it does the sort of thing that is asked for. */
function rateVerb({ intents, action }: Profile, step: Step, mentioned: Set<string>): number {
  const onlyAsks = step.intents.length > 0 && step.intents.every((intent) => intent === 'read');
  if (action === 'get' && onlyAsks && step.verb === 'list') return WEIGHTS.unsaid;
  if (intents.includes('read')) return onlyAsks ? 1 : WEIGHTS.other;
  // "Download" mostly asks for a read, but an API may have a write of that very name.
  if (onlyAsks && (step.verb !== action || isSharedVerb(action))) return WEIGHTS.unwanted;
  const isNamed = mentioned.has(action) && !isSharedVerb(action);
  if (isNamed || intents.some((intent) => step.intents.includes(intent))) return 1;
  if (intents.includes('delete')) return WEIGHTS.unwanted;
  return intents.length > 0 && step.intents.length > 0 ? WEIGHTS.other : Math.sqrt(WEIGHTS.other);
}

/** From 0 to 1. `mentioned` holds the whole request's terms, and those that stand in for them. */
export function rateSuitability(profile: Profile, step: Step, mentioned: Set<string>): number {
  const [fewer = 0, more = 0] = profile.titles
    .map((terms) => new Set(terms.filter((term) => !mentioned.has(term) && !isSharedVerb(term))))
    .map(({ size }) => Math.min(size, MAX_UNSAID))
    .sort();
  // A watch is the endless twin of a plain read.
  const streams = [profile.action, profile.titles[1]?.[0]].some(
    (verb = '') => /^(?:watch|stream)$/.test(verb) && !profile.mutates && !mentioned.has(verb),
  );
  const penalty = profile.deprecated || streams ? WEIGHTS.unwanted : 1;
  return rateVerb(profile, step, mentioned) * WEIGHTS.unsaid ** ((3 * fewer + more) / 4) * penalty;
}
