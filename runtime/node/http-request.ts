// Node's request and response in the server's terms, without the cost of the standard classes.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { cutOff, type HttpRequest, type HttpResponse, splitTarget } from '../http/http.js';

/**
 * An answer holds memory until it is read, so a caller that reads nothing for this long is dropped.
 */
const UNREAD_TIMEOUT_MS = 20_000;

export class NodeRequest implements HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly query: string;
  readonly response: ServerResponse;
  readonly #incoming: IncomingMessage;
  readonly #closed: Promise<boolean>;

  constructor(incoming: IncomingMessage, response: ServerResponse) {
    const { path, query } = splitTarget(incoming.url ?? '');
    this.method = incoming.method ?? '';
    this.path = path;
    this.query = query;
    this.response = response;
    this.#incoming = incoming;
    this.#closed = new Promise((resolve) =>
      response.on('close', () => resolve(!response.writableEnded)),
    );
  }

  get remoteAddress(): string | undefined {
    return this.#incoming.socket.remoteAddress;
  }

  header(name: string): string | undefined {
    const value = this.#incoming.headers[name];
    return Array.isArray(value) ? value.join(', ') : value;
  }

  readBody(onChunk: (chunk: Uint8Array) => void): Promise<void> {
    const incoming = this.#incoming;
    return new Promise((resolve, reject) => {
      if (incoming.destroyed) return reject(cutOff());
      const take = (chunk: Buffer): void => {
        try {
          onChunk(chunk);
        } catch (error) {
          incoming.off('data', take);
          reject(error);
        }
      };
      incoming.on('data', take).on('end', resolve);
      incoming.on('error', () => reject(cutOff()));
    });
  }

  onClose(listener: (wasDropped: boolean) => void): void {
    void this.#closed.then(listener);
  }

  toRequest(): Request {
    const headers = new Headers();
    for (const name in this.#incoming.headers) headers.set(name, this.header(name) ?? '');
    return new Request(`http://localhost${this.#incoming.url}`, { method: this.method, headers });
  }

  async send({ status, headers, body = '' }: HttpResponse): Promise<void> {
    const { response } = this;
    if (response.headersSent) return void response.destroy();
    if (typeof body === 'string') {
      const length = status === 204 ? undefined : { 'content-length': Buffer.byteLength(body) };
      response.writeHead(status, { ...headers, ...length }).end(body);
    } else {
      response.writeHead(status, headers).flushHeaders();
      // An event stream may be quiet for long, so only unread bytes count against its caller.
      response.setTimeout(
        UNREAD_TIMEOUT_MS,
        () => response.writableLength > 0 && response.destroy(),
      );
      const { pipeline } = await import('node:stream/promises');
      // A caller that leaves is no fault of the server's.
      await pipeline(body, response, { end: false }).catch(() => response.destroy());
      response.end();
    }
    // Node counts any progress of a write as activity, so a slow reader is not dropped.
    if (response.writableLength > 0) response.setTimeout(UNREAD_TIMEOUT_MS);
  }
}
