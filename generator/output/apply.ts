// Carries out changes. Every file is staged before any is replaced, so a full disk or a locked
// folder changes nothing.

import { mkdirSync, readdirSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeAbandoned, stageFile } from '../../runtime/node/staged-file.js';
import type { Change } from './changes.js';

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

/** Gives, for each file, the function that puts it in place. */
function stage(files: { file: string; text: string | Buffer }[]): (() => void)[] {
  const made: string[] = [];
  try {
    return files.map(({ file, text }) => {
      const { path, commit } = stageFile(dirname(file));
      made.push(mkdirSync(dirname(file), { recursive: true }) ?? path);
      writeFileSync(path, text, { mode: statSync(file, { throwIfNoEntry: false })?.mode });
      return () => commit(file);
    });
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
  for (const commit of stage(written)) commit();
  for (const folder of new Set(written.map(({ file }) => dirname(file)))) removeAbandoned(folder);
  for (const { path, wanted } of changes)
    if (wanted === undefined) removeWithEmptiedFolders(root, path);
}
