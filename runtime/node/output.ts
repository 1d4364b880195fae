// While a server runs, whatever a handler or a library prints is a log: masked, and never mixed
// into the protocol.
import { binaryBytes, binaryString } from '../core/bytes.js';
import type { Secrets } from '../core/secrets/secrets.js';

export type Write = (text: string, done?: () => void) => unknown;

/** From now on stdout and stderr both go to stderr. Gives the one way to the real stdout. */
export function captureOutput(secrets: Secrets): Write {
  const toStdout = process.stdout.write.bind(process.stdout);
  const toStderr = process.stderr.write.bind(process.stderr);
  const log = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const masked =
      typeof chunk === 'string'
        ? secrets.mask(chunk)
        : binaryBytes(secrets.mask(binaryString(chunk)));
    toStderr(masked, ...(rest as []));
    // A writer that was told to wait would listen for `drain` on the wrong stream.
    return true;
  };
  process.stdout.write = log;
  process.stderr.write = log;
  // A log whose reader has gone is no reason to drop the calls in flight.
  process.stderr.on('error', () => {});
  return toStdout;
}
