// Sorts the words of a command line into flags, values and positionals. It judges nothing, so
// completion uses it too.
import { type Flag, isSwitch, listFlagNames, OWN_FLAGS } from './flags.js';

export type Token =
  { kind: 'positional'; text: string } | { kind: 'unknown'; typed: string } | FlagToken;

export interface FlagToken {
  kind: 'own' | 'argument';
  flag: Flag;
  /** Absent when no value follows. */
  text?: string;
  /** Written as `--no-NAME`. */
  negated?: boolean;
}

export interface CommandLine {
  /** Up to three words. */
  path: string[];
  /** The flags that come before the path ends, which are always the app's. */
  before: Token[];
  rest: string[];
}

export const PATH_LENGTH = 3;
/** Neither `-`, nor a negative number, nor text such as an SQL comment. */
const FLAG = /^(--?[A-Za-z_][\w-]*)(?:=(.*))?$/s;

/** The capability's flags are tried first, so the app's never shadow them. */
function findFlag(typed: string, capabilityFlags: readonly Flag[]): FlagToken | undefined {
  for (const [kind, flags] of [
    ['argument', capabilityFlags],
    ['own', OWN_FLAGS],
  ] as const) {
    const named = (prefix: string): Flag | undefined =>
      flags.find((flag) => listFlagNames(flag).some((name) => prefix + name === typed));
    const flag = named('--') ?? flags.find(({ short }: Flag) => short && `-${short}` === typed);
    if (flag) return { kind, flag };
    const negated = named('--no-');
    if (negated?.types.some((type) => type === 'boolean' || type === 'null'))
      return { kind, flag: negated, negated: true };
  }
  return undefined;
}

/**
 * `--sort -created` has a value. `--title --dry-run` has none, and must not send "--dry-run" as a
 * title.
 */
function isValue(word: string): boolean {
  return word !== '--' && !(FLAG.test(word) && (word.startsWith('--') || findFlag(word, [])));
}

/** Takes one token's words off the front of `words`. */
function takeToken(words: string[], capabilityFlags: readonly Flag[]): Token {
  const word = words.shift() ?? '';
  const [, typed, inline] = FLAG.exec(word) ?? [];
  if (typed === undefined) return { kind: 'positional', text: word };
  const token = findFlag(typed, capabilityFlags);
  if (!token) return { kind: 'unknown', typed };
  const next = words[0];
  if (inline !== undefined || token.negated || next === undefined)
    return { ...token, text: inline };
  // Left as a positional, the last word of `--enabled false` would mean the opposite of what was
  // typed.
  const takesNext = isSwitch(token.flag) ? next === 'true' || next === 'false' : isValue(next);
  return takesNext ? { ...token, text: words.shift() } : token;
}

export function scanPath(words: readonly string[], length = PATH_LENGTH): CommandLine {
  const line: CommandLine = { path: [], before: [], rest: [...words] };
  while (line.rest.length > 0 && line.path.length < length) {
    const isHelp = line.path.length === 0 && line.rest[0] === 'help';
    if (isHelp) line.rest[0] = '--help=true';
    const token = takeToken(line.rest, []);
    if (token.kind === 'positional') line.path.push(token.text);
    else line.before.push(token);
  }
  return line;
}

export function scanArguments(words: readonly string[], capabilityFlags: readonly Flag[]): Token[] {
  const rest = [...words];
  const tokens: Token[] = [];
  while (rest.length > 0 && rest[0] !== '--') tokens.push(takeToken(rest, capabilityFlags));
  return [...tokens, ...rest.slice(1).map((text): Token => ({ kind: 'positional', text }))];
}
