// What a caller may run, and what a person must agree to first.
import type { Interceptor, RoutedCall } from '../call.js';
import { isWithinAccess } from '../catalog.js';
import { CapsmithError } from '../error.js';
import { isHighRisk } from './risk.js';

export const enforceAccess: Interceptor = (next) => async (call) => {
  if (isWithinAccess(call.capability, call.caller.access)) return next(call);
  const cause = call.capability.mutates ? 'changes data' : 'is high risk';
  throw new CapsmithError(
    'forbidden',
    `${call.id} ${cause}, and this caller may only read. It needs write access (MCP_ACCESS, and the caller's token).`,
  );
};

function needsConfirmation(call: RoutedCall): boolean {
  if (call.confirmed || call.dryRun) return false;
  return call.cautious
    ? call.capability.destructive || isHighRisk(call)
    : call.caller.access !== 'high' && isHighRisk(call);
}

/**
 * Comes after validation, so that nobody is asked about a call that would be refused anyway.
 * Its error always means that nothing ran, so a surface may ask and then make the call again.
 */
export const requireConfirmation: Interceptor = (next) => async (call) => {
  // A reader is refused a read that is always high risk, so confirming must not give them this one.
  if (call.caller.access === 'read' && isHighRisk(call))
    throw new CapsmithError(
      'forbidden',
      `${call.id} is high risk with these arguments, which ask for secrets, and this caller may only read. It needs write access (MCP_ACCESS, and the caller's token).`,
    );
  if (!needsConfirmation(call)) return next(call);
  const { risk, destructive, mutates } = call.capability;
  const cause =
    risk === 'high' || destructive
      ? ''
      : ` with these arguments, which ask for ${mutates ? 'deletion' : 'secrets'}`;
  throw new CapsmithError(
    'confirmation_required',
    `${call.id} is high risk${cause}, and nobody has confirmed this call. Use a client that can ask for confirmation, or the CLI with --yes, or have the operator set MCP_ACCESS=high.`,
  );
};
