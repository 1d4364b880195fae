// Bodies that are read as they are sent.
import { concatBytes } from '../../core/bytes.js';
import { isStreamed, type StreamedBody } from '../../core/connections.js';

export type Piece = Uint8Array | StreamedBody;

/** The pieces as one body, which is streamed if any of them is. */
export function joinPieces(pieces: Piece[]): Piece {
  if (!pieces.some(isStreamed)) return concatBytes(pieces as Uint8Array[]);
  return {
    length: pieces.reduce((sum, { length }) => sum + length, 0),
    async *open() {
      for (const piece of pieces) yield* isStreamed(piece) ? piece.open() : [piece];
    },
  };
}

/** For what needs all of a body at once, such as a signature. */
export async function readStreamedBody(body: StreamedBody): Promise<Uint8Array> {
  const bytes = new Uint8Array(body.length);
  let offset = 0;
  for await (const chunk of body.open()) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

export const readWholeBody = async (
  body: string | Piece | undefined,
): Promise<string | Uint8Array | undefined> => (isStreamed(body) ? readStreamedBody(body) : body);
