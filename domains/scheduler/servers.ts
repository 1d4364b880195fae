// Which servers are running on a store. Each signs in, and keeps showing that it is alive.
import { hostname } from 'node:os';
import type { Store } from '../store.js';

export interface ServerRecord {
  id: string;
  host: string;
  pid: number;
  startedAt: number;
  seenAt: number;
}

export const HEARTBEAT_MS = 10_000;

/**
 * The heartbeat covers a server in another container, and a process id that has been given to
 * another program.
 */
export function isAlive({ host, pid, seenAt }: ServerRecord, now: number): boolean {
  if (now - seenAt > 6 * HEARTBEAT_MS) return false;
  try {
    // Signal 0 sends nothing, and only asks whether the process exists.
    return host !== hostname() || process.kill(pid, 0);
  } catch (error) {
    return Object(error).code !== 'ESRCH';
  }
}

export function listServers(store: Store): ServerRecord[] {
  return store.prepare<[], ServerRecord>('SELECT * FROM server ORDER BY startedAt, id').all();
}

/**
 * Forgets the servers that are gone, and closes their runs. Those are never repeated, since their
 * calls may have been made.
 */
export function dismissServers(
  store: Store,
  isGone: (server: ServerRecord) => boolean,
  now: number,
): void {
  for (const { id } of listServers(store).filter(isGone))
    store.prepare('DELETE FROM server WHERE id = ?').run(id);
  store
    .prepare(
      "UPDATE run SET status = 'interrupted', finishedAt = ? WHERE status = 'running' AND serverId NOT IN (SELECT id FROM server)",
    )
    .run(now);
}

export function signIn(store: Store, server: ServerRecord): void {
  store
    .prepare('INSERT OR REPLACE INTO server VALUES (:id, :host, :pid, :startedAt, :seenAt)')
    .run(server);
}
