import { closest, distance } from 'fastest-levenshtein';

const MAX_NAME_LENGTH = 200;

const splitName = (name: string): string[] => name.toLowerCase().split(/[-_.]/);

/** The known name nearest to a mistyped one, if any is near enough to be what was meant. */
export function nearestName(typed: string, known: Iterable<string>): string | undefined {
  const fold = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');
  const byFolded = new Map([...known].map((name) => [fold(name), name]));
  if (byFolded.size === 0 || typed.length > MAX_NAME_LENGTH) return undefined;
  const folded = fold(typed);
  const best = closest(folded, [...byFolded.keys()]);
  const name = byFolded.get(best) ?? '';
  // The words that two names share do not bring them closer: a.b.delete is no slip for a.b.create.
  const shared = splitName(name);
  const differing = splitName(typed).filter((word) => !shared.includes(word));
  return distance(folded, best) <= Math.max(2, (differing.join('') || folded).length / 2.5)
    ? name
    : undefined;
}

/** ` Did you mean "name"?`, ready to append to a sentence, or nothing. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const name = nearestName(typed, known);
  return name === undefined ? '' : ` Did you mean "${name}"?`;
}
