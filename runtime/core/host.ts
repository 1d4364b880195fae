// What the core needs of the place where it runs, and web-standard APIs do not give.

import type { Config } from './config/config.js';
import type { Connections } from './connections.js';
import type { TimeLimit } from './schema/patterns.js';
import type { Store } from './stores/store.js';

export interface Host {
  /** Writes a line to stderr, or to what stands for it. */
  log(line: string): void;
  /** Gives a function that has appended its line to the file by the time it returns. */
  openLogFile(path: string): (line: string) => void;
  openConnections(config: Config): Promise<Connections>;
  /** Present where the host drops a request's unfinished work when its caller leaves. */
  keepAlive?(work: Promise<unknown>): void;
  /** The store that STORE_URL names. */
  openStore(config: Config, appName: string): Promise<Store>;
  /** Without it, a schema's pattern is not run on a value that could make it slow. */
  withTimeLimit?: TimeLimit;
}
