// The project's sources as a commit holds them. The repository's index and work tree are not
// touched.
import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { throwProblem } from '../problems.js';

const SYMLINK = '120000';
const SUBMODULE = '160000';
/** A document may lie anywhere in the repository, and its parts are not known until it is read. */
const SOURCE = /\.(?:ya?ml|json|md)$|(?:^|\/)(?:manifests|domains)\//i;

/** Runs git, and words its failure with `advice`. */
function git(
  cwd: string,
  args: string[],
  { advice = 'The repository could not be read.', input = '', env = {} } = {},
): string {
  try {
    const limits = { encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe' } as const;
    return execFileSync('git', args, { cwd, input, env: { ...process.env, ...env }, ...limits });
  } catch (error) {
    const { code, stderr = '' } = error as { code?: string; stderr?: string };
    if (code === 'ENOENT')
      throwProblem('capsmith diff needs git. Install it, and put it on the PATH.');
    throwProblem(stderr.trim() ? `${advice} Git says: ${stderr.trim()}` : advice);
  }
}

/** Gives the commit's hash. */
export function resolveCommit(root: string, ref: string): string {
  git(root, ['rev-parse', '--git-dir'], {
    advice: 'capsmith diff compares with a commit, so run it in a git repository.',
  });
  const verify = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
  const advice = `Git knows no commit "${ref}". Check the name, commit first, or fetch it (a CI checkout is often shallow).`;
  return git(root, verify, { advice }).trim();
}

/**
 * Writes the commit's sources below `folder`, and gives the project's root there. `alsoWanted` are
 * absolute paths in the work tree.
 */
export function checkOut(
  root: string,
  commit: string,
  folder: string,
  alsoWanted: string[],
): string {
  const wanted = new Set(alsoWanted.map((file) => realpathSync(file)));
  const copy = (repository: string, hash: string, target: string): void => {
    const entries = git(repository, ['ls-tree', '-r', '-z', hash]).split('\0').filter(Boolean);
    const files: string[] = [];
    for (const entry of entries) {
      const [mode, , object = ''] = entry.split(/[ \t]/, 3);
      const path = entry.slice(entry.indexOf('\t') + 1);
      const inWorkTree = join(repository, path);
      if (mode !== SUBMODULE && (mode === SYMLINK || SOURCE.test(path) || wanted.has(inWorkTree)))
        files.push(path);
      if (mode !== SUBMODULE || !existsSync(join(inWorkTree, '.git'))) continue;
      // A submodule that lacks the commit matters only if a document is in it, and that is
      // reported when it is missed.
      if (!git(inWorkTree, ['cat-file', '--batch-check'], { input: object }).includes('missing'))
        copy(inWorkTree, object, join(target, path));
    }
    const env = { GIT_INDEX_FILE: join(folder, `${hash}.index`) };
    const read = ['-c', 'core.splitIndex=false', 'read-tree', '--no-sparse-checkout', hash];
    const write = ['checkout-index', '--force', '-z', '--stdin', `--prefix=${target}/`];
    git(repository, read, { env });
    git(repository, write, { env, input: files.join('\0') });
  };
  const [up = '', prefix = ''] = git(root, ['rev-parse', '--show-cdup', '--show-prefix']).split(
    '\n',
  );
  copy(resolve(realpathSync(root), up), commit, join(folder, 'tree'));
  return join(folder, 'tree', prefix);
}

/** The files below `path` that differ from the commit, as paths in the project. */
export function listChangedFiles(root: string, commit: string, path: string): string[] {
  const changed = ['--no-optional-locks', 'diff', '--name-only', '--relative', '-z', commit];
  const added = ['ls-files', '--others', '--exclude-standard', '-z'];
  const lists = [changed, added].map((args) => git(root, [...args, '--', path]));
  return lists.join('').split('\0').filter(Boolean).sort();
}
