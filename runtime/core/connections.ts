// How requests reach the network. The host chooses: Node has its own sockets, and anything else
// has `fetch`.

/** A body that is read as it is sent. It is opened again for each retry or redirect. */
export interface StreamedBody {
  /** In bytes. Without it the body is sent in chunks, which some servers refuse. */
  length?: number;
  open(): AsyncIterable<Uint8Array>;
}

export interface WireRequest {
  origin: string;
  method: string;
  path: string;
  /** Names and values in turn. */
  headers: string[];
  body: string | Uint8Array | StreamedBody | undefined;
}

export interface WireController {
  abort(reason: Error): void;
  /** Stops reading the reply. A piece that was already read may still arrive. */
  pause(): void;
  resume(): void;
}

/** Shaped like undici's handler. The data that it is given is already decompressed. */
export interface WireHandler {
  /** From here on, some of the request may have been sent. */
  onRequestStart(controller: WireController): void;
  onResponseStart(
    controller: unknown,
    status: number,
    headers: Record<string, string | string[] | undefined>,
    statusText?: string,
  ): void;
  onResponseData(controller: unknown, chunk: Uint8Array): void;
  onResponseEnd(): void;
  onResponseError(controller: unknown, error: Error): void;
}

/** A variable, with the name that an error calls it by. */
export interface Setting {
  name: string;
  value: string | undefined;
}

export type ClientCertificate = Record<'certificate' | 'key' | 'passphrase', Setting>;

export interface Connections {
  /** From now on, shows it to this origin and to no other. Absent where the host cannot. */
  useCertificate?(origin: string, certificate: ClientCertificate): Promise<void>;
  dispatch(request: WireRequest, handler: WireHandler): unknown;
  destroy(): Promise<unknown>;
}

/** The reply arrived, so trying again would not help. */
export class DecompressionError extends Error {}

export const isStreamed = (body: WireRequest['body']): body is StreamedBody =>
  typeof body === 'object' && 'open' in body;
