// Where a folder store lies.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

/** env-paths would do, but it imports node:process, which adds 2 ms to every command. */
function dataFolder(): string {
  const { LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support/capsmith');
  if (process.platform === 'win32')
    return join(LOCALAPPDATA || join(homedir(), 'AppData/Local'), 'capsmith/Data');
  return join(XDG_DATA_HOME || join(homedir(), '.local/share'), 'capsmith');
}

/** `text` is STORE_URL. Nothing if it names no folder on this machine. */
export function folderOf(text: string | undefined, appName: string): string | undefined {
  // A container's user may have no home folder.
  try {
    if (!text) return join(dataFolder(), appName);
    // A client's configuration passes through no shell, so nothing else would expand the tilde.
    const expanded = text.replace(/^file:~(?=$|\/)/i, () => pathToFileURL(homedir()).href);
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
