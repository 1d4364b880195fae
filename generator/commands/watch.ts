// `capsmith generate --watch`. Documents are kept from run to run.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ApiDocument } from '../openapi/document.js';
import { readDocument } from '../openapi/read.js';
import { applyChanges } from '../output/apply.js';
import { isInside } from '../paths.js';
import { ProblemsError } from '../problems.js';
import { planGeneration, reportPlan } from './generate.js';
import { InputWatcher } from './input-watcher.js';
import { reportFailure, say } from './report.js';

/** Every app's folder is watched, even one that has no app.yaml yet. */
function appManifests(root: string): string[] {
  const manifests = join(root, 'manifests');
  const entries = existsSync(manifests) ? readdirSync(manifests, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => !entry.isFile())
    .map(({ name }) => join(manifests, name, 'app.yaml'));
}

export async function watchCommand(root: string): Promise<never> {
  const watcher = new InputWatcher(root);
  const documents = new Map<string, { document: ApiDocument; files: string[] }>();

  const readOnce: typeof readDocument = async (file, options) => {
    const key = JSON.stringify([file, options]);
    let read = documents.get(key);
    if (!read) {
      const named = [resolve(root, file), ...(options.overlays ?? [])];
      watcher.add(named);
      const document = await readDocument(file, options);
      read = { document, files: [...named, ...document.files] };
      watcher.add(read.files);
      documents.set(key, read);
    }
    return read.document;
  };

  for (;;) {
    try {
      watcher.add(appManifests(root));
      const plan = await planGeneration(root, { load: { readDocument: readOnce } });
      watcher.add(plan.apps.flatMap(({ model }) => model.inputFiles));
      applyChanges(root, plan.changes);
      reportPlan(plan);
    } catch (error) {
      reportFailure(error);
      const problems = error instanceof ProblemsError ? error.problems : [];
      watcher.add(
        problems.flatMap(
          ({ place, missingFile }) => missingFile ?? (place ? resolve(root, place.file) : []),
        ),
      );
    }
    say('Watching for changes.');
    const changed = await watcher.changes();
    for (const [key, { files }] of documents)
      if (files.some((file) => changed.some((path) => isInside(file, path)))) documents.delete(key);
  }
}
