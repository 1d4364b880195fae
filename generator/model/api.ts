// An API as the runtime needs it: the manifest's choices laid over what its document says.

import { distinctBy } from '../../runtime/core/collections.js';
import type { Api, Credential, Security } from '../../runtime/core/declarations.js';
import type { ApiManifest, AuthEntry } from '../manifest/format.js';
import type { ApiDocument, OperationShape } from '../openapi/document.js';
import { nameSlot } from '../openapi/security-scheme.js';
import { toFixedValue } from './arguments.js';
import { readOAuth } from './oauth.js';
import { readSession } from './session.js';

type Auth = Pick<Api, 'credentials' | 'security'>;

export const toVariablePrefix = (key: string): string =>
  key === 'main' ? '' : `${key.toUpperCase()}_`;
export const nameMainVariable = (key: string): string => `${toVariablePrefix(key)}TOKEN`;

/** The variable of each type whose secret is no token. */
const OWN_VARIABLES: Partial<Record<Credential['type'], string>> = {
  session: 'SESSION_TOKEN',
  aws: 'AWS_SECRET_ACCESS_KEY',
  certificate: 'CLIENT_KEY',
};

const typeOfEntry = (entry: AuthEntry, base?: Credential): Credential['type'] =>
  entry.type ??
  (entry.tokenUrl || entry.discoveryUrl || entry.grant
    ? 'oauth2'
    : entry.in || entry.name
      ? 'key'
      : (base?.type ?? 'bearer'));

/** `base` is the document's scheme that `entry` changes. */
export function toCredential(key: string, entry: AuthEntry, base?: Credential): Credential {
  const type = typeOfEntry(entry, base);
  const prefix = toVariablePrefix(key);
  const usual = OWN_VARIABLES[type] && prefix + OWN_VARIABLES[type];
  const { variable = usual ?? base?.variable ?? nameMainVariable(key), ...given }: AuthEntry = {
    ...(base?.type === type && base),
    ...entry,
  };
  const shared = { variable, ...(given.prefix !== undefined && { prefix: given.prefix }) };
  if (type === 'key')
    return {
      type,
      in: given.in ?? 'header',
      name: given.name ?? (given.in === 'path' ? variable : ''),
      ...shared,
    };
  if (type === 'session') return { ...readSession(entry), ...shared };
  if (type === 'aws')
    return {
      type,
      service: entry.service ?? '',
      ...(entry.region && { region: entry.region }),
      regionVariable: entry.regionVariable ?? `${prefix}AWS_REGION`,
      accessKeyIdVariable: entry.accessKeyIdVariable ?? `${prefix}AWS_ACCESS_KEY_ID`,
      sessionTokenVariable: entry.sessionTokenVariable ?? `${prefix}AWS_SESSION_TOKEN`,
      variable,
    };
  if (type === 'certificate')
    return {
      type,
      certificateVariable: entry.certificateVariable ?? `${prefix}CLIENT_CERT`,
      passphraseVariable: entry.passphraseVariable ?? `${prefix}CLIENT_KEY_PASSPHRASE`,
      variable,
    };
  if (type !== 'oauth2') return { type, ...shared };
  return { ...readOAuth(prefix, entry, given, base?.type === type), ...shared };
}

/**
 * What an operation sends once the credentials that only the manifest declares have joined, each
 * pushing out any that it replaces.
 */
function securityWith(
  security: Security,
  credentials: Api['credentials'],
  manifest: ApiManifest,
  document?: ApiDocument,
): Security {
  const added = Object.keys(manifest.auth ?? {}).filter(
    (name) => !document || !Object.hasOwn(document.credentials, name),
  );
  if (added.length === 0) return security;
  const staying = (name: string): boolean =>
    Object.hasOwn(credentials, name) &&
    !added.some(
      (other) => nameSlot(credentials[other] ?? {}) === nameSlot(credentials[name] ?? {}),
    );
  const alternatives = (security.length > 0 ? security : [[]]).map((names) => [
    ...added,
    ...names.filter(staying),
  ]);
  return distinctBy(alternatives, (names) => names.join('\n'));
}

/**
 * An imported operation sends the manifest's credentials too, and a parameter that is really one of
 * them is no argument.
 */
export function withManifestAuth(
  shape: OperationShape,
  credentials: Api['credentials'],
  manifest: ApiManifest,
  document: ApiDocument,
): OperationShape {
  if (!manifest.auth) return shape;
  const slots = Object.keys(manifest.auth).map((name) => nameSlot(credentials[name] ?? {}));
  return {
    ...shape,
    inputs: shape.inputs.filter((input) => !slots.includes(nameSlot(input))),
    security: shape.security && securityWith(shape.security, credentials, manifest, document),
  };
}

function readAuth(key: string, manifest: ApiManifest, document?: ApiDocument): Auth {
  const { auth } = manifest;
  if (!auth && !document)
    return { credentials: { token: toCredential(key, {}) }, security: [['token']] };
  if (auth && Object.keys(auth).length === 0) return { credentials: {}, security: [] };
  const schemes = new Map(Object.entries(document?.credentials ?? {}));
  const written = Object.entries(auth ?? {}).map(
    ([name, entry]) => [name, toCredential(key, entry, schemes.get(name))] as const,
  );
  // A new credential says where its variable goes, so the document's idea of that no longer holds.
  const claimed = written
    .filter(([name]) => !schemes.has(name))
    // These take the place of the main credential, or of the bearer token that was only assumed.
    .flatMap(([, { type, variable }]) =>
      ['session', 'aws'].includes(type) || (!document?.declaresSecurity && type === 'basic')
        ? [variable, nameMainVariable(key)]
        : variable,
    );
  const credentials = Object.fromEntries([
    ...[...schemes].filter(([, { variable }]) => !claimed.includes(variable)),
    ...written,
  ]);
  return {
    credentials,
    security: securityWith(document?.security ?? [], credentials, manifest, document),
  };
}

export function declareApi(key: string, manifest: ApiManifest, document?: ApiDocument): Api {
  const {
    baseUrl,
    baseUrlVariable = `${toVariablePrefix(key)}BASE_URL`,
    servers,
    headers,
    callerCredentialHeader,
    charset,
  } = manifest;
  return {
    baseUrlVariable,
    ...(baseUrl && { baseUrl }),
    ...(document?.servers.length && { servers: document.servers }),
    ...(servers && { serverMap: servers }),
    ...readAuth(key, manifest, document),
    ...(headers && {
      headers: Object.fromEntries(
        Object.entries(headers).map(([name, entry]) => [name, toFixedValue(entry, name)]),
      ),
    }),
    ...(manifest.failure && { failure: manifest.failure }),
    ...(manifest.timeoutSeconds && { timeoutMs: Math.ceil(manifest.timeoutSeconds * 1000) }),
    ...(callerCredentialHeader && { callerCredentialHeader }),
    ...(manifest.callerCredentialFallback && { callerCredentialFallback: true }),
    ...(charset && { charset }),
  };
}
