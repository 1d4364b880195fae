// Node as the runtime's host.
import { openSync, writeSync } from 'node:fs';
import { CapsmithError } from '../core/error.js';
import type { Host } from '../core/host.js';
import { readEnvironment } from './environment.js';
import { withTimeLimit } from './time-limit.js';

export const nodeHost: Host = {
  readEnvironment,
  withTimeLimit,
  log: (line) => process.stderr.write(`${line}\n`),
  openLogFile(path) {
    const descriptor = openSync(path, 'a', 0o600);
    return (line) => writeSync(descriptor, `${line}\n`);
  },
  openStore: () => Promise.reject(new CapsmithError('unavailable', 'There is no store.')),
};
