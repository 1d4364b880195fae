// The files of one document, and the references between them. A file is read when a reference first
// leads to it.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, posix, resolve } from 'node:path';
import { keyInPointer } from '../../runtime/core/json.js';
import { once } from '../../runtime/core/once.js';
import { perObject } from '../memo.js';
import { portablePath } from '../paths.js';
import { type ProblemsError, throwProblem } from '../problems.js';
import { decodeFile } from '../text-file.js';
import { type DocumentNode, toNode } from './document-node.js';
import { Notes } from './notes.js';
import { findLayout, type Layout, parseText } from './parse.js';
import { isObject } from './survey.js';

export const MAX_BYTES = 256 * 1024 * 1024;
const LARGE_BYTES = 48 * 1024 * 1024;
const DANGLING = 'A $ref leads nowhere, so what it stands for is left open.';
const REMOTE =
  'A $ref to an address is never fetched, so what it stands for is left open. Save that file and refer to it by its path.';
const MISSING =
  'A $ref names a file that is not here, so what it stands for is left open. Add the file, or fetch it with "capsmith init APP --from URL --fetch-refs".';
const FOREIGN =
  'A $ref names a file that is no part of an API description, so it was not followed.';
/** An address that names a file beside the one that holds it. */
export const RELATIVE_FILE = /^[^/\\?:][^?:]*\.(?:json|ya?ml)$/i;
const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'];
const STRUCTURE = [
  '$ref',
  'properties',
  'allOf',
  'anyOf',
  'oneOf',
  'enum',
  'schema',
  'responses',
  'in',
];

export interface SourceFile {
  /** An absolute path, or the entry's URL. */
  location: string;
  /** Relative to the entry's folder. The entry's own is empty. */
  name: string;
  /** What places call it. */
  label: string;
  /** Decoded again when asked for, since the text can take twice the memory of its bytes. */
  text(): string;
  data: unknown;
  /** Those of the other files that it refers to. */
  addresses: Set<string>;
  /** Why it cannot be parsed. That is an error only once something needs the file. */
  fault?: ProblemsError;
  layout(): Layout;
  sources: Sources;
}

export const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);

/** The rest of an address may hold a password or a key. */
export function labelUrl(address: string): string {
  const { origin, pathname } = new URL(address);
  return origin + pathname;
}

export function refuseSize(label: string): never {
  throwProblem(`${label}: the document is over ${MAX_BYTES >> 20} MB. Split it into several APIs.`);
}

/**
 * Left alone, V8 lets the heap grow to several times what is in use before it collects. Collecting
 * sooner takes about a tenth more time, so it is kept for very large documents.
 */
const collectGarbageSooner = once(() => {
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=20');
});

function readBytes(path: string, label: string, maxBytes: number): Buffer {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory())
    throwProblem(`${label || '.'}: this is a folder. Give the document's file.`);
  if (!found) throwProblem(`${label}: there is no such file. Check the path.`);
  if (found.size > maxBytes) refuseSize(label);
  return readFileSync(path);
}

/** A relative `$self` is given a made-up origin, which only has to be the same for every file. */
function readSelf(file: SourceFile): URL | null {
  const self = toNode(file).text('$self');
  return self === undefined ? null : URL.parse(self, 'file:///');
}

function describesApi(value: unknown): boolean {
  if (!isObject(value)) return false;
  const isTyped = TYPES.includes(`${[value.type].flat()[0]}`);
  return (
    isTyped || STRUCTURE.some((key) => key in value) || Object.values(value).some(describesApi)
  );
}

export function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // Authors often leave a percent sign unescaped.
    return text;
  }
}

const listAnchored = (node: DocumentNode): DocumentNode[] => [
  ...(node.has('$id') || node.has('$anchor') ? [node] : []),
  ...node.children().flatMap(listAnchored),
];

const cacheAnchored = perObject<DocumentNode[]>();

/** JSON Schema also names schemas by `$id` and `$anchor`. */
function findAnchored(file: SourceFile, name: string): DocumentNode | undefined {
  const named = cacheAnchored(file, () =>
    /\$(?:id|anchor)\b/.test(file.text()) ? listAnchored(toNode(file)) : [],
  );
  return named.findLast((node) => node.text('$id') === name || `#${node.text('$anchor')}` === name);
}

export class Sources {
  readonly notes = new Notes();
  readonly entry: SourceFile;
  readonly #root: string;
  /** Each file, or the reason why it cannot be used. */
  readonly #files = new Map<string, SourceFile | string>();
  readonly #targets = new Map<string, DocumentNode | string>();
  #size = 0;

  /** `fetched` is the text at `location`, when that is a URL. */
  constructor(location: string, root: string, fetched?: string) {
    this.#root = root;
    this.entry = this.#open(location, '', fetched);
    if (this.entry.fault) throw this.entry.fault;
    this.#files.set(location, this.entry);
    // A server reads schemas only when they are used, which is too late to tell anyone.
    if (fetched && [...this.entry.addresses].some((address) => RELATIVE_FILE.test(address)))
      toNode(this.entry).note(MISSING);
  }

