// What a built app's package exports beside its own service.
export type {
  Access,
  Authenticate,
  Caller,
  OutgoingRequest,
  Progress,
  RoutedCall,
} from '../core/call.js';
export { CapsmithError, type ErrorCode } from '../core/error.js';
export { Decimal, decimal } from '../core/numbers.js';
export { copyData as dataOf, type Meta, type Result, replaceData } from '../core/result.js';
export type { UserInterceptor as Interceptor } from '../core/router/interceptors.js';
export type { Store } from '../core/stores/store.js';
export type * from './options.js';
export { ServiceClient } from './service.js';
