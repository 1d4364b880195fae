// A Cloudflare Worker, or any other place with only web-standard APIs, as the runtime's host.

import { CapsmithError } from '../core/error.js';
import type { Host } from '../core/host.js';
import { fetchConnections } from './connections.js';

function lacks(what: string, advice: string): never {
  throw new CapsmithError('misconfigured', `A Worker has no ${what}. ${advice}`);
}

// Elsewhere there is no such module, and no work is dropped.
const cloudflare: { waitUntil?(work: Promise<unknown>): void } =
  // @ts-expect-error Only a Worker has its types.
  await import('cloudflare:workers').catch(() => ({}));

export const host: Host = {
  // A Worker drops what a request began once that has ended, and other requests may wait for it.
  keepAlive: (work) => cloudflare.waitUntil?.(work.catch(() => {})),
  log: (line) => console.error(line),
  openLogFile: () => lacks('files', 'Leave AUDIT_LOG unset, and read the log from the console.'),
  openStore: async () =>
    lacks('folder or Redis for the store', 'Give createHandler a store of your own, as `store`.'),
  openConnections: async ({ HTTP_PROXY, HTTPS_PROXY }) =>
    HTTP_PROXY || HTTPS_PROXY
      ? lacks('proxy', 'Leave HTTP_PROXY and HTTPS_PROXY unset.')
      : fetchConnections,
};

/** A Worker is given its variables with each request. */
export const readEnvironment = async (): Promise<Record<string, string>> => ({});
