// A streamed reply as a list: item by item, or collected until it ends.
import { CapsmithError } from '../../core/error.js';
import type { Result } from '../../core/result.js';
import type { Sequence } from '../media-type.js';
import type { Reply } from '../transport/exchange.js';
import { failureOf } from './failure.js';
import { itemsOf } from './items.js';
import type { Receiving } from './receive.js';

const PROGRESS_INTERVAL_MS = 250;

const counted = (count: number): string => `${count} ${count === 1 ? 'item' : 'items'}`;

function endedEarly(thrown: unknown, count: number): CapsmithError {
  const error = CapsmithError.from(thrown);
  return error.with({
    message: `${error.message}\nThe list is not whole: it ends after ${counted(count)}.`,
  });
}

export async function* streamItems(
  reply: Reply,
  sequence: Sequence,
  { api, maxBytes }: Receiving,
): AsyncGenerator<Result> {
  let count = 0;
  try {
    for await (const items of itemsOf(reply, sequence, api.charset, maxBytes)) {
      for (const data of items) yield { kind: 'json', data };
      count += items.length;
    }
    if (reply.fault) throw failureOf(reply);
  } catch (thrown) {
    throw endedEarly(thrown, count);
  }
}

export async function collectItems(
  reply: Reply,
  sequence: Sequence,
  { call, api, maxBytes }: Receiving,
): Promise<Result> {
  const data: unknown[] = [];
  let count = 0;
  let reportedAt = Number.NEGATIVE_INFINITY;
  try {
    for await (const items of itemsOf(reply, sequence, api.charset, maxBytes)) {
      for (const item of items) data.push(item);
      count += items.length;
      if (performance.now() - reportedAt < PROGRESS_INTERVAL_MS) continue;
      reportedAt = performance.now();
      // An item is not quoted here, since it has not been masked yet.
      call.onProgress?.({ progress: count, message: `${counted(count)} so far` });
    }
    const list: Result = { kind: 'json', data };
    if (!reply.fault) return list;
    if (reply.fault.kind !== 'timeout' || !call.acceptsIncomplete) throw failureOf(reply);
    const advice = call.capability.mutates
      ? ' The write was accepted and must not be repeated.'
      : '';
    const note = `The stream was still open at the deadline of ${reply.fault.detail}. These are its first ${counted(count)}, and more may follow.${advice}`;
    return { ...list, meta: { incomplete: true, notes: [note] } };
  } catch (thrown) {
    throw endedEarly(thrown, count);
  }
}
