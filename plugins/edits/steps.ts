// The outermost of an edit's router steps. It gathers all that one call writes into one change.
import {
  CapsmithError,
  type Context,
  type Dispatch,
  definitionsFor,
  isForAgent,
  type Result,
  type RoutedCall,
  withMeta,
} from '../../runtime/core/index.js';
import { type ChangeSet, keepChanges } from './changes.js';
import { Edit } from './edit.js';
import { STEPS } from './state.js';

/** By the audit record of the outermost call, which every copy of that call shares. */
const sets = new WeakMap<object, ChangeSet>();

const findRoot = (call: RoutedCall): RoutedCall => (call.parent ? findRoot(call.parent) : call);

async function write(context: Context, call: RoutedCall, next: Dispatch): Promise<Result> {
  const set = call.dryRun ? undefined : sets.get(findRoot(call).record);
  const { endpoint, input } = call.capability;
  const edit = endpoint && new Edit(context, call, await definitionsFor(context.app, input));
  const countOther = (): void => {
    if (set && !call.builtIn) set.others[call.id] = (set.others[call.id] ?? 0) + 1;
  };
  const result = await (edit ? edit.shield(STEPS.with(call, edit), next) : next(call)).catch(
    (thrown) => {
      // A write that failed may still have been made.
      if (CapsmithError.from(thrown).writeOutcome) countOther();
      throw thrown;
    },
  );
  if (edit?.kept) set?.edits.push(edit.kept);
  else if (!result.meta?.changed) countOther();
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
  const result = await write(context, call, next).catch(async (thrown) => {
    const error = CapsmithError.from(thrown);
    const waits = error.code === 'confirmation_required';
    const { changeId } = await keepChanges(context, call, set, waits);
    if (!changeId) throw thrown;
    throw error.with({
      message: `${error.message}\nThe edits that it made have the changeId ${changeId}.`,
    });
  });
  const kept = await keepChanges(context, call, set, false);
  return kept.changeId || kept.notes ? withMeta(result, kept) : result;
}
