// Runs esbuild for any target, and reports its errors as places in the project.
import { resolve } from 'node:path';
import {
  type BuildFailure,
  type BuildOptions,
  build,
  type Message,
  type OutputFile,
} from 'esbuild';
import { portablePath } from '../paths.js';
import { type Problem, ProblemsError } from '../problems.js';
import { toolkitPath } from '../toolkit.js';

export interface Output {
  outputFiles: OutputFile[];
  /** The absolute paths of the files that went in. */
  inputs: string[];
}

export async function runEsbuild(root: string, options: BuildOptions): Promise<Output> {
  // esbuild labels a wrapped package with its path from here. From the project, that would tell
  // where this machine keeps the toolkit.
  const absWorkingDir = toolkitPath('.');
  const problemOf = ({ text, location }: Message): Problem => ({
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
    throw failure.errors ? new ProblemsError(failure.errors.map(problemOf)) : failure;
  });
  const files = Object.keys(metafile.inputs).filter(
    (input) => !/^(?:entry|lazy|\(disabled\)):/.test(input),
  );
  return { outputFiles, inputs: files.map((input) => resolve(absWorkingDir, input)) };
}
