// Runs esbuild for any target, and reports its errors as places in the project.
import { resolve } from 'node:path';
import { type BuildFailure, type BuildOptions, build, type Message, transform } from 'esbuild';
import type { ProjectFile } from '../model/model.js';
import { isInside, portablePath } from '../paths.js';
import { type Problem, ProblemsError } from '../problems.js';
import { toolkitPath } from '../toolkit.js';

export interface Output {
  /** Their paths are relative to the output's folder. */
  files: ProjectFile[];
  /** The absolute paths of the files that went in. */
  inputs: string[];
}

/** A chunk with more library code than this has its names shortened too. */
const LIBRARY_SHARE = 0.9;

export const isToolkitFile = (file: string): boolean => isInside(file, toolkitPath('dist'));

export const locateRuntime = (module: string): string => toolkitPath(`dist/runtime/${module}.js`);

/** The specifier by which an entry imports a module of the runtime. */
export const quoteRuntime = (module: string): string => JSON.stringify(locateRuntime(module));

/** Whether an input, by the name that esbuild gives it, is a file of a package other than ours. */
function isLibraryFile(input: string): boolean {
  const file = resolve(toolkitPath('.'), input);
  return !isToolkitFile(file) && /[\\/]node_modules[\\/]/.test(file);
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
  const files = outputFiles.map(async ({ path, text }) => {
    const inputs = Object.entries(
      metafile.outputs[portablePath(absWorkingDir, path)]?.inputs ?? {},
    );
    const libraryBytes = inputs
      .filter(([input]) => isLibraryFile(input))
      .reduce((sum, [, { bytesInOutput }]) => sum + bytesInOutput, 0);
    // Stack traces need the names in the project's code and the runtime's, but not in libraries.
    const minify = !options.minify && libraryBytes > text.length * LIBRARY_SHARE;
    const code = minify ? (await transform(text, { minify, format: 'esm' })).code : text;
    return { path: portablePath(folder, path), text: code };
  });
  const inputs = Object.keys(metafile.inputs)
    .filter((input) => !/^(?:entry|lazy|\(disabled\)):/.test(input))
    .map((input) => resolve(absWorkingDir, input));
  return { files: await Promise.all(files), inputs };
}
