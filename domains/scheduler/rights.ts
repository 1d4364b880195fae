// What a task may do, which is never more than the caller behind it may.
import {
  type Access,
  type Caller,
  type Capability,
  CapsmithError,
  type DomainContext,
  didYouMean,
  lowerAccess,
} from 'capsmith/runtime';
import { argumentsOf, type TaskRecord } from './records.js';

/** Nobody is there to confirm a task's call, so it never has the access for a high-risk one. */
export const taskAccessOf = ({ access }: Caller): Access => lowerAccess(access, 'write');

export async function actionsOf(domain: DomainContext, caller: Caller): Promise<Capability[]> {
  const capabilities = await domain.capabilities({
    name: caller.name,
    access: taskAccessOf(caller),
  });
  // Tasks that made tasks could multiply without end.
  return capabilities.filter(({ id }) => id !== 'scheduler.task.create');
}

/**
 * Throws unless `caller` could make the task's call now, unconfirmed. A hidden capability fails as
 * an unknown one does.
 */
export async function checkCall(
  domain: DomainContext,
  task: Pick<TaskRecord, 'capability' | 'arguments'>,
  caller: Caller,
): Promise<void> {
  const ids = (await actionsOf(domain, caller)).map(({ id }) => id);
  if (!ids.includes(task.capability)) {
    const advice =
      'scheduler.action_type.list gives what it can call, which is never a high-risk capability.';
    throw new CapsmithError(
      'invalid_arguments',
      `A task cannot call ${JSON.stringify(task.capability)}.${didYouMean(task.capability, ids)} ${advice}`,
    );
  }
  await domain.check(task.capability, argumentsOf(task), caller).catch((thrown) => {
    const { code, message } = CapsmithError.from(thrown);
    throw new CapsmithError(code, `The task's call to ${task.capability} would fail: ${message}`);
  });
}
