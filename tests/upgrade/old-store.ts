import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { read } from '../support/project.js';
import { newStore, openSynapse } from '../synapse/synapse.js';

/** Opens a fresh copy of the Synapse store that is dumped in a release's folder. */
export function openOldStore(release) {
  const env = newStore();
  for (const name of ['data', 'changes', 'scheduler'])
    new Sqlite(join(env.SYNAPSE_DATA_DIR, `${name}.db`))
      .exec(read(release, `synapse/${name}.sql`))
      .close();
  return openSynapse(env);
}
