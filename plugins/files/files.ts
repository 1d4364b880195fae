// Files by reference over MCP: uploads from MCP_FILES_DIR, and downloads saved to it.

import { BYTES_TYPE, essenceOf } from '../../runtime/client/media-type.js';
import { bytesOfBody } from '../../runtime/client/request/streamed.js';
import { toBase64 } from '../../runtime/core/bytes.js';
import type { BuiltIn, Call, Caller, Dispatch, RoutedCall } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import type { Capability } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import type { Download, Folder, StagedFile } from '../../runtime/core/files.js';
import { FILE_SINK, OPEN_FILE } from '../../runtime/core/files.js';
import { downloadOf, type Result, withMeta } from '../../runtime/core/result.js';
import { RESOURCE } from '../../runtime/mcp/hooks.js';
import { ReturnedAddresses } from './addresses.js';
import { downloadFor } from './download-tool.js';
import { namesLike, safeName } from './file-names.js';
import { homeOf, SharedFolder } from './shared-folder.js';
import { DOWNLOAD_TOOL } from './tool.js';

/** What `resources/read` gives in one message. */
const MAX_RESOURCE_MEGABYTES = 32;
const NOT_SAVED =
  'This reply was not saved as a file, since the file would not be the one that the API sent.';

async function nameOf({ filename = '', contentType }: Download, id: string): Promise<string> {
  const type = essenceOf(contentType);
  const extension = type !== BYTES_TYPE && (await import('mime')).default.getExtension(type);
  // The middle of an id says what kind of thing it is.
  return safeName(filename) || [safeName(id.split('.')[1] ?? id), extension || 'bin'].join('.');
}

export class Files {
  readonly #context: Context;
  readonly #folder: SharedFolder;
  readonly #addresses: ReturnedAddresses;

  constructor(context: Context, folder: Folder) {
    this.#context = context;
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

  downloadFor(call: Call): Promise<BuiltIn> {
    return downloadFor(this.#context, this.#addresses, call);
  }

  /** Makes the call. If its result is a file, that is saved, and `meta.saved` says where. */
  async callAndSave(call: Call, { id, mutates }: Capability): Promise<Result> {
    const home = await homeOf(call.caller);
    const staged = this.#folder.stage(home);
    try {
      const sink = { write: staged.write, maxBytes: this.#context.config.MAX_FILE_BYTES };
      const result = await this.#context.call(FILE_SINK.with(call, sink));
      return await this.#keep(result, id, staged, home).catch(({ message }: Error) => {
        const error = new CapsmithError('internal', `The file could not be saved: ${message}.`);
        throw mutates ? error.afterWrite('done') : error;
      });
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
      const mimeType = (await import('mime')).default.getType(file.name ?? '') ?? BYTES_TYPE;
      return { uri, mimeType, blob: toBase64(await bytesOfBody(file)) };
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
    const download = downloadOf(result);
    if (!download) return result.download ? withMeta(result, { notes: [NOT_SAVED] }) : result;
    if (download.bytes) await staged.write(download.bytes);
    const { name, uri } = await staged.keep(namesLike(await nameOf(download, id)));
    const { size, contentType } = download;
    const saved = { path: [...home, name].join('/'), uri, size, contentType };
    return RESOURCE.with(withMeta(result, { saved }), {
      uri,
      name,
      mimeType: essenceOf(contentType),
      size,
    });
  }
}

export async function openFiles(context: Context, path: string): Promise<Files> {
  const { openFolder } = await import('./node/folder.js');
  const folder = await openFolder(path).catch(({ message }: Error) => {
    throw new CapsmithError('misconfigured', `MCP_FILES_DIR cannot be opened: ${message}`);
  });
  return new Files(context, folder);
}
