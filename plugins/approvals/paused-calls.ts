// A script asks in the middle of its work. A 2026 client is asked through a result, and answers
// with a new request, so the script waits here between the two. It is never started a second time.
import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import type { Call } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { failureOutcome, type Outcome, type ToolRequest } from '../../runtime/mcp/tool-request.js';
import type { ConfirmationTokens } from './confirmation-tokens.js';
import { inputRequired, isYes, questionFor } from './question.js';
import { Relay } from './relay.js';

export type Attachment = Pick<Call, 'ask' | 'signal' | 'onProgress'>;
type Follower = Pick<ToolRequest, 'onProgress'> & Partial<Pick<ToolRequest, 'signal'>>;

const GONE =
  'The script that asked is no longer waiting for this answer, and nothing was run again. The writes that it made before it asked still stand, so check them before you run it anew.';

/** A call that goes on over several requests. */
class LongCall {
  readonly controller = new AbortController();
  /** The question that is open, and the function that answers it. */
  pause: { question: ElicitRequestFormParams; answer(isConfirmed: boolean): void } | undefined;
  follower: Follower | undefined;
  deliver: (outcome: Outcome) => void = () => {};

  /** Resolves to the call's next question, or to its end. Until then `follower` can cancel it. */
  async follow(follower: Follower, proceed: () => void): Promise<Outcome> {
    const cancel = (): void => this.controller.abort();
    this.follower = follower;
    if (follower.signal?.aborted) cancel();
    follower.signal?.addEventListener('abort', cancel);
    const outcome = await new Promise<Outcome>((resolve) => {
      this.deliver = resolve;
      proceed();
    });
    follower.signal?.removeEventListener('abort', cancel);
    this.follower = undefined;
    return outcome;
  }
}

export class PausedCalls {
  readonly #context: Context;
  readonly #tokens: ConfirmationTokens;
  readonly #relay: Relay;
  readonly #stopping: AbortSignal;
  /** By the serial number of their open question. */
  readonly #paused = new Map<string, LongCall>();

  constructor(context: Context, tokens: ConfirmationTokens, stopping: AbortSignal) {
    this.#context = context;
    this.#tokens = tokens;
    this.#relay = new Relay(context);
    this.#stopping = stopping;
    stopping.addEventListener('abort', () => {
      for (const call of this.#paused.values()) call.controller.abort();
    });
  }

  start(request: ToolRequest, run: (attachment: Attachment) => Promise<Outcome>): Promise<Outcome> {
    const call = new LongCall();
    const attachment: Attachment = {
      signal: call.controller.signal,
      onProgress: (progress) => call.follower?.onProgress?.(progress),
      ask: (calls) => this.#pause(call, request, questionFor(this.#context, calls)),
    };
    return call.follow(request, async () => {
      const outcome = await run(attachment).catch((error) => failureOutcome(this.#context, error));
      call.deliver(outcome);
    });
  }

  async resume(request: ToolRequest, state: string, answer: unknown): Promise<Outcome> {
    const { status, serial } = await this.#tokens.redeem(state, request, answer !== undefined);
    const call = this.#paused.get(serial);
    if (call?.pause && answer === undefined) return inputRequired(call.pause.question, state);
    if (status !== 'redeemed') throw new CapsmithError('conflict', GONE);
    if (call) return call.follow(request, () => call.pause?.answer(isYes(answer)));
    const outcome = await this.#relay.forward(serial, isYes(answer), request.signal);
    if (outcome) return outcome;
    throw new CapsmithError('conflict', GONE);
  }

  async #pause(
    call: LongCall,
    request: ToolRequest,
    question: ElicitRequestFormParams,
  ): Promise<boolean> {
    const { controller } = call;
    const { state, serial, isShared } = await this.#tokens.issue(request);
    if (this.#stopping.aborted) controller.abort();
    if (controller.signal.aborted) return false;
    // With nobody there to see what it does next, an unanswered script ends.
    const timer = setTimeout(
      () => controller.abort(),
      this.#context.config.MCP_CONFIRMATION_SECONDS * 1000,
    );
    const isConfirmed = await new Promise<boolean>((answer) => {
      call.pause = { question, answer };
      this.#paused.set(serial, call);
      controller.signal.addEventListener('abort', () => answer(false));
      if (isShared)
        void this.#relay.listen(
          serial,
          () => this.#paused.has(serial),
          (relayed) => call.follow({}, () => answer(relayed)),
        );
      call.deliver(inputRequired(question, state));
    });
    clearTimeout(timer);
    call.pause = undefined;
    this.#paused.delete(serial);
    return isConfirmed;
  }
}
