// Passes a call through withholding if it needs that. Most never do, and never load it.
import type { Interceptor, RoutedCall } from '../call.js';
import { findText } from '../find-text.js';
import { ANY_WITHHELD } from '../marks.js';
import { once } from '../once.js';

/** The CLI and service methods act for whoever holds the app's own credentials. */
export function isForAgent(call: RoutedCall): boolean {
  return call.parent ? isForAgent(call.parent) : !['cli', 'service'].includes(call.surface);
}

function needsWithholding(call: RoutedCall): boolean {
  const { withhold, credentialFields, mutates } = call.capability;
  if (withhold || (credentialFields && isForAgent(call))) return true;
  return mutates && !call.builtIn && findText(call.arguments, ANY_WITHHELD) !== undefined;
}

export function withholdWhereNeeded(load: () => Promise<Interceptor>): Interceptor {
  return (next) => {
    const withholding = once(async () => (await load())(next));
    return (call) =>
      needsWithholding(call) ? withholding().then((dispatch) => dispatch(call)) : next(call);
  };
}
