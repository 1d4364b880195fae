// Each credential must be whole, and must reach only the API that it is for.
import type { Api, Credential } from '../../runtime/core/declarations.js';
import { HEADER_NAME, httpUrl, isLoopback } from '../../runtime/core/http-syntax.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import {
  type ApiManifest,
  type AppManifest,
  type AuthEntry,
  type Located,
  locateApi,
  type Report,
} from '../manifest/format.js';
import { toCredential } from '../model/api.js';
import { listCredentialSecrets } from '../model/credential-variables.js';
import { type AppModel, listCapabilities } from '../model/model.js';
import { faultInOAuth, OAUTH_KEYS } from '../model/oauth.js';
import { faultInSession } from '../model/session.js';
import type { ApiDocument } from '../openapi/document.js';
import { nameSlot } from '../openapi/security-scheme.js';
import type { Place, Problem } from '../problems.js';

/** The keys that only some types take. */
const OWN_KEYS: Partial<Record<Credential['type'], (keyof AuthEntry)[]>> = {
  key: ['in', 'name'],
  oauth2: OAUTH_KEYS,
  session: ['endpoint', 'form', 'json', 'token', 'in', 'name', 'csrf', 'expiredWhen'],
  aws: ['service', 'region', 'regionVariable', 'accessKeyIdVariable', 'sessionTokenVariable'],
  certificate: ['certificateVariable', 'passphraseVariable'],
};

function findFault(entry: AuthEntry, credential: Credential): string | undefined {
  for (const [type, keys] of Object.entries(OWN_KEYS)) {
    const stray = keys.find((key) => key in entry && !OWN_KEYS[credential.type]?.includes(key));
    if (stray)
      return `"${stray}" belongs to the type ${type}, and this is ${credential.type}. Remove it, or change the type.`;
  }
  if (credential.type === 'session') return faultInSession(entry, credential);
  if (credential.type === 'aws' && !credential.service)
    return 'An AWS signature needs "service", such as execute-api or s3.';
  if (credential.type === 'key' && !credential.name)
    return `A key needs "name": the ${credential.in} field that carries it.`;
  if (credential.type === 'key' && credential.in === 'header' && !HEADER_NAME.test(credential.name))
    return '"name" must be just the name of the header. Put any text that goes before the secret in "prefix".';
  return credential.type === 'oauth2' ? faultInOAuth(entry, credential) : undefined;
}

export function checkAuth(
  key: string,
  { auth = {} }: ApiManifest,
  document: ApiDocument | undefined,
  report: Report,
): void {
  const schemes = new Map(Object.entries(document?.credentials ?? {}));
  const slots = new Map<string, string>();
  for (const [name, entry] of Object.entries(auth)) {
    const credential = toCredential(key, entry, schemes.get(name));
    let message = findFault(entry, credential);
    if (!schemes.has(name)) {
      const slot = nameSlot(credential);
      const twin = slots.get(slot);
      slots.set(slot, name);
      if (twin) message ??= `"${twin}" and "${name}" would both be sent as the ${slot}. Keep one.`;
      const advice =
        didYouMean(name, schemes.keys()) || ` It has: ${[...schemes.keys()].join(', ')}.`;
      if (document && !entry.type)
        message = `The document has no scheme "${name}".${advice} To add a credential, give it a "type".`;
    }
    if (message) report(['auth', name], message);
  }
}

/**
 * Two APIs may share a credential only where this is equal, so that they can never have different
 * addresses. Without one in the manifest, a credential also goes to a document's loopback server.
 */
export function getAddress({ baseUrlVariable, baseUrl, serverMap, servers = [] }: Api): string {
  const isLocal = (server: string): boolean => isLoopback(httpUrl(server)?.hostname ?? '');
  return JSON.stringify([baseUrlVariable, baseUrl ?? servers.filter(isLocal), serverMap]);
}

export function checkCredentialReach(model: AppModel, app: Located<AppManifest>): Problem[] {
  const problems = new Map<string, Problem>();
  const apis = Object.entries(model.apis);
  const check = (key: string, variable: string, place: () => Place): void => {
    const own = model.apis[key];
    const owner = apis.find(([, api]) => listCredentialSecrets(api).includes(variable));
    const isForeign = own && owner && getAddress(owner[1]) !== getAddress(own);
    if (!isForeign && variable !== 'MCP_BEARER_TOKEN') return;
    const whose = isForeign
      ? `is the credential of the API "${owner[0]}"`
      : "holds the callers' tokens";
    const message = `${variable} ${whose}, and must not reach the API "${key}". Name another variable.`;
    if (!problems.has(message)) problems.set(message, { place: place(), message });
  };
  for (const [key, api] of apis) {
    const at = locateApi(app, key);
    for (const variable of listCredentialSecrets(api)) check(key, variable, () => at('auth'));
    for (const [name, fixed] of Object.entries(api.headers ?? {}))
      if ('variable' in fixed) check(key, fixed.variable, () => at('headers', name));
  }
  for (const { http, signature, place } of listCapabilities(model))
    for (const { fixed } of signature.endpoint?.parameters ?? [])
      if (http && fixed && 'variable' in fixed) check(http.api, fixed.variable, place);
  return [...problems.values()];
}
