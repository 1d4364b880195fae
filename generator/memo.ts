// Work that is not done twice. Under --watch, what a cached document gives keeps its identity from
// run to run, and whatever comes from a manifest is new each time.
import type { CapabilityModel } from './model/model.js';

/**
 * Gives the last result for `subject`, unless `settings` now differ. They must hold all else that
 * `work` reads.
 */
export type Memo<T> = (subject: object, settings: string, work: () => T) => T;

let keepsRuns = false;

/** Until this is called a memo keeps nothing, since a single run would only fill memory with it. */
export function keepWorkBetweenRuns(): void {
  keepsRuns = true;
}

export function createMemo<T>(): Memo<T> {
  const known = new WeakMap<object, { settings: string; result: T }>();
  return (subject, settings, work) => {
    if (!keepsRuns) return work();
    let last = known.get(subject);
    if (last?.settings !== settings) {
      last = { settings, result: work() };
      known.set(subject, last);
    }
    return last.result;
  };
}

/** For work that one run asks for several times, and that `subject` alone decides. */
export function perObject<T>(): (subject: object, work: () => T) => T {
  const known = new WeakMap<object, T>();
  return (subject, work) => known.get(subject) ?? (known.set(subject, work()).get(subject) as T);
}

const factsOf = perObject<string>();

/** For work that reads only its capability, and the definitions that its signature leads to. */
export function perCapability<Context, T>(
  work: (capability: CapabilityModel, context: Context) => T,
): (capability: CapabilityModel, context: Context) => T {
  const memo = createMemo<T>();
  return (capability, context) => {
    if (!keepsRuns) return work(capability, context);
    const facts = factsOf(capability, () => JSON.stringify(capability));
    return memo(capability.signature(), facts, () => work(capability, context));
  };
}

/** Keeps the result for each text, since a document uses few words many times over. */
export function memoised<Result extends object | string>(
  read: (text: string) => Result,
): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => results.get(text) ?? (results.set(text, read(text)).get(text) as Result);
}
