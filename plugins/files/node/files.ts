// Opens MCP_FILES_DIR, for all that a server does with it.
import { mkdir, readdir, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import mime from 'mime';
import { BYTES_TYPE, readStreamedBody } from '../../../runtime/client/index.js';
import {
  type Caller,
  CapsmithError,
  type Context,
  type SourceFile,
  toBase64,
} from '../../../runtime/core/index.js';
import { removePartials } from './cleaning.js';
import { createSaver, type Saver } from './saving.js';
import { CALLERS, type Folder, openShared } from './shared-folder.js';

type Resource = { uri: string; mimeType: string; blob: string };

export interface Files {
  openFile(path: string, caller: Caller): Promise<SourceFile>;
  read(uri: string, caller: Caller): Promise<Resource>;
  callAndSave: Saver;
}

/** What `resources/read` gives in one message. */
const MAX_RESOURCE_MEGABYTES = 32;

/** A saved file's content, for a client that does not share the server's disk. */
async function readResource(folder: Folder, uri: string, caller: Caller): Promise<Resource> {
  const file = await openShared(folder, uri, caller, true);
  try {
    if (file.length > MAX_RESOURCE_MEGABYTES * 2 ** 20)
      throw new CapsmithError('too_large', `the file is over ${MAX_RESOURCE_MEGABYTES} MiB`);
    const mimeType = mime.getType(file.name ?? '') ?? BYTES_TYPE;
    return { uri, mimeType, blob: toBase64(await readStreamedBody(file)) };
  } finally {
    await file.close();
  }
}

/** The folder is made if it is missing. */
export async function openFiles(context: Context, path: string, maxBytes: number): Promise<Files> {
  try {
    await mkdir(path, { recursive: true });
    const real = await realpath(path);
    const homes = await readdir(join(real, CALLERS)).catch(() => []);
    for (const each of [real, ...homes.map((home) => join(real, CALLERS, home))])
      await removePartials(each);
    const folder = { real, given: resolve(path), context };
    return {
      openFile: (file, caller) => openShared(folder, file, caller),
      read: (uri, caller) => readResource(folder, uri, caller),
      callAndSave: createSaver(folder, maxBytes),
    };
  } catch (error) {
    const { message } = error as Error;
    throw new CapsmithError('misconfigured', `MCP_FILES_DIR cannot be opened: ${message}`);
  }
}
