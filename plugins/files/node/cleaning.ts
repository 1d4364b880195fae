// Keeps the folder within its bound. Only what this app wrote, and nobody has touched, is removed.
import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isRunning } from '../../../runtime/node/index.js';

/** What a download was when it was saved. Each has a file of its own, so servers need no lock. */
interface Receipt {
  version: 1;
  path: string;
  size: number;
  mtimeMs: number;
}

export const RECEIPTS = '.capsmith-downloads';
const MAX_DOWNLOADS = 10_000;
const HOST = Buffer.from(hostname()).toString('hex').slice(0, 64);
const PARTIAL = /^\.(?:([\da-f]*)\.(\d+)\.)?[\da-f-]{36}\.partial$/;
/** A transfer that stalls times out long before this. */
const MAX_PARTIAL_IDLE_MS = 3_600_000;

const findStats = (path: string): Promise<Stats | undefined> => lstat(path).catch(() => undefined);

export const namePartial = (): string => `.${HOST}.${process.pid}.${crypto.randomUUID()}.partial`;

/** Another machine may share the disk, so only its files' age tells that it was killed. */
export async function removePartials(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const [isPartial, host, pid] = PARTIAL.exec(name) ?? [];
    const stats = isPartial && (await findStats(join(folder, name)));
    if (!stats) continue;
    // A container that restarts gives its server the same number again.
    const hasEnded =
      Number(pid) === process.pid
        ? stats.mtimeMs < performance.timeOrigin
        : !isRunning(Number(pid));
    if ((host === HOST && hasEnded) || Date.now() - stats.mtimeMs > MAX_PARTIAL_IDLE_MS)
      await rm(join(folder, name), { force: true });
  }
}

/** Gives the function to call with each saved download. It removes older ones to make room. */
export function limitDownloads(root: string, maxBytes: number): (file: string) => Promise<void> {
  const folder = join(root, RECEIPTS);
  let known = new Map<string, Receipt>();
  const isFull = (): boolean =>
    known.size > MAX_DOWNLOADS ||
    [...known.values()].reduce((sum, { size }) => sum + size, 0) > maxBytes;
  const forget = (name: string): Promise<void> => {
    known.delete(name);
    return rm(join(folder, name), { force: true });
  };

  return async (file) => {
    const { size, mtimeMs } = await lstat(file);
    const newest = `${Date.now()}-${crypto.randomUUID()}`;
    await writeFile(
      join(folder, newest),
      JSON.stringify({ version: 1, path: relative(root, file), size, mtimeMs }),
    );
    const found = new Map<string, Receipt>();
    for (const name of (await readdir(folder)).sort()) {
      const receipt =
        known.get(name) ??
        (await readFile(join(folder, name), 'utf8')
          .then(JSON.parse)
          .catch(() => {}));
      if (receipt?.version === 1 && !/(?:^|[/\\])\./.test(receipt.path)) found.set(name, receipt);
    }
    known = found;
    // A download that was changed, replaced or moved has become the user's own.
    for (const [name, { path, size, mtimeMs }] of isFull() ? known : []) {
      const stats = await findStats(join(root, path));
      if (stats?.size !== size || stats.mtimeMs !== mtimeMs) await forget(name);
    }
    while (isFull()) {
      // The caller who holds most gives way first, so that nobody can flush the others' files.
      const older = [...known].filter(([name]) => name !== newest);
      const held = new Map<string, number>();
      for (const { path, size } of known.values())
        held.set(dirname(path), (held.get(dirname(path)) ?? 0) + size);
      const weigh = ([, { path }]: [string, Receipt]): number => held.get(dirname(path)) ?? 0;
      const [oldest] = older.sort((one, other) => weigh(other) - weigh(one));
      if (!oldest) return;
      await rm(join(root, oldest[1].path), { force: true });
      await forget(oldest[0]);
    }
  };
}
