// How requests reach the network. The host chooses: Node has its own sockets, and anything else
// has `fetch`.

/** A body that is read as it is sent. It is opened again for each retry or redirect. */
export interface StreamedBody {
  length: number;
  open(): AsyncIterable<Uint8Array>;
}

/** By lower-case name. The declared spelling is what goes out, since some servers depend on it. */
export type HeaderMap = Map<string, [name: string, value: string]>;

export interface WireRequest {
  method: string;
  origin: string;
  /** The path and the query. A `URL` would encode some of their characters anew. */
  target: string;
  headers: HeaderMap;
  body?: string | Uint8Array | StreamedBody | undefined;
  /** What a dry run shows in place of the body. */
  shownBody?: unknown;
}

export interface WireResponse {
  status: number;
  statusText: string;
  headers: Record<string, string | string[] | undefined>;
  /** Decompressed, and taken off the network no faster than they are read. */
  chunks: AsyncIterableIterator<Uint8Array>;
}

export interface PendingRequest {
  response: Promise<WireResponse>;
  /** Whether any of the request may have left this process. */
  isSent(): boolean;
  /** Does nothing once the whole reply has been read. */
  abort(): void;
}

export interface Connections {
  send(request: WireRequest): PendingRequest;
  /** From now on, uses this TLS context for the origin. Absent where the host cannot. */
  useCertificate?(origin: string, secureContext: object): void;
  close?(): void;
}

/** The reply arrived, so trying again would not help. */
export class DecompressionError extends Error {}

export const isStreamed = (body: WireRequest['body']): body is StreamedBody =>
  typeof body === 'object' && 'open' in body;
