// A streamed reply as a list: item by item, or collected until it ends.
import {
  createFailure,
  type Reply,
  type ReplyContext,
  type Sequence,
} from '../../runtime/client/index.js';
import {
  CapsmithError,
  isRecord,
  jsonResult,
  printCount,
  type Result,
  type RoutedCall,
  SLICE_LENGTH,
  sleep,
  WANTS_ITEMS,
  withMeta,
} from '../../runtime/core/index.js';
import { readItems } from './items.js';

const PROGRESS_INTERVAL_MS = 250;

/** Only these callers are sure to be shown `meta`, which says that the list is not whole. */
const acceptsIncomplete = ({ surface, parent, capability }: RoutedCall): boolean =>
  Boolean(capability.endpoint) && !parent && (surface === 'mcp' || surface === 'http');

/** Fails unless the list is whole, or is cut by the deadline for a caller who accepts that. */
async function* readBatches(
  reply: Reply,
  sequence: Sequence,
  { call, api }: ReplyContext,
  maxBytes: number,
): AsyncGenerator<unknown[]> {
  let count = 0;
  try {
    for await (const items of readItems(reply, sequence, api.charset, maxBytes)) {
      yield items;
      count += items.length;
    }
    const isAccepted =
      reply.fault?.code === 'timeout' && acceptsIncomplete(call) && !WANTS_ITEMS.get(call);
    if (reply.fault && !isAccepted) throw createFailure(reply);
  } catch (thrown) {
    const error = CapsmithError.from(thrown);
    throw error.with({
      message: `${error.message}\nThe list is not whole: it ends after ${printCount(count, 'item')}.`,
    });
  }
}

export async function* passItems(...given: Parameters<typeof readBatches>): AsyncGenerator<Result> {
  for await (const items of readBatches(...given)) yield* items.map(jsonResult);
}

export async function collectItems(
  reply: Reply,
  sequence: Sequence,
  context: ReplyContext,
  maxBytes: number,
): Promise<Result> {
  const { call } = context;
  const list: unknown[] = [];
  let reportedAt = Number.NEGATIVE_INFINITY;
  for await (const items of readBatches(reply, sequence, context, maxBytes)) {
    for (const item of items) list.push(item);
    if (performance.now() - reportedAt < PROGRESS_INTERVAL_MS) continue;
    reportedAt = performance.now();
    // An item is not quoted here, since it has not been masked yet.
    call.onProgress?.({
      progress: list.length,
      message: `${printCount(list.length, 'item')} so far`,
    });
  }
  if (!reply.fault) return jsonResult(list);
  const advice = call.capability.mutates ? ' The write was accepted and must not be repeated.' : '';
  const note = `The stream was still open at the deadline of ${call.deadline.timeoutMs / 1000} s. These are its first ${printCount(list.length, 'item')}, and more may follow.${advice}`;
  return withMeta(jsonResult(list), { incomplete: true, notes: [note] });
}

async function* slice(body: Uint8Array): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < body.length; start += SLICE_LENGTH) {
    yield body.subarray(start, start + SLICE_LENGTH);
    await sleep();
  }
}

/** A reply that has arrived, as a list. Nothing unless it is a series of JSON objects. */
export async function readUnlabelled(
  reply: Reply,
  context: ReplyContext,
): Promise<Result | undefined> {
  const series = { ...reply, chunks: slice(reply.body) };
  const result = await collectItems(series, 'values', context, Infinity).catch(() => undefined);
  const items = result?.kind === 'json' ? (result.data as unknown[]) : [];
  return items.length > 0 && items.every(isRecord) ? result : undefined;
}
