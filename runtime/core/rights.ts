// What a caller who was seen earlier may do now, for a scheduled task or a browser's session.
import type { Access, Caller } from './call.js';
import { Hook } from './keys.js';

export type PastCaller = Omit<Caller, 'access'>;
/** `groups` is absent where only the caller's token knew them. */
export type Rights = Pick<Caller, 'access' | 'groups'>;

/** Each way to know a caller judges its own callers, and gives nothing for the others. */
type Judge = (caller: PastCaller) => Promise<Partial<Rights> | 'revoked' | undefined>;

export const RIGHTS = new Hook<Judge>();

/** Gives `unknown` where this process cannot tell. */
export async function findRights(
  context: { provided(hook: typeof RIGHTS): readonly Judge[]; config: { MCP_ACCESS: Access } },
  caller: PastCaller,
): Promise<Rights | 'revoked' | 'unknown'> {
  if (Date.now() >= (caller.expiresAt ?? Number.POSITIVE_INFINITY)) return 'revoked';
  for (const judge of context.provided(RIGHTS)) {
    const found = await judge(caller);
    if (found) return found === 'revoked' ? found : { access: context.config.MCP_ACCESS, ...found };
  }
  return 'unknown';
}
