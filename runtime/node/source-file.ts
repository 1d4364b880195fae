// A file on disk as the source of an upload.
import type { Stats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import type { SourceFile } from '../core/files.js';

/** Larger pieces pile up faster than they are collected, which raises the peak of memory. */
const CHUNK_BYTES = 64 * 1024;

/** Every reading goes through `handle`, so it is the same file whatever becomes of its name. */
export function toSourceFile(
  handle: FileHandle,
  { size, mtimeMs }: Stats,
  name?: string,
): SourceFile {
  const hasChanged = async (): Promise<boolean> => {
    const now = await handle.stat();
    return now.size !== size || now.mtimeMs !== mtimeMs;
  };
  return {
    name,
    length: size,
    close: () => handle.close(),
    async *open() {
      for (let position = 0; position < size; ) {
        const buffer = Buffer.allocUnsafeSlow(Math.min(CHUNK_BYTES, size - position));
        const { bytesRead } = await handle.read({ buffer, position });
        position += bytesRead;
        // The last piece is held back, so the API never gets a whole body of two versions.
        if (bytesRead === 0 || (position === size && (await hasChanged())))
          throw new Error(`${name ?? 'the file'} changed while it was being read`);
        yield buffer.subarray(0, bytesRead);
      }
    },
  };
}
