// What `capsmith/runtime` exports.
export type { Domain } from './core/app.js';
export type { Environment } from './core/call.js';
export { lowerAccess } from './core/call.js';
export type { Calling } from './core/call-types.js';
export { integerSetting } from './core/config/readers.js';
export type * from './core/credential-source.js';
export type * from './core/declarations.js';
export type * from './core/handler.js';
export { isRecord, parseJson, stringifyJson } from './core/json.js';
export {
  CAPABILITY_ACTIONS,
  capabilityIdToCliCommand,
  capabilityIdToMcpTool,
  capabilityIdToServiceMethod,
  isCanonicalCapabilityId,
} from './core/names.js';
export { once } from './core/once.js';
export type { App } from './core/plugin.js';
export type { Bytes } from './core/result.js';
export { didYouMean } from './core/suggestion.js';
export { createAppHandler } from './embed/handler.js';
export * from './embed/public.js';
export { createAppTools } from './embed/tools.js';
