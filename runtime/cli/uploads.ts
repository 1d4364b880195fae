// The files that a command line names. Each is read as it is sent.
import type { Stats } from 'node:fs';
import { type FileHandle, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { CapsmithError } from '../core/error.js';
import type { SourceFile } from '../core/files.js';
import { toSourceFile } from '../node/source-file.js';

/** Standard input of up to this size needs no writable disk. */
const MAX_HELD_BYTES = 8 * 1024 * 1024;

/** A pipe can be read only once and tells no length, so it is copied before anything is sent. */
async function copyPipe(pipe: AsyncIterable<Uint8Array>, name?: string): Promise<SourceFile> {
  const held: Uint8Array[] = [];
  let length = 0;
  let copy: FileHandle | undefined;
  for await (const chunk of pipe) {
    held.push(chunk);
    length += chunk.length;
    if (length <= MAX_HELD_BYTES) continue;
    if (!copy) {
      const path = join(tmpdir(), `upload-${crypto.randomUUID()}`);
      copy = await open(path, 'wx+', 0o600);
      // It lasts as long as its handle, so nothing is left however the process ends.
      await rm(path);
    }
    await writeFile(copy, held.splice(0));
  }
  if (copy) return toSourceFile(copy, await copy.stat(), name);
  return {
    name,
    length,
    close: async () => {},
    async *open() {
      yield* held;
    },
  };
}

/** Files such as those in /proc claim to be empty. */
const hasKnownSize = (stats: Stats): boolean => stats.isFile() && stats.size > 0;

async function openSource(path: string | undefined): Promise<SourceFile> {
  if (path === undefined) return copyPipe(process.stdin);
  const handle = await open(path);
  const stats = await handle.stat();
  if (hasKnownSize(stats)) return toSourceFile(handle, stats, basename(path));
  return copyPipe(handle.createReadStream(), basename(path));
}

/** By the word that named them. */
const named = new Map<string, SourceFile>();

/** Gives the argument for `@path`, or for `-`. */
export async function fileArgument(word: string): Promise<{ path: string }> {
  if (!named.has(word)) named.set(word, await openSource(word === '-' ? undefined : word.slice(1)));
  return { path: word };
}

/** A path inside JSON opens nothing, since the JSON may be somebody else's. */
export const openNamedFile = async (word: string): Promise<SourceFile> => {
  const file = named.get(word);
  // A call that must be confirmed is made twice, so the file stays open until the process ends.
  if (file) return { ...file, close: async () => {} };
  throw new CapsmithError('invalid_arguments', 'a file is given as @path after its own flag');
};
