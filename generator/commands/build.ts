// `capsmith build`. It generates first, so a build never holds an operation that the manifest has
// since hidden.

import { printCount } from '../../runtime/core/text.js';
import { buildApp } from '../build/build.js';
import { buildMcpb } from '../build/mcpb.js';
import { buildWorker } from '../build/worker.js';
import { applyChanges } from '../output/apply.js';
import { chooseApps } from './apps.js';
import { planGeneration } from './generate.js';
import { say, showProgress } from './report.js';

/** Each writes into build/APP/, and gives the name of its main file. */
const TARGETS = { node: buildApp, worker: buildWorker, mcpb: buildMcpb };

export async function buildCommand(
  root: string,
  name: string | undefined,
  target: keyof typeof TARGETS,
): Promise<void> {
  chooseApps(root, name);
  const { apps, changes } = await planGeneration(root, { only: name });
  applyChanges(root, changes);
  if (changes.length > 0)
    say(`generated/ was out of date, so ${printCount(changes.length, 'file')} changed.`);
  for (const { model, files } of apps) {
    showProgress(`Bundling ${model.name}`);
    say(`Built build/${model.name}/${await TARGETS[target](root, model, files)}`);
  }
}
