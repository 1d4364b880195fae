// One script from its start to its end. It ends only once none of its calls is still running.
import type { RoutedCall } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import { CapsmithError } from '../../runtime/core/error.js';
import type { Result } from '../../runtime/core/result.js';
import { CallQueue } from './call-queue.js';
import { type Ending, reportOf } from './report.js';
import type {
  SandboxMessage,
  ScriptEvent,
  ScriptFailure,
  ScriptSandbox,
  Settlement,
  StartSandbox,
} from './sandbox.js';
import { type Answer, type CallRequest, LimitReached, ScriptCalls } from './script-calls.js';
import { Stopwatch } from './stopwatch.js';

const MAX_COMPUTING_SECONDS = 10;
/** Once a script has returned, a longer sleep is taken for a time-out that lost its race. */
const MAX_SLEEP_AFTER_RETURN_MS = 5000;

interface Sleep {
  timer: ReturnType<typeof setTimeout>;
  ms: number;
}

export class ScriptRun {
  readonly #script: RoutedCall;
  readonly #calls: ScriptCalls;
  readonly #queue: CallQueue;
  readonly #ending: Ending;
  readonly #time: Stopwatch;
  readonly #computing: Stopwatch;
  readonly #sleeps = new Set<Sleep>();
  /** What the script is not told while a person is being asked. */
  readonly #held: Settlement[] = [];
  #sandbox: ScriptSandbox | undefined;
  #unansweredTurns = 1;
  #rejection: ScriptFailure | undefined;
  #hasReturned = false;
  #isStopped = false;
  #resolve = (): void => {};

