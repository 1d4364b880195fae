// Reading a list to its end, which a plug-in carries out.
import type { Call } from './call.js';
import type { Context } from './context.js';
import { CapsmithError } from './error.js';
import { Hook, StateKey } from './keys.js';
import type { Result } from './result.js';

export interface PageOptions {
  /** Makes the call for each page, in place of `context.call`. */
  send?: (call: Call) => Promise<Result>;
  /** Is given each page's result, for its `meta`. */
  onResult?: (result: Result) => void;
}

export const PAGE_READERS = new Hook<
  (first: Call, options: PageOptions) => AsyncIterable<unknown[]>
>();

/** On a call: a sentence on how its surface reads every page, for the note on a single one. */
export const ALL_PAGES_ADVICE = new StateKey<string>('all pages advice');

/** Yields each page's items. It either gives the whole list, or throws and says how far it got. */
export async function* readPages(
  context: Context,
  first: Call,
  options: PageOptions = {},
): AsyncGenerator<unknown[]> {
  const [read] = context.provided(PAGE_READERS);
  if (!read) throw new CapsmithError('invalid_arguments', 'This app has no paging.');
  yield* read(first, options);
}
