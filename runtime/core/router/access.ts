// What a caller may run.
import type { Interceptor } from '../call.js';
import { isWithinAccess } from '../catalog.js';
import { CapsmithError } from '../error.js';

export const enforceAccess: Interceptor = (next) => (call) => {
  if (isWithinAccess(call.capability, call.caller.access)) return next(call);
  const cause = call.capability.mutates ? 'changes data' : 'is high risk';
  const error = new CapsmithError(
    'forbidden',
    `${call.id} ${cause}, and this caller may only read. It needs write access (MCP_ACCESS, and the caller's token).`,
  );
  return Promise.reject(error);
};
