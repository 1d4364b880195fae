// What plug-ins may add to the web server.
import type { Call } from '../core/call.js';
import { type Around, Hook } from '../core/keys.js';
import type { Result } from '../core/result.js';
import type { Exchange } from './http.js';

/** Around the action API's call to the router. A thrown error's `details` are shown. */
export const ACTION_CALLS = new Hook<Around<(call: Call, exchange: Exchange) => Promise<Result>>>(
  'action calls',
);
