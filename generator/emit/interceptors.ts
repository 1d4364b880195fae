// The module in which tsc holds the manifest's interceptors to their type.
import { posix } from 'node:path';
import type { AppModel } from '../model/model.js';
import { type GeneratedFile, generatedFolder, moduleFile } from './file.js';
import { printLiteral } from './literal.js';
import { importTypes } from './statements.js';

export function emitInterceptors(model: AppModel): GeneratedFile[] {
  if (!model.interceptors) return [];
  const path = posix.relative(generatedFolder(model.name), model.interceptors);
  const specifier = printLiteral(path.replace(/\.([cm]?)ts$/, '.$1js'));
  const imports = [importTypes('Interceptor'), `import given from ${specifier};`];
  const list = 'export const interceptors: Interceptor[] = [given].flat();';
  return [moduleFile(model, 'interceptors', imports, list, [`manifests/${model.name}/app.yaml`])];
}
