// A user's mistakes, each with its place and the way to mend it.

export interface Place {
  /** Relative to the project, with forward slashes. */
  file: string;
  /** From 1. */
  line: number;
  column: number;
}

/** For a mistake that concerns a whole file. */
export const placeFile = (file: string): Place => ({ file, line: 1, column: 1 });

export interface Problem {
  place?: Place;
  /** What is wrong, and how to mend it. */
  message: string;
  /** The absolute path of a file whose creation would mend it, for --watch to wait for. */
  missingFile?: string;
  /** The entry under `operations` whose removal would mend it and lift no limit, for `update`. */
  needlessEntry?: string;
}

export function formatProblem({ place, message }: Problem): string {
  return place ? `${place.file}:${place.line}:${place.column}: ${message}` : message;
}

/** Carries every mistake that one run found. The command prints them with no stack trace. */
export class ProblemsError extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems.map(formatProblem).join('\n'));
    this.problems = problems;
  }
}

/** For `catch`, where a user's mistake is no failure. Any other error is thrown again. */
export function ignoreProblems(error: unknown): undefined {
  if (!(error instanceof ProblemsError)) throw error;
}

export function throwProblem(message: string, place?: Place): never {
  throw new ProblemsError([{ place, message }]);
}
