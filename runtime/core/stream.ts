// A list whose items are handed on as they arrive. See `Result.items`.
import { StateKey } from './keys.js';
import type { Result } from './result.js';

/** On a call: asks for a streamed reply item by item. Calls that this one makes do not. */
export const WANTS_ITEMS = new StateKey<boolean>('wants items');

type Change = (item: Result) => Result | Promise<Result>;

async function* changed(
  items: AsyncIterable<Result>,
  change: Change,
  changeError: (thrown: unknown) => unknown,
): AsyncGenerator<Result> {
  try {
    for await (const item of items) yield await change(item);
  } catch (thrown) {
    throw changeError(thrown);
  }
}

/** Applies `change` to each item of a stream, and `changeError` to a failure on the way. */
export function mapItems(
  result: Result,
  change: Change,
  changeError = (thrown: unknown): unknown => thrown,
): Result {
  return result.items ? { ...result, items: changed(result.items, change, changeError) } : result;
}
