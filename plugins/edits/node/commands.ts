// `APP mcp changes` and `APP mcp undo ID`.
import type { Invocation } from '../../../runtime/cli/index.js';
import { type BuiltIn, CapsmithError, dataOf, jsonResult } from '../../../runtime/core/index.js';
import { Output } from '../../../runtime/node/index.js';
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
  if (own.dryRun) throw new CapsmithError('invalid_arguments', 'An undo takes no --dry-run.');
  // It is judged as the agent's own undo would be, and the person who typed it has agreed to it.
  const result = await context.call({
    id: builtIn.capability.id,
    builtIn,
    arguments: { changeId },
    caller: context.localCaller,
    surface: 'mcp',
    confirmed: true,
  });
  await new Output(context, own).result(result);
  return Object(dataOf(result)).notUndone.length > 0 ? 1 : 0;
}
