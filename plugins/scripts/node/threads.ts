// Gives each script a thread of its own, since only ending a thread stops every kind of loop.
import { Worker } from 'node:worker_threads';
import { source } from '#sandbox-thread';
import type { Input, Turn } from '../sandbox.js';

const MAX_IDLE_THREADS = 4;
const IDLE_MS = 60_000;

/** The longest idle first, since it has had the most time to get its next sandbox ready. */
const idle = new Map<Worker, NodeJS.Timeout>();

function takeThread(): Worker {
  for (const [thread, timer] of idle) {
    clearTimeout(timer);
    idle.delete(thread);
    thread.ref();
    return thread;
  }
  // The process's own flags, such as a preloaded module, are not meant for this thread.
  const thread = new Worker(source, { eval: true, env: {}, execArgv: [] });
  return thread.on('error', () => idle.delete(thread));
}

function giveBack(thread: Worker): void {
  const end = (): void => {
    idle.delete(thread);
    void thread.terminate();
  };
  if (idle.size >= MAX_IDLE_THREADS) return void end();
  thread.postMessage('reset');
  thread.unref();
  idle.set(thread, setTimeout(end, IDLE_MS).unref());
}

export class Sandbox {
  /** What the script has printed. */
  readonly log: string[] = [];
  readonly #thread = takeThread();
  readonly #usedBefore = this.#thread.performance.eventLoopUtilization();
  readonly #unanswered: { resolve(turn: Turn): void; reject(error: Error): void }[] = [];

  constructor() {
    this.#thread.on('message', this.#receive).on('error', this.#fail);
  }

  get computedMs(): number {
    return this.#thread.performance.eventLoopUtilization(this.#usedBefore).active;
  }

  /** Rejects if the thread fails, or is closed first. */
  send(input: Input): Promise<Turn> {
    this.#thread.postMessage(input);
    return new Promise((resolve, reject) => this.#unanswered.push({ resolve, reject }));
  }

  /** Ends the script, even in the middle of a turn. Nothing of it is kept. */
  close(): void {
    this.#thread.off('message', this.#receive).off('error', this.#fail);
    // The result goes out first, since making the next sandbox competes with it for a core.
    if (this.#unanswered.length === 0) return void setImmediate(giveBack, this.#thread);
    this.#fail(new Error('It was closed.'));
    void this.#thread.terminate();
  }

  readonly #receive = (message: Turn | string): void => {
    if (typeof message === 'string') this.log.push(message);
    else this.#unanswered.shift()?.resolve(message);
  };

  readonly #fail = (error: Error): void => {
    for (const { reject } of this.#unanswered) reject(error);
  };
}
