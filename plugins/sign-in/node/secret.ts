// Reads a secret from the terminal without showing it, or from a pipe.
import { createInterface } from 'node:readline';
import { canAsk, printable } from '../../../runtime/node/index.js';

export async function readSecret(prompt: string): Promise<string> {
  const terminal = Boolean(process.stdin.isTTY);
  // On a terminal the interface does the echoing, and it has no output stream to do it on.
  const lines = createInterface({ input: process.stdin, terminal, historySize: 0 });
  lines.on('SIGINT', () => lines.close());
  const shows = canAsk();
  if (shows) process.stderr.write(printable(prompt));
  const { value = '' } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (shows) process.stderr.write('\n');
  // This also drops a byte order mark.
  return value.trim();
}
