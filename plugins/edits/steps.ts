// The outermost of an edit's router steps. It gathers all that one call writes into one change.
import {
  CapsmithError,
  type Context,
  type Dispatch,
  isForAgent,
  type Result,
  type RoutedCall,
  withMeta,
} from '../../runtime/core/index.js';
import { type ChangeSet, keepChanges } from './changes.js';
import { Edit } from './edit.js';
import { EDIT } from './state.js';

/** By the audit record of the outermost call, which every copy of that call shares. */
const sets = new WeakMap<object, ChangeSet>();

const findRoot = (call: RoutedCall): RoutedCall => (call.parent ? findRoot(call.parent) : call);

async function write(context: Context, call: RoutedCall, next: Dispatch): Promise<Result> {
  const set = call.dryRun ? undefined : sets.get(findRoot(call).record);
  const edit =
    call.capability.endpoint && ((EDIT.get(call) as Edit | undefined) ?? new Edit(context));
  const result = await (edit ? edit.shield(EDIT.with(call, edit), next) : next(call));
  if (edit?.kept) set?.edits.push(edit.kept);
  else if (set && !call.builtIn && !result.meta?.changed)
    set.others[call.id] = (set.others[call.id] ?? 0) + 1;
  return result;
}

export async function shieldWrite(
  context: Context,
  call: RoutedCall,
  next: Dispatch,
): Promise<Result> {
  if (call.parent || !isForAgent(call)) return write(context, call, next);
  const set: ChangeSet = { version: 1, time: new Date().toISOString(), edits: [], others: {} };
  sets.set(call.record, set);
  const keep = async (): Promise<string | undefined> => keepChanges(context, call.caller, set);
  const result = await write(context, call, next).catch(async (thrown) => {
    const changeId = set.edits.length > 0 && (await keep());
    if (!changeId) throw thrown;
    const error = CapsmithError.from(thrown);
    throw error.with({
      message: `${error.message}\nThe edits that it made have the changeId ${changeId}.`,
    });
  });
  if (set.edits.length === 0) return result;
  const changeId = await keep();
  return withMeta(
    result,
    changeId
      ? { changeId }
      : { notes: ['This cannot be undone, since the store could not keep the old values.'] },
  );
}
