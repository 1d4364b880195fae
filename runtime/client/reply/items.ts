// JSON Lines and server-sent events, as the items of a list.
import { createParser } from 'eventsource-parser';
import { CapsmithError } from '../../core/error.js';
import { compactJson } from '../../core/json.js';
import type { Sequence } from '../media-type.js';
import type { Reply } from '../transport/exchange.js';
import { createDecoder, declaredEncoding } from './text.js';

/** Takes a reply's text piece by piece, and adds each item's JSON to `items` once it is whole. */
interface Splitter {
  feed(text: string): void;
  end(): void;
}

function lines(items: string[]): Splitter {
  let partial = '';
  let number = 0;
  const take = (line: string): void => {
    number++;
    if (line.trim() === '') return;
    try {
      items.push(compactJson(line));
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
function records(items: string[]): Splitter {
  const inner = lines(items);
  return {
    feed: (text) => inner.feed(text.replaceAll('\n', ' ').replaceAll('\x1e', '\n')),
    end: inner.end,
  };
}

function dataAsJson(data: string): string {
  try {
    if (/^\s*[[{]/.test(data)) return compactJson(data);
  } catch {
    // It is text that starts with a bracket, such as [DONE].
  }
  return JSON.stringify(data);
}

function events(items: string[]): Splitter {
  const parser = createParser({
    onEvent({ event, id, data }) {
      const named = JSON.stringify({ event, id }).slice(1, -1);
      items.push(`{${named && `${named},`}"data":${dataAsJson(data)}}`);
    },
  });
  // A reply that ended cleanly has sent all of its last event, even if no empty line follows it.
  return { feed: parser.feed, end: () => parser.feed('\n\n') };
}

const SPLITTERS = { lines, records, events };

/**
 * Yields the JSON of the items that each piece of a reply completes. If the reply is cut short it
 * just ends, and `reply.fault` says why.
 */
export async function* itemsOf(
  reply: Reply,
  sequence: Sequence,
  charset: string | undefined,
  maxItemBytes: number,
): AsyncGenerator<string[]> {
  const items: string[] = [];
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
