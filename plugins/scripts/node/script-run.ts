// One script from its start to its end. It ends only once none of its calls is still running.
import type { RoutedCall } from '../../../runtime/core/index.js';
import type { ScriptConfig } from '../declarations.js';
import type { Ending } from '../report.js';
import type { Answer, Input, ScriptEvent, ScriptFailure } from '../sandbox.js';
import { type DataRequest, type ScriptCalls, ScriptEnded } from '../script-calls.js';
import { Sandbox } from './threads.js';

const MAX_CALLS_AT_ONCE = 16;
const MAX_COMPUTING_MS = 10_000;
const CHECK_INTERVAL_MS = 100;
/** Once a script has returned, a longer sleep is taken for a time-out that lost its race. */
const MAX_SLEEP_AFTER_RETURN_MS = 5000;

export class ScriptRun {
  readonly #maxSeconds: number;
  readonly #script: RoutedCall;
  readonly #calls: ScriptCalls;
  readonly #sandbox = new Sandbox();
  readonly #ending: Ending = { log: this.#sandbox.log, notes: [] };
  readonly #queue: DataRequest[] = [];
  readonly #sleeps = new Map<number, { timer: ReturnType<typeof setTimeout>; ms: number }>();
  readonly #startedAt = performance.now();
  /** How many turns the sandbox still has to take. */
  #turns = 0;
  #running = 0;
  #unanswered = 0;
  #rejection: ScriptFailure | undefined;
  #hasReturned = false;
  #isStopped = false;
  #finish = (): void => {};

  constructor(config: ScriptConfig, script: RoutedCall, calls: ScriptCalls) {
    this.#maxSeconds = config.MAX_SCRIPT_SECONDS;
    this.#script = script;
    this.#calls = calls;
  }

