// Files by reference over MCP: uploads from MCP_FILES_DIR, and downloads saved to it.
import { BYTES_TYPE, essenceOf } from '../client/media-type.js';
import { bytesOfBody } from '../client/request/streamed.js';
import { toBase64 } from '../core/bytes.js';
import type { BuiltIn, Call, Caller, Dispatch, RoutedCall } from '../core/call.js';
import type { Capability, Tool } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import type { Download, Folder, StagedFile } from '../core/files.js';
import { downloadOf, type Result, WRITE_WAS_DONE, withMeta } from '../core/result.js';
import { showPaths } from '../core/schema/file-paths.js';
import { host } from '../current-host.js';
import type { Runtime } from '../runtime.js';
import { ReturnedAddresses } from './addresses.js';
import { DOWNLOAD_TOOL, downloadFor } from './download-tool.js';
import { namesLike, safeName } from './file-names.js';
import { homeOf, SharedFolder } from './shared-folder.js';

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
  readonly tool = DOWNLOAD_TOOL;
  readonly #runtime: Runtime;
  readonly #folder: SharedFolder;
  readonly #addresses: ReturnedAddresses;

  constructor(runtime: Runtime, folder: Folder) {
    this.#runtime = runtime;
    this.#folder = new SharedFolder(folder, runtime.secrets);
    this.#addresses = new ReturnedAddresses(runtime.app, runtime.env);
  }

  /** The router step for an agent's calls, which include those of its scripts. */
  async route(call: RoutedCall, next: Dispatch): Promise<Result> {
    const openFile: Call['openFile'] = (path) => this.#folder.open(path, call.caller);
    const result = await next({ ...call, openFile });
    this.#addresses.remember(call, result);
    return result;
  }

  /** The tool as a model is shown it, with `path` among the keys of each file. */
  withPaths<Shown extends Pick<Tool, 'inputSchema'>>(tool: Shown): Shown {
    return { ...tool, inputSchema: showPaths(tool.inputSchema) };
  }

  downloadFor(call: Call): Promise<BuiltIn> {
    return downloadFor(this.#runtime, this.#addresses, call);
  }

  /** Makes the call. If its result is a file, that is saved, and `meta.saved` says where. */
  async callAndSave(call: Call, { id, mutates }: Capability): Promise<Result> {
    const home = await homeOf(call.caller);
    const staged = this.#folder.stage(home);
    try {
      const sink = { write: staged.write, maxBytes: this.#runtime.config.MAX_FILE_BYTES };
      const result = await this.#runtime.call({ ...call, sink });
      return await this.#keep(result, id, staged, home).catch(({ message }: Error) => {
        const outcome = mutates ? ` ${WRITE_WAS_DONE}` : '';
        throw new CapsmithError('internal', `The file could not be saved: ${message}.${outcome}`);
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
      result.kind === 'text' && result.text.length >= this.#runtime.config.MAX_RESULT_CHARACTERS;
    const isAsked = id === DOWNLOAD_TOOL.name.replaceAll('_', '.');
    if (!(result.kind === 'bytes' || result.download?.isDeclared || wouldBeCut || isAsked))
      return result;
    const download = downloadOf(result);
    if (!download) return result.download ? withMeta(result, { notes: [NOT_SAVED] }) : result;
    if (download.bytes) await staged.write(download.bytes);
    const { name, uri } = await staged.keep(namesLike(await nameOf(download, id)));
    const { size, contentType } = download;
    const saved = { path: [...home, name].join('/'), uri, size, contentType };
    return withMeta(result, { saved });
  }
}

export async function openFiles(runtime: Runtime, path: string): Promise<Files> {
  const folder = await host.openFolder?.(path).catch(({ message }: Error) => {
    throw new CapsmithError('misconfigured', `MCP_FILES_DIR cannot be opened: ${message}`);
  });
  if (folder) return new Files(runtime, folder);
  throw new CapsmithError('misconfigured', 'This host has no disk. Leave MCP_FILES_DIR unset.');
}
