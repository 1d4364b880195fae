// A folder on disk that no path or link leads out of.
import { constants } from 'node:fs';
import { lstat, mkdir, open, readdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { CapsmithError, type SourceFile } from '../../../runtime/core/index.js';
import { toSourceFile } from '../../../runtime/node/index.js';
import { CALLERS, type Folder, type StagedFile } from '../shared-folder.js';
import { limitDownloads, namePartial, RECEIPTS, removePartials } from './cleaning.js';

/** Without the last flag, opening a named pipe would wait for a writer. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const ABSENT = /^(?:ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG|ENXIO|EISDIR|ERR_INVALID_\w+)$/;

const getCode = (error: unknown): string => `${(error as NodeJS.ErrnoException).code}`;

/** The names that lead from `root` down to `path`, or nothing if it lies elsewhere. */
function findNamesBelow(root: string, path: string): string[] | undefined {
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
  const askedNames = findNamesBelow(roots.real, asked) ?? findNamesBelow(roots.given, asked);
  if (!askedNames || !allows(askedNames)) return undefined;
  const real = await realpath(asked);
  const names = findNamesBelow(roots.real, real);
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
    file = toSourceFile(handle, stats, askedNames.at(-1));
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
      if (getCode(error) !== 'EEXIST') throw error;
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
    if (getCode(error) === 'EEXIST') return false;
    throw error;
  }
}

function stageIn(
  root: string,
  subfolders: string[],
  record: (file: string) => Promise<void>,
): StagedFile {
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
      await removePartials(folder);
      staged = join(folder, namePartial());
      await writeFile(staged, chunks, { flag: 'wx' });
    },
    async keep(names) {
      if (!staged) throw new Error('nothing was written');
      for (const name of names) {
        const path = join(folder, name);
        if (findNamesBelow(folder, path)?.length !== 1 || !(await reserve(path))) continue;
        await rename(staged, path).catch(async (error) => {
          await rm(path, { force: true });
          throw error;
        });
        staged = undefined;
        await makeSubfolders(root, [RECEIPTS]);
        await record(path);
        return { name, uri: pathToFileURL(path).href };
      }
      throw new Error('no name is free');
    },
  };
}

/** The folder is made if it is missing. */
export async function openFolder(path: string, maxBytes: number): Promise<Folder> {
  const given = resolve(path);
  await mkdir(given, { recursive: true });
  const real = await realpath(given);
  const homes = await readdir(join(real, CALLERS)).catch(() => []);
  for (const folder of [real, ...homes.map((home) => join(real, CALLERS, home))])
    await removePartials(folder);
  const record = limitDownloads(real, maxBytes);
  return {
    open: (file, allows) =>
      openInside({ real, given }, file, allows).catch((error) => {
        if (ABSENT.test(getCode(error))) return undefined;
        throw error;
      }),
    list: async () =>
      (await readdir(real, { withFileTypes: true })).flatMap((entry) =>
        entry.isFile() ? entry.name : [],
      ),
    stage: (subfolders) => stageIn(real, subfolders, record),
  };
}
