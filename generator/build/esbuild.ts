// Runs esbuild for any target, and reports its errors as places in the project.
import { resolve } from 'node:path';
import { type BuildFailure, type BuildOptions, build, type Message, type Metafile } from 'esbuild';
import { portablePath } from '../paths.js';
import { type Problem, ProblemsError } from '../problems.js';
import { toolkitPath } from '../toolkit.js';

/** One file of the output. Its path, and those of the chunks that it imports, are from `folder`. */
export interface Chunk extends Pick<Metafile['outputs'][string], 'imports' | 'exports'> {
  path: string;
  text: string;
  /** The absolute paths of the files that went into it. */
  inputs: string[];
}

export interface Output {
  chunks: Chunk[];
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
  const filesAmong = (inputs: object): string[] =>
    Object.keys(inputs)
      .filter((input) => !/^(?:entry|lazy|\(disabled\)):/.test(input))
      .map((input) => resolve(absWorkingDir, input));
  const pathOf = (file: string): string => portablePath(folder, resolve(absWorkingDir, file));
  const texts = new Map(outputFiles.map(({ path, text }) => [pathOf(path), text]));
  const chunks = Object.entries(metafile.outputs).map(([file, { imports, exports, inputs }]) => ({
    path: pathOf(file),
    text: texts.get(pathOf(file)) ?? '',
    imports: imports.map((each) => (each.external ? each : { ...each, path: pathOf(each.path) })),
    exports,
    inputs: filesAmong(inputs),
  }));
  return { chunks, inputs: filesAmong(metafile.inputs) };
}
