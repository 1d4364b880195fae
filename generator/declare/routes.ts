// Every operation's address, so that the app can tell where a redirect or a path value leads.
import { MANY, spellRoute } from '../../runtime/client/request/segments.js';
import type { Route } from '../../runtime/core/declarations.js';
import { type AppModel, listCapabilities } from '../model/model.js';
import { pathPattern } from '../naming/route.js';

const toKey = ({ api, method, path }: Route): string =>
  `${api} ${method} ${pathPattern(path.replaceAll(MANY, '**'))}`;

/** A hidden or excluded operation's route has no id. */
function declareRoute({ api, method, template }: AppModel['excluded'][number], id?: string): Route {
  const { path, segments } = template();
  const spanning = [...segments].map(([name, glob]) => ({ name, segments: glob }));
  return { api, method, path: spellRoute(path, spanning), ...(id && { id }) };
}

export function declareRoutes(model: AppModel): Route[] {
  const routes = listCapabilities(model)
    .flatMap(({ http, id, exposed }) => (http ? declareRoute(http, exposed ? id : undefined) : []))
    .concat(model.excluded.map((route) => declareRoute(route)));
  // An operation may be excluded only to be written again by hand.
  const exposed = new Set(routes.filter(({ id }) => id).map(toKey));
  return routes.filter((route) => route.id || !exposed.has(toKey(route)));
}
