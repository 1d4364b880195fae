// `capsmith update`: fetches an app's documents again, regenerates, and tells what changed.
import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import { readEnvironment } from '../../runtime/node/environment.js';
import { compareApps } from '../diff/apps.js';
import { type Change, wider } from '../diff/change.js';
import { PRINTERS } from '../diff/print.js';
import { loadApp } from '../load/load.js';
import { listApis } from '../manifest/format.js';
import { readAppManifest, readText } from '../manifest/read.js';
import { type AppModel, listCapabilities } from '../model/model.js';
import { SIGNALS } from '../output/apply.js';
import { ignoreProblems, type Problem, ProblemsError, throwProblem } from '../problems.js';
import { type DocumentedApi, fetchDocument, placeFiles } from '../update/fetch.js';
import { applyUpdate, keepUpdate, undoUpdate } from '../update/journal.js';
import { withKey, withoutKey } from '../update/manifest-edits.js';
import { checkSource, recordSource } from '../update/source.js';
import { chooseApps } from './apps.js';
import { type Plan, planGeneration, reportPlan } from './generate.js';
import { clearProgress, reportFailure, reportProblems, say, showProgress } from './report.js';

export interface UpdateOptions {
  from?: string;
  fetchRefs?: boolean;
  /** The key of one API of the app. */
  api?: string;
  format: keyof typeof PRINTERS;
}

/** An update in progress. */
interface Update extends UpdateOptions {
  root: string;
  app: string;
  /** The path of app.yaml. */
  file: string;
  /** What to tell the user if it succeeds. */
  remarks: string[];
}

function chooseApis({ root, app, from, fetchRefs, api: wanted }: Update): DocumentedApi[] {
  const problems: Problem[] = [];
  const { manifest } = readAppManifest(root, app, problems);
  if (problems.length > 0) throw new ProblemsError(problems);
  const documented = listApis(manifest).filter(({ api }) => api.openapi);
  if (documented.length === 0)
    throwProblem(`${app} imports no OpenAPI document, so it has none to update.`);
  const named = documented.filter(({ key }) => key === (wanted ?? key));
  const keys = documented.map(({ key }) => key).join(', ');
  if (named.length === 0 || (from && named.length > 1))
    throwProblem(`Give --api the key of one of the documents of ${app}: ${keys}.`);
  const chosen = named.filter(({ api }) => from || api.source || api.sourceVariable);
  if (chosen.length === 0)
    throwProblem(
      `The manifest does not say where the document came from. Run "capsmith update ${app} --from URL_OR_PATH" once, which records it. If you keep the document in this project yourself, "capsmith generate" and "capsmith diff" are all that you need.`,
    );
  return chosen.map(({ key, path, api }) => {
    const manifest = { ...api, fetchRefs: fetchRefs ?? api.fetchRefs };
    return { root, app, key, path, manifest };
  });
}

function editManifest({ root, app, file }: Update, edit: (text: string) => string): void {
  const text = readText(root, file);
  const wanted = edit(text);
  if (wanted !== text) applyUpdate(root, app, [{ path: file, wanted }]);
}

async function replaceDocument(update: Update, api: DocumentedApi): Promise<void> {
  const { root, app, from, remarks } = update;
  const label = `The document of ${api.key === 'main' ? app : api.key}`;
  showProgress(`Fetching ${label.toLowerCase()}`);
  const files = await fetchDocument(api, await readEnvironment(root), from);
  const { changes, openapi } = await placeFiles(api, files);
  if (!applyUpdate(root, app, changes)) remarks.push(`${label} has not changed.`);
  if (openapi === posix.normalize(api.manifest.openapi ?? '')) return;
  editManifest(update, (text) => withKey(text, api.path, 'openapi', openapi));
  remarks.push(`${label} is now manifests/${app}/${openapi}.`);
}

