// Installs other people's programs for the suites that need them. Each function does nothing when its program is there.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { ROOT } from '../support/project.js';

function install(program, args, cwd = ROOT) {
  try {
    execFileSync(program, args, {
      cwd,
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
      stdio: 'pipe',
      maxBuffer: 1 << 26,
    });
  } catch (error) {
    throw new Error(
      `${program} ${args.join(' ')} failed. This suite needs it to install a program.\n${error.stderr ?? error.message}`,
    );
  }
}

/** Debian keeps servers in /usr/sbin, which is not on every user's PATH. */
export function findProgram(name) {
  return [...process.env.PATH.split(delimiter), '/usr/sbin']
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file));
}

/** Runs `npm ci` in a suite's folder, and gives the folder of its commands. */
export function npmPackages(folder) {
  const record = join(folder, 'node_modules', '.package-lock.json');
  const isCurrent =
    existsSync(record) &&
    statSync(record).mtimeMs >= statSync(join(folder, 'package-lock.json')).mtimeMs;
  if (!isCurrent) install('npm', ['ci', '--no-audit', '--no-fund'], folder);
  return join(folder, 'node_modules', '.bin');
}

/** Gives the path of `name`, from PATH or else from Debian's packages. */
export function debianProgram(name, packages = [name]) {
  if (findProgram(name)) return findProgram(name);
  const aptGet = (...args) =>
    process.getuid?.() === 0
      ? install('apt-get', args)
      : install('sudo', ['-n', 'apt-get', ...args]);
  aptGet('update');
  aptGet(
    'install',
    '--yes',
    '--no-install-recommends',
    '-o',
    'DPkg::Lock::Timeout=300',
    ...packages,
  );
  return findProgram(name);
}

/** Gives the path of `name`, in an environment of conda-forge's `packages` under node_modules. */
export function condaProgram(name, packages = [name]) {
  const prefix = join(
    ROOT,
    'node_modules',
    '.programs',
    packages.join('-').replace(/[^\w.-]/g, '_'),
  );
  const file = join(prefix, 'bin', name);
  if (!existsSync(file))
    install('micromamba', [
      'create',
      '--yes',
      '--prefix',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    ]);
  return file;
}

/** Resolves to `{code, stdout, stderr}`, whatever the exit code. */
export function runProgram(program, args, options = {}) {
  return new Promise((resolve) => {
    const child = execFile(
      program,
      args,
      { maxBuffer: 1 << 26, ...options },
      (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.end();
  });
}

/** For a program that cannot choose its own port. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}
