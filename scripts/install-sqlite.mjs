// Installs Synapse's SQLite driver, and links it into node_modules/. It is no development
// dependency, because npm installs all of those for anyone who installs the toolkit from a git URL,
// and this one may take minutes to compile.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, resolve } from 'node:path';

const DRIVER = 'node_modules/better-sqlite3';
const PACKAGE = resolve('scripts/sqlite');

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** Whether it is there, in the locked version, and built for this Node. */
function works(folder) {
  try {
    const { version } = readJson(PACKAGE, 'package-lock.json').packages[DRIVER];
    if (readJson(folder, 'package.json').version !== version) return false;
    const Sqlite = createRequire(import.meta.url)(folder);
    new Sqlite(':memory:').close();
    return true;
  } catch {
    return false;
  }
}

// npm prepares a git dependency with `npm install` in a clone, and then from the user's project.
const { npm_command: command, npm_config_local_prefix: project = '.', npm_execpath } = process.env;
const isForToolkitOnly =
  ['install', 'pack', 'publish'].includes(command) || relative(project, '.') !== '';

if (!isForToolkitOnly && !works(resolve(DRIVER))) {
  if (!works(join(PACKAGE, DRIVER))) {
    console.error('Installing SQLite for Synapse. If it must be compiled, this takes two minutes.');
    // Under `npm start`, stdout carries the protocol.
    execFileSync(
      process.execPath,
      [npm_execpath, 'ci', '--no-audit', '--no-fund', '--loglevel=warn'],
      {
        cwd: PACKAGE,
        stdio: ['ignore', 2, 2],
      },
    );
  }
  rmSync(DRIVER, { recursive: true, force: true });
  symlinkSync(join(PACKAGE, DRIVER), DRIVER, 'junction');
}
