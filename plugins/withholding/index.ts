// Keeps the fields that a caller may not see from being read, probed or erased.
import type { RoutedCall } from '../../runtime/core/call.js';
import { findText } from '../../runtime/core/find-text.js';
import { ANY_WITHHELD } from '../../runtime/core/marks.js';
import { definePlugin, STAGES } from '../../runtime/core/plugin.js';
import { loadedWhen } from '../../runtime/core/router/interceptors.js';
import { isForAgent } from '../../runtime/core/router/verdict.js';

function needsWithholding(call: RoutedCall): boolean {
  const { withhold, credentialFields, mutates } = call.capability;
  if (withhold || (credentialFields && isForAgent(call))) return true;
  return mutates && !call.builtIn && findText(call.arguments, ANY_WITHHELD) !== undefined;
}

export const withholding = definePlugin({
  name: 'withholding',
  setUp(context) {
    const load = async () => (await import('./withholding.js')).withholdFields(context.app);
    context.provide(STAGES.shield, loadedWhen(needsWithholding, load));
  },
});
