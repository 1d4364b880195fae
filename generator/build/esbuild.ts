// Runs esbuild for any target, and reports its errors as places in the project.
import { isAbsolute, relative, resolve, sep } from 'node:path';
import {
  type BuildFailure,
  type BuildOptions,
  build,
  type Message,
  type Metafile,
  transform,
} from 'esbuild';
import type { ProjectFile } from '../model/model.js';
import { isInside, portablePath } from '../paths.js';
import { type Problem, ProblemsError } from '../problems.js';
import { toolkitPath } from '../toolkit.js';

export interface Output {
  /** Their paths are relative to the output's folder. */
  files: ProjectFile[];
  /** The absolute paths of the files that went in. */
  inputs: string[];
  /** Whether the project's code loads a bundled module with `require`, which makes it lazy. */
  usesRequire: boolean;
}

export const isToolkitFile = (file: string): boolean => isInside(file, toolkitPath('dist'));

export const isProjectFile = (root: string, file: string): boolean =>
  isAbsolute(file) &&
  !isToolkitFile(file) &&
  !relative(root, file).split(sep).includes('node_modules');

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
  const listFiles = (inputs: object = {}): string[] =>
    Object.keys(inputs)
      .filter((input) => !/^(?:entry|lazy|\(disabled\)):/.test(input))
      .map((input) => resolve(absWorkingDir, input));
  // Stack traces need the names in the project's code and the runtime's, but not those in libraries.
  const isLibrary = (inputs: Metafile['outputs'][string]['inputs'], bytes: number): boolean => {
    const own = Object.entries(inputs).filter(([input]) =>
      isToolkitFile(resolve(absWorkingDir, input)),
    );
    const ownBytes = own.reduce((sum, [, { bytesInOutput }]) => sum + bytesInOutput, 0);
    const files = listFiles(inputs);
    return (
      files.length > 0 && ownBytes < bytes / 10 && !files.some((file) => isProjectFile(root, file))
    );
  };
  const files = outputFiles.map(async ({ path, text }) => {
    const inputs = metafile.outputs[portablePath(absWorkingDir, path)]?.inputs ?? {};
    const minify = !options.minify && isLibrary(inputs, text.length);
    const code = minify ? (await transform(text, { minify, format: 'esm' })).code : text;
    return { path: portablePath(folder, path), text: code };
  });
  const usesRequire = Object.entries(metafile.inputs).some(
    ([input, { imports }]) =>
      isProjectFile(root, resolve(absWorkingDir, input)) &&
      imports.some(({ kind, external }) => kind === 'require-call' && !external),
  );
  return { files: await Promise.all(files), inputs: listFiles(metafile.inputs), usesRequire };
}
