// Every operation's address, so that the app can tell where a redirect or a path value leads.
import { MANY } from '../../runtime/client/request/segments.js';
import type { Route } from '../../runtime/core/declarations.js';
import { type AppModel, listCapabilities } from '../model/model.js';
import { printReach } from '../model/segments.js';
import { pathPattern } from '../naming/route.js';

const toKey = ({ api, method, path }: Route): string =>
  `${api} ${method} ${pathPattern(path.replaceAll(MANY, '**'))}`;

export function declareRoutes(model: AppModel): Route[] {
  const routes = [
    ...listCapabilities(model).flatMap(({ http, id, exposed }) =>
      http ? { ...http, ...(exposed && { id }) } : [],
    ),
    ...model.excluded,
  ].map(({ api, method, template, id }: AppModel['excluded'][number] & { id?: string }) => ({
    api,
    method,
    path: printReach(template()),
    ...(id && { id }),
  }));
  // An operation may be excluded only to be written again by hand.
  const exposed = new Set(routes.filter(({ id }) => id).map(toKey));
  return routes.filter((route) => route.id || !exposed.has(toKey(route)));
}
