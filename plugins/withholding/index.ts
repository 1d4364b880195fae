// Keeps the fields that a caller may not see from being read, probed or erased.
import type { RoutedCall } from '../../runtime/core/index.js';
import { definePlugin, isForAgent, once, STAGES } from '../../runtime/core/index.js';

export { ANY_WITHHELD, WITHHELD } from './mark.js';

type Withholding = typeof import('./withholding.js');

/** For a plug-in that shows data which is not a call's result. */
export const loadWithholding = once((): Promise<Withholding> => import('./withholding.js'));

/** A built-in tool with no endpoint, such as a script, gives only what its own calls were shown. */
function needsWithholding(call: RoutedCall): boolean {
  const { withhold, mutates, endpoint } = call.capability;
  if (call.builtIn && !endpoint) return false;
  return Boolean(withhold) || mutates || isForAgent(call);
}

export const withholding = definePlugin({
  name: 'withholding',
  setUp(context) {
    context.provide(
      STAGES.shield,
      (next) => async (call) =>
        needsWithholding(call)
          ? (await loadWithholding()).withholdFields(context, call, next)
          : next(call),
    );
  },
});
