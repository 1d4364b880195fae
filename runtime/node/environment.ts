// The one place that reads the environment.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../core/call.js';
import { clearPlaceholders } from '../core/config/placeholders.js';
import { CapsmithError } from '../core/error.js';
import type { App } from '../core/plugin.js';

/**
 * An app that was copied out of `build/APP/` has no project, and must not read a stranger's `.env`.
 */
export function findProject(app: string, entryFile: string): string | undefined {
  const folder = dirname(entryFile);
  return basename(folder) === app && basename(dirname(folder)) === 'build'
    ? dirname(dirname(folder))
    : undefined;
}

/**
 * The real environment over ENV_FILE, or else over the `.env` in `projectFolder`.
 * The working folder's is never read, because clients start servers inside unrelated projects.
 */
export async function readEnvironment(projectFolder?: string, app?: App): Promise<Environment> {
  const given = clearPlaceholders(process.env);
  const named = given.ENV_FILE;
  const file = named || (projectFolder && join(projectFolder, '.env'));
  if (!file || (!named && !existsSync(file))) return given;
  const [{ parseEnvFile }, { decodeTextFile }] = await Promise.all([
    import('./env-file.js'),
    import('../core/text-file.js'),
  ]);
  try {
    const values = parseEnvFile(decodeTextFile(readFileSync(file)), app);
    // A client passes an empty value for a variable that it does not have, as with `${TOKEN:-}`.
    for (const [name, value = ''] of Object.entries(given))
      if (value.trim() || !Object.hasOwn(values, name)) values[name] = process.env[name] ?? '';
    return clearPlaceholders(values);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const fault = code ? `cannot be read: ${message}` : message;
    throw new CapsmithError('misconfigured', `${named ? 'ENV_FILE ' : ''}${file} ${fault}`);
  }
}
