// The read that asks for a given address.

import { getUrl, listKeyNames, type Reply, type ReplyContext } from '../../runtime/client/index.js';
import { type Context, httpUrl, type Meta } from '../../runtime/core/index.js';
import { findRoutes, readAddress, splitTarget } from '../routes/index.js';

const MAX_LINK_LENGTH = 2048;

/** Only a read that the caller may make, of the API that answered, is ever named. */
export async function findFollowUp(
  context: Context,
  link: string,
  reply: Reply,
  { call, api, endpoint, address }: ReplyContext,
): Promise<Meta['followUp']> {
  const url = link.length <= MAX_LINK_LENGTH ? httpUrl(link, getUrl(reply.request)) : undefined;
  if (url?.origin !== address.origin || !url.pathname.startsWith(`${address.basePath}/`))
    return undefined;
  const target = splitTarget(url.pathname + url.search, address);
  const routes = await findRoutes(context, endpoint.api, 'GET', target);
  // The app adds these to every request.
  for (const name of listKeyNames(api, 'query')) target[1].delete(name);
  for (const [name, value] of new URLSearchParams(address.query)) target[1].delete(name, value);
  for (const { id } of routes) {
    if (id === undefined) continue;
    const capability = await context.catalog
      .findShown(id, call.surface, call.caller)
      .catch(() => undefined);
    const read = capability && !capability.mutates ? readAddress(capability, target) : undefined;
    if (read?.isWhole) return { id, arguments: read.values };
  }
  return undefined;
}
