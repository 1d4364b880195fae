// Splits a stream into lines in linear time and bounded memory.

const NEWLINE = 0x0a;
const END_BYTES = 256;

export interface Line {
  /** Absent when the line was too long to keep. */
  bytes?: Buffer;
  /** The line's beginning and end, for a reply to one that cannot be parsed. */
  ends(): string;
}

function keepEnds(bytes: Buffer): Buffer {
  return bytes.length <= 2 * END_BYTES
    ? bytes
    : Buffer.concat([bytes.subarray(0, END_BYTES), bytes.subarray(-END_BYTES)]);
}

export class LineReader {
  readonly #maxBytes: number;
  readonly #onLine: (line: Line) => void;
  #pieces: Buffer[] = [];
  #length = 0;

  constructor(maxBytes: number, onLine: (line: Line) => void) {
    this.#maxBytes = maxBytes;
    this.#onLine = onLine;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#keep(chunk.subarray(start, end));
      this.end();
      start = end + 1;
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  /** Ends the line that is being read. */
  end(): void {
    const bytes =
      this.#pieces.length === 1 ? (this.#pieces[0] as Buffer) : Buffer.concat(this.#pieces);
    const length = this.#length;
    this.#pieces = [];
    this.#length = 0;
    if (length > 0)
      this.#onLine({
        bytes: length > this.#maxBytes ? undefined : bytes,
        ends: () => keepEnds(bytes).toString(),
      });
  }

  #keep(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#length += piece.length;
    if (this.#length > this.#maxBytes) this.#pieces = [keepEnds(Buffer.concat(this.#pieces))];
  }
}
