// Puts the steps of a call together, and fits a user's interceptors among them.
import type { Dispatch, Interceptor, RequestHook, RoutedCall } from '../call.js';
import { CapsmithError } from '../error.js';
import { FILE_SINK } from '../files.js';
import { brandResult, isResult, toResult } from '../result.js';
import { WANTS_ITEMS } from '../stream.js';

/** As a user writes one. It may answer with a result or with plain data. */
export interface UserInterceptor {
  (next: Dispatch): (call: RoutedCall & { signal: AbortSignal }) => unknown;
  /**
   * Lets a stream's items go by as `result.items`, and a large download go straight to disk.
   * Otherwise it is given each as a whole.
   */
  passesStreams?: boolean;
}

function bothHooks(first: RequestHook, second: RequestHook): RequestHook {
  return async (request) => {
    await first(request);
    await second(request);
  };
}

/** Finds the call that an interceptor was given from the one that it passes on, which is a copy. */
const GIVEN = Symbol('given');
type Marked = RoutedCall & { [GIVEN]?: RoutedCall };

function passOn(call: Marked): RoutedCall {
  const given = call?.[GIVEN];
  if (!given || call.id !== given.id || call.capability !== given.capability)
    throw new CapsmithError(
      'misconfigured',
      'An interceptor must give next() the call, or a copy such as {...call, arguments}, with the same id and capability.',
    );
  const { signal, deadline } = call;
  if (signal && signal !== deadline.signal) {
    if (signal.aborted) deadline.cancel();
    else signal.addEventListener('abort', deadline.cancel, { once: true });
  }
  const [earlier, own] = [given.onRequest, call.onRequest];
  return earlier && own && earlier !== own ? { ...call, onRequest: bothHooks(earlier, own) } : call;
}

function fitted(interceptor: UserInterceptor): Interceptor {
  return (next) => {
    const intercept = interceptor(async (call) => brandResult(await next(passOn(call))));
    return async (call) => {
      const sink = FILE_SINK.get(call);
      const whole = FILE_SINK.with(
        WANTS_ITEMS.with(call, false),
        sink && { ...sink, takes: () => false },
      );
      const given = interceptor.passesStreams ? call : whole;
      const marked = { ...given, signal: call.deadline.signal, [GIVEN]: call };
      const answer = await intercept(marked);
      if (answer === undefined)
        throw new CapsmithError(
          'internal',
          `An interceptor returned nothing for ${call.id}, which may have run. It must return what next() gives, or data of its own.`,
        );
      return isResult(answer) ? answer : toResult(answer);
    };
  };
}

/**
 * The steps that run `interceptors` and then `validate`. Interceptors see valid arguments as the API
 * will, so that another spelling cannot get past their rules. Invalid ones are passed as they are,
 * since an interceptor may supply what is missing.
 */
export function validatedInterceptors(
  interceptors: readonly UserInterceptor[],
  validate: (call: RoutedCall) => Promise<RoutedCall>,
): Interceptor[] {
  if (!Array.isArray(interceptors) || interceptors.some((each) => typeof each !== 'function'))
    throw new CapsmithError(
      'misconfigured',
      'interceptors must be a list of functions, each like (next) => async (call) => next(call).',
    );
  const before: Interceptor = (next) => (call) =>
    validate(call).then(next, (error: CapsmithError) =>
      error.code === 'invalid_arguments' ? next(call) : Promise.reject(error),
    );
  const after: Interceptor = (next) => (call) => validate(call).then(next);
  return interceptors.length > 0 ? [before, ...interceptors.map(fitted), after] : [after];
}
