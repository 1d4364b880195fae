// A scratch git repository.
import { execFileSync } from 'node:child_process';
import { cleanEnv, scratchProject } from '../support/project.js';

const SETTINGS = [
  'user.name=tests',
  'user.email=tests@example.com',
  'commit.gpgsign=false',
  'core.hooksPath=none',
].flatMap((each) => ['-c', each]);

export const git = (cwd, ...args) =>
  execFileSync('git', [...SETTINGS, ...args], {
    cwd,
    env: cleanEnv(),
    encoding: 'utf8',
    stdio: 'pipe',
  });

export function commitAll(root) {
  git(root, 'add', '-A');
  git(root, 'commit', '-m', 'Change');
}

/** Holds `files` in one commit, on the branch main. */
export function repositoryOf(files) {
  const root = scratchProject(files);
  git(root, 'init', '-b', 'main');
  commitAll(root);
  return root;
}
