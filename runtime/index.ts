// What `capsmith/runtime` exports.
export type { Access, Caller, Environment } from './core/call.js';
export { lowerAccess } from './core/call.js';
export { integerSetting } from './core/config/readers.js';
export type * from './core/credential-source.js';
export type * from './core/declarations.js';
export { CapsmithError, type ErrorCode } from './core/error.js';
export type * from './core/handler.js';
export { isRecord, parseJson, stringifyJson } from './core/json.js';
export {
  CAPABILITY_ACTIONS,
  capabilityIdToCliCommand,
  capabilityIdToMcpTool,
  capabilityIdToServiceMethod,
  isCanonicalCapabilityId,
} from './core/names.js';
export { Decimal, decimal } from './core/numbers.js';
export { once } from './core/once.js';
export type { Bytes, Meta } from './core/result.js';
export { didYouMean } from './core/suggestion.js';
export { createAppHandler, type HandlerOptions } from './embed/handler.js';
export type { ServiceOptions } from './embed/open.js';
export { type CallOptions, ServiceClient } from './embed/service.js';
export type { FetchHandler } from './server/fetch.js';
