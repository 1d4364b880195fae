import type { Interceptor } from '../call.js';
import { isWithinAccess } from '../catalog.js';
import { CapsmithError } from '../error.js';

export const enforceAccess: Interceptor = (next) => async (call) => {
  if (isWithinAccess(call.capability, call.caller.access)) return next(call);
  const cause = call.capability.mutates ? 'changes data' : 'is high risk';
  throw new CapsmithError(
    'forbidden',
    `${call.id} ${cause}, and this caller may only read. It needs write access (MCP_ACCESS, and the caller's token).`,
  );
};

/** Comes after validation, so that nobody is asked to confirm a call that would be refused anyway. */
export const requireConfirmation: Interceptor = (next) => async (call) => {
  if (
    call.capability.risk !== 'high' ||
    call.caller.access === 'high' ||
    call.confirmed ||
    call.dryRun
  )
    return next(call);
  throw new CapsmithError(
    'confirmation_required',
    `${call.id} is high risk, and nobody has confirmed this call. Use a client that can ask for confirmation, or the CLI with --yes, or have the operator set MCP_ACCESS=high.`,
  );
};
