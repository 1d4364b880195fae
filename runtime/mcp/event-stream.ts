// The answer to one request over HTTP: plain JSON, or an event stream once there is progress to
// send.
import { utf8Bytes } from '../core/bytes.js';
import { type HttpResponse, jsonResponse } from '../http/http.js';

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache',
  // Otherwise nginx holds events back until its buffer is full.
  'x-accel-buffering': 'no',
};
/** Progress is left out while this many events are unread. */
const MAX_UNREAD_EVENTS = 256;

const eventOf = (message: object): Uint8Array =>
  utf8Bytes(`event: message\ndata: ${JSON.stringify(message)}\n\n`);

/** `work` may send notifications, and resolves to the response. It must not reject. */
export function respondWith(
  work: (notify: (message: object) => void) => Promise<object>,
): Promise<HttpResponse> {
  return new Promise((resolve) => {
    let events: ReadableStreamDefaultController<Uint8Array> | undefined;
    let isOver = false;
    const open = (): void => {
      const source = {
        start(controller: ReadableStreamDefaultController<Uint8Array>) {
          events = controller;
        },
        cancel() {
          isOver = true;
        },
      };
      const body = new ReadableStream<Uint8Array>(source, { highWaterMark: MAX_UNREAD_EVENTS });
      resolve({ status: 200, headers: STREAM_HEADERS, body });
    };
    const notify = (message: object): void => {
      if (isOver) return;
      if (!events) open();
      if ((events?.desiredSize ?? 0) > 0) events?.enqueue(eventOf(message));
    };
    work(notify).then((response) => {
      if (isOver) return;
      isOver = true;
      if (!events) return resolve(jsonResponse(200, JSON.stringify(response)));
      events.enqueue(eventOf(response));
      events.close();
    });
  });
}
