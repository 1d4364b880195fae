// Runs esbuild for any target, and reports its errors as places in the project.
import { resolve } from 'node:path';
import { type BuildFailure, type BuildOptions, build, type Message } from 'esbuild';
import type { ProjectFile } from '../model/model.js';
import { portablePath } from '../paths.js';
import { type Problem, ProblemsError } from '../problems.js';
import { toolkitPath } from '../toolkit.js';

export interface Output {
  /** Their paths are relative to the output's folder. */
  files: ProjectFile[];
  /** The absolute paths of the files that went in. */
  inputs: string[];
}

export async function runEsbuild(
  root: string,
  folder: string,
  options: BuildOptions,
): Promise<Output> {
  // esbuild labels a wrapped package with its path from here. From the project, that would tell
  // where this machine keeps the toolkit.
  const absWorkingDir = toolkitPath('.');
  const toProblem = ({ text, location }: Message): Problem => ({
    message: text,
    place: location
      ? {
          file: portablePath(root, resolve(absWorkingDir, location.file)),
          line: location.line,
          column: location.column + 1,
        }
      : undefined,
  });
  const { outputFiles, metafile } = await build({
    ...options,
    absWorkingDir,
    bundle: true,
    format: 'esm',
    write: false,
    metafile: true,
    logLevel: 'silent',
  }).catch((failure: BuildFailure) => {
    throw failure.errors ? new ProblemsError(failure.errors.map(toProblem)) : failure;
  });
  const files = outputFiles.map(({ path, text }) => ({ path: portablePath(folder, path), text }));
  const inputs = Object.keys(metafile.inputs)
    .filter((input) => !/^(?:entry|lazy|\(disabled\)):/.test(input))
    .map((input) => resolve(absWorkingDir, input));
  return { files, inputs };
}
