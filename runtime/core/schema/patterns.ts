// Runs a schema's patterns within a limit. One that backtracks can take years on short text.

/** Gives what `work` returns, or nothing if it had to be stopped. */
export type TimeLimit = <T>(timeoutMs: number, work: () => T) => T | undefined;

/** Whether text matches, or `slow` if that would take too long to learn. */
export type PatternTest = (pattern: Pattern, text: string) => boolean | 'slow';

export interface Pattern {
  expression: RegExp;
  /** An upper bound on the steps that it takes over text of this length. */
  worstCase(length: number): number;
}

const TIME_LIMIT_MS = 500;
/** Up to this many steps in the worst case, a check is not timed, since timing costs a thread. */
const MAX_UNTIMED_STEPS = 1e8;
/** Other engines' escapes, classes and delimiters, which JavaScript would read differently. */
const FOREIGN_SYNTAX = /(?<!\\)\\[AZzhHQRGepP]|\[:\w+:\]|&&|^\/.*\/[a-z]*$/;
const ATOM = /\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|<\w+>|:)|\{[\d,]+\}|./gs;
const REPEAT = /^(?:[*+]|\{\d+,\d*\})$/;
const QUANTIFIER = /^(?:[*+?]|\{[\d,]+\})$/;

/** Whether the atom at `index` is a character that `others` cannot match, as `-` in `\d+-`. */
function separates(atoms: string[], index: number, others: string[]): boolean {
  const [, character] = /^(?:\\(?=\W)|(?![.^$()|*+?[]))(.)$/s.exec(atoms[index] ?? '') ?? [];
  if (character === undefined || QUANTIFIER.test(atoms[index + 1] ?? '')) return false;
  return others.every(
    (atom) =>
      QUANTIFIER.test(atom) ||
      (!/^(?:[()|]|\\[\dpPuxk])|\\[pPu]\{/.test(atom) && !new RegExp(atom).test(character)),
  );
}

/** A repeat may stop anywhere unless a separator follows it, and a choice doubles the work. */
function estimateWorstCase(source: string): Pattern['worstCase'] {
  const atoms: string[] = source.match(ATOM) ?? [];
  const opened: number[] = [];
  let repeats = source.startsWith('^') && !atoms.includes('|') ? 0 : 1;
  let choices = 0;
  let scans = 0;
  let isExponential = false;
  for (const [index, atom] of atoms.entries()) {
    if (atom.startsWith('(')) opened.push(index);
    else if (atom === '?' || atom === '|') choices++;
    else if (REPEAT.test(atom) && separates(atoms, index + 1, [atoms[index - 1] ?? ''])) scans = 1;
    else if (REPEAT.test(atom) || /^\\[1-9k]/.test(atom)) repeats++;
    else if (atom === ')') {
      const body = atoms.slice((opened.pop() ?? 0) + 1, index);
      const varying = body.filter((each) => /^[*+?|]$|^\{\d+,/.test(each)).length;
      const isPlain =
        varying === 0 ||
        (varying === 1 && body.some((_, at) => separates(body, at, body.toSpliced(at, 1))));
      if (!isPlain && /^[*+{]/.test(atoms[index + 1] ?? '')) isExponential = true;
    }
  }
  return (length) =>
    (length + 1) ** (repeats + scans) *
    2 ** choices *
    (isExponential ? (repeats + choices + 1) ** length : 1);
}

function compile(source: string): Pattern | undefined {
  for (const flags of ['u', '']) {
    if (FOREIGN_SYNTAX.test(flags ? source.replace(/\\[pP]/g, '') : source)) return undefined;
    try {
      return { expression: new RegExp(source, flags), worstCase: estimateWorstCase(source) };
    } catch {
      // Many published patterns are valid only without the u flag.
    }
  }
  return undefined;
}

const compiled = new Map<string, Pattern | undefined>();

/** Gives nothing for a pattern that JavaScript cannot run as its author meant it. */
export function compilePattern(source: string): Pattern | undefined {
  if (!compiled.has(source)) compiled.set(source, compile(source));
  return compiled.get(source);
}

function matches({ expression }: Pattern, text: string): boolean | 'slow' {
  try {
    return expression.test(text);
  } catch {
    // A repeated group runs out of stack on megabytes of text.
    return 'slow';
  }
}

/**
 * Runs `check` without the tests that could be slow, each of which says so. If there were any, and
 * the host has a time limit, it is run again in full.
 */
export function withPatterns<T extends object>(
  check: (test: PatternTest) => T,
  timeLimit?: TimeLimit,
): T {
  let [steps, hasSkipped] = [0, false];
  const outcome = check((pattern, text) => {
    const total = steps + pattern.worstCase(text.length);
    hasSkipped ||= total > MAX_UNTIMED_STEPS;
    if (total > MAX_UNTIMED_STEPS) return 'slow';
    steps = total;
    return matches(pattern, text);
  });
  return (hasSkipped && timeLimit?.(TIME_LIMIT_MS, () => check(matches))) || outcome;
}
