// Work that is not done twice. Under --watch, what a cached document gives keeps its identity from run to run,
// and whatever comes from a manifest is new each time.
import type { CapabilityModel } from './model/model.js';

/** Gives the last result for `subject`, unless `settings` now differ. They must hold all else that `work` reads. */
export type Memo<T> = (subject: object, settings: string, work: () => T) => T;

export function createMemo<T>(): Memo<T> {
  const known = new WeakMap<object, { settings: string; result: T }>();
  return (subject, settings, work) => {
    let last = known.get(subject);
    if (last?.settings !== settings) {
      last = { settings, result: work() };
      known.set(subject, last);
    }
    return last.result;
  };
}

const factsOf = createMemo<string>();

/** For work that reads only its capability, and the definitions that its signature leads to. */
export function perCapability<Context, T>(
  work: (capability: CapabilityModel, context: Context) => T,
): (capability: CapabilityModel, context: Context) => T {
  const memo = createMemo<T>();
  return (capability, context) => {
    const facts = factsOf(capability, '', () => JSON.stringify(capability));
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
