// service.ts, with a typed method for each capability, and index.ts.
import {
  type AppModel,
  type CapabilityModel,
  keepExposed,
  listCapabilities,
} from '../model/model.js';
import type { Method } from './classes.js';
import { type GeneratedFile, moduleFile } from './file.js';
import type { Printer } from './printer.js';
import { importTypes, importValues, RUNTIME } from './statements.js';

export const SERVICE_TYPES =
  'AgentTools, CallOptions, FetchHandler, HandlerOptions, ServiceOptions, ToolsOptions';

/** As `types`, so that this line stays the same when a capability comes or goes. */
export const IMPORT_TYPES = 'import type * as types from "./types.js";';

const INDEX = `export { CapsmithError, Decimal, dataOf, decimal, replaceData } from "${RUNTIME}";
export type { AgentTools, CallOptions, Caller, ErrorCode, FetchHandler, HandlerOptions, Interceptor, Meta, Result, ServiceOptions, Store, ToolsOptions } from "${RUNTIME}";
export * from "./service.js";
export type * from "./types.js";`;

export const toMethod = ({ id, title, deprecated, signature }: CapabilityModel): Method => ({
  id,
  title,
  deprecated,
  needsInput: Boolean(signature.input.required?.length),
  isIterable: Boolean(signature.paging || signature.item),
});

export const listMethods = (model: AppModel): Method[] =>
  keepExposed(listCapabilities(model), 'service').map(toMethod);

export async function emitService(model: AppModel, printer: Printer): Promise<GeneratedFile[]> {
  const imports = [
    importTypes(SERVICE_TYPES),
    importValues('createAppHandler, createAppTools, ServiceClient', RUNTIME),
    importValues('app', './app.js'),
    IMPORT_TYPES,
  ];
  const service = await printer.classes.call('printService', listMethods(model), false);
  return [moduleFile(model, 'service', imports, service), moduleFile(model, 'index', [], INDEX)];
}
