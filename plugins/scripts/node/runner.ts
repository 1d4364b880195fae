// Lets scripts run, a few at a time for each caller, so that nobody's scripts take every thread.
import type { Context, Dispatch, RoutedCall } from '../../../runtime/core/index.js';
import { CapsmithError } from '../../../runtime/core/index.js';
import { openBatch } from '../../approvals/index.js';
import type { ScriptConfig } from '../declarations.js';
import { reportEnding } from '../report.js';
import { ScriptCalls } from '../script-calls.js';
import { ScriptRun } from './script-run.js';

const MAX_SCRIPTS = 32;
const MAX_SCRIPTS_OF_A_CALLER = 4;
const MAX_WAIT_MS = 30_000;

export function createRunner(context: Context, config: ScriptConfig): Dispatch {
  const running = new Set<RoutedCall>();
  /** In the order of their arrival. */
  const waiting = new Map<RoutedCall, () => void>();

  const hasRoom = ({ caller }: RoutedCall): boolean =>
    running.size < MAX_SCRIPTS &&
    [...running].filter((each) => each.caller.name === caller.name).length <
      MAX_SCRIPTS_OF_A_CALLER;

  const admit = (): void => {
    for (const [call, proceed] of waiting) {
      if (!hasRoom(call)) continue;
      waiting.delete(call);
      running.add(call);
      proceed();
    }
  };

  const waitForTurn = async (call: RoutedCall): Promise<void> => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const turn = new Promise<void>((resolve) => {
      waiting.set(call, resolve);
      timer = setTimeout(resolve, MAX_WAIT_MS);
    });
    await call.deadline.race(turn);
    clearTimeout(timer);
    if (!waiting.delete(call)) return;
    throw new CapsmithError(
      call.deadline.ending ? 'cancelled' : 'overloaded',
      'The script was not run, because too many others are running. Try again shortly.',
    );
  };

  return async (call) => {
    if (hasRoom(call)) running.add(call);
    else await waitForTurn(call);
    try {
      const calls = new ScriptCalls(context, config, call, await openBatch(context, call));
      return await reportEnding(await new ScriptRun(config, call, calls).run(), calls);
    } finally {
      running.delete(call);
      admit();
    }
  };
}
