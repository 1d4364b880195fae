// Passes a call through withholding if it needs that. Most never do, and never load it.
import type { Interceptor, RoutedCall } from '../call.js';
import { findText } from '../find-text.js';
import { ANY_WITHHELD } from '../marks.js';
import { loadedWhen } from './interceptors.js';

/** The CLI and service methods act for whoever holds the app's own credentials. */
export function isForAgent(call: RoutedCall): boolean {
  return call.parent ? isForAgent(call.parent) : !['cli', 'service'].includes(call.surface);
}

function needsWithholding(call: RoutedCall): boolean {
  const { withhold, credentialFields, mutates } = call.capability;
  if (withhold || (credentialFields && isForAgent(call))) return true;
  return mutates && !call.builtIn && findText(call.arguments, ANY_WITHHELD) !== undefined;
}

export const withholdWhereNeeded = (load: () => Promise<Interceptor>): Interceptor =>
  loadedWhen(needsWithholding, load);
