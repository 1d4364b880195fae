// `capsmith generate`. Writing and checking share one plan, and differ only in what they do with
// it.

import { printCount } from '../../runtime/core/text.js';
import { emitApp } from '../emit/emit.js';
import type { GeneratedFile } from '../emit/file.js';
import { startPrinters } from '../emit/printer.js';
import type { LoadOptions } from '../load/load.js';
import { checkSharedCredentials } from '../load/shared-credentials.js';
import { listApps } from '../manifest/read.js';
import { type AppModel, listCapabilities } from '../model/model.js';
import { applyChanges } from '../output/apply.js';
import { type Change, findChanges } from '../output/changes.js';
import { describeDrift } from '../output/drift.js';
import { ProblemsError } from '../problems.js';
import { refuseUnfinishedUpdate } from '../update/journal.js';
import { loadApps, NO_APPS } from './apps.js';
import { reportProblems, say, showProgress } from './report.js';

export interface Plan {
  apps: { model: AppModel; files: GeneratedFile[] }[];
  changes: Change[];
}

export interface PlanOptions {
  /** One app, in place of the whole project. */
  only?: string;
  load?: LoadOptions;
  /** The update that is in progress is the caller's own. */
  isUpdating?: boolean;
}

/** Works out every file in memory, and how the project differs from that. */
export async function planGeneration(
  root: string,
  { only, load, isUpdating }: PlanOptions = {},
): Promise<Plan> {
  const names = only ? [only] : listApps(root);
  if (!isUpdating) for (const name of names) refuseUnfinishedUpdate(root, name);
  startPrinters();
  const models = await loadApps(root, names, load);
  const shared = await checkSharedCredentials(root, models, load);
  if (shared.length > 0) throw new ProblemsError(shared);
  const apps: Plan['apps'] = [];
  for (const model of models) {
    const size = printCount(listCapabilities(model).length, 'capability', 'capabilities');
    showProgress(`Generating ${model.name} (${size})`);
    apps.push({ model, files: await emitApp(model) });
  }
  const wanted = apps.flatMap(({ model, files }) => [...files, ...model.locks]);
  const changes = findChanges(root, wanted, only);
  if (apps.length === 0 && changes.length === 0) throw new ProblemsError([NO_APPS]);
  return { apps, changes };
}

export function reportPlan({ apps, changes }: Plan): void {
  for (const { model } of apps) {
    const capabilities = listCapabilities(model);
    const exposed = capabilities.filter((capability) => capability.exposed).length;
    say(
      `${model.name}: ${printCount(exposed, 'capability', 'capabilities')} exposed, ${capabilities.length - exposed} hidden`,
    );
  }
  const removed = changes.filter(({ wanted }) => wanted === undefined).length;
  say(
    changes.length > 0
      ? `Wrote ${printCount(changes.length - removed, 'file')} and removed ${removed}.`
      : 'generated/ is up to date.',
  );
}

export async function generateCommand(root: string): Promise<void> {
  const plan = await planGeneration(root);
  for (const { model } of plan.apps) reportProblems('notice', model.notes);
  applyChanges(root, plan.changes);
  reportPlan(plan);
}

export async function checkCommand(root: string): Promise<void> {
  const { changes } = await planGeneration(root);
  if (changes.length > 0) throw new ProblemsError(describeDrift(changes));
  say('generated/ is up to date.');
}
