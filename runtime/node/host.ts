// Node as the runtime's host.
import { openSync, writeSync } from 'node:fs';
import type { Host } from '../core/host.js';
import { openConnections } from './connections/open.js';
import { withTimeLimit } from './time-limit.js';

export const nodeHost: Host = {
  openConnections,
  withTimeLimit,
  log: (line) => process.stderr.write(`${line}\n`),
  openLogFile(path) {
    const descriptor = openSync(path, 'a', 0o600);
    return (line) => writeSync(descriptor, `${line}\n`);
  },
  openStore: async ({ STORE_URL }, appName) =>
    (await import('./stores/open.js')).openStore(STORE_URL, appName),
};
