// Runs a schema's patterns within a time limit, since one that backtracks can take years over forty characters.
import { type Context, createContext, runInContext } from 'node:vm';
import { once } from '../once.js';

const TIME_LIMIT_MS = 500;
/** Up to this many steps in the worst case, a check runs without the limit, which costs a thread. */
const MAX_UNTIMED_STEPS = 1e8;
const NEEDS_LIMIT = new Error('needs a time limit');

type Mode = 'untimed' | 'timed' | 'skipping';

const sandbox = once((): Context => createContext({}));

/** An upper bound: each repeat may stop anywhere in the text, and each choice doubles the work. */
function worstCaseOf(pattern: string): (length: number) => number {
  const bare = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, 'x');
  if (/\)[*+{]/.test(bare)) return () => Number.POSITIVE_INFINITY;
  const [repeats, choices] = [/[*+]|\{\d+,/g, /[?|]/g].map(
    (signs) => bare.match(signs)?.length ?? 0,
  ) as [number, number];
  return (length) => (length + 1) ** (repeats + 1) * 2 ** choices;
}

export class PatternClock {
  #mode: Mode = 'untimed';
  #steps = 0;

  /** What ajv takes for a RegExp. It tells them apart by `toString`. */
  watch(pattern: RegExp): { test(text: string): boolean; toString(): string } {
    const worstCase = worstCaseOf(pattern.source);
    const test = (text: string): boolean => {
      this.#steps += worstCase(text.length);
      if (this.#steps <= MAX_UNTIMED_STEPS || this.#mode === 'timed') return pattern.test(text);
      if (this.#mode === 'skipping') return true;
      throw NEEDS_LIMIT;
    };
    return { test, toString: () => pattern.toString() };
  }

  /** Runs `check`, perhaps more than once. If time runs out, it gives `onTimeout`, or without one checks all but the slow patterns. */
  run<T>(check: () => T, onTimeout?: T): T {
    try {
      return this.#attempt('untimed', check);
    } catch (error) {
      if (error !== NEEDS_LIMIT) throw error;
    }
    const context: Context = Object.assign(sandbox(), { check });
    try {
      return this.#attempt('timed', () =>
        runInContext('check()', context, { timeout: TIME_LIMIT_MS }),
      );
    } catch (error) {
      // A repeated group also runs out of stack, on megabytes of text.
      if (
        (error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' &&
        !(error instanceof RangeError)
      )
        throw error;
      return onTimeout ?? this.#attempt('skipping', check);
    } finally {
      context.check = undefined;
    }
  }

  #attempt<T>(mode: Mode, check: () => T): T {
    this.#mode = mode;
    this.#steps = 0;
    return check();
  }
}
