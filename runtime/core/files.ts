// Files that pass through a call piece by piece.
import type { StreamedBody } from './connections.js';
import { StateKey } from './keys.js';

/** A file that is open for reading. Reading it fails if it has changed since it was opened. */
export interface SourceFile extends StreamedBody {
  /** Without its folder. */
  name?: string;
  close(): Promise<void>;
}

/** Where a download goes that is too large to hold in memory. */
export interface FileSink {
  /** MAX_FILE_BYTES. */
  maxBytes: number;
  /** Is shown the reply's first bytes. A reply that it declines is held in memory as any other. */
  takes?(start: Uint8Array): boolean;
  /** Nobody may be given what it wrote until the call has succeeded. */
  write(chunks: AsyncIterable<Uint8Array>): Promise<void>;
}

/** On a call: lets a file argument be `{path}`. It rejects with a reason that can follow a colon. */
export const OPEN_FILE = new StateKey<(path: string) => Promise<SourceFile>>('open file');
/** On a call: takes a large download in place of memory. The result then has no bytes. */
export const FILE_SINK = new StateKey<FileSink>('file sink');

/** A reply as the file that the API sent. Only a call with a sink is given one. */
export interface Download {
  /** Whether the API itself calls the reply a file. */
  isDeclared: boolean;
  /** As the API gave it, so it may hold anything. */
  filename: string | undefined;
  contentType: string;
  size: number;
  /** Absent if they went to the sink. */
  bytes?: Uint8Array;
  /** What they were read as. They stand for a result only while its data is still this. */
  data?: unknown;
}
