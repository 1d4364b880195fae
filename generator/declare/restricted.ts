// The routes that a path value must not lead to, because they are hidden, excluded or stricter than
// a capability that takes one.

import { isStricter } from '../../runtime/client/request/restricted.js';
import { MANY } from '../../runtime/client/request/segments.js';
import type { RestrictedRoute } from '../../runtime/core/declarations.js';
import { distinctBy } from '../collections.js';
import { type AppModel, type CapabilityModel, capabilitiesOf, type Route } from '../model/model.js';
import { reachOf } from '../model/segments.js';
import { pathPattern } from '../naming/route.js';
import { declareSurfaces } from './capability.js';

const reached = (route: Route): RestrictedRoute => ({
  api: route.api,
  method: route.method,
  path: reachOf(route.template()),
});
const hidden = (route: RestrictedRoute): RestrictedRoute => ({ ...route, surfaces: [] });
const keyOf = ({ api, method, path }: RestrictedRoute): string =>
  `${api} ${method} ${pathPattern(path.replaceAll(MANY, '**'))}`;

function exposedRoute({
  http,
  exposed,
  mutates,
  destructive,
  risk,
  surfaces,
}: CapabilityModel): RestrictedRoute[] {
  return http && exposed
    ? [{ ...reached(http), mutates, destructive, risk, surfaces: declareSurfaces(surfaces) }]
    : [];
}

/** A redirect may lead a read to a hidden GET only if that is harmless, so it keeps its flags. */
function flaggedRoute({ http, mutates, risk }: CapabilityModel): RestrictedRoute[] {
  if (!http) return [];
  const isDangerousGet = http.method === 'GET' && (mutates || risk === 'high');
  return [{ ...reached(http), ...(isDangerousGet && { mutates, risk }) }];
}

export function declareRestrictedRoutes(model: AppModel): RestrictedRoute[] {
  const capabilities = capabilitiesOf(model);
  const exposed = capabilities.flatMap(exposedRoute);
  // An operation may be excluded only to be written again by hand.
  const exposedKeys = new Set(exposed.map(keyOf));
  const unexposed = [...capabilities.flatMap(flaggedRoute), ...model.excluded.map(reached)].filter(
    (route) => !exposedKeys.has(keyOf(route)),
  );
  // One of each kind is enough to compare with.
  const takingValues = exposed.filter(({ path }) => path.includes('{'));
  // An address that the API returned is fetched as a plain read, whatever the app exposes.
  const downloads = exposed.map(({ api }): RestrictedRoute => ({ api, method: 'GET', path: '' }));
  const kinds = distinctBy([...takingValues, ...downloads], (route) =>
    JSON.stringify({ ...route, path: '' }),
  );
  return [...exposed, ...unexposed.map(hidden)].filter((route) =>
    kinds.some(
      (kind) => kind.api === route.api && kind.method === route.method && isStricter(route, kind),
    ),
  );
}
