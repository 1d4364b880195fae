// Who answers for a task, and whether they still may. A task ends with the token that made it.
import { type Caller, type DomainContext, lowerAccess } from 'capsmith/runtime';
import type { TaskRecord } from './records.js';

export type Owner = Pick<TaskRecord, 'owner' | 'ownerId' | 'ownerClaims'>;
export type Rights = Pick<Caller, 'access' | 'groups'>;
type Claims = Pick<Caller, 'groups' | 'issuer' | 'expiresAt'>;

/** The `ownerId` of a caller that showed no token of the server's, so that nothing can be revoked. */
const NO_TOKEN = '';

export async function recordOwner(domain: DomainContext, caller: Caller): Promise<Owner> {
  const { name, groups, issuer, expiresAt } = caller;
  const id = issuer ? `issuer:${name}` : caller.id;
  const isRevocable = id !== undefined && (await domain.findRights(caller)) !== 'unknown';
  const claims: Claims = { groups, issuer, expiresAt };
  return { owner: name, ownerId: isRevocable ? id : NO_TOKEN, ownerClaims: JSON.stringify(claims) };
}

/**
 * The rights with which a task may run now. `elsewhere` leaves it to a server that knows its
 * owner's kind of token, and so can tell.
 */
export async function findTaskRights(
  domain: DomainContext,
  { owner: name, ownerId, ownerClaims, access }: TaskRecord,
): Promise<Rights | 'revoked' | 'elsewhere'> {
  const claims: Claims = JSON.parse(ownerClaims);
  const recorded = { access, groups: claims.groups };
  if (ownerId === NO_TOKEN)
    return Date.now() < (claims.expiresAt ?? Infinity) ? recorded : 'revoked';
  const now = await domain.findRights({ name, id: ownerId ?? undefined, ...claims });
  if (now === 'revoked') return now;
  if (now === 'unknown') return ownerId === null ? recorded : 'elsewhere';
  return { access: lowerAccess(access, now.access), groups: now.groups ?? recorded.groups };
}

/** Who may read what a run fetched. A token with no name is known by its id, since `token-1` moves. */
export const nameReader = ({ name, id }: { name: string; id?: string | null }): string =>
  (/^token-\d+$/.test(name) && id) || name;

/** The person at this machine can open the store's files in any case. */
export function mayRead(caller: Caller, reader: string): boolean {
  const person = caller.owner ?? caller;
  return person.name === 'local' || nameReader(person) === reader;
}
