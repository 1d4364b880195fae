// Where a folder store lies.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import envPaths from 'env-paths';

/** `text` is STORE_URL. Nothing if it names no folder on this machine. */
export function folderOf(text: string | undefined, appName: string): string | undefined {
  if (!text) return join(envPaths('capsmith', { suffix: '' }).data, appName);
  // A client's configuration passes through no shell, so nothing else would expand the tilde.
  const expanded = text.replace(/^file:~(?=$|\/)/i, () => pathToFileURL(homedir()).href);
  try {
    // With this base, `file:state` is in the working folder, and not at the root of the disk.
    return join(fileURLToPath(new URL(expanded, pathToFileURL('./'))), appName);
  } catch {
    return undefined;
  }
}

export function hasFolder(text: string | undefined, appName: string): boolean {
  const folder = folderOf(text, appName);
  return folder !== undefined && existsSync(folder);
}
