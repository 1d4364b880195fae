// The one place that reads the environment.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../core/call.js';
import { CapsmithError } from '../core/error.js';

/** An app that was copied out of `build/APP/` has no project, and must not read a stranger's `.env`. */
export function projectOf(app: string, entryFile: string): string | undefined {
  const folder = dirname(entryFile);
  return basename(folder) === app && basename(dirname(folder)) === 'build'
    ? dirname(dirname(folder))
    : undefined;
}

/**
 * The real environment over ENV_FILE, or else over the `.env` in `projectFolder`.
 * The working folder's is never read, because clients start servers inside unrelated projects.
 */
export async function readEnvironment(projectFolder?: string): Promise<Environment> {
  const named = process.env.ENV_FILE;
  const file = named || (projectFolder && join(projectFolder, '.env'));
  if (!file || (!named && !existsSync(file))) return { ...process.env };
  const { parse } = (await import('dotenv')).default;
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new CapsmithError(
      'misconfigured',
      `${named ? 'ENV_FILE ' : ''}${file} cannot be read as UTF-8 text: ${CapsmithError.from(error).message}`,
    );
  }
  return { ...parse(text), ...process.env };
}
