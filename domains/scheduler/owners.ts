// Who answers for a task, and whether they still may. A task ends with the token that made it.
import { type Access, type Caller, type DomainContext, lowerAccess } from 'capsmith/runtime';
import type { TaskRecord } from './records.js';

type Owner = Pick<TaskRecord, 'owner' | 'ownerId'>;

/** The `ownerId` of a caller that showed no listed token, so that nothing can be revoked. */
const NO_TOKEN = '';

/** `elsewhere` leaves the task to a server that lists tokens, and so can tell. */
export type Verdict = Access | 'revoked' | 'elsewhere';

export async function ownerOf(domain: DomainContext, caller: Caller): Promise<Owner> {
  const isListed = caller.id !== undefined && (await domain.accessOf(caller)) !== 'unknown';
  return { owner: caller.name, ownerId: (isListed && caller.id) || NO_TOKEN };
}

/** The access with which a task may run now. */
export async function verdictOn(domain: DomainContext, task: TaskRecord): Promise<Verdict> {
  const { owner: name, ownerId, access } = task;
  if (ownerId === NO_TOKEN) return access;
  const standing = await domain.accessOf({ name, id: ownerId ?? undefined });
  if (standing === 'unknown') return ownerId === null ? access : 'elsewhere';
  return standing === 'revoked' ? standing : lowerAccess(access, standing);
}
