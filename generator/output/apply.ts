// Carries out changes. Every file is staged before any is replaced, so a full disk or a locked
// folder changes nothing.

import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isRunning } from '../../runtime/node/leases.js';
import type { Change } from './changes.js';

const stagedName = (file: string): string => `${file}.${process.pid}.tmp`;

const STAGED = /\.(\d+)\.tmp$/;
export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** A listener runs only after the synchronous work, so until then no signal ends the process. */
function postponeSignals(): void {
  const stopListening = (): void => {
    for (const name of SIGNALS) process.off(name, resend);
  };
  const resend = (name: NodeJS.Signals): void => {
    stopListening();
    if (process.listenerCount(name) === 0) process.kill(process.pid, name);
  };
  for (const name of SIGNALS) process.on(name, resend);
  // The second turn makes sure that the event loop has looked for a signal.
  setImmediate(() => setImmediate(stopListening));
}

/** Removes what a run that was killed had staged beside `files`. */
function removeAbandoned(files: string[]): void {
  const wanted = new Set(files);
  for (const folder of new Set(files.map((file) => dirname(file)))) {
    for (const name of readdirSync(folder)) {
      const [suffix = '', pid] = STAGED.exec(name) ?? [];
      const path = join(folder, name);
      if (pid && wanted.has(path.slice(0, -suffix.length)) && !isRunning(Number(pid)))
        rmSync(path, { force: true });
    }
  }
}

function stage(files: { file: string; text: string | Buffer }[]): void {
  const made: string[] = [];
  try {
    for (const { file, text } of files) {
      const folder = mkdirSync(dirname(file), { recursive: true });
      made.push(folder ?? stagedName(file));
      writeFileSync(stagedName(file), text);
    }
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}

function removeWithEmptiedFolders(root: string, path: string): void {
  rmSync(join(root, path));
  for (
    let folder = dirname(path);
    dirname(folder) !== '.' && readdirSync(join(root, folder)).length === 0;
    folder = dirname(folder)
  ) {
    rmdirSync(join(root, folder));
  }
}

export function applyChanges(root: string, changes: Change[]): void {
  const written = changes.flatMap(({ path, wanted }) =>
    wanted === undefined ? [] : [{ file: join(root, path), text: wanted }],
  );
  if (changes.length > 0) postponeSignals();
  stage(written);
  for (const { file } of written) renameSync(stagedName(file), file);
  removeAbandoned(written.map(({ file }) => file));
  for (const { path, wanted } of changes)
    if (wanted === undefined) removeWithEmptiedFolders(root, path);
}
