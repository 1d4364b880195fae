// `capsmith diff`: what can a caller do now that it could not before?
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { compareApps } from '../diff/apps.js';
import { type Change, wider } from '../diff/change.js';
import { checkOut, listChangedFiles, resolveCommit } from '../diff/checkout.js';
import { PRINTERS, type Report } from '../diff/print.js';
import { loadApp } from '../load/load.js';
import { listApps } from '../manifest/read.js';
import type { AppModel } from '../model/model.js';
import { formatProblem, ProblemsError } from '../problems.js';
import { loadApps, NO_APPS } from './apps.js';
import { clearProgress, reportFailure, showProgress } from './report.js';

const FOUND_EXIT_CODE = 1;
const FAILED_EXIT_CODE = 2;

/** What cannot be compared counts as wider, so that it never passes review unseen. */
async function compareWithPast(
  app: string,
  now: AppModel | undefined,
  pastRoot: string,
  copy: string,
): Promise<Change[]> {
  if (!now || !listApps(pastRoot).includes(app)) return compareApps(app, undefined, now);
  try {
    const old = await loadApp(pastRoot, app);
    const outside = old.inputFiles.find((file) => !realpathSync(file).startsWith(copy + sep));
    const changes = compareApps(app, old, now);
    if (!outside) return changes;
    const finding = wider`${outside} is outside the repository, so its changes cannot be seen. Commit a copy.`;
    return [{ app, ...finding }, ...changes];
  } catch (error) {
    if (!(error instanceof ProblemsError)) throw error;
    const cause = error.problems.map(formatProblem)[0];
    const finding = wider`It does not load from the commit's files, so review all of its matrix. The cause there: ${cause}`;
    return [{ app, ...finding }];
  }
}

async function compare(root: string, ref: string): Promise<Report> {
  const commit = resolveCommit(root, ref);
  const names = listApps(root);
  const models = await loadApps(root, names);
  const copy = realpathSync(mkdtempSync(join(tmpdir(), 'capsmith-diff-')));
  try {
    showProgress(`Reading ${ref}`);
    const inputFiles = models.flatMap((model) => model.inputFiles);
    const pastRoot = checkOut(root, commit, copy, inputFiles);
    const apps = [...new Set([...names, ...listApps(pastRoot)])].sort();
    if (apps.length === 0) throw new ProblemsError([NO_APPS]);
    const compared = apps.map((app) =>
      compareWithPast(app, models[names.indexOf(app)], pastRoot, copy),
    );
    const changes = (await Promise.all(compared)).flat();
    return { ref, commit, changes, unreviewed: listChangedFiles(root, commit, 'domains') };
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

/** Gives the exit code: 1 for a wider or breaking change, and 2 if no comparison could be made. */
export async function diffCommand(
  root: string,
  ref: string,
  format: keyof typeof PRINTERS,
): Promise<number> {
  try {
    const report = await compare(root, ref);
    clearProgress();
    process.stdout.write(`${PRINTERS[format](report)}\n`);
    return report.changes.some(({ kind }) => kind !== 'harmless') ? FOUND_EXIT_CODE : 0;
  } catch (error) {
    reportFailure(error);
    return FAILED_EXIT_CODE;
  }
}
