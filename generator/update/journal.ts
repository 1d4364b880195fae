// An update's changes to the project, which are undone unless they are kept. Each is first written
// to a journal, so that the next run can undo those of a process that was killed.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { replaceFile } from '../../runtime/node/staged-file.js';
import { generatedFolder } from '../emit/file.js';
import { applyChanges } from '../output/apply.js';
import type { Change } from '../output/changes.js';
import { placeFile, throwProblem } from '../problems.js';

interface Journal {
  version: 1;
  /** By path: what the file held at first, in base64, and a hash of each content given to it since. */
  files: Record<string, { original?: string; written: string[] }>;
}

const locateJournal = (app: string): string => `manifests/${app}/.unfinished-update.json`;

const readBytes = (file: string): Buffer | undefined =>
  existsSync(file) ? readFileSync(file) : undefined;

const hash = (content: string | Buffer | undefined): string =>
  content === undefined ? 'absent' : createHash('sha256').update(content).digest('hex');

function readJournal(root: string, app: string): Journal['files'] {
  const file = locateJournal(app);
  if (!existsSync(join(root, file))) return {};
  // An update changes nothing outside these, whatever a journal that came with a checkout says.
  const isOwn = (path: string): boolean =>
    [`manifests/${app}/`, `${generatedFolder(app)}/`].some((folder) =>
      posix.normalize(path.replaceAll('\\', '/')).startsWith(folder),
    );
  try {
    const { version, files }: Journal = JSON.parse(readFileSync(join(root, file), 'utf8'));
    if (version === 1 && Object.keys(files).every(isOwn)) return files;
  } catch {
    // It is reported below.
  }
  const message = `An update was interrupted, and its record cannot be read. Restore manifests/${app}/ from version control, and remove this file.`;
  throwProblem(message, placeFile(file));
}

/** A file that has been edited since the update wrote it is the user's, and stays. */
function planUndo(root: string, app: string): Change[] {
  return Object.entries(readJournal(root, app)).flatMap(([path, { original, written }]) => {
    const wanted = original === undefined ? undefined : Buffer.from(original, 'base64');
    const present = hash(readBytes(join(root, path)));
    return written.includes(present) && present !== hash(wanted) ? { path, wanted } : [];
  });
}

/** Generating from half an update would expose what nobody has been told of. */
export function refuseUnfinishedUpdate(root: string, app: string): void {
  if (planUndo(root, app).length === 0) return;
  const message = `An update of ${app} has not finished. Run "capsmith update ${app}" again.`;
  throwProblem(message, placeFile(locateJournal(app)));
}

/** Gives whether any file differed. */
export function applyUpdate(root: string, app: string, changes: Change[]): boolean {
  const files = readJournal(root, app);
  const needed = changes.filter(({ path, wanted }) => {
    const found = readBytes(join(root, path));
    if (hash(found) === hash(wanted)) return false;
    files[path] ??= { original: found?.toString('base64'), written: [] };
    files[path].written.push(hash(wanted));
    return true;
  });
  if (needed.length === 0) return false;
  replaceFile(join(root, locateJournal(app)), JSON.stringify({ version: 1, files }));
  applyChanges(root, needed);
  return true;
}

export function keepUpdate(root: string, app: string): void {
  rmSync(join(root, locateJournal(app)), { force: true });
}

/** Gives whether there was anything to undo. */
export function undoUpdate(root: string, app: string): boolean {
  const changes = planUndo(root, app);
  applyChanges(root, changes);
  keepUpdate(root, app);
  return changes.length > 0;
}
