// Sorts the words of a command line into flags and operands. It judges nothing, so completion uses
// it too.
import { type Flag, HELP_FLAG, isSwitch, listFlagNames, OWN_FLAGS } from './flags.js';

export interface FlagUse {
  flag: Flag;
  /** Absent when no value follows. */
  text?: string;
  /** Written as `--no-NAME`. */
  negated?: boolean;
}

export interface CommandLine {
  /** The words that are neither flags nor their values. */
  operands: string[];
  uses: FlagUse[];
  /** The first flag that nobody has. The operands end there, since any may be its value. */
  unknown?: string;
}

/** Neither `-`, nor a negative number, nor text such as an SQL comment. */
const FLAG = /^(--?[A-Za-z_][\w-]*)(?:=(.*))?$/s;

function findFlag(typed: string, flags: readonly Flag[]): FlagUse | undefined {
  const findNamed = (prefix: string): Flag | undefined =>
    flags.find((flag) => listFlagNames(flag).some((name) => prefix + name === typed));
  const flag = findNamed('--') ?? flags.find(({ short }) => short && `-${short}` === typed);
  if (flag) return { flag };
  const negated = findNamed('--no-');
  const hasOpposite = negated?.types.some((type) => type === 'boolean' || type === 'null');
  return negated && hasOpposite ? { flag: negated, negated: true } : undefined;
}

function takesWord({ flag, negated }: FlagUse, word: string | undefined): boolean {
  if (negated || word === undefined || word === '--') return false;
  // As an operand, the last word of `--enabled false` would mean the opposite of what was typed.
  if (isSwitch(flag)) return word === 'true' || word === 'false';
  // `--sort -created` has a value, but `--title --dry-run` must not send "--dry-run" as a title.
  return !(FLAG.test(word) && (word.startsWith('--') || findFlag(word, OWN_FLAGS)));
}

/**
 * The first `pathLength` operands name the command, and are left out. Its `flags` count only after
 * them, and there they come before the app's.
 */
export function scan(
  words: readonly string[],
  flags: readonly Flag[] = [],
  pathLength = 0,
): CommandLine {
  const [rest, operands, uses]: [string[], string[], FlagUse[]] = [[...words], [], []];
  let unknown: string | undefined;
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, typed, inline] = FLAG.exec(word) ?? [];
    if (typed) {
      const isAfterPath = operands.length >= pathLength;
      const use = (isAfterPath && findFlag(typed, flags)) || findFlag(typed, OWN_FLAGS);
      if (!use) unknown ??= typed;
      else
        uses.push({ ...use, text: inline ?? (takesWord(use, rest[0]) ? rest.shift() : undefined) });
    } else if (word === 'help' && operands.length === 0) uses.push({ flag: HELP_FLAG });
    else if (!unknown) operands.push(...(word === '--' ? rest.splice(0) : [word]));
  }
  return { operands: operands.slice(pathLength), uses, unknown };
}
