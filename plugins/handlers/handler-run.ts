// One run of a handler: its deadline, and the calls and requests that it makes meanwhile.

import {
  type ApiRequest,
  type Call,
  CapsmithError,
  type Context,
  type Handler,
  type HandlerContext,
  isReadMethod,
  type Result,
  type RoutedCall,
  StateKey,
  toResult,
} from '../../runtime/core/index.js';
import { sendRequest } from './request.js';
import { WriteLog } from './write-log.js';

/** On the caller that a handler is given, so `domain.call` finds the run through any copy of it. */
export const RUN = new StateKey<HandlerRun>('run');

export class HandlerRun {
  readonly writes = new WriteLog();
  readonly #call: RoutedCall;
  readonly #context: Context;
  #hasReturned = false;

  constructor(call: RoutedCall, context: Context) {
    this.#call = call;
    this.#context = context;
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
        toResult(await handler(this.#call.arguments, this.#createHandlerContext()));
      const result = await deadline.race(work());
      if (result) return result;
      throw this.#describeEnd();
    } catch (thrown) {
      throw this.#describeFailure(thrown);
    } finally {
      this.#hasReturned = true;
    }
  }

  #createHandlerContext(): HandlerContext {
    const call = this.#call;
    const caller = RUN.with(call.caller, this);
    return {
      caller,
      get signal() {
        return call.deadline.signal;
      },
      progress: ({ message, ...counts }) =>
        call.onProgress?.({ ...counts, message: message && this.#context.secrets.mask(message) }),
      request: ((request: ApiRequest) => this.#request(request)) as HandlerContext['request'],
    };
  }

  async #request(request: ApiRequest): Promise<unknown> {
    const send = (): Promise<unknown> => sendRequest(this.#context, request, this.#call);
    const method = request.method.toUpperCase();
    if (!this.#call.capability.mutates || isReadMethod(method)) return send();
    return this.writes.track(`${method} ${request.path.split('?')[0]}`, send);
  }

  #describeEnd(): CapsmithError {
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

  #describeFailure(thrown: unknown): CapsmithError {
    const { id } = this.#call;
    const error = CapsmithError.from(thrown);
    if (error.code === 'internal' && thrown instanceof Error && thrown.name !== error.name)
      this.#context.log(`The handler of ${id} failed: ${thrown.stack}`);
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
