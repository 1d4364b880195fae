// A download that has no name until it is whole, and then takes one that nothing else has.
import { lstat, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { namePartial, removePartials } from './cleaning.js';
import { findNamesBelow } from './shared-folder.js';

/** Making the thing is the test, since that is one step and follows no link. */
const isMade = (making: Promise<unknown>): Promise<boolean> =>
  making.then(
    () => true,
    (error) => (error.code === 'EEXIST' ? false : Promise.reject(error)),
  );

export async function makeSubfolders(root: string, names: string[]): Promise<string> {
  let folder = root;
  for (const name of names) {
    folder = join(folder, name);
    if (!(await isMade(mkdir(folder))) && !(await lstat(folder)).isDirectory())
      throw new Error(`${name} is not a plain folder`);
  }
  return folder;
}

export class StagedDownload {
  readonly #root: string;
  readonly #subfolders: string[];
  #path: string | undefined;

  constructor(root: string, subfolders: string[]) {
    this.#root = root;
    this.#subfolders = subfolders;
  }

  readonly write = async (chunks: AsyncIterable<Uint8Array> | Uint8Array): Promise<void> => {
    await this.discard();
    const folder = await makeSubfolders(this.#root, this.#subfolders);
    await removePartials(folder);
    this.#path = join(folder, namePartial());
    await writeFile(this.#path, chunks, { flag: 'wx' });
  };

  /** Gives it the first of `names` that is free, and says where it then is. */
  async keep(names: Iterable<string>): Promise<string> {
    if (!this.#path) throw new Error('nothing was written');
    const folder = dirname(this.#path);
    for (const name of names) {
      const path = join(folder, name);
      if (findNamesBelow(folder, path)?.length !== 1) continue;
      if (!(await isMade(writeFile(path, '', { flag: 'wx' })))) continue;
      await rename(this.#path, path).catch(async (error) => {
        await rm(path, { force: true });
        throw error;
      });
      return path;
    }
    throw new Error('no name is free');
  }

  /** Removes it, unless it was kept. */
  async discard(): Promise<void> {
    if (this.#path) await rm(this.#path, { force: true });
  }
}