  /** What `reference`, written at `from`, leads to. If nothing, a note says why. */
  follow(from: DocumentNode, reference: string, hops: number): DocumentNode | undefined {
    const key = `${from.file.name}\n${reference}`;
    let target = this.#targets.get(key);
    if (target === undefined) {
      // A pointer that passes through its own $ref must not start over.
      this.#targets.set(key, DANGLING);
      try {
        target = this.#find(from.file, reference, hops);
      } finally {
        this.#targets.delete(key);
      }
      this.#targets.set(key, target);
    }
    if (typeof target !== 'string') return target;
    from.note(target, reference);
    return undefined;
  }

  /** The entry and every file that it leads to. */
  everyFile(): SourceFile[] {
    const files = new Set([this.entry]);
    for (const file of files)
      for (const address of file.addresses) {
        const found = this.#fileAt(file, address);
        if (typeof found !== 'string') files.add(found);
      }
    return [...files];
  }

  listPaths(): string[] {
    this.everyFile();
    return [...this.#files.keys()];
  }

  #open(location: string, name: string, fetched?: string): SourceFile {
    const label = isUrl(location) ? labelUrl(location) : portablePath(this.#root, location);
    const source = fetched ?? readBytes(location, label, MAX_BYTES - this.#size);
    const text = (): string => (typeof source === 'string' ? source : decodeFile(source, label));
    this.#size += source.length;
    if (this.#size > LARGE_BYTES) collectGarbageSooner();
    const { duplicate, ...parsed } = parseText(text(), label);
    if (duplicate)
      this.notes.add(
        { address: name, place: () => duplicate },
        'A key appears twice, so only its last value counts.',
      );
    const layout = once(() => findLayout(text()));
    return { ...parsed, location, name, label, text, layout, sources: this };
  }

  #fileAt(from: SourceFile, address: string): SourceFile | string {
    if (address === '') return from;
    return this.#identifiedBy(from, address) ?? this.#fileAtPath(from, address);
  }

  /**
   * Since 3.2 a file may give its own address in `$self`, and references are resolved against that.
   * The file that one names is looked for at the same place relative to ours, and never fetched.
   */
  #identifiedBy(from: SourceFile, address: string): SourceFile | undefined {
    const own = readSelf(from);
    const wanted = own && URL.parse(address, own.href);
    if (!wanted) return undefined;
    const isWanted = (file: SourceFile | string): file is SourceFile =>
      typeof file !== 'string' && readSelf(file)?.href === wanted.href;
    const known = [from, this.entry].find(isWanted);
    if (known || wanted.host !== own.host) return known;
    const path = posix.relative(own.pathname.replace(/[^/]*$/, ''), wanted.pathname);
    const files = ['', '.yaml', '.yml', '.json'].map((end) => this.#fileAtPath(from, path + end));
    return files.find(isWanted) ?? files.find((file) => typeof file !== 'string');
  }

  #fileAtPath(from: SourceFile, address: string): SourceFile | string {
    if (/^[a-z][a-z0-9+.-]+:|^\/\//i.test(address)) return REMOTE;
    if (isUrl(this.entry.location)) return MISSING;
    const path = decode(address).replaceAll('\\', '/');
    if (isAbsolute(path)) return FOREIGN;
    const location = resolve(dirname(from.location), path);
    const file = this.#files.get(location) ?? this.#admit(location);
    this.#files.set(location, file);
    return file;
  }

  /** A document from elsewhere must not draw the user's own settings and secrets into a project. */
  #admit(location: string): SourceFile | string {
    if (!statSync(location, { throwIfNoEntry: false })?.isFile()) return MISSING;
    const folder = dirname(this.entry.location);
    const route = portablePath(realpathSync(folder), realpathSync(location));
    if (!/\.(?:json|ya?ml)$/i.test(route) || /(?:^|\/)\.[^.]/.test(route)) return FOREIGN;
    const file = this.#open(location, portablePath(folder, location));
    return (route.startsWith('../') || isAbsolute(route)) && !describesApi(file.data)
      ? FOREIGN
      : file;
  }

  #find(from: SourceFile, reference: string, hops: number): DocumentNode | string {
    const [address = '', ...rest] = reference.split('#');
    const fragment = rest.join('#');
    const file = this.#fileAt(from, address);
    if (typeof file !== 'string' && file.fault) throw file.fault;
    const top = typeof file === 'string' ? findAnchored(from, address) : toNode(file);
    if (!top) return file as string;
    if (/^[^/]+$/.test(fragment)) return findAnchored(top.file, `#${fragment}`) ?? DANGLING;
    let node = top;
    for (const token of fragment.split('/').slice(fragment.startsWith('/') ? 1 : 0)) {
      const key = keyInPointer(decode(token));
      if (key === '') continue;
      const child = node.at(key);
      node = child.exists ? child : node.resolved(hops + 1).at(key);
    }
    return node.exists ? node : DANGLING;
  }
}
