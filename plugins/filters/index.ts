// JMESPath, for a caller's filter and for the expressions in a manifest.
import { definePlugin, FILTERS } from '../../runtime/core/index.js';

export type Jmespath = Pick<typeof import('./jmespath.js'), 'compileFilter' | 'isTruthy'>;

/** For a plug-in that evaluates a manifest's expressions. */
export const loadJmespath = (): Promise<Jmespath> => import('./jmespath.js');

export const filters = definePlugin({
  name: 'filters',
  setUp(context) {
    context.provide(FILTERS, async (expression, mutates) => {
      const { compileFilter, filterResult } = await import('./jmespath.js');
      const filter = compileFilter(expression);
      return async (result) => filterResult(result, filter, mutates);
    });
  },
});
