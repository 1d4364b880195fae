// MCP_FILES_DIR as each caller sees it. All may read what was put there, and a web caller's
// downloads go to a subfolder that no other caller can read.

import {
  type Caller,
  CapsmithError,
  didYouMean,
  LOCAL_CALLER,
  type Secrets,
  type SourceFile,
  sha256,
} from '../../runtime/core/index.js';

/** A file that has no name until it is whole. */
export interface StagedFile {
  write(chunks: AsyncIterable<Uint8Array> | Uint8Array): Promise<void>;
  /** Gives it the first of `names` that nothing else has. */
  keep(names: Iterable<string>): Promise<{ name: string; uri: string }>;
  /** Removes it, unless it was kept. */
  discard(): Promise<void>;
}

/** One folder on disk. Nothing outside it is read or written, whatever links it holds. */
export interface Folder {
  /** `allows` is asked about the names that lead to the file, as given and with links followed. */
  open(path: string, allows: (names: string[]) => boolean): Promise<SourceFile | undefined>;
  /** The names of the files at the folder's top. */
  list(): Promise<string[]>;
  stage(subfolders: string[]): StagedFile;
}

export const CALLERS = 'callers';
const MAX_READ_FIRST_BYTES = 8 * 1024 * 1024;
const MAX_QUOTED_LENGTH = 200;

/** Such as `.env` and `.git`, and downloads that are not yet whole. */
const isHidden = (name: string): boolean => name.startsWith('.');

/** The subfolders that lead to a caller's downloads. */
export async function findHome({ name, id }: Caller): Promise<string[]> {
  if (name === LOCAL_CALLER) return [];
  // A token with no name is called by its place in the list, which another token may take.
  const digest = await sha256(id ?? name);
  return [CALLERS, digest.slice(0, 20)];
}

export class SharedFolder {
  readonly #folder: Folder;
  readonly #secrets: Secrets;

  constructor(folder: Folder, secrets: Secrets) {
    this.#folder = folder;
    this.#secrets = secrets;
  }

  /** Rejects with a reason that can follow a colon. `onlyOwn` leaves out what all callers share. */
  async open(path: string, caller: Caller, onlyOwn = false): Promise<SourceFile> {
    const home = await findHome(caller);
    const allows = (names: string[]): boolean => {
      if (names.some(isHidden)) return false;
      const isOwn = home.length > 0 && home.every((name, index) => names[index] === name);
      const isShared = names.length === 1 || names[0]?.toLowerCase() !== CALLERS;
      return isOwn || (isShared && !(onlyOwn && home.length > 0));
    };
    const file = await this.#folder.open(path, allows);
    if (!file) throw await this.#describeAbsence(path, allows);
    const checked = { ...file, open: () => this.#refuseSecrets(file, caller) };
    try {
      // A small file is also read first, so that its refusal sends nothing.
      if (file.length <= MAX_READ_FIRST_BYTES) for await (const _ of checked.open());
      return checked;
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  /** It reads the same for every cause, so it tells nothing of what lies outside. */
  async #describeAbsence(
    path: string,
    allows: (names: string[]) => boolean,
  ): Promise<CapsmithError> {
    const shown = path.slice(0, MAX_QUOTED_LENGTH);
    const names = (await this.#folder.list()).filter((name) => allows([name]));
    const advice = didYouMean(shown, names).replace(/\.$/, '');
    return new CapsmithError(
      'invalid_arguments',
      `there is no file ${JSON.stringify(shown)} in the shared folder.${advice} A path starts at that folder, and reaches no hidden file and nothing outside it`,
    );
  }

  /**
   * The folder may be one that also holds the app's settings. Each piece waits until the next is
   * checked, since a secret may begin in one and end in the other.
   */
  async *#refuseSecrets(file: SourceFile, caller: Caller): AsyncGenerator<Uint8Array> {
    const holdsSecret = this.#secrets.of(caller).scanner();
    let waiting: Uint8Array | undefined;
    for await (const chunk of file.open()) {
      if (holdsSecret(chunk))
        throw new CapsmithError('forbidden', "the file holds one of this app's secrets");
      if (waiting) yield waiting;
      waiting = chunk;
    }
    if (waiting) yield waiting;
  }
}
