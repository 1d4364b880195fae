// MCP_FILES_DIR as each caller sees it. All may read what was put there, and a web caller's
// downloads go to a subfolder that no other caller can read. No path or link leads out of it.
import { constants } from 'node:fs';
import { lstat, open, readdir, realpath } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  type Caller,
  CapsmithError,
  type Context,
  didYouMean,
  LOCAL_CALLER,
  type SourceFile,
  sha256,
} from '../../../runtime/core/index.js';
import { toSourceFile } from '../../../runtime/node/index.js';

export interface Folder {
  /** With links followed. */
  real: string;
  given: string;
  context: Context;
}

/** Is asked about the names that lead to a file, as given and with links followed. */
type Allows = (names: string[]) => boolean;

export const CALLERS = 'callers';
const MAX_READ_FIRST_BYTES = 8 * 1024 * 1024;
const MAX_QUOTED_LENGTH = 200;
/** Without the last flag, opening a named pipe would wait for a writer. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const ABSENT = /^(?:ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG|ENXIO|EISDIR|ERR_INVALID_\w+)$/;

/** The subfolders that lead to a caller's downloads. */
export async function findHome({ name, id }: Caller): Promise<string[]> {
  // A token with no name is called by its place in the list, which another token may take.
  return name === LOCAL_CALLER ? [] : [CALLERS, (await sha256(id ?? name)).slice(0, 20)];
}

/** The names that lead from `root` down to `path`, or nothing if it lies elsewhere. */
export function findNamesBelow(root: string, path: string): string[] | undefined {
  const way = relative(root, path);
  const names = way.split(sep);
  return way === '' || names[0] === '..' || isAbsolute(way) ? undefined : names;
}

async function openInside(
  folder: Folder,
  path: string,
  allows: Allows,
): Promise<SourceFile | undefined> {
  const asked = resolve(folder.real, path.startsWith('file:') ? fileURLToPath(path) : path);
  const askedNames = findNamesBelow(folder.real, asked) ?? findNamesBelow(folder.given, asked);
  if (!askedNames || !allows(askedNames)) return undefined;
  const real = await realpath(asked);
  const names = findNamesBelow(folder.real, real);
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

/** It reads the same for every cause, so it tells nothing of what lies outside. */
async function describeAbsence({ real }: Folder, path: string, allows: Allows): Promise<Error> {
  const shown = path.slice(0, MAX_QUOTED_LENGTH);
  const entries = await readdir(real, { withFileTypes: true });
  const names = entries
    .filter((each) => each.isFile() && allows([each.name]))
    .map(({ name }) => name);
  const advice = didYouMean(shown, names).replace(/\.$/, '');
  return new CapsmithError(
    'invalid_arguments',
    `there is no file ${JSON.stringify(shown)} in the shared folder.${advice} A path starts at that folder, and reaches no hidden file and nothing outside it`,
  );
}

/**
 * The folder may be one that also holds the app's settings. Each piece waits until the next is
 * checked, since a secret may begin in one and end in the other.
 */
async function* refuseSecrets(
  file: SourceFile,
  holdsSecret: (chunk: Uint8Array) => boolean,
): AsyncGenerator<Uint8Array> {
  let waiting: Uint8Array | undefined;
  for await (const chunk of file.open()) {
    if (holdsSecret(chunk))
      throw new CapsmithError('forbidden', "the file holds one of this app's secrets");
    if (waiting) yield waiting;
    waiting = chunk;
  }
  if (waiting) yield waiting;
}

/** Rejects with a reason that can follow a colon. `onlyOwn` leaves out what all callers share. */
export async function openShared(
  folder: Folder,
  path: string,
  caller: Caller,
  onlyOwn = false,
): Promise<SourceFile> {
  const home = await findHome(caller);
  const allows: Allows = (names) => {
    // Such as `.env` and `.git`, and downloads that are not yet whole.
    if (names.some((name) => name.startsWith('.'))) return false;
    const isOwn = home.length > 0 && home.every((name, index) => names[index] === name);
    const isShared = names.length === 1 || names[0]?.toLowerCase() !== CALLERS;
    return isOwn || (isShared && !(onlyOwn && home.length > 0));
  };
  const file = await openInside(folder, path, allows).catch((error) => {
    if (!ABSENT.test(error.code)) throw error;
  });
  if (!file) throw await describeAbsence(folder, path, allows);
  const checked = {
    ...file,
    open: () => refuseSecrets(file, folder.context.secrets.of(caller).scanner()),
  };
  try {
    // A small file is also read first, so that its refusal sends nothing.
    if (file.length <= MAX_READ_FIRST_BYTES) for await (const _ of checked.open());
    return checked;
  } catch (error) {
    await file.close();
    throw error;
  }
}
