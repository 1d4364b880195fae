// A reply that is a list whose items are handed on as they arrive.
import type { Meta, Result } from './result.js';

/** Only a call that sets `stream` can get one. Any other is given the items as one JSON list. */
export interface StreamResult {
  kind: 'stream';
  /**
   * Each item is a JSON result of its own. It throws a CapsmithError if the reply ends early.
   * The call lasts until this has been read to its end or closed, or until the deadline.
   */
  items: AsyncIterable<Result>;
  meta?: Meta;
}

async function* changed(
  items: AsyncIterable<Result>,
  change: (item: Result) => Result | Promise<Result>,
  changeError: (thrown: unknown) => unknown,
): AsyncGenerator<Result> {
  try {
    for await (const item of items) yield await change(item);
  } catch (thrown) {
    throw changeError(thrown);
  }
}

/** Applies `change` to each item, and `changeError` to a failure on the way. */
export function mapStream(
  stream: StreamResult,
  change: (item: Result) => Result | Promise<Result>,
  changeError: (thrown: unknown) => unknown = (thrown) => thrown,
): StreamResult {
  return { ...stream, items: changed(stream.items, change, changeError) };
}
