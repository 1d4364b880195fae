// From an app's model to all its files, in memory.
import { posix } from 'node:path';
import { declareCatalog } from '../declare/catalog.js';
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
import type { TypePrinter } from './types/printer.js';
import { emitTypes } from './types/types.js';

function emitInventory(model: AppModel, files: GeneratedFile[]): GeneratedFile {
  const folder = generatedFolder(model.name);
  const names = files.map(({ path }) => posix.relative(folder, path)).sort();
  return generatedFile(model, INVENTORY, `# ${printNotice(model)}\n${names.join('\n')}\n`);
}

export async function emitApp(model: AppModel, printer: TypePrinter): Promise<GeneratedFile[]> {
  const app = declareCatalog(model);
  const shared = findSharedParameters(keepExposed(listCapabilities(model)));
  // Types start first, since they are printed on another thread.
  const parts = await Promise.all([
    emitTypes(model, shared, printer),
    emitDataModules(model, app, shared),
    emitAppModule(model, app),
    emitMatrix(model),
    emitHandlers(model),
    emitInterceptors(model),
    emitService(model),
  ]);
  const files = parts.flat();
  return [emitInventory(model, files), ...files];
}
