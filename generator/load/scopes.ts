// An OAuth2 client asks only for the scopes that the exposed capabilities need.
import { isWithinAccess } from '../../runtime/core/catalog.js';
import type { Api, Credential } from '../../runtime/core/declarations.js';
import type { ApiManifest } from '../manifest/format.js';
import type { CapabilityModel } from '../model/model.js';
import { pathPattern } from '../naming/route.js';
import type { ApiDocument } from '../openapi/document.js';
import { isLastingScope } from '../openapi/security-scheme.js';

/** A hand-written endpoint may name its placeholders otherwise than the document does. */
const printRoute = ({ method, path }: { method: string; path: string }): string =>
  `${method} ${pathPattern(path)}`;

/** `capabilities` are those that call this API. Scopes that the manifest lists stay as they are. */
export function withNeededScopes(
  api: Api,
  { auth = {} }: ApiManifest,
  document: ApiDocument,
  capabilities: CapabilityModel[],
): Api {
  const narrow = (name: string, credential: Credential): Credential => {
    if (credential.type !== 'oauth2' || !credential.scopes || auth[name]?.scopes) return credential;
    const { scopes: all, ...rest } = credential;
    const byRoute = new Map(document.operations.map((each) => [printRoute(each), each]));
    const neededBy = (users: CapabilityModel[]): string[] => {
      const needed = new Set(
        users.flatMap(({ http }) => (http && byRoute.get(printRoute(http))?.scopes(name)) ?? []),
      );
      // Where no scope is asked for, a provider grants its defaults, which naming one would end.
      return all.filter((scope) => needed.has(scope) || (needed.size > 0 && isLastingScope(scope)));
    };
    const exposed = capabilities.filter((capability) => capability.exposed);
    const scopes = neededBy(exposed);
    const readScopes = neededBy(exposed.filter((each) => isWithinAccess(each, 'read')));
    return {
      ...rest,
      ...(scopes.length > 0 && { scopes }),
      ...(readScopes.length < scopes.length && { readScopes }),
    };
  };
  const entries = Object.entries(api.credentials).map(([name, each]) => [name, narrow(name, each)]);
  return { ...api, credentials: Object.fromEntries(entries) };
}
