// The names of tables and columns: which are allowed, and which count as the same.
import { CapsmithError, didYouMean } from 'capsmith/runtime';

const MAX_LISTED_NAMES = 30;

/** Text without its case, in any script. SQLite's own folding knows only ASCII. */
export function fold(text: string): string {
  return text.toUpperCase().toLowerCase().replaceAll('ς', 'σ').normalize('NFC');
}

/**
 * What `name` stands for among `named`. An exact match wins, since SQL can make names that differ
 * only in case.
 */
export function findNamed<Named extends { name: string }>(
  name: string,
  named: readonly Named[],
): Named | undefined {
  const exact = named.find((candidate) => candidate.name === name);
  if (exact) return exact;
  const folded = fold(name);
  const alike = named.filter((candidate) => fold(candidate.name) === folded);
  return alike.length === 1 ? alike[0] : undefined;
}

/** The end of a message about an unknown name. */
export function offerNames(typed: string, names: readonly string[]): string {
  if (names.length === 0) return ' There are none yet, so create it first.';
  const listed = names.slice(0, MAX_LISTED_NAMES).map((name) => JSON.stringify(name));
  return (
    didYouMean(typed, names) ||
    ` Choose from ${listed.join(', ')}${names.length > listed.length ? ', …' : '.'}`
  );
}

function faultOf(kind: 'table' | 'column', name: string): string | undefined {
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return 'holds a control character';
  if (name.trim() !== name) return 'begins or ends with white space';
  if (kind === 'table' && /^sqlite_/i.test(name))
    return 'begins with sqlite_, which SQLite keeps for itself';
  return kind === 'column' && name === '__proto__' ? 'is reserved' : undefined;
}

export function checkNewName(
  kind: 'table' | 'column',
  name: string,
  taken: readonly { name: string }[],
): void {
  const fault = faultOf(kind, name);
  if (fault)
    throw new CapsmithError(
      'invalid_arguments',
      `The ${kind} name ${JSON.stringify(name)} ${fault}. Choose another.`,
    );
  const clash = taken.find((other) => fold(other.name) === fold(name));
  if (clash)
    throw new CapsmithError(
      'conflict',
      `There is already a ${kind} named ${JSON.stringify(clash.name)}. Choose another name.`,
    );
}
