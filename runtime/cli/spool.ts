// Holds a large download on disk until it is known to be whole and free of secrets.
import { createReadStream, mkdtempSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Staging } from './output-file.js';

/** A path in a new folder that only this user can read. */
export async function temporaryFile(): Promise<string> {
  return join(mkdtempSync(join((await import('node:os')).tmpdir(), 'result-')), 'result');
}

export class Spool {
  readonly #staging: Staging | undefined;
  #path: string | undefined;

  /** With `staging`, the download is written beside the file that it will become. */
  constructor(staging: Staging | undefined) {
    this.#staging = staging;
  }

  readonly write = async (chunks: AsyncIterable<Uint8Array>): Promise<void> => {
    this.#path ??= this.#staging?.path ?? (await temporaryFile());
    await writeFile(this.#path, chunks, { mode: this.#staging?.mode });
  };

  read(): AsyncIterable<Uint8Array> {
    return createReadStream(this.#path ?? '');
  }

  /** Gives the file's path, and leaves it there. */
  keep(): string | undefined {
    const path = this.#path;
    this.#path = undefined;
    return path;
  }

  discard(): void {
    const path = this.keep();
    if (path) rmSync(this.#staging ? path : dirname(path), { recursive: true, force: true });
  }
}
