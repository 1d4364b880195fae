// A call counts towards its limit only once it has passed the other checks, such as an edit's.
import { type Interceptor, StateKey, type Verdict } from '../../runtime/core/index.js';

/** On a verdict that rests on a limit: counts the call, and gives the verdict that follows. */
export const COUNT = new StateKey<() => Promise<Verdict>>('count');

export const countCall: Interceptor = (next) => async (call) => {
  const count = COUNT.get(call.record.verdict ?? {});
  if (count) call.record.verdict = await count();
  return next(call);
};
