// What the command tells its user. It all goes to stderr, since stdout may carry a protocol.
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { CapsmithError } from '../../runtime/core/error.js';
import { portablePath } from '../paths.js';
import { formatProblem, type Problem, ProblemsError } from '../problems.js';

const CLEAR_LINE = '\r\x1b[K';
let showsProgress = false;

/** Shows the step in hand on a terminal, until the next line replaces it. */
export function showProgress(step: string): void {
  showsProgress = process.stderr.isTTY && process.env.TERM !== 'dumb';
  if (showsProgress) process.stderr.write(`${CLEAR_LINE}${step}…`);
}

export function clearProgress(): void {
  if (showsProgress) process.stderr.write(CLEAR_LINE);
  showsProgress = false;
}

export function say(text: string): void {
  clearProgress();
  process.stderr.write(`${stripVTControlCharacters(text)}\n`);
}

/** A GitHub Actions workflow command. It is one line, so no text inside it can start another. */
function printAnnotation(level: 'error' | 'notice', problem: Problem): string {
  const text = formatProblem(problem).replace(/[%\r\n]/g, encodeURIComponent);
  if (!problem.place) return `::${level}::${text}`;
  const { file, line, column } = problem.place;
  // GitHub counts from the repository's root, and the project may sit below it.
  const path = portablePath(process.env.GITHUB_WORKSPACE ?? '', join(process.cwd(), file));
  return `::${level} file=${path.replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line},col=${column}::${text}`;
}

export function reportProblems(level: 'error' | 'notice', problems: Problem[]): void {
  for (const problem of problems)
    say(process.env.GITHUB_ACTIONS ? printAnnotation(level, problem) : formatProblem(problem));
}

/** Only a fault of the toolkit's own gets a stack trace. */
export function reportFailure(error: unknown): void {
  if (error instanceof ProblemsError) reportProblems('error', error.problems);
  else if (error instanceof CapsmithError || (error instanceof Error && 'syscall' in error))
    reportProblems('error', [error]);
  else
    say(
      `capsmith failed unexpectedly. Please report this:\n${error instanceof Error ? error.stack : error}`,
    );
}
