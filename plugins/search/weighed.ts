// A request's words, each with how much it says for every capability.
import type { Match, Matcher } from './matcher.js';
import type { Profile } from './profile.js';
import { OWN, type Request } from './request.js';
import { isSharedVerb, QUALIFIERS } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

export interface Word extends Match {
  term: string;
  isName: boolean;
  /** Whether it says which thing is meant, as a shared verb and "my" do not. */
  isTopic: boolean;
}

export const meaningsOf = (words: Word[]): Set<string> =>
  new Set(words.flatMap(({ meanings }) => meanings));

/** From 0 to 1: how surely the word is some thing's name. */
export function signOfAName({ term, isName, isTopic, scores, isGuess }: Word): number {
  const isUnknown = isTopic && (isGuess || scores.size === 0) && !/^\d/.test(term);
  if (isName && isUnknown) return 1;
  return isName || isUnknown ? WEIGHTS.unknownWord : 0;
}

function weigh(term: string, request: Request, matcher: Matcher, profiles: Profile[]): Word {
  const { names, nouns, verbs, changes } = request;
  const isName = names.has(term);
  const isVerb = isSharedVerb(term) && !nouns.has(term);
  const isTopic = !isVerb && term !== OWN;
  const match = matcher.match(term, isName);
  const { scores, best, takers } = match;
  // In "close an issue" and "set its milestone", the word is an argument of a general write.
  for (const position of isTopic && !isName ? takers : []) {
    const { intents } = profiles[position] as Profile;
    const isSet = changes.has('update') && intents.includes('update');
    if (isSet || (verbs.has(term) && intents.some((intent) => changes.has(intent))))
      scores.set(position, Math.max(scores.get(position) ?? 0, best * WEIGHTS.argument));
  }
  const weight = isName ? WEIGHTS.name : isVerb ? WEIGHTS.verb : isTopic ? 1 : WEIGHTS.own;
  if (weight !== 1) for (const [position, score] of scores) scores.set(position, score * weight);
  return { ...match, term, isName, isTopic };
}

/** "My latest invoice" is no reason to show the current user, or the latest release. */
function tieQualifiers(words: Word[]): void {
  const qualifiers = words.filter(({ term }) => QUALIFIERS.includes(term));
  const things = words.filter(
    (word) => word.isTopic && !word.isName && word.scores.size > 0 && !qualifiers.includes(word),
  );
  for (const { scores } of things.length > 0 ? qualifiers : []) {
    for (const [position, score] of scores) {
      const fit = Math.max(...things.map((each) => (each.scores.get(position) ?? 0) / each.best));
      scores.set(position, score * Math.min(1, WEIGHTS.loose + fit * 2));
    }
  }
}

export function weighWords(request: Request, matcher: Matcher, profiles: Profile[]): Word[] {
  const compounds = request.compounds.filter((term) => matcher.isInATitle(term));
  const terms = new Set([...request.terms, ...compounds]);
  const words = [...terms].map((term) => weigh(term, request, matcher, profiles));
  tieQualifiers(words);
  return words;
}
