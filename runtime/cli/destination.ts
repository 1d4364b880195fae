// Standard output, or the file that --output-file names, which gets a whole result or none.
import {
  accessSync,
  constants,
  createReadStream,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { CapsmithError } from '../core/error.js';
import { stageFile } from '../node/staged-file.js';
import { print } from './terminal.js';
import { usageError } from './usage.js';

type Content = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Gives the file to replace. A device or a pipe holds nothing to lose, and must stay what it is. */
function findTarget(file: string): { path: string; mode?: number } | undefined {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (file === '' || existing?.isDirectory() || /[\\/]$/.test(file))
    throw new Error('give the name of a file, not of a folder');
  if (existing) accessSync(file, constants.W_OK);
  if (existing && !existing.isFile()) return undefined;
  const path = existing ? realpathSync(file) : resolve(file);
  accessSync(dirname(path), constants.W_OK);
  return { path, mode: existing?.mode };
}

export class Destination {
  readonly file: string | undefined;
  readonly isTerminal: boolean;
  readonly #target: ReturnType<typeof findTarget>;
  #staged: string | undefined;

  /** Throws at once if the file cannot be written, so that no call is made in vain. */
  constructor(file: string | undefined) {
    this.file = file === '-' ? undefined : file;
    this.isTerminal = this.file === undefined && Boolean(process.stdout.isTTY);
    try {
      this.#target = this.file === undefined ? undefined : findTarget(this.file);
    } catch (error) {
      throw usageError(
        `--output-file cannot write to "${file}": ${CapsmithError.from(error).message}`,
      );
    }
  }

  /** Holds content on disk until it is known to be whole: beside the file, or in a private folder. */
  readonly stage = async (content: Content): Promise<void> => {
    this.#staged ??= this.#target
      ? stageFile(dirname(this.#target.path)).path
      : join(mkdtempSync(join(tmpdir(), 'result-')), 'result');
    await writeFile(this.#staged, content, { mode: this.#target?.mode });
  };

  /** Without `content`, it writes what was staged. */
  async write(content?: Content): Promise<void> {
    try {
      if (this.#target) {
        if (content !== undefined) await this.stage(content);
        return renameSync(this.#staged ?? '', this.#target.path);
      }
      const given = content ?? createReadStream(this.#staged ?? '');
      if (this.file !== undefined) return await writeFile(this.file, given);
      if (typeof given === 'string' || given instanceof Uint8Array) return await print(given);
      for await (const part of given) await print(part);
    } finally {
      this.discard();
    }
  }

  /** Gives the path of what was staged, and leaves it there. */
  keep(): string | undefined {
    const path = this.#staged;
    this.#staged = undefined;
    return path;
  }

  discard(): void {
    const path = this.keep();
    if (path) rmSync(this.#target ? path : dirname(path), { recursive: true, force: true });
  }
}
