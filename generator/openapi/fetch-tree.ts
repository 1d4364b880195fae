// Fetches the files beside a document's address that it refers to, for a user who asked for them.
import { throwProblem } from '../problems.js';
import type { CopiedFile } from './copy.js';
import type { DocumentCredential } from './document-credential.js';
import { download } from './download.js';
import { parseText } from './parse.js';
import { decode, MAX_BYTES, RELATIVE_FILE, refuseSize, type SourceFile } from './sources.js';

const MAX_FILES = 10_000;
const AT_ONCE = 8;
/**
 * Such a part of a path is not hidden, does not climb, and cannot be read as a drive or as two
 * parts.
 */
const PLAIN_PART = /^(?!\.)[^/\\:\p{Cc}]+$/u;

const splitPath = (url: URL): string[] => url.pathname.split('/').slice(1).map(decode);

const filesBeside = (url: URL, { addresses }: Pick<SourceFile, 'addresses'>): URL[] =>
  [...addresses]
    .flatMap((path) => (RELATIVE_FILE.test(path) && URL.parse(path, url.href)) || [])
    .filter(({ origin }) => origin === url.origin);

/**
 * The entry comes first. It is saved as `spareName` unless its address ends in a file's name, by
 * which the others may refer to it.
 */
export async function fetchTree(
  source: SourceFile,
  spareName: string,
  credential?: DocumentCredential,
): Promise<CopiedFile[]> {
  const { location, label } = source;
  const text = source.text();
  const entry = new URL(location);
  const own = splitPath(entry);
  const isNamed = RELATIVE_FILE.test(own.at(-1) ?? '');
  const files = [{ text, parts: isNamed ? own : own.with(-1, spareName) }];
  const asked = new Set(files.map(({ parts }) => parts.join('/')));
  const isNew = (url: URL): boolean => asked.size < asked.add(splitPath(url).join('/')).size;
  const waiting = filesBeside(entry, source).filter(isNew);
  let size = text.length;
  while (waiting.length > 0) {
    if (asked.size > MAX_FILES)
      throwProblem(`${label} refers to over ${MAX_FILES} files. Bundle it first.`);
    const batch = waiting.splice(0, AT_ONCE).map(async (url) => ({
      url,
      text: await download(url.href, { mayBeMissing: true, credential }),
    }));
    for (const { url, text } of await Promise.all(batch)) {
      if (text === '') continue;
      size += text.length;
      if (size > MAX_BYTES) refuseSize(label);
      files.push({ text, parts: splitPath(url) });
      waiting.push(...filesBeside(url, parseText(text, url.href)).filter(isNew));
    }
  }
  while (files.every(({ parts }) => parts.length > 1 && parts[0] === files[0]?.parts[0]))
    for (const { parts } of files) parts.shift();
  return files.map(({ parts, text }) => {
    const path = parts.join('/');
    if (parts.every((part) => PLAIN_PART.test(part))) return { path, text };
    return throwProblem(
      `${label} refers to ${JSON.stringify(path)}, which is not a plain path. Save its files by hand.`,
    );
  });
}
