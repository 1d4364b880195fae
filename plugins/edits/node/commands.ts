// `APP mcp changes` and `APP mcp undo ID`.

import { COMMAND_RUNS, type CommandRun, type Invocation } from '../../../runtime/cli/index.js';
import {
  type BuiltIn,
  CapsmithError,
  chain,
  getData,
  jsonResult,
} from '../../../runtime/core/index.js';
import { ask, canAsk, Output } from '../../../runtime/node/index.js';
import { listChangeSets } from '../changes.js';

export async function printChanges({ context, own }: Invocation): Promise<void> {
  await new Output(context, own).result(
    jsonResult(await listChangeSets(context, context.localCaller)),
  );
}

/** Gives 1 if something did not go back. */
export async function runUndo(
  { context, operands: [changeId], own }: Invocation,
  builtIn: BuiltIn,
): Promise<number> {
  if (!changeId)
    throw new CapsmithError('invalid_arguments', 'Give a changeId from "mcp changes".');
  let isWhole = false;
  const run = async ({ call }: CommandRun): Promise<void> => {
    const result = await context.call(call);
    await new Output(context, own).result(result);
    isWhole = Object(getData(result)).notUndone.length === 0;
  };
  const [{ id }, caller] = [builtIn.capability, context.localCaller];
  await chain(
    context.provided(COMMAND_RUNS),
    run,
  )({
    // It is judged as the agent's own undo would be, and the person who typed it has agreed to it.
    call: { id, builtIn, arguments: { changeId }, caller, surface: 'mcp', confirmed: true },
    path: 'mcp undo',
    warning: '',
    yesFlag: '--yes',
    ask: canAsk() ? ask : undefined,
  });
  return isWhole ? 0 : 1;
}
