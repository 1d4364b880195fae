// From an app's model to all its files, in memory.
import { posix } from 'node:path';
import { type AppModel, keepExposed, listCapabilities } from '../model/model.js';
import { findSharedParameters } from '../model/shared-parameters.js';
import { emitAppModule } from './app-module.js';
import { emitDataModules } from './data-modules.js';
import {
  type GeneratedFile,
  generatedFile,
  generatedFolder,
  INVENTORY,
  printNotice,
} from './file.js';
import { emitHandlers } from './handlers.js';
import { emitInterceptors } from './interceptors.js';
import { emitMatrix } from './matrix.js';
import { emitService } from './service.js';
import { emitTypes } from './types/types.js';

function emitInventory(model: AppModel, files: GeneratedFile[]): GeneratedFile {
  const folder = generatedFolder(model.name);
  const names = files.map(({ path }) => posix.relative(folder, path)).sort();
  return generatedFile(model, INVENTORY, `# ${printNotice(model)}\n${names.join('\n')}\n`);
}

export async function emitApp(model: AppModel): Promise<GeneratedFile[]> {
  const shared = findSharedParameters(keepExposed(listCapabilities(model)));
  // The first three are printed on other threads, while this one makes the rest.
  const parts = await Promise.all([
    emitService(model),
    emitHandlers(model),
    emitTypes(model, shared),
    emitDataModules(model, shared),
    emitAppModule(model),
    emitMatrix(model),
    emitInterceptors(model),
  ]);
  const files = parts.flat();
  return [emitInventory(model, files), ...files];
}
