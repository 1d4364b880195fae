// The router's steps for files by reference. Each loads its work only for a call that needs it.
import type { Dispatch, Interceptor, RoutedCall } from '../call.js';
import type { Result } from '../result.js';
import { loadedWhen } from './interceptors.js';

interface FolderRoute {
  route(call: RoutedCall, next: Dispatch): Promise<Result>;
}

/** Gives an agent's calls the shared folder. A script's calls are an agent's too. */
export const shareFolder =
  (load: () => Promise<FolderRoute>): Interceptor =>
  (next) =>
  async (call) => {
    const isLocal = call.builtIn && !call.capability.endpoint;
    return call.surface === 'mcp' && !isLocal ? (await load()).route(call, next) : next(call);
  };

export const openUploadsWhereNamed = (load: () => Promise<Interceptor>): Interceptor =>
  loadedWhen((call) => call.openFile !== undefined, load);
