// The caller's `jmespath` filter, which a plug-in carries out.
import type { Context } from './context.js';
import { CapsmithError } from './error.js';
import { Hook } from './keys.js';
import type { Result } from './result.js';

export type ResultFilter = (result: Result) => Promise<Result>;
type Compile = (expression: string, mutates: boolean) => Promise<ResultFilter>;

export const FILTERS = new Hook<Compile>();

/** Rejects at once for a bad expression, so that it is refused before anything is sent. */
export async function openFilter(
  context: Context,
  expression: string,
  mutates: boolean,
): Promise<ResultFilter> {
  const [compile] = context.provided(FILTERS);
  if (!compile) throw new CapsmithError('invalid_arguments', 'This app has no filters.');
  return compile(expression, mutates);
}
