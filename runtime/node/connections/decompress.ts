// Undoes Content-Encoding as a reply arrives, and no faster than it is read.
import type { Transform } from 'node:stream';
import {
  type Connections,
  DecompressionError,
  type WireController,
  type WireHandler,
} from '../../core/connections.js';

type Zlib = typeof import('node:zlib');
/** `start` is the first of the compressed bytes, where they are known. */
type CreateDecoder = (zlib: Zlib, options: { chunkSize: number }, start?: Uint8Array) => Transform;

const gunzip: CreateDecoder = (zlib, options) => zlib.createGunzip(options);
const DECODERS = new Map<string, CreateDecoder>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  ['br', (zlib, options) => zlib.createBrotliDecompress(options)],
  // RFC 9110, 8.4.1.2: some servers leave out the zlib wrapper.
  [
    'deflate',
    (zlib, options, start) =>
      ((start?.[0] ?? 8) & 0x0f) === 8
        ? zlib.createInflate(options)
        : zlib.createInflateRaw(options),
  ],
]);
const MAX_CODINGS = 3;
/** Each chunk is a trip to the thread pool. */
const CHUNK_BYTES = 256 * 1024;
const MIN_CHUNK_BYTES = 16 * 1024;

/** Stands between a connection and the handler, and is the controller that the handler sees. */
class Decompressor implements WireHandler, WireController {
  readonly #handler: WireHandler;
  #source: WireController | undefined;
  #codings: CreateDecoder[] | undefined;
  #decoders: Transform[] | undefined;

  constructor(handler: WireHandler) {
    this.#handler = handler;
  }

  abort(reason: Error): void {
    for (const decoder of this.#decoders ?? []) decoder.destroy();
    this.#source?.abort(reason);
  }

  pause(): void {
    (this.#decoders?.at(-1) ?? this.#source)?.pause();
  }

  resume(): void {
    (this.#decoders?.at(-1) ?? this.#source)?.resume();
  }

  onRequestStart(controller: WireController): void {
    this.#source = controller;
    this.#handler.onRequestStart(this);
  }

  onResponseStart(
    ...[, status, headers, statusText]: Parameters<WireHandler['onResponseStart']>
  ): void {
    // Servers also write `identity`, `none` or a charset here, and then the body is as it stands.
    this.#codings = headers['content-encoding']
      ?.toString()
      .split(',')
      .flatMap((coding) => DECODERS.get(coding.trim().toLowerCase()) ?? [])
      .reverse();
    this.#handler.onResponseStart(this, status, headers, statusText);
  }

  onResponseData(_: unknown, chunk: Uint8Array): void {
    const codings = this.#codings;
    if (!codings?.length) this.#handler.onResponseData(this, chunk);
    else if (codings.length > MAX_CODINGS)
      this.#fail(`it is compressed more than ${MAX_CODINGS} times`);
    else if (chunk.length > 0) {
      this.#decoders ??= this.#open(codings, chunk);
      if (!this.#decoders[0]?.write(chunk)) this.#source?.pause();
    }
  }

  onResponseEnd(): void {
    if (this.#decoders) this.#decoders[0]?.end();
    else this.#handler.onResponseEnd();
  }

  onResponseError(_: unknown, error: Error): void {
    for (const decoder of this.#decoders ?? []) decoder.destroy();
    this.#handler.onResponseError(this, error);
  }

  #open(codings: CreateDecoder[], start: Uint8Array): Transform[] {
    // Loaded here, so that a command whose reply is not compressed never pays for it.
    const zlib = process.getBuiltinModule('node:zlib');
    const options = { chunkSize: Math.min(CHUNK_BYTES, MIN_CHUNK_BYTES + start.length * 8) };
    const decoders = codings.map((create, index) =>
      create(zlib, options, index === 0 ? start : undefined),
    );
    for (const decoder of decoders) decoder.on('error', ({ message }) => this.#fail(message));
    decoders[0]?.on('drain', () => this.#source?.resume());
    decoders
      .reduce((from, to) => from.pipe(to))
      .on('data', (chunk) => this.#handler.onResponseData(this, chunk))
      .on('end', () => {
        this.#handler.onResponseEnd();
        // If anything follows the compressed data, nothing would read it off the connection.
        if (!decoders[0]?.writableEnded) this.abort(new Error('ended'));
      });
    return decoders;
  }

  #fail(message: string): void {
    const error = new DecompressionError(message);
    this.#handler.onResponseError(this, error);
    this.abort(error);
  }
}

export function decompressing(connections: Connections): Connections {
  return {
    dispatch: (request, handler) => connections.dispatch(request, new Decompressor(handler)),
    destroy: () => connections.destroy(),
  };
}
