// Everything that the CLI prints goes through here, so no text from an API can drive a terminal.
import { escapeUnit } from '../core/text.js';

/** Control characters but for tab and line feed, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** The escapes mean the same character inside a JSON or a quoted YAML string. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, escapeUnit);
}

/** The reader has gone, as in `| head`. That is no failure. */
export class ReaderGone extends Error {}

/** Resolves once the data is handed on, so a slow reader holds back the next page. */
export function print(data: string | Uint8Array): Promise<void> {
  const { stdout } = process;
  // The callback reports a failure. Unheard, the event would also end the process with a stack
  // trace.
  if (stdout.listenerCount('error') === 0) stdout.on('error', () => {});
  return new Promise((resolve, reject) => {
    stdout.write(
      stdout.isTTY && typeof data === 'string' ? printable(data) : data,
      (error?: NodeJS.ErrnoException | null) => {
        if (error)
          reject(error.code === 'EPIPE' || error.code === 'ECONNRESET' ? new ReaderGone() : error);
        else resolve();
      },
    );
  });
}

/** A line for the person, which a pipe does not get. */
export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Rewrites one line on a terminal. With no text it clears the line. */
export function showProgress(text = ''): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

export function canAsk(): boolean {
  return Boolean(process.stderr.isTTY && process.stdin.isTTY) && !process.stdin.readableEnded;
}

export async function askLine(question: string, signal?: AbortSignal): Promise<string> {
  process.stderr.write(`${printable(question)} `);
  const { createInterface } = await import('node:readline');
  // With no output stream the terminal stays in line mode, where Ctrl-C is a signal.
  const lines = createInterface({ input: process.stdin, signal });
  const { value = '' } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return value.trim();
}

export const ask = async (question: string, signal?: AbortSignal): Promise<boolean> =>
  /^y(es)?$/i.test(await askLine(`${question} [y/N]`, signal));
