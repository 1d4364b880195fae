// The file that --output-file names. It is replaced by a whole result, or not at all.
import { accessSync, constants, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { CapsmithError } from '../core/error.js';
import { usageError } from './usage.js';

export type Content = string | Uint8Array | AsyncIterable<string>;

function prepare(file: string): (content: Content) => Promise<void> {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (file === '' || existing?.isDirectory() || /[\\/]$/.test(file))
    throw new Error('give the name of a file, not of a folder');
  if (existing) accessSync(file, constants.W_OK);
  // A device or a pipe holds nothing to lose, and must stay what it is.
  if (existing && !existing.isFile()) return (content) => writeFile(file, content);
  const target = existing ? realpathSync(file) : resolve(file);
  accessSync(dirname(target), constants.W_OK);
  return async (content) => {
    const staged = `${target}.${process.pid}.tmp`;
    try {
      await writeFile(staged, content, { mode: existing?.mode });
      renameSync(staged, target);
    } finally {
      rmSync(staged, { force: true });
    }
  };
}

/** Gives what writes the file. It throws at once if that would fail, so that no call is made in vain. */
export function fileWriter(file: string): (content: Content) => Promise<void> {
  try {
    return prepare(file);
  } catch (error) {
    throw usageError(
      `--output-file cannot write to "${file}": ${CapsmithError.from(error).message}`,
    );
  }
}
