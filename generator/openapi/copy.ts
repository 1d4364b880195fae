// Brings a document into a project, so that generating needs neither the network nor anything
// outside the project.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { throwProblem } from '../problems.js';
import type { DocumentCredential } from './document-credential.js';
import { openDocument } from './read.js';
import { isUrl, type Sources } from './sources.js';

export interface CopiedFile {
  /** From the deepest folder that holds all the files, which keeps their references whole. */
  path: string;
  text: string;
}

interface CopyOptions {
  fetchRefs?: boolean;
  credential?: DocumentCredential;
}

function localFiles(sources: Sources): CopiedFile[] {
  const files = sources.everyFile();
  let base = dirname(sources.entry.location);
  for (const { location } of files)
    while (relative(base, location).startsWith(`..${sep}`)) base = dirname(base);
  return files.map(({ location, text }) => ({ path: relative(base, location), text: text() }));
}

/** The document at `source`, a path or a URL, and then the files that it refers to. */
export async function filesOfDocument(
  source: string,
  { fetchRefs, credential }: CopyOptions,
): Promise<CopiedFile[]> {
  const sources = await openDocument(source, process.cwd(), credential);
  const { entry } = sources;
  if (!isUrl(entry.location)) return localFiles(sources);
  const name = /^\s*\{/.test(entry.text()) ? 'openapi.json' : 'openapi.yaml';
  return fetchRefs
    ? (await import('./fetch-tree.js')).fetchTree(entry, name, credential)
    : [{ path: name, text: entry.text() }];
}

/**
 * Copies the document at `source`, a path or a URL, with the files that it refers to. Gives the
 * path of the copy's entry.
 */
export async function copyDocument(
  source: string,
  folder: string,
  options: CopyOptions = {},
): Promise<string> {
  const files = await filesOfDocument(source, options);
  const targets = files.map(({ path }) => join(folder, path));
  const taken = targets.find((target) => existsSync(target));
  if (taken) throwProblem(`${taken} already exists. Move it away, and run this again.`);
  for (const [index, target] of targets.entries()) {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, files[index]?.text ?? '');
  }
  return targets[0] as string;
}
