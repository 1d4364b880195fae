// What is wrong with a value, and how it is told to the caller.
import { didYouMean } from '../suggestion.js';
import { joinSome } from '../text.js';

export interface Fault {
  /** From the value that was checked down to the part at fault. */
  path: (string | number)[];
  /** The rest of a sentence that starts with the path. */
  message: string;
  /** The types that were wanted, if the value has none of them. */
  types?: string[];
  /** The values that were wanted, if it is none of them. */
  choices?: unknown[];
  /** The valid keys, if the last step of the path is not among them. */
  keys?: string[];
}

/** A check stops here, so that a million wrong items cost no more than a few. */
export const MAX_FAULTS = 50;
const MAX_CHOICES = 30;
const MAX_LISTED_KEYS = 60;
const MAX_KEY_LENGTH = 200;

/** For a value that is none of the `choices`, and has none of the `types`. */
export function createMismatch(types?: string[], choices?: unknown[]): Fault {
  const shown = (choices ?? []).map((choice) => JSON.stringify(choice));
  const listed = shown.length > 1 ? [`one of ${joinSome(shown, MAX_CHOICES)}`] : shown;
  const wanted = [...listed, ...(types ?? [])];
  // "Or null" is left out: nobody who gave a value meant null.
  const named = wanted.filter((each) => each !== 'null' || wanted.length === 1);
  const message =
    named.length > 0 ? `must be ${named.join(choices ? ', or ' : ' or ')}` : 'is not allowed';
  return { path: [], message, types, choices };
}

const isAt = (depth: number, faults: Fault[], kind: 'types' | 'choices'): boolean =>
  faults.some((fault) => fault.path.length === depth && fault[kind]);

/** One fault for alternatives that each want something else at the same place. */
function mergeWishes(alternatives: Fault[][], depth: number): Fault[] | undefined {
  const wishes = alternatives.map((faults) =>
    faults.find(({ path, choices, types }) => path.length === depth && (choices ?? types)),
  );
  const path = wishes[0]?.path ?? [];
  if (!wishes.every((wish) => wish && wish.path[0] === path[0])) return undefined;
  const types = [...new Set(wishes.flatMap((wish) => wish?.types ?? []))];
  const choices = [...new Set(wishes.flatMap((wish) => wish?.choices ?? []))];
  return [{ ...createMismatch(types, choices.length > 0 ? choices : undefined), path }];
}

/** The faults of a value that fits no alternative: those of the one that it was meant to fit. */
export function unionFaults(alternatives: Fault[][]): Fault[] {
  const ofItsType = alternatives.filter(
    (faults) => !isAt(0, faults, 'types') && !isAt(0, faults, 'choices'),
  );
  if (ofItsType.length === 0) return mergeWishes(alternatives, 0) ?? [];
  // A property with fixed values, such as `kind`, tells the alternatives apart.
  const ofItsKind = ofItsType.filter((faults) => !isAt(1, faults, 'choices'));
  const meant = ofItsKind.length > 0 ? ofItsKind : ofItsType;
  const [nearest = []] = meant.toSorted((one, other) => one.length - other.length);
  if (meant.length === 1) return nearest;
  const tags = meant.map((faults) => faults.filter(({ choices }) => choices));
  const wrongTag = mergeWishes(tags, 1);
  if (wrongTag) return wrongTag;
  const ties = meant.filter((faults) => faults.length === nearest.length && faults !== nearest);
  const others = new Set(ties.map((faults) => faults.map(describeFault).join(', and ')));
  others.delete(nearest.map(describeFault).join(', and '));
  const options = [...others].slice(0, 4).map((other) => other.slice(0, MAX_KEY_LENGTH));
  if (options.length === 0) return nearest;
  const message = `may instead fit another alternative, in which: ${options.join('; or ')}`;
  return [...nearest, { path: [], message }];
}

const printPath = (path: Fault['path']): string =>
  path.map((step) => String(step).slice(0, MAX_KEY_LENGTH)).join('.');

const describeFault = ({ path, message }: Fault): string => `${printPath(path) || 'it'} ${message}`;

const describeKeys = (holder: Fault['path'], keys: string[]): string =>
  `${printPath(holder) || 'It'} takes${keys[0] ? `: ${joinSome(keys, MAX_LISTED_KEYS)}` : ' none'}.`;

/** Every mistake in a sentence of its own, and then the valid keys wherever one was unknown. */
export function describeFaults(faults: readonly Fault[]): string {
  const sentences = new Set<string>();
  const validKeys = new Set<string>();
  for (const { path, message, keys } of faults.slice(0, MAX_FAULTS)) {
    const hint = keys ? didYouMean(String(path.at(-1)), keys) : '';
    if (keys) validKeys.add(describeKeys(path.slice(0, -1), keys));
    sentences.add(
      keys && path.length === 1
        ? `${JSON.stringify(printPath(path))} is not an argument.${hint}`
        : `${printPath(path) || 'The arguments'} ${message}.${hint}`,
    );
  }
  if (faults.length >= MAX_FAULTS) sentences.add(`Checking stopped at ${MAX_FAULTS} mistakes.`);
  return [...sentences, ...validKeys].join(' ');
}
