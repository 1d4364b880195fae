// How the project's files differ from the generated ones. It only reads.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type GeneratedFile, generatedFolder, INVENTORY, MARK } from '../emit/file.js';
import { ProblemsError, placeFile } from '../problems.js';

export interface Change {
  path: string;
  /** Absent if the file is missing. */
  found?: string;
  /** Absent if the file is stale. */
  wanted?: string | Buffer;
}

/** How far into a file its notice starts, at most. */
const NOTICE_REACH = 100;
/** What an inventory may list: a file of the app's folder, or of a folder directly in it. */
const OWN_NAME = /^(?:\w+\/)?\w[\w.]*$/;

const isFolder = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

const isMarked = (text: string): boolean => text.slice(0, NOTICE_REACH).includes(MARK);

/** A byte order mark or CRLF comes from a checkout or an editor, and is not drift. */
function readText(file: string): string | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  return readFileSync(file, 'utf8')
    .replace(/^\ufeff/, '')
    .replaceAll('\r\n', '\n');
}

/** The files that earlier runs wrote for `only`, or else for any app, even one that is gone. */
function inventoriedPaths(root: string, only?: string): Set<string> {
  const generated = join(root, 'generated');
  const apps = only ? [only] : isFolder(generated) ? readdirSync(generated).sort() : [];
  const folders = apps.map(generatedFolder).filter((folder) => isFolder(join(root, folder)));
  const paths = folders.flatMap((folder) => {
    const names = readText(join(root, folder, INVENTORY))?.split('\n') ?? [];
    const own = [...names.filter((name) => OWN_NAME.test(name)), INVENTORY];
    return own.map((name) => `${folder}/${name}`);
  });
  return new Set(paths);
}

/** Throws if someone else's file stands where a generated one must go. */
export function findChanges(root: string, files: GeneratedFile[], only?: string): Change[] {
  const inventoried = inventoriedPaths(root, only);
  const changed = files
    .map(({ path, text }) => ({ path, found: readText(join(root, path)), wanted: text }))
    .filter(({ found, wanted }) => found !== wanted);
  const foreign = changed.filter(({ path, found }) =>
    found === undefined
      ? existsSync(join(root, path))
      : path.startsWith('generated/') && !inventoried.has(path) && !isMarked(found),
  );
  if (foreign.length > 0) {
    const message = 'capsmith did not write this, and needs its name. Move or remove it.';
    throw new ProblemsError(foreign.map(({ path }) => ({ place: placeFile(path), message })));
  }
  for (const { path } of files) inventoried.delete(path);
  const stale = [...inventoried].map((path) => ({ path, found: readText(join(root, path)) }));
  return [...changed, ...stale.filter(({ found }) => found && isMarked(found))];
}