  constructor(context: Context, script: RoutedCall) {
    const seconds = context.config.MAX_SCRIPT_SECONDS;
    const limit = (allowed: number, message: string): Stopwatch =>
      new Stopwatch(allowed * 1000, () => {
        this.#stop({ code: 'timeout', message });
        script.deadline.cancel();
      });
    this.#script = script;
    this.#queue = new CallQueue(() => this.#advance());
    this.#calls = new ScriptCalls(context, script, (call) => this.#queue.confirm(call));
    this.#ending = {
      log: [],
      notes: [],
      isPreview: script.arguments.preview === true,
      isHalted: false,
    };
    this.#time = limit(seconds, `It did not finish within ${seconds} s (MAX_SCRIPT_SECONDS).`);
    this.#computing = limit(
      MAX_COMPUTING_SECONDS,
      `It computed for over ${MAX_COMPUTING_SECONDS} s.`,
    );
  }

  async run(start: StartSandbox): Promise<Result> {
    const { deadline, arguments: given } = this.#script;
    const ended = new Promise<void>((resolve) => {
      this.#resolve = resolve;
    });
    this.#sandbox = await start(String(given.code), (message) => this.#receive(message));
    this.#time.start();
    this.#computing.start();
    const stopListening = deadline.onEnd(() =>
      this.#stop({ code: 'cancelled', message: 'It was cancelled.' }),
    );
    await ended;
    stopListening();
    return reportOf(this.#ending, this.#calls);
  }

  #receive(message: SandboxMessage): void {
    if (message.type === 'log') return void this.#ending.log.push(message.text);
    if (--this.#unansweredTurns === 0) this.#computing.stop();
    this.#rejection = message.rejection;
    for (const event of message.events) this.#handle(event);
    this.#advance();
  }

  #handle(event: ScriptEvent): void {
    // A call that comes after the end is still queued, so that it is counted as not sent.
    if (event.type === 'call') this.#queue.add(() => this.#answer(event));
    else if (this.#isStopped) return;
    else if (event.type === 'sleep') this.#sleep(event.number, event.ms);
    else if (event.type === 'read') this.#queue.add(() => this.#answer(event));
    else if (event.type === 'throw') this.#stop(event.failure);
    else if (event.type === 'halt') this.#halt(event);
    else this.#return(event.json);
  }

  async #answer(request: CallRequest | Extract<ScriptEvent, { type: 'read' }>): Promise<void> {
    let answer: Answer;
    try {
      answer =
        request.type === 'call'
          ? await this.#calls.answer(request)
          : { kind: 'data', json: `"${this.#calls.files.base64Of(request.handle)}"` };
    } catch (thrown) {
      const { code, message, apiStatus } = CapsmithError.from(thrown);
      if (thrown instanceof LimitReached) this.#stop({ code, message, line: request.line });
      const name =
        request.type === 'call' && !message.includes(request.path) ? `${request.path}: ` : '';
      const error = { code, message: name + message, apiStatus, status: apiStatus };
      answer = { kind: 'error', json: JSON.stringify(error) };
    }
    this.#script.onProgress?.({ progress: this.#calls.count, message: 'calls made' });
    this.#settle({ number: request.number, ...answer });
  }

  #sleep(number: number, ms: number): void {
    const wake = (): void => {
      this.#sleeps.delete(sleep);
      this.#settle({ number, kind: 'data', json: 'null' });
    };
    const sleep = { ms, timer: setTimeout(wake, Math.min(ms, 2 ** 31 - 1)) };
    this.#sleeps.add(sleep);
  }

  #settle(settlement: Settlement): void {
    if (this.#isStopped) return;
    if (this.#queue.isAsking) return void this.#held.push(settlement);
    this.#unansweredTurns++;
    this.#computing.start();
    this.#sandbox?.settle(settlement);
  }

  #return(json: string | undefined): void {
    const { notes } = this.#ending;
    this.#hasReturned = true;
    this.#ending.json = json;
    if (!this.#queue.isIdle)
      notes.push(
        'Some calls were not awaited. They were run to their end, but the value was taken before that.',
      );
    else if (json === undefined && this.#calls.count === 0 && this.#ending.log.length === 0)
      notes.push(
        'The script made no call and returned nothing. Give the body of a function, with a return statement.',
      );
  }

  #halt({ path, line }: Extract<ScriptEvent, { type: 'halt' }>): void {
    this.#ending.isHalted = true;
    this.#ending.notes.push(
      `The preview stopped${line ? ` at line ${line}` : ''}, which needs the real result of ${path}. Any later writes are not listed.`,
    );
    this.#stop();
  }

  /** Does whatever comes next once the script and its calls have run as far as they can. */
  #advance(): void {
    const queue = this.#queue;
    if (this.#isStopped && queue.isIdle) this.#finish();
    if (this.#isStopped || this.#unansweredTurns > 0) return;
    if (queue.isReadyToAsk) return void this.#ask();
    if (!queue.isIdle) return;
    const sleeps = [...this.#sleeps];
    if (sleeps.some(({ ms }) => !this.#hasReturned || ms <= MAX_SLEEP_AFTER_RETURN_MS)) return;
    if (sleeps.length > 0)
      this.#ending.notes.push(
        'A sleep that was not awaited was cut short, so what follows it did not run.',
      );
    const stuck = { message: 'It waits for a promise that nothing will ever settle.' };
    this.#stop(this.#rejection ?? (this.#hasReturned ? undefined : stuck));
  }

  async #ask(): Promise<void> {
    this.#time.stop();
    await this.#queue.ask(async (calls) => (await this.#script.ask?.(calls)) ?? false);
    if (this.#isStopped) return;
    this.#time.start();
    for (const settlement of this.#held.splice(0)) this.#settle(settlement);
  }

  /** The script runs no further. Calls that are under way are waited for, to know their outcome. */
  #stop(failure?: ScriptFailure): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#ending.failure = failure;
    this.#computing.stop();
    for (const { timer } of this.#sleeps) clearTimeout(timer);
    this.#sandbox?.close();
    this.#queue.close();
    queueMicrotask(() => this.#advance());
  }

  #finish(): void {
    const { dropped } = this.#queue;
    this.#time.stop();
    if (dropped > 0 && !this.#ending.isHalted)
      this.#ending.notes.push(
        `${dropped} more ${dropped === 1 ? 'call was' : 'calls were'} waiting, and not sent.`,
      );
    this.#queue.dropped = 0;
    this.#resolve();
  }
}
