// Finds the apps that a command is about, and loads their models.
import { didYouMean } from '../../runtime/core/suggestion.js';
import { type LoadOptions, loadApp } from '../load/load.js';
import { listApps } from '../manifest/read.js';
import type { AppModel } from '../model/model.js';
import { type Problem, ProblemsError, throwProblem } from '../problems.js';
import { showProgress } from './report.js';

export const NO_APPS: Problem = {
  message:
    'This folder has no manifests/APP/app.yaml. Run capsmith in your project\'s folder, or start one with "capsmith init APP".',
};

/** The named app, or else all of them. */
export function chooseApps(root: string, name?: string): string[] {
  const apps = listApps(root);
  if (apps.length === 0) throw new ProblemsError([NO_APPS]);
  if (name === undefined) return apps;
  if (apps.includes(name)) return [name];
  throwProblem(
    `There is no app "${name}".${didYouMean(name, apps)} The apps are: ${apps.join(', ')}.`,
  );
}

/** Throws the mistakes of all the apps together. */
export async function loadApps(
  root: string,
  names: string[],
  options?: LoadOptions,
): Promise<AppModel[]> {
  const models: AppModel[] = [];
  let problems: Problem[] = [];
  for (const name of names) {
    showProgress(`Reading ${name}`);
    try {
      models.push(await loadApp(root, name, options));
    } catch (error) {
      if (!(error instanceof ProblemsError)) throw error;
      problems = problems.concat(error.problems);
    }
  }
  if (problems.length > 0) throw new ProblemsError(problems);
  return models;
}
