// Scratch projects, and the programs that users run in them.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CAPSMITH = join(
  ROOT,
  JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).bin.capsmith,
);

const folders = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** Text and bytes are written as they are, and anything else as JSON. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(
      join(folder, path),
      typeof content === 'string' || content instanceof Uint8Array
        ? content
        : JSON.stringify(content, null, 2),
    );
  }
}

/** A folder that is removed when the test file ends. */
export function scratchProject(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'capsmith-test-'));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}

/** Takes the place of the user's data folder, where an app keeps its store. */
const dataFolder = scratchProject();

/** Only what a test sets, so that the developer's own variables change nothing. */
export const cleanEnv = (env = {}) => ({
  PATH: process.env.PATH,
  HOME: process.env.HOME,
  XDG_DATA_HOME: dataFolder,
  // A stdio server opens a page for an approval, which must never reach a real browser.
  ...(process.platform !== 'linux' && { BROWSER: 'true' }),
  ...env,
});

/** Resolves to `{code, stdout, stderr}`, whatever the exit code. */
export function runNode(args, { cwd = undefined, env = {}, input = '' } = {}) {
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      args,
      { cwd, env: cleanEnv(env), maxBuffer: 1 << 28 },
      (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

export const capsmith = (cwd, ...args) => runNode([CAPSMITH, ...args], { cwd });

/** Runs `generate` and `build`, and gives the app's entry file. */
export async function buildApp(cwd, app) {
  for (const args of [['generate'], ['build', app]]) {
    const { code, stderr } = await capsmith(cwd, ...args);
    if (code !== 0) throw new Error(`capsmith ${args.join(' ')} failed:\n${stderr}`);
  }
  return join(cwd, 'build', app, 'main.mjs');
}

export const read = (folder, path) => readFileSync(join(folder, path), 'utf8');
