// The text of a file that a person saved.

const MARKS: Record<string, string> = { '255,254': 'utf-16le', '254,255': 'utf-16be' };

/** Its message follows the file's name. */
export class NotTextError extends Error {
  readonly line: number;

  constructor(encoding: string, line: number) {
    super(
      `is not ${encoding.toUpperCase()} text at line ${line}. It may be in Windows-1252, or in UTF-16 with no byte order mark. Save it as UTF-8.`,
    );
    this.line = line;
  }
}

/** UTF-8, or UTF-16 where a byte order mark says so. Nothing is guessed, and nothing replaced. */
export function decodeTextFile(bytes: Uint8Array): string {
  const encoding = MARKS[bytes.subarray(0, 2).join()] ?? 'utf-8';
  const refuse = (text: string, character: string): never => {
    const line = text.slice(0, text.indexOf(character)).split(/\r\n?|\n/).length;
    throw new NotTextError(encoding, line);
  };
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return refuse(new TextDecoder(encoding).decode(bytes), '\ufffd');
  }
  // UTF-16 with no mark is valid UTF-8, with a NUL after each letter.
  return text.includes('\0') ? refuse(text, '\0') : text;
}
