// A folder on disk that no path or link leads out of.
import { constants } from 'node:fs';
import { lstat, mkdir, open, readdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { CapsmithError } from '../../../runtime/core/error.js';
import type { Folder, SourceFile, StagedFile } from '../../../runtime/core/files.js';
import { sourceOf } from '../../../runtime/node/source-file.js';

/** Without the last flag, opening a named pipe would wait for a writer. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const ABSENT = /^(?:ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG|ENXIO|EISDIR|ERR_INVALID_\w+)$/;

const codeOf = (error: unknown): string => `${(error as NodeJS.ErrnoException).code}`;

/** The names that lead from `root` down to `path`, or nothing if it lies elsewhere. */
function namesBelow(root: string, path: string): string[] | undefined {
  const way = relative(root, path);
  const names = way.split(sep);
  return way === '' || names[0] === '..' || isAbsolute(way) ? undefined : names;
}

async function openInside(
  roots: { real: string; given: string },
  path: string,
  allows: (names: string[]) => boolean,
): Promise<SourceFile | undefined> {
  const asked = resolve(roots.real, path.startsWith('file:') ? fileURLToPath(path) : path);
  const askedNames = namesBelow(roots.real, asked) ?? namesBelow(roots.given, asked);
  if (!askedNames || !allows(askedNames)) return undefined;
  const real = await realpath(asked);
  const names = namesBelow(roots.real, real);
  if (!names || !allows(names)) return undefined;
  const handle = await open(real, READ_FLAGS);
  let file: SourceFile | undefined;
  try {
    const stats = await handle.stat();
    // A folder on the way may have been swapped for a link between the check and the opening.
    const again = (await realpath(real)) === real ? await lstat(real) : undefined;
    if (!stats.isFile() || again?.ino !== stats.ino || again.dev !== stats.dev) return undefined;
    if (stats.nlink > 1)
      throw new CapsmithError(
        'forbidden',
        'it is a hard link, whose other name may be outside the folder. Use a copy of it',
      );
    file = sourceOf(handle, stats, askedNames.at(-1));
    return file;
  } finally {
    if (!file) await handle.close();
  }
}

async function makeSubfolders(root: string, names: string[]): Promise<string> {
  let folder = root;
  for (const name of names) {
    folder = join(folder, name);
    await mkdir(folder).catch((error) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
    if (!(await lstat(folder)).isDirectory()) throw new Error(`${name} is not a plain folder`);
  }
  return folder;
}

/** Making the file is the test, since that is one step and follows no link. */
async function reserve(path: string): Promise<boolean> {
  try {
    await writeFile(path, '', { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function stageIn(root: string, subfolders: string[]): StagedFile {
  let folder = root;
  let staged: string | undefined;
  const discard = async (): Promise<void> => {
    if (staged) await rm(staged, { force: true });
    staged = undefined;
  };
  return {
    discard,
    async write(chunks) {
      await discard();
      folder = await makeSubfolders(root, subfolders);
      staged = join(folder, `.${crypto.randomUUID()}.partial`);
      await writeFile(staged, chunks, { flag: 'wx' });
    },
    async keep(names) {
      if (!staged) throw new Error('nothing was written');
      for (const name of names) {
        const path = join(folder, name);
        if (namesBelow(folder, path)?.length !== 1 || !(await reserve(path))) continue;
        await rename(staged, path).catch(async (error) => {
          await rm(path, { force: true });
          throw error;
        });
        staged = undefined;
        return { name, uri: pathToFileURL(path).href };
      }
      throw new Error('no name is free');
    },
  };
}

/** The folder is made if it is missing. */
export async function openFolder(path: string): Promise<Folder> {
  const given = resolve(path);
  await mkdir(given, { recursive: true });
  const real = await realpath(given);
  return {
    open: (file, allows) =>
      openInside({ real, given }, file, allows).catch((error) => {
        if (ABSENT.test(codeOf(error))) return undefined;
        throw error;
      }),
    list: async () =>
      (await readdir(real, { withFileTypes: true })).flatMap((entry) =>
        entry.isFile() ? entry.name : [],
      ),
    stage: (subfolders) => stageIn(real, subfolders),
  };
}
