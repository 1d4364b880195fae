// Saves a call's reply as a download. It has no name until it is whole, and then takes a free one.
import { lstat, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import mime from 'mime';
import { BYTES_TYPE, readEssence } from '../../../runtime/client/index.js';
import {
  CapsmithError,
  type Download,
  FILE_SINK,
  type Result,
  toDownload,
  withMeta,
} from '../../../runtime/core/index.js';
import { type Answer, RESOURCE, type Target } from '../../../runtime/mcp/index.js';
import { DOWNLOAD_TOOL } from '../download-tool.js';
import { cleanName, listNamesLike } from '../file-names.js';
import { limitDownloads, namePartial, RECEIPTS, removePartials } from './cleaning.js';
import { type Folder, findHome, findNamesBelow } from './shared-folder.js';

/** Makes the call. If its result is a file, that is saved, and `meta.saved` says where. */
export type Saver = (target: Target, next: (target: Target) => Promise<Answer>) => Promise<Answer>;

const NOT_SAVED =
  'This reply was not saved as a file, since the file would not be the one that the API sent.';

/** Making the thing is the test, since that is one step and follows no link. */
const isMade = (making: Promise<unknown>): Promise<boolean> =>
  making.then(
    () => true,
    (error) => (error.code === 'EEXIST' ? false : Promise.reject(error)),
  );

async function makeSubfolders(root: string, names: string[]): Promise<string> {
  let folder = root;
  for (const name of names) {
    folder = join(folder, name);
    if (!(await isMade(mkdir(folder))) && !(await lstat(folder)).isDirectory())
      throw new Error(`${name} is not a plain folder`);
  }
  return folder;
}

function chooseName({ filename = '', contentType }: Download, id: string): string {
  const type = readEssence(contentType);
  const extension = type !== BYTES_TYPE && mime.getExtension(type);
  // The middle of an id says what kind of thing it is.
  return cleanName(filename) || [cleanName(id.split('.')[1] ?? id), extension || 'bin'].join('.');
}

/** Gives the file the first free name like `wanted`, and says where it then is. */
async function renameToFree(partial: string, wanted: string): Promise<string> {
  const folder = dirname(partial);
  for (const name of listNamesLike(wanted)) {
    const path = join(folder, name);
    if (findNamesBelow(folder, path)?.length !== 1) continue;
    if (!(await isMade(writeFile(path, '', { flag: 'wx' })))) continue;
    await rename(partial, path).catch(async (error) => {
      await rm(path, { force: true });
      throw error;
    });
    return path;
  }
  throw new Error('no name is free');
}

export function createSaver({ real: root, context: { config } }: Folder, maxBytes: number): Saver {
  const record = limitDownloads(root, maxBytes);
  return async (target, next) => {
    const { id, mutates } = target.capability;
    const home = await findHome(target.call.caller);
    let partial: string | undefined;
    const discard = async (): Promise<unknown> => partial && rm(partial, { force: true });
    const write = async (chunks: AsyncIterable<Uint8Array> | Uint8Array): Promise<void> => {
      await discard();
      const folder = await makeSubfolders(root, home);
      await removePartials(folder);
      partial = join(folder, namePartial());
      await writeFile(partial, chunks, { flag: 'wx' });
    };

    const keep = async (result: Result): Promise<Result> => {
      const wouldBeCut =
        result.kind === 'text' && result.text.length >= config.MAX_RESULT_CHARACTERS;
      const isAsked = id === DOWNLOAD_TOOL.name.replaceAll('_', '.');
      if (!(result.kind === 'bytes' || result.download?.isDeclared || wouldBeCut || isAsked))
        return result;
      const download = toDownload(result);
      if (!download) return result.download ? withMeta(result, { notes: [NOT_SAVED] }) : result;
      const { size, contentType, bytes } = download;
      if (size > maxBytes) throw new Error('it is larger than MAX_FILES_DIR_BYTES');
      if (bytes) await write(bytes);
      if (!partial) throw new Error('nothing was written');
      const file = await renameToFree(partial, chooseName(download, id));
      await makeSubfolders(root, [RECEIPTS]);
      await record(file);
      const [name, uri] = [basename(file), pathToFileURL(file).href];
      const saved = { path: [...home, name].join('/'), uri, size, contentType };
      const resource = { uri, name, mimeType: readEssence(contentType), size };
      return RESOURCE.with(withMeta(result, { saved }), resource);
    };
    const explain = ({ message }: Error): never => {
      const error = new CapsmithError('internal', `The file could not be saved: ${message}.`);
      throw mutates ? error.afterWrite('done') : error;
    };

    try {
      const sink = { write, maxBytes: Math.min(config.MAX_FILE_BYTES, maxBytes) };
      const { result } = await next({ ...target, call: FILE_SINK.with(target.call, sink) });
      return { result: await keep(result).catch(explain) };
    } finally {
      await discard();
    }
  };
}
