// Installs other people's programs for the suites that need them. Each function does nothing when
// its program is there. The benchmark uses this file too, so it has types and does not import the
// test runner.
import { type ExecFileOptions, execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const ROOT = dirname(createRequire(import.meta.url).resolve('capsmith/package.json'));

function install(program: string, args: string[], cwd = ROOT): void {
  try {
    execFileSync(program, args, {
      cwd,
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
      stdio: 'pipe',
      maxBuffer: 1 << 26,
    });
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: Buffer };
    throw new Error(
      `${program} ${args.join(' ')} failed. This suite needs it to install a program.\n${stderr ?? message}`,
    );
  }
}

/** Debian keeps servers in /usr/sbin, which is not on every user's PATH. */
export function findProgram(name: string): string | undefined {
  return [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file));
}

/** Runs `npm ci` in a suite's folder, and gives the folder of its commands. */
export function npmPackages(folder: string): string {
  const record = join(folder, 'node_modules', '.package-lock.json');
  const isCurrent =
    existsSync(record) &&
    statSync(record).mtimeMs >= statSync(join(folder, 'package-lock.json')).mtimeMs;
  if (!isCurrent) install('npm', ['ci', '--no-audit', '--no-fund'], folder);
  return join(folder, 'node_modules', '.bin');
}

/** Gives the path of `name`, from PATH or else from Debian's packages. */
export function debianProgram(name: string, packages = [name]): string | undefined {
  if (findProgram(name)) return findProgram(name);
  const aptGet = (...args: string[]) =>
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
export function condaProgram(name: string, packages = [name]): string {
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
export function runProgram(
  program: string,
  args: string[],
  options: ExecFileOptions = {},
): Promise<{ code: unknown; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const child = execFile(
      program,
      args,
      { maxBuffer: 1 << 26, ...options, encoding: 'utf8' },
      (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin?.end();
  });
}

/** For a program that cannot choose its own port. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Repeats `attempt` until it resolves, as for a server that is starting. */
export async function retry<T>(attempt: () => Promise<T>, timeoutMs = 120_000): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(200);
    }
  }
}
