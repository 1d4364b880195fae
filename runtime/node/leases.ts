// A program that runs from `build/APP/` says so in a file, so that a rebuild leaves the chunks that
// it has yet to load.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const locateLeases = (project: string, app: string): string =>
  join(project, 'build', '.running', app);

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A project that cannot be written to is not rebuilt by this user either. */
export function takeLease(project: string | undefined, app: string): void {
  if (!project) return;
  const file = join(locateLeases(project, app), `${process.pid}`);
  try {
    mkdirSync(locateLeases(project, app), { recursive: true });
    writeFileSync(file, '');
    process.once('exit', () => rmSync(file, { force: true }));
  } catch {
    // The app runs without one.
  }
}

/** The processes that run from the app's build. It clears the leases of those that were killed. */
export function leaseHolders(project: string, app: string): number[] {
  const folder = locateLeases(project, app);
  if (!existsSync(folder)) return [];
  const pids = readdirSync(folder)
    .map(Number)
    .filter((pid) => pid > 0);
  for (const pid of pids) if (!isRunning(pid)) rmSync(join(folder, `${pid}`), { force: true });
  return pids.filter(isRunning);
}
