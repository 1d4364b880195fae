// `capsmith generate --watch`. It polls, since that also sees a file which does not exist yet, is
// saved by replacement, or lies in a folder that a checkout replaces.
import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listApps } from '../manifest/read.js';
import type { ApiDocument } from '../openapi/document.js';
import { readDocument } from '../openapi/read.js';
import { applyChanges } from '../output/apply.js';
import { ProblemsError } from '../problems.js';
import { planGeneration, reportPlan } from './generate.js';
import { reportFailure, say } from './report.js';

const POLL_MS = 100;
/** A document in thousands of files is polled less often, so that waiting stays cheap. */
const POLL_MS_PER_FILE = 0.1;

/**
 * It differs after any change to the file, and is absent for one that cannot be reached. A file that
 * changed after `readAt` may have been read before that, so it gets a stamp which matches no other.
 */
function readStamp(file: string, readAt = Infinity): string | undefined {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return ctimeMs > readAt ? 'stale' : `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return undefined;
  }
}

function listManifests(root: string): string[] {
  try {
    return listApps(root)
      .map((app) => join(root, 'manifests', app))
      .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
      .filter((file) => /\.ya?ml$/i.test(file));
  } catch {
    // A folder went while it was being listed. The next poll sees what is left.
    return [];
  }
}

export async function watchCommand(root: string): Promise<never> {
  const stamps = new Map<string, string | undefined>();
  let startedAt = 0;
  const watch = (files: string[]): void => {
    for (const file of files) if (!stamps.has(file)) stamps.set(file, readStamp(file, startedAt));
  };
  const hasChanged = (file: string): boolean => readStamp(file) !== stamps.get(file);

  // Documents are kept from run to run, until one of their files changes.
  const documents = new Map<string, { document: ApiDocument; files: string[] }>();
  const readOnce: typeof readDocument = async (file, options) => {
    const key = JSON.stringify([file, options]);
    const named = [resolve(root, file), ...(options.overlays ?? [])];
    watch(named);
    const document = documents.get(key)?.document ?? (await readDocument(file, options));
    const files = [...named, ...document.listPaths()];
    watch(files);
    documents.set(key, { document, files });
    return document;
  };

  for (;;) {
    startedAt = Date.now();
    try {
      watch(listManifests(root));
      const plan = await planGeneration(root, { load: { readDocument: readOnce } });
      watch(plan.apps.flatMap(({ model }) => model.inputFiles));
      applyChanges(root, plan.changes);
      reportPlan(plan);
    } catch (error) {
      reportFailure(error);
      const problems = error instanceof ProblemsError ? error.problems : [];
      const files = problems.flatMap(({ place, missingFile }) => missingFile ?? place?.file ?? []);
      watch(files.map((file) => resolve(root, file)));
    }
    say('Watching for changes.');
    let changed: string[] = [];
    while (changed.length === 0) {
      await sleep(POLL_MS + stamps.size * POLL_MS_PER_FILE);
      changed = [...stamps.keys(), ...listManifests(root)].filter(hasChanged);
    }
    for (const file of changed) stamps.set(file, readStamp(file));
    for (const [key, { files }] of documents)
      if (files.some((file) => changed.includes(file))) documents.delete(key);
  }
}
