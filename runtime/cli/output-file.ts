// The file that --output-file names. It is replaced by a whole result, or not at all.
import { accessSync, constants, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { CapsmithError } from '../core/error.js';
import { usageError } from './usage.js';

export type Content = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Where the new content waits, and what then puts it in the file's place. */
export interface Staging {
  path: string;
  mode: number | undefined;
  commit(): void;
}

export interface OutputFile {
  write(content: Content): Promise<void>;
  staging?: Staging;
}

function prepare(file: string): OutputFile {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (file === '' || existing?.isDirectory() || /[\\/]$/.test(file))
    throw new Error('give the name of a file, not of a folder');
  if (existing) accessSync(file, constants.W_OK);
  // A device or a pipe holds nothing to lose, and must stay what it is.
  if (existing && !existing.isFile()) return { write: (content) => writeFile(file, content) };
  const target = existing ? realpathSync(file) : resolve(file);
  accessSync(dirname(target), constants.W_OK);
  const path = `${target}.${process.pid}.tmp`;
  const staging: Staging = { path, mode: existing?.mode, commit: () => renameSync(path, target) };
  const write = async (content: Content): Promise<void> => {
    try {
      await writeFile(path, content, { mode: staging.mode });
      staging.commit();
    } finally {
      rmSync(path, { force: true });
    }
  };
  return { write, staging };
}

/** Throws at once if the file cannot be written, so that no call is made in vain. */
export function openOutputFile(file: string): OutputFile {
  try {
    return prepare(file);
  } catch (error) {
    throw usageError(
      `--output-file cannot write to "${file}": ${CapsmithError.from(error).message}`,
    );
  }
}
