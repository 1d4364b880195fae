// JSON Lines and server-sent events, as the items of a list.
import { createParser } from 'eventsource-parser';
import { CapsmithError } from '../../core/error.js';
import { parseReply } from '../../core/read-json.js';
import type { Sequence } from '../media-type.js';
import type { Reply } from '../transport/exchange.js';
import { createDecoder, declaredEncoding } from './text.js';

/** Takes a reply's text piece by piece, and adds each item to `items` once it is whole. */
interface Splitter {
  feed(text: string): void;
  end(): void;
}

function lines(items: unknown[]): Splitter {
  let partial = '';
  let number = 0;
  const take = (line: string): void => {
    number++;
    if (line.trim() === '') return;
    try {
      items.push(parseReply(line));
    } catch {
      // The line is not quoted, since a part of it could be a part of a secret.
      throw new CapsmithError('api_error', `Line ${number} of the reply is not JSON.`);
    }
  };
  return {
    feed(text) {
      const [first, ...rest] = text.split('\n');
      partial += first;
      for (const next of rest) {
        take(partial);
        partial = next;
      }
    },
    end: () => take(partial),
  };
}

/** RFC 7464: a record separator comes before each value, which may span lines. */
function records(items: unknown[]): Splitter {
  const inner = lines(items);
  return {
    feed: (text) => inner.feed(text.replaceAll('\n', ' ').replaceAll('\x1e', '\n')),
    end: inner.end,
  };
}

function readEventData(data: string): unknown {
  try {
    if (/^\s*[[{]/.test(data)) return parseReply(data);
  } catch {
    // It is text that starts with a bracket, such as [DONE].
  }
  return data;
}

function events(items: unknown[]): Splitter {
  const parser = createParser({
    onEvent({ event, id, data }) {
      items.push({
        ...(event !== undefined && { event }),
        ...(id !== undefined && { id }),
        data: readEventData(data),
      });
    },
  });
  // A reply that ended cleanly has sent all of its last event, even if no empty line follows it.
  return { feed: parser.feed, end: () => parser.feed('\n\n') };
}

const SPLITTERS = { lines, records, events };

/**
 * Yields the items that each piece of a reply completes. If the reply is cut short it
 * just ends, and `reply.fault` says why.
 */
export async function* itemsOf(
  reply: Reply,
  sequence: Sequence,
  charset: string | undefined,
  maxItemBytes: number,
): AsyncGenerator<unknown[]> {
  const items: unknown[] = [];
  const splitter = SPLITTERS[sequence](items);
  let decode: ReturnType<typeof createDecoder> | undefined;
  let sinceLastItem = 0;
  try {
    for await (const bytes of reply.chunks ?? []) {
      decode ??= createDecoder(declaredEncoding({ ...reply, body: bytes }, charset) ?? 'utf-8');
      splitter.feed(decode(bytes));
      sinceLastItem = items.length > 0 ? 0 : sinceLastItem + bytes.length;
      if (sinceLastItem > maxItemBytes) {
        reply.fault = { kind: 'too_large', detail: `${maxItemBytes}` };
        return;
      }
      if (items.length > 0) yield items.splice(0);
    }
    if (reply.fault) return;
    splitter.feed(decode?.() ?? '');
    splitter.end();
  } catch (error) {
    if (items.length > 0) yield items;
    throw error;
  }
  if (items.length > 0) yield items;
}
