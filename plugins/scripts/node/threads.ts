// Gives each script a thread of its own, since only ending a thread stops every kind of loop.
import { Worker } from 'node:worker_threads';
import { source } from '#sandbox-thread';
import type { Chance, Sandbox, SandboxMessage } from '../sandbox.js';
import type { ThreadMessage } from './thread.js';

const MAX_IDLE_THREADS = 4;
const IDLE_MS = 60_000;

/** The longest idle first, since it has had the most time to get its next sandbox ready. */
const idle = new Map<Worker, NodeJS.Timeout>();
/** The threads that still hold their last script's sandbox. */
const used = new WeakSet<Worker>();

function reset(thread: Worker): void {
  if (used.delete(thread)) thread.postMessage({ type: 'reset' } satisfies ThreadMessage);
}

function takeThread(): Worker {
  for (const [thread, timer] of idle) {
    clearTimeout(timer);
    idle.delete(thread);
    thread.ref();
    reset(thread);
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
  // The result goes out first, since making a sandbox competes with it for a core.
  used.add(thread);
  setImmediate(reset, thread);
  thread.unref();
  idle.set(thread, setTimeout(end, IDLE_MS).unref());
}

export function startSandbox(
  code: string,
  chance: Chance,
  onMessage: (message: SandboxMessage) => void,
): Sandbox {
  const thread = takeThread();
  let unanswered = 0;
  const post = (message: ThreadMessage): void => {
    unanswered++;
    thread.postMessage(message);
  };
  const receive = (message: SandboxMessage): void => {
    if (message.type === 'turn') unanswered--;
    onMessage(message);
  };
  const crash = ({ message }: Error): void => {
    const failure = { message: `The sandbox failed: ${message}` };
    onMessage({ type: 'turn', events: [{ type: 'throw', failure }], times: [] });
  };
  thread.on('message', receive).on('error', crash);
  post({ type: 'run', code, chance });
  return {
    settle: (settlement) => post({ type: 'settle', ...settlement }),
    close() {
      thread.off('message', receive).off('error', crash);
      if (unanswered === 0) giveBack(thread);
      else void thread.terminate();
    },
  };
}
