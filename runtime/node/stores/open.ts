// Opens the folder that STORE_URL names, or the user's data folder.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseStoreUrl, refuseStoreUrl, type Store } from '../../core/stores/store.js';
import { FolderStore } from './folder.js';

function findDataFolder(): string {
  const { LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support/capsmith');
  if (process.platform === 'win32')
    return join(LOCALAPPDATA || join(homedir(), 'AppData/Local'), 'capsmith/Data');
  return join(XDG_DATA_HOME || join(homedir(), '.local/share'), 'capsmith');
}

/** `text` is STORE_URL. Gives the folder that holds one for each app. */
export function findStoreFolder(text: string | undefined): string {
  if (text && parseStoreUrl(text).protocol !== 'file:') refuseStoreUrl('is of an unknown kind');
  // A container's user may have no home folder.
  try {
    if (!text) return findDataFolder();
    // A client's configuration passes through no shell, so nothing else would expand the tilde.
    const expanded = text.replace(/^file:~(?=$|\/)/i, () => pathToFileURL(homedir()).href);
    // With this base, `file:state` is in the working folder, and not at the root of the disk.
    return join(fileURLToPath(new URL(expanded, pathToFileURL('./'))), '.');
  } catch {
    return refuseStoreUrl('names no folder on this machine');
  }
}

export const openStore = async (text: string | undefined, appName: string): Promise<Store> =>
  new FolderStore(join(findStoreFolder(text), appName));
