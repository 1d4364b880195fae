// The text of a manifest or a document, and what may have happened to it on its way here.
import { decodeTextFile, NotTextError } from '../runtime/core/text-file.js';
import { throwProblem } from './problems.js';

export function decodeFile(bytes: Uint8Array, file: string): string {
  try {
    return decodeTextFile(bytes);
  } catch (error) {
    if (!(error instanceof NotTextError)) throw error;
    const place = { file, line: error.line, column: 1 };
    throwProblem(`This file ${error.message}`, place);
  }
}

/** What pasting from a web page or a chat left on or above a line that cannot be parsed. */
export function pastingSlip(text: string, line: number): string | undefined {
  if (/^\s*```/.test(text)) return 'Remove the ``` lines around the text.';
  const lines = text.split(/\r\n?|\n/, line).slice(-2);
  return lines.some((each) => /[^\P{Zs} ]/u.test(each))
    ? 'This line, or the one above, has a no-break or wide space. Make it an ordinary one.'
    : undefined;
}
