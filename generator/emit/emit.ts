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

const withoutValue = (file: GeneratedFile): GeneratedFile => ({
  ...file,
  data: file.data && { name: file.data.name, value: undefined },
});

/** `dropsData` lets go of each data module's value once it is printed. Only a build needs those. */
export async function emitApp(
  model: AppModel,
  printer: TypePrinter,
  dropsData = false,
): Promise<GeneratedFile[]> {
  // Types start first, since they are printed on another thread.
  const types = emitTypes(model, printer);
  const files: GeneratedFile[] = [];
  try {
    files.push(
      ...emitMatrix(model),
      ...Array.from(emitDataModules(model), (file) => (dropsData ? withoutValue(file) : file)),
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
