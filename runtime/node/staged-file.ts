// Replaces a file by a whole new one, or not at all: the content is written under another name in
// the same file system, and then renamed.
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isRunning } from './leases.js';

const STAGED_NAME = /^\.capsmith-(\d+)-\d+\.tmp$/;
let staged = 0;

export interface StagedFile {
  /** Where the caller writes the content. */
  path: string;
  /** Puts the content in the place of `file`. */
  commit(file: string): void;
  /** Removes the content, unless it has been committed. */
  discard(): void;
}

export function stageFile(folder: string): StagedFile {
  const path = join(folder, `.capsmith-${process.pid}-${++staged}.tmp`);
  return {
    path,
    commit: (file) => renameSync(path, file),
    discard: () => rmSync(path, { force: true }),
  };
}

export function replaceFile(file: string, content: string | Uint8Array): void {
  const { path, commit, discard } = stageFile(dirname(file));
  try {
    writeFileSync(path, content);
    commit(file);
  } catch (error) {
    discard();
    throw error;
  }
}

/** Removes what processes that were killed had staged in `folder`. */
export function removeAbandoned(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = STAGED_NAME.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) rmSync(join(folder, name), { force: true });
  }
}
