// `capsmith update`: fetches an app's documents again, regenerates, and tells what changed.
import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import { didYouMean } from '../../runtime/core/suggestion.js';
import { readEnvironment } from '../../runtime/node/environment.js';
import { compareApps } from '../diff/apps.js';
import { type Change, wider } from '../diff/change.js';
import { PRINTERS } from '../diff/print.js';
import { loadApp } from '../load/load.js';
import { type AppManifest, listApis } from '../manifest/format.js';
import { readAppManifest, readText } from '../manifest/read.js';
import { type AppModel, listCapabilities } from '../model/model.js';
import { isUrl } from '../openapi/sources.js';
import { type Problem, ProblemsError, throwProblem } from '../problems.js';
import { Edits, undoUpdate } from '../update/edits.js';
import { fetchDocument, placeFiles } from '../update/fetch.js';
import { withKey, withoutKey } from '../update/manifest-edits.js';
import { recordSource, type SourceKeys } from '../update/source.js';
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

type ChosenApi = ReturnType<typeof listApis>[number];

/** An update in progress. */
interface Update {
  root: string;
  app: string;
  /** The path of app.yaml. */
  file: string;
  edits: Edits;
  /** What to tell the user if it succeeds. */
  remarks: string[];
}

function chooseApis(manifest: AppManifest, { from, fetchRefs, api }: UpdateOptions): ChosenApi[] {
  const { name } = manifest;
  if (from === '') throwProblem('--from is empty. Give the path or URL of an OpenAPI document.');
  if (from && isUrl(from) && !URL.canParse(from)) throwProblem('--from is not a valid URL.');
  if (fetchRefs && !isUrl(from ?? ''))
    throwProblem(
      '--fetch-refs fetches the files beside an address, so it needs --from with a URL.',
    );
  const documented = listApis(manifest).filter((each) => each.api.openapi);
  const keys = documented.map(({ key }) => key);
  if (keys.length === 0)
    throwProblem(`${name} imports no OpenAPI document, so it has none to update.`);
  const named = documented.filter(({ key }) => api === undefined || key === api);
  if (api !== undefined && named.length === 0)
    throwProblem(
      `${name} has no document for "${api}".${didYouMean(api, keys)} It has: ${keys.join(', ')}.`,
    );
  if (from && named.length > 1)
    throwProblem(`${name} has several documents. Add --api with one of: ${keys.join(', ')}.`);
  const chosen = named.filter((each) => from || each.api.source || each.api.sourceVariable);
  if (chosen.length === 0)
    throwProblem(
      `The manifest does not say where the document came from. Run "capsmith update ${name} --from URL_OR_PATH" once, which records it. If you keep the document in this project yourself, "capsmith generate" and "capsmith diff" are all that you need.`,
    );
  return chosen;
}

function editManifest({ root, file, edits }: Update, edit: (text: string) => string): void {
  const text = readText(root, file);
  const wanted = edit(text);
  if (wanted !== text) edits.apply([{ path: file, wanted }]);
}

function withSource(text: string, path: string[], keys: SourceKeys): string {
  let edited = text;
  for (const key of ['fetchRefs', 'sourceVariable', 'source'] as const) {
    const value = keys[key];
    edited = value ? withKey(edited, path, key, value) : withoutKey(edited, [...path, key]);
  }
  return edited;
}

async function replaceDocument(
  update: Update,
  { key, api, path }: ChosenApi,
  { from, fetchRefs = api.fetchRefs }: UpdateOptions,
): Promise<void> {
  const { root, app, edits, remarks } = update;
  const documented = { root, app, key, manifest: { ...api, fetchRefs } };
  const label = key === 'main' ? 'The document' : `The document of ${key}`;
  showProgress(`Fetching the document of ${key === 'main' ? app : key}`);
  const files = await fetchDocument(documented, await readEnvironment(root), from);
  const { changes, openapi } = await placeFiles(documented, files);
  if (!edits.apply(changes)) remarks.push(`${label} has not changed.`);
  if (openapi !== posix.normalize(api.openapi ?? '')) {
    editManifest(update, (text) => withKey(text, path, 'openapi', openapi));
    remarks.push(`${label} is now manifests/${app}/${openapi}.`);
  }
}

function recordNewSource(
  update: Update,
  { key, api, path }: ChosenApi,
  { from, fetchRefs = api.fetchRefs }: UpdateOptions,
): void {
  if (!from) return;
  const { root, app, file, remarks } = update;
  const keys = recordSource({ root, app, api: key }, from, fetchRefs);
  editManifest(update, (text) => withSource(text, path, keys));
  remarks.push(
    keys.source
      ? `Recorded the source in ${file}.`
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

/** A manifest that was already changed to suit the new document may not fit the old one. */
async function loadBefore(root: string, app: string): Promise<AppModel | undefined> {
  try {
    return await loadApp(root, app);
  } catch (error) {
    if (error instanceof ProblemsError) return undefined;
    throw error;
  }
}

async function updateApp(update: Update, options: UpdateOptions): Promise<Change[]> {
  const { root, app, edits } = update;
  const problems: Problem[] = [];
  const { manifest } = readAppManifest(root, app, problems);
  if (problems.length > 0) throw new ProblemsError(problems);
  const chosen = chooseApis(manifest, options);
  const before = await loadBefore(root, app);
  for (const api of chosen) await replaceDocument(update, api, options);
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
  for (const api of chosen) recordNewSource(update, api, options);
  reportProblems('notice', after.notes);
  edits.apply(plan.changes);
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
  const file = `manifests/${app}/app.yaml`;
  const update: Update = { root, app, file, edits: new Edits(root, app), remarks: [] };
  try {
    const changes = await updateApp(update, options);
    for (const remark of update.remarks) say(remark);
    clearProgress();
    process.stdout.write(`${PRINTERS[options.format]({ changes, unreviewed: [] })}\n`);
    // Until the changes have been told, a run that is killed must count as unfinished.
    update.edits.keep();
    if (changes.length > 0) say(`Run "capsmith build ${app}" to bring the built app up to date.`);
    return 0;
  } catch (error) {
    update.edits.undo();
    reportFailure(error);
    say('Nothing was changed.');
    return 1;
  }
}
