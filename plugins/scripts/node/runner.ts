// Lets scripts run, a few at a time for each caller, so that nobody's scripts take every thread.
import { EventEmitter, once } from 'node:events';
import type { Context, Dispatch, RoutedCall } from '../../../runtime/core/index.js';
import { CapsmithError, Deadline } from '../../../runtime/core/index.js';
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
  /** Wakes the waiting scripts in the order of their arrival. */
  const endings = new EventEmitter().setMaxListeners(0);

  const hasRoom = ({ caller }: RoutedCall): boolean =>
    running.size < MAX_SCRIPTS &&
    [...running].filter((each) => each.caller.name === caller.name).length <
      MAX_SCRIPTS_OF_A_CALLER;

  return async (call) => {
    const wait = new Deadline(MAX_WAIT_MS, undefined, call.deadline);
    while (!hasRoom(call) && !wait.ending) await wait.race(once(endings, 'end'));
    wait.release();
    if (wait.ending)
      throw new CapsmithError(
        call.deadline.ending ? 'cancelled' : 'overloaded',
        'The script was not run, because too many others are running. Try again shortly.',
      );
    running.add(call);
    try {
      const calls = new ScriptCalls(context, config, call, await openBatch(context, call));
      return await reportEnding(await new ScriptRun(config, call, calls).run(), calls);
    } finally {
      running.delete(call);
      endings.emit('end');
    }
  };
}
