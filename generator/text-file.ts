// The text of a manifest or a document, or a problem that says where it is not text.
import { decodeTextFile, NotTextError } from '../runtime/core/text-file.js';
import { ProblemsError } from './problems.js';

export function textOfFile(bytes: Uint8Array, file: string): string {
  try {
    return decodeTextFile(bytes);
  } catch (error) {
    if (!(error instanceof NotTextError)) throw error;
    const place = { file, line: error.line, column: 1 };
    throw new ProblemsError([{ place, message: `This file ${error.message}` }]);
  }
}
