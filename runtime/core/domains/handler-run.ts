// One run of a handler: its deadline, and the calls and requests that it makes meanwhile.

import type { Call, Caller, RoutedCall } from '../call.js';
import { CapsmithError } from '../error.js';
import type { ApiRequest, Handler, HandlerContext } from '../handler.js';
import { isReadMethod } from '../http-syntax.js';
import { dataOf, type Result, resultOf } from '../result.js';
import { WriteLog } from '../router/write-log.js';

export interface HandlerServices {
  request(request: ApiRequest, call: RoutedCall): Promise<Result>;
  log(message: string): void;
  mask(text: string): string;
}

/** On the caller that a handler is given, so `domain.call` finds the run through any copy of it. */
const RUN = Symbol('run');

export const runOf = (caller: Caller): HandlerRun | undefined =>
  (caller as { [RUN]?: HandlerRun })[RUN];

export class HandlerRun {
  readonly writes = new WriteLog();
  readonly #call: RoutedCall;
  readonly #services: HandlerServices;
  #hasReturned = false;

  constructor(call: RoutedCall, services: HandlerServices) {
    this.#call = call;
    this.#services = services;
  }

  /**
   * What a call that this handler makes takes over from it. Work that a handler leaves running
   * after it has returned takes nothing, but after a cancellation or a time-out it stays stopped.
   */
  get inherited(): Partial<Call> {
    const parent = this.#call;
    if (this.#hasReturned && !parent.deadline.ending) return {};
    const { approval } = parent.record;
    return { parent, surface: 'handler', confirmed: approval ? true : parent.confirmed };
  }

  async run(handler: Handler<unknown>): Promise<Result> {
    const { deadline } = this.#call;
    if (deadline.ending) throw new CapsmithError('cancelled', 'The call ended before it began.');
    try {
      const work = async (): Promise<Result> =>
        resultOf(await handler(this.#call.arguments, this.#context()));
      const result = await deadline.race(work());
      if (result) return result;
      throw this.#interruption();
    } catch (thrown) {
      throw this.#failure(thrown);
    } finally {
      this.#hasReturned = true;
    }
  }

  #context(): HandlerContext {
    const call = this.#call;
    const caller = { ...call.caller, [RUN]: this };
    return {
      caller,
      get signal() {
        return call.deadline.signal;
      },
      progress: ({ message, ...counts }) =>
        call.onProgress?.({ ...counts, message: message && this.#services.mask(message) }),
      request: (async (request: ApiRequest) => {
        const result = await this.#request(request);
        const { status, headers } = result.meta ?? {};
        return request.withHeaders ? { status, headers, data: dataOf(result) } : dataOf(result);
      }) as HandlerContext['request'],
    };
  }

  #request(request: ApiRequest): Promise<Result> {
    const send = (): Promise<Result> => this.#services.request(request, this.#call);
    if (!this.#call.capability.mutates) return send();
    const method = request.method.toUpperCase();
    if (isReadMethod(method)) return send();
    return this.writes.track(`${method} ${request.path.split('?')[0]}`, send);
  }

  #interruption(): CapsmithError {
    const { id, capability, deadline } = this.#call;
    const error =
      deadline.ending === 'timeout'
        ? new CapsmithError(
            'timeout',
            `${id} did not finish within ${deadline.timeoutMs / 1000} s.`,
          )
        : new CapsmithError('cancelled', 'The call was cancelled.');
    return capability.mutates
      ? error.afterWrite('unknown', 'Its outcome is unknown: check before repeating it.')
      : error;
  }

  #failure(thrown: unknown): CapsmithError {
    const { id } = this.#call;
    const error = CapsmithError.from(thrown);
    if (error.code === 'internal' && thrown instanceof Error && thrown.name !== error.name)
      this.#services.log(`The handler of ${id} failed: ${thrown.stack}`);
    // Asking now and calling again would run the first part of the handler twice.
    const isUnconfirmed = error.code === 'confirmation_required';
    const advice = isUnconfirmed
      ? `${id} makes that call, and cannot stop to ask. The operator can allow it in the policy, or mark ${id} "risk: high" so that it is asked about as a whole.`
      : '';
    const { summary } = this.writes;
    return error.with({
      code: isUnconfirmed ? 'forbidden' : error.code,
      message: [error.message, advice, summary].filter(Boolean).join('\n'),
      // The handler's own job is then partly done, whatever became of the call that failed.
      ...(summary && { writeOutcome: 'unknown', writeNote: summary }),
    });
  }
}
