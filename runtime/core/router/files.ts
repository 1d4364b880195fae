// The router's steps for files by reference. Each loads its work only for a call that needs it.
import type { Dispatch, Interceptor, RoutedCall } from '../call.js';
import { once } from '../once.js';
import type { Result } from '../result.js';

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

export function openUploadsWhereNamed(load: () => Promise<Interceptor>): Interceptor {
  return (next) => {
    const opening = once(async () => (await load())(next));
    return (call) => (call.openFile ? opening().then((dispatch) => dispatch(call)) : next(call));
  };
}