  async run(): Promise<Ending> {
    const { deadline, arguments: given } = this.#script;
    const finished = new Promise<void>((resolve) => {
      this.#finish = resolve;
    });
    void this.#takeTurn({ code: String(given.code), ...this.#calls.journal.chance });
    const watch = setInterval(() => this.#checkTime(), CHECK_INTERVAL_MS);
    const stopListening = deadline.onEnd(() =>
      this.#stop({ code: 'cancelled', message: 'It was cancelled.' }),
    );
    await finished;
    clearInterval(watch);
    stopListening();
    return { ...this.#ending, dropped: this.#queue.length };
  }

  #checkTime(): void {
    const isLate = performance.now() - this.#startedAt > this.#maxSeconds * 1000;
    if (!isLate && (this.#isStopped || this.#sandbox.computedMs <= MAX_COMPUTING_MS)) return;
    const message = isLate
      ? `It did not finish within ${this.#maxSeconds} s (MAX_SCRIPT_SECONDS).`
      : `It computed for over ${MAX_COMPUTING_MS / 1000} s.`;
    this.#stop({ code: 'timeout', message });
    this.#script.deadline.cancel();
  }

  /** A script can tamper with what it sends, and a fault in that must end only the script. */
  async #takeTurn(input: Input): Promise<void> {
    if (this.#isStopped) return;
    this.#turns++;
    try {
      const { events, times, rejection } = await this.#sandbox.send(input);
      this.#calls.journal.times.push(...times);
      this.#rejection = rejection;
      for (const event of events) this.#handle(event);
    } catch (error) {
      this.#stop({ message: `The sandbox failed: ${(error as Error).message}` });
    }
    this.#turns--;
    this.#advance();
  }

  #handle(event: ScriptEvent): void {
    // A call that comes after the end is still queued, so that it is counted as not sent.
    if (event.type === 'call' || event.type === 'read') this.#enqueue(event);
    else if (this.#isStopped) return;
    else if (event.type === 'sleep') this.#sleep(event.number, event.ms);
    else if (event.type === 'clearTimer') this.#clearTimer(event.number);
    else if (event.type === 'throw') this.#stop(event.failure);
    else if (event.type === 'useStandIn') this.#useStandIn(event);
    else this.#return(event.json);
  }

  #enqueue(request: DataRequest): void {
    this.#unanswered++;
    this.#queue.push(request);
    this.#startCalls();
  }

  #startCalls(): void {
    while (!this.#isStopped && this.#running < MAX_CALLS_AT_ONCE && this.#queue.length > 0)
      void this.#answer(this.#queue.shift() as DataRequest);
  }

  /** A call keeps its place until the sandbox has taken the answer, so no data piles up out here. */
  async #answer(request: DataRequest): Promise<void> {
    const givePage = async (page: Answer): Promise<void> => {
      await this.#takeTurn({ number: request.number, ...page });
      if (this.#isStopped) throw new ScriptEnded('The script has ended.');
    };
    this.#running++;
    try {
      const answer = await this.#calls.answer(request, givePage);
      this.#script.onProgress?.({ progress: this.#calls.count, message: 'calls made' });
      this.#unanswered--;
      await this.#takeTurn({ number: request.number, ...answer });
    } catch (thrown) {
      const { code, message } = thrown as ScriptEnded;
      this.#stop({ code, message, line: request.line });
    }
    this.#running--;
    this.#advance();
  }

  #sleep(number: number, ms: number): void {
    const timer = setTimeout(() => this.#wake(number), Math.min(ms, 2 ** 31 - 1));
    this.#sleeps.set(number, { ms, timer });
  }

  #clearTimer(number: number): void {
    clearTimeout(this.#sleeps.get(number)?.timer);
    this.#sleeps.delete(number);
  }

  #wake(number: number): void {
    this.#clearTimer(number);
    void this.#takeTurn({ number, kind: 'data', json: 'null' });
  }

  #return(json: string | undefined): void {
    const { notes, log } = this.#ending;
    this.#hasReturned = true;
    this.#ending.json = json;
    if (this.#unanswered > 0)
      notes.push(
        'Some calls were not awaited. They were run to their end, but the value was taken before that.',
      );
    else if (json === undefined && this.#calls.writeCount === 0 && log.length === 0)
      notes.push(
        'The script returned nothing. Give the body of a function, with a return statement.',
      );
  }

  #useStandIn({ path, line }: { path: string; line?: number }): void {
    this.#calls.batch.isExact = false;
    if (!this.#calls.isPreview) return;
    this.#ending.isHalted = true;
    this.#ending.notes.push(
      `The preview stopped${line ? ` at line ${line}` : ''}, which needs the real result of ${path}. Any later writes are not listed.`,
    );
    this.#stop();
  }

  /** Does whatever comes next once the script and its calls have run as far as they can. */
  #advance(): void {
    this.#startCalls();
    if (this.#running > 0 || this.#turns > 0) return;
    if (this.#isStopped) return void this.#finish();
    const [number, { ms } = { ms: 0 }] =
      [...this.#sleeps].sort(([, a], [, b]) => a.ms - b.ms)[0] ?? [];
    if (number !== undefined && (!this.#hasReturned || ms <= MAX_SLEEP_AFTER_RETURN_MS)) {
      // Nothing is being written, so there is nothing to wait for.
      if (this.#calls.batch.isCollecting) this.#wake(number);
      return;
    }
    if (number !== undefined)
      this.#ending.notes.push(
        'A sleep that was not awaited was cut short, so what follows it did not run.',
      );
    const stuck = { message: 'It waits for a promise that nothing will ever settle.' };
    this.#stop(this.#rejection ?? (this.#hasReturned ? undefined : stuck));
  }

  /** The script runs no further. Calls that are under way are waited for, to know their outcome. */
  #stop(failure?: ScriptFailure): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#ending.failure = failure;
    for (const number of this.#sleeps.keys()) this.#clearTimer(number);
    this.#sandbox.close();
    this.#advance();
  }
}
