// Files by reference over MCP: uploads from MCP_FILES_DIR, and downloads saved to it.

import mime from 'mime';
import { BYTES_TYPE, readEssence, readStreamedBody } from '../../runtime/client/index.js';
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
} from '../../runtime/core/index.js';
import { type Answer, RESOURCE, type Target } from '../../runtime/mcp/index.js';
import { ReturnedAddresses } from './addresses.js';
import { declareDownload } from './download-tool.js';
import { cleanName, listNamesLike } from './file-names.js';
import { type Folder, findHome, SharedFolder, type StagedFile } from './shared-folder.js';
import { DOWNLOAD_TOOL } from './tool.js';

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
  readonly #disk: Folder;
  readonly #folder: SharedFolder;
  readonly #maxBytes: number;
  readonly #addresses: ReturnedAddresses;

  constructor(context: Context, folder: Folder, maxBytes: number) {
    this.#context = context;
    this.#disk = folder;
    this.#maxBytes = maxBytes;
    this.#folder = new SharedFolder(folder, context.secrets);
    this.#addresses = new ReturnedAddresses(context.app, context.env);
  }

  /** The router step for an agent's calls, which include those of its scripts. */
  async route(call: RoutedCall, next: Dispatch): Promise<Result> {
    const openFile = (path: string) => this.#folder.open(path, call.caller);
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
    const staged = this.#disk.stage(home);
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
    const file = await this.#folder.open(uri, caller, true);
    try {
      if (file.length > MAX_RESOURCE_MEGABYTES * 2 ** 20)
        throw new CapsmithError('too_large', `the file is over ${MAX_RESOURCE_MEGABYTES} MiB`);
      const mimeType = mime.getType(file.name ?? '') ?? BYTES_TYPE;
      return { uri, mimeType, blob: toBase64(await readStreamedBody(file)) };
    } finally {
      await file.close();
    }
  }

  async #keep(result: Result, id: string, staged: StagedFile, home: string[]): Promise<Result> {
    const wouldBeCut =
      result.kind === 'text' && result.text.length >= this.#context.config.MAX_RESULT_CHARACTERS;
    const isAsked = id === DOWNLOAD_TOOL.name.replaceAll('_', '.');
    if (!(result.kind === 'bytes' || result.download?.isDeclared || wouldBeCut || isAsked))
      return result;
    const download = toDownload(result);
    if (!download) return result.download ? withMeta(result, { notes: [NOT_SAVED] }) : result;
    if (download.size > this.#maxBytes) throw new Error('it is larger than MAX_FILES_DIR_BYTES');
    if (download.bytes) await staged.write(download.bytes);
    const { name, uri } = await staged.keep(listNamesLike(chooseName(download, id)));
    const { size, contentType } = download;
    const saved = { path: [...home, name].join('/'), uri, size, contentType };
    return RESOURCE.with(withMeta(result, { saved }), {
      uri,
      name,
      mimeType: readEssence(contentType),
      size,
    });
  }
}

export async function openFiles(context: Context, path: string, maxBytes: number): Promise<Files> {
  const { openFolder } = await import('./node/folder.js');
  const folder = await openFolder(path, maxBytes).catch(({ message }: Error) => {
    throw new CapsmithError('misconfigured', `MCP_FILES_DIR cannot be opened: ${message}`);
  });
  return new Files(context, folder, maxBytes);
}
