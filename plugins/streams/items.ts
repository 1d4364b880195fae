// Splits a streamed reply into its items.
import { createParser } from 'eventsource-parser';
import {
  createDecoder,
  createSizeError,
  findEncoding,
  type Reply,
  type Sequence,
} from '../../runtime/client/index.js';
import { CapsmithError, parseReply } from '../../runtime/core/index.js';

/** Takes a reply's text piece by piece, and adds each item to `items` once it is whole. */
interface Splitter {
  feed(text: string): void;
  end(): void;
}

/** A value may span lines. It ends with its last bracket, or else with its line. */
function splitValues(items: unknown[]): Splitter {
  let partial = '';
  let [count, depth, isInString, isEscaped] = [0, 0, false, false];
  const take = (rest: string): void => {
    // RFC 7464 puts a record separator before each value.
    const text = (partial + rest).replace('\x1e', '').trim();
    partial = '';
    if (text === '') return;
    count++;
    try {
      items.push(parseReply(text));
    } catch {
      // It is not quoted, since a part of it could be a part of a secret.
      throw new CapsmithError('api_error', `Item ${count} of the reply is not JSON.`);
    }
  };
  const endsValue = (character: string | undefined): boolean => {
    if (isEscaped) isEscaped = false;
    else if (character === '"') isInString = !isInString;
    else if (character === '\n') return isInString || depth === 0;
    else if (isInString) isEscaped = character === '\\';
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') return --depth <= 0;
    return false;
  };
  return {
    feed(text) {
      let start = 0;
      for (let at = 0; at < text.length; at++) {
        if (!endsValue(text[at])) continue;
        take(text.slice(start, at + 1));
        start = at + 1;
      }
      partial += text.slice(start);
    },
    end: () => take(''),
  };
}

function readEventData(data: string): unknown {
  try {
    return /^\s*[[{]/.test(data) ? parseReply(data) : data;
  } catch {
    // It is text that starts with a bracket, such as [DONE].
    return data;
  }
}

function splitEvents(items: unknown[]): Splitter {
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

/**
 * Yields the items that each piece of a reply completes. If the reply is cut short it just ends,
 * and `reply.fault` says why.
 */
export async function* readItems(
  reply: Reply,
  sequence: Sequence,
  charset: string | undefined,
  maxItemBytes: number,
): AsyncGenerator<unknown[]> {
  const items: unknown[] = [];
  const splitter = sequence === 'events' ? splitEvents(items) : splitValues(items);
  let decode: ReturnType<typeof createDecoder> | undefined;
  let sinceLastItem = 0;
  try {
    for await (const bytes of reply.chunks ?? []) {
      decode ??= createDecoder(findEncoding({ ...reply, body: bytes }, charset) ?? 'utf-8');
      splitter.feed(decode(bytes));
      sinceLastItem = items.length > 0 ? 0 : sinceLastItem + bytes.length;
      if (sinceLastItem > maxItemBytes) {
        reply.fault = createSizeError(maxItemBytes);
        return;
      }
      if (items.length > 0) yield items.splice(0);
    }
    if (reply.fault) return;
    splitter.feed(decode?.() ?? '');
    splitter.end();
  } finally {
    // Those that came before a faulty one are given first.
    if (items.length > 0) yield items;
  }
}
