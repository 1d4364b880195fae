// From an app's model to all its files, in memory.

import { posix } from 'node:path';
import type { AppModel } from '../model/model.js';
import { emitActionDocument } from './action-document.js';
import { emitAppModule } from './app-module.js';
import { emitDataModules } from './data-modules.js';
import { type GeneratedFile, generatedFile, generatedFolder, INVENTORY, noticeOf } from './file.js';
import { emitHandlers } from './handlers.js';
import { emitInterceptors } from './interceptors.js';
import { emitMatrix } from './matrix.js';
import { emitService } from './service.js';
import type { TypePrinter } from './types/printer.js';
import { emitTypes } from './types/types.js';

function emitInventory(model: AppModel, files: GeneratedFile[]): GeneratedFile {
  const folder = generatedFolder(model.name);
  const names = files.map(({ path }) => posix.relative(folder, path)).sort();
  return generatedFile(model, INVENTORY, [`# ${noticeOf(model)}\n${names.join('\n')}\n`]);
}

export async function emitApp(model: AppModel, printer: TypePrinter): Promise<GeneratedFile[]> {
  // Types start first, since they are printed on another thread.
  const types = emitTypes(model, printer);
  const files: GeneratedFile[] = [];
  try {
    files.push(
      ...emitMatrix(model),
      ...emitDataModules(model),
      ...emitHandlers(model),
      ...emitInterceptors(model),
    );
    files.push(emitAppModule(model, files), ...emitService(model), emitActionDocument(model));
  } finally {
    // Even after a failure, or else the next run under --watch would get this one's answer.
    files.push(await types);
  }
  return [emitInventory(model, files), ...files];
}