function recordNewSource(update: Update, api: DocumentedApi, from: string): void {
  const keys = recordSource(api, from, api.manifest.fetchRefs);
  for (const key of ['fetchRefs', 'sourceVariable', 'source'] as const) {
    const value = keys[key];
    editManifest(update, (text) =>
      value ? withKey(text, api.path, key, value) : withoutKey(text, [...api.path, key]),
    );
  }
  update.remarks.push(
    keys.source
      ? `Recorded the source in ${update.file}.`
      : `The address may hold a secret, so it was not recorded. Set ${keys.sourceVariable} to it for the next update.`,
  );
}

/**
 * Removes the entries that only approved or described an operation which has gone. One that set a
 * limit stays, and fails the update, since its operation may have moved and still need the limit.
 */
async function planWithoutGoneEntries(update: Update): Promise<Plan> {
  const { root, app, file, remarks } = update;
  try {
    return await planGeneration(root, { only: app, isUpdating: true });
  } catch (error) {
    const problems = error instanceof ProblemsError ? error.problems : [];
    const blocking = problems.filter(({ needlessEntry }) => !needlessEntry);
    if (problems.length === 0) throw error;
    // Nothing has been removed yet, so the places are still those of the user's file.
    if (blocking.length > 0) throw new ProblemsError(blocking);
    const { manifest, locate } = readAppManifest(root, app, []);
    const gone = problems.flatMap(({ needlessEntry = '', place }) =>
      listApis(manifest)
        .map(({ path }) => [...path, 'operations', needlessEntry])
        .filter((path) => JSON.stringify(locate(...path)) === JSON.stringify(place)),
    );
    editManifest(update, (text) => gone.reduce(withoutKey, text));
    for (const path of gone)
      remarks.push(
        `Removed the entry for ${path.at(-1)} from ${file}, since its operation is gone.`,
      );
    return planGeneration(root, { only: app, isUpdating: true });
  }
}

async function updateApp(update: Update): Promise<Change[]> {
  const { root, app, from } = update;
  checkSource(from, update.fetchRefs);
  const chosen = chooseApis(update);
  // A manifest that was already changed to suit the new document may not fit the old one.
  const before = await loadApp(root, app).catch(ignoreProblems);
  for (const api of chosen) await replaceDocument(update, api);
  const plan = await planWithoutGoneEntries(update);
  const after = plan.apps[0]?.model as AppModel;
  const imports = (model: AppModel | undefined, key: string): boolean =>
    model !== undefined &&
    listCapabilities(model).some(({ origin, http }) => origin === 'document' && http?.api === key);
  if (chosen.some(({ key }) => imports(before, key) && !imports(after, key)))
    throwProblem('The new document has no operations to import. Check its source.');
  const unknown = wider`It did not load before the update, so run "capsmith diff" to see what changed.`;
  const changes = before ? compareApps(app, before, after) : [{ app, ...unknown }];
  // It comes last because it adds lines, which would shift the places of the mistakes above.
  if (from) for (const api of chosen) recordNewSource(update, api, from);
  reportProblems('notice', after.notes);
  applyUpdate(root, app, plan.changes);
  reportPlan(plan);
  return changes;
}

/** Gives the exit code. */
export async function updateCommand(
  project: string,
  app: string,
  options: UpdateOptions,
): Promise<number> {
  const root = realpathSync(project);
  chooseApps(root, app);
  if (undoUpdate(root, app)) say('The last update was interrupted, so its changes were undone.');
  for (const name of SIGNALS)
    process.on(name, () => {
      undoUpdate(root, app);
      // With no listener left, the signal ends the process before the update can take another step.
      process.removeAllListeners(name).kill(process.pid, name);
    });
  const update: Update = { ...options, root, app, file: `manifests/${app}/app.yaml`, remarks: [] };
  try {
    const changes = await updateApp(update);
    for (const remark of update.remarks) say(remark);
    clearProgress();
    process.stdout.write(`${PRINTERS[options.format]({ changes, unreviewed: [] })}\n`);
    // Until the changes have been told, a run that is killed must count as unfinished.
    keepUpdate(root, app);
    if (changes.length > 0) say(`Run "capsmith build ${app}" to bring the built app up to date.`);
    return 0;
  } catch (error) {
    undoUpdate(root, app);
    reportFailure(error);
    say('Nothing was changed.');
    return 1;
  }
}
