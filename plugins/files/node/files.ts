// Files by reference over MCP: uploads from MCP_FILES_DIR, and downloads saved to it.
import { mkdir, readdir, realpath } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import mime from 'mime';
import { BYTES_TYPE, readEssence, readStreamedBody } from '../../../runtime/client/index.js';
import {
  type BuiltIn,
  type Call,
  type Caller,
  CapsmithError,
  type Context,
  type Dispatch,
  type Download,
  FILE_SINK,
  OPEN_FILE,
  type Result,
  type RoutedCall,
  toBase64,
  toDownload,
  withMeta,
} from '../../../runtime/core/index.js';
import { type Answer, RESOURCE, type Target } from '../../../runtime/mcp/index.js';
import { ReturnedAddresses } from '../addresses.js';
import { declareDownload } from '../download-tool.js';
import { cleanName, listNamesLike } from '../file-names.js';
import { DOWNLOAD_TOOL } from '../tool.js';
import { limitDownloads, RECEIPTS, removePartials } from './cleaning.js';
import { CALLERS, type Folder, findHome, openShared } from './shared-folder.js';
import { makeSubfolders, StagedDownload } from './staged-download.js';

/** What `resources/read` gives in one message. */
const MAX_RESOURCE_MEGABYTES = 32;
const NOT_SAVED =
  'This reply was not saved as a file, since the file would not be the one that the API sent.';

function chooseName({ filename = '', contentType }: Download, id: string): string {
  const type = readEssence(contentType);
  const extension = type !== BYTES_TYPE && mime.getExtension(type);
  // The middle of an id says what kind of thing it is.
  return cleanName(filename) || [cleanName(id.split('.')[1] ?? id), extension || 'bin'].join('.');
}

export class Files {
  readonly #context: Context;
  readonly #folder: Folder;
  readonly #record: (file: string) => Promise<void>;
  readonly #maxBytes: number;
  readonly #addresses: ReturnedAddresses;

  constructor(context: Context, folder: Folder, maxBytes: number) {
    this.#context = context;
    this.#folder = folder;
    this.#maxBytes = maxBytes;
    this.#record = limitDownloads(folder.real, maxBytes);
    this.#addresses = new ReturnedAddresses(context.app, context.env);
  }

  /** The router step for an agent's calls, which include those of its scripts. */
  async route(call: RoutedCall, next: Dispatch): Promise<Result> {
    const openFile = (path: string) => openShared(this.#folder, path, call.caller);
    const result = await next(OPEN_FILE.with(call, openFile));
    this.#addresses.remember(call, result);
    return result;
  }

  declareDownload(call: Call): Promise<BuiltIn> {
    return declareDownload(this.#context, this.#addresses, call);
  }

  /** Makes the call. If its result is a file, that is saved, and `meta.saved` says where. */
  async callAndSave(target: Target, next: (target: Target) => Promise<Answer>): Promise<Answer> {
    const { call, capability } = target;
    const home = await findHome(call.caller);
    const staged = new StagedDownload(this.#folder.real, home);
    try {
      const maxBytes = Math.min(this.#context.config.MAX_FILE_BYTES, this.#maxBytes);
      const { result } = await next({
        ...target,
        call: FILE_SINK.with(call, { write: staged.write, maxBytes }),
      });
      const saved = await this.#keep(result, capability.id, staged, home).catch(
        ({ message }: Error) => {
          const error = new CapsmithError('internal', `The file could not be saved: ${message}.`);
          throw capability.mutates ? error.afterWrite('done') : error;
        },
      );
      return { result: saved };
    } finally {
      await staged.discard();
    }
  }

  /** A saved file's content, for a client that does not share the server's disk. */
  async read(
    uri: string,
    caller: Caller,
  ): Promise<{ uri: string; mimeType: string; blob: string }> {
    const file = await openShared(this.#folder, uri, caller, true);
    try {
      if (file.length > MAX_RESOURCE_MEGABYTES * 2 ** 20)
        throw new CapsmithError('too_large', `the file is over ${MAX_RESOURCE_MEGABYTES} MiB`);
      const mimeType = mime.getType(file.name ?? '') ?? BYTES_TYPE;
      return { uri, mimeType, blob: toBase64(await readStreamedBody(file)) };
    } finally {
      await file.close();
    }
  }

  async #keep(result: Result, id: string, staged: StagedDownload, home: string[]): Promise<Result> {
    const wouldBeCut =
      result.kind === 'text' && result.text.length >= this.#context.config.MAX_RESULT_CHARACTERS;
    const isAsked = id === DOWNLOAD_TOOL.name.replaceAll('_', '.');
    if (!(result.kind === 'bytes' || result.download?.isDeclared || wouldBeCut || isAsked))
      return result;
    const download = toDownload(result);
    if (!download) return result.download ? withMeta(result, { notes: [NOT_SAVED] }) : result;
    if (download.size > this.#maxBytes) throw new Error('it is larger than MAX_FILES_DIR_BYTES');
    if (download.bytes) await staged.write(download.bytes);
    const file = await staged.keep(listNamesLike(chooseName(download, id)));
    await makeSubfolders(this.#folder.real, [RECEIPTS]);
    await this.#record(file);
    const [name, uri] = [basename(file), pathToFileURL(file).href];
    const { size, contentType } = download;
    const saved = { path: [...home, name].join('/'), uri, size, contentType };
    const resource = { uri, name, mimeType: readEssence(contentType), size };
    return RESOURCE.with(withMeta(result, { saved }), resource);
  }
}

/** The folder is made if it is missing. */
export async function openFiles(context: Context, path: string, maxBytes: number): Promise<Files> {
  try {
    await mkdir(path, { recursive: true });
    const real = await realpath(path);
    const homes = await readdir(join(real, CALLERS)).catch(() => []);
    for (const folder of [real, ...homes.map((home) => join(real, CALLERS, home))])
      await removePartials(folder);
    return new Files(context, { real, given: resolve(path), secrets: context.secrets }, maxBytes);
  } catch (error) {
    const { message } = error as Error;
    throw new CapsmithError('misconfigured', `MCP_FILES_DIR cannot be opened: ${message}`);
  }
}
