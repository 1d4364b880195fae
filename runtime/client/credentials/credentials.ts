// Which credentials a request carries, and how each is written.
import { toBase64, utf8Bytes } from '../../core/bytes.js';
import type { Environment } from '../../core/call.js';
import type { SuppliedCredential } from '../../core/credential-source.js';
import type { Api, Credential, Endpoint, Location } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { MASK } from '../../core/secrets/secrets.js';
import { listObtainingVariables } from '../../core/secrets/variables.js';
import type { CredentialKind } from '../hooks.js';
import type { Field } from '../request/field.js';

export interface Chosen {
  credential: Credential;
  kind: CredentialKind | undefined;
  /** Absent where the app obtains it as it runs. */
  secret: string | undefined;
  /** What an error calls it. */
  source: string;
}

export interface Choice {
  chosen: Chosen[];
  /** The caller's own credential, if the request carries it. */
  own: SuppliedCredential | undefined;
  /** What to tell someone whom the API answered with 401. */
  advise(): string;
}

/** Reads the variables that hold credentials and fixed values. */
export interface Variables {
  read(name: string): string | undefined;
  /** What an error calls it. */
  describe(name: string): string;
  /** The one that the caller's own credential stands in for. */
  replaced: string | undefined;
  own: SuppliedCredential | undefined;
}

const isKeyIn = (
  credential: Credential,
  location: Location,
): credential is Credential & { name: string } =>
  credential.type === 'key' && credential.in === location;

/** The names of the API's keys that travel in `location`. */
export const listKeyNames = ({ credentials }: Api, location: Location): string[] =>
  Object.values(credentials).flatMap(
    (each) => ('in' in each && each.in === location && each.name) || [],
  );

export function findMainVariable({
  credentials,
  security,
  baseUrlVariable,
}: Api): string | undefined {
  const variables = Object.values(credentials).map(({ variable }) => variable);
  // A certificate is the machine's, so the credential that goes with it is the main one.
  const first = security[0]?.find((name) => credentials[name]?.type !== 'certificate');
  const usual = baseUrlVariable.replace(/BASE_URL$/, 'TOKEN');
  return variables.includes(usual) ? usual : (credentials[first ?? '']?.variable ?? variables[0]);
}

/** `own` replaces its variable wherever that is used, so that no part runs as the operator. */
export function openVariables(api: Api, env: Environment, own?: SuppliedCredential): Variables {
  const named = own?.name === undefined ? undefined : api.credentials[own.name];
  if (own?.name !== undefined && !named)
    throw new CapsmithError(
      'misconfigured',
      `Nothing was sent: ${own.label ?? 'a credential'} is for "${own.name}", which the manifest does not have under auth.`,
    );
  const replaced = own && (named?.variable ?? findMainVariable(api));
  return {
    read: (name) => (name === replaced ? own?.secret : env[name]?.trim() || undefined),
    describe: (name) => (name === replaced ? (own?.label ?? 'your credential') : name),
    replaced,
    own,
  };
}

/** The alternatives that this endpoint has a place for. */
function listAlternatives(
  api: Api,
  { path, body, parameters, security }: Endpoint,
): Credential[][] {
  const hasFields = ['json', 'form', 'multipart'].includes(body?.encoding ?? '');
  const fits = (each: Credential): boolean =>
    isKeyIn(each, 'path') ? path.includes(`{${each.name}}`) : hasFields || !isKeyIn(each, 'body');
  // A placeholder must be filled, whatever the security says.
  const inPath = Object.values(api.credentials).filter(
    (each) =>
      isKeyIn(each, 'path') &&
      fits(each) &&
      !parameters.some((other) => other.in === 'path' && other.name === each.name),
  );
  const listed = (security ?? api.security)
    .map((names) => names.flatMap((name) => api.credentials[name] ?? []).filter(fits))
    .filter((credentials) => credentials.length > 0);
  return (listed.length > 0 ? listed : [[]]).map((each) => [...new Set([...inPath, ...each])]);
}

/**
 * The first alternative that is whole, or else the fullest. One that uses the caller's own
 * credential comes before any other.
 */
export function chooseCredentials(
  api: Api,
  endpoint: Endpoint,
  { read, describe, replaced, own }: Variables,
  kinds: readonly CredentialKind[],
): Choice {
  const findKind = ({ type }: Credential) => kinds.find((kind) => kind.type === type);
  const choose = (credential: Credential): Chosen[] => {
    const kind = findKind(credential);
    if (kind?.isComputed && credential.variable === replaced)
      throw new CapsmithError(
        'misconfigured',
        `Nothing was sent: a caller's own credential cannot stand for one of the type ${credential.type}.`,
      );
    const secret = kind?.isComputed ? undefined : read(credential.variable);
    const names = secret ? [credential.variable] : listObtainingVariables(credential);
    const source = names.map(describe).join(' and ');
    return names.length > 0 && names.every(read) ? [{ credential, kind, secret, source }] : [];
  };
  const alternatives = listAlternatives(api, endpoint);
  const callersOwn = alternatives.filter((each) =>
    each.some(({ variable }) => variable === replaced),
  );
  const candidates = (callersOwn.length > 0 ? callersOwn : alternatives).map((credentials) => ({
    chosen: credentials.flatMap(choose),
    missing: credentials.filter((credential) => choose(credential).length === 0),
  }));
  const { chosen, missing } =
    candidates.find((each) => each.missing.length === 0) ??
    candidates.reduce((best, each) => (each.chosen.length > best.chosen.length ? each : best));
  const unfilled = missing.find((credential) => isKeyIn(credential, 'path'));
  if (unfilled)
    throw new CapsmithError(
      'misconfigured',
      `${unfilled.variable} is not set, and this path needs it. Set it in the environment or in .env.`,
    );
  const carried = callersOwn.length > 0 ? own : undefined;

  const nameVariables = (credential: Credential): string => {
    const { variable, type } = credential;
    const obtaining = listObtainingVariables(credential).join(' and ');
    if (!obtaining) return type === 'basic' ? `${variable} (as user:password)` : variable;
    return findKind(credential)?.isComputed ? obtaining : `${obtaining} (or ${variable})`;
  };
  const nameAll = (all: Credential[]): string => [...new Set(all.map(nameVariables))].join(' and ');
  const advise = (): string => {
    const sent = [...new Set(chosen.map(({ source }) => source))].join(' and ');
    if (sent && missing.length > 0) return `The API wants ${nameAll(missing)} as well as ${sent}.`;
    const obtained = chosen.find(({ secret, kind }) => !secret && kind?.advise);
    if (sent) return carried?.advice ?? obtained?.kind?.advise?.(sent) ?? `Check ${sent}.`;
    const wanted = [...new Set(alternatives.map(nameAll))].filter(Boolean).join(', or ');
    return wanted
      ? `No credential was sent. Set ${wanted}.`
      : 'No credential was sent, because none is declared for this operation.';
  };
  return { chosen, own: carried, advise };
}

/** RFC 7617 needs the colon even where a key is the user name and there is no password. */
export function basic(userAndPassword: string): string {
  if (userAndPassword.endsWith(MASK)) return `Basic ${MASK}`;
  return `Basic ${toBase64(utf8Bytes(userAndPassword.includes(':') ? userAndPassword : `${userAndPassword}:`))}`;
}

/** A secret that was set with its scheme, as in `Bearer abc` or `token abc`, gets no second one. */
function addPrefix(secret: string, prefix: string): string {
  const hasScheme =
    secret.toLowerCase().startsWith(prefix.toLowerCase()) || /^(?:bearer|basic) /i.test(secret);
  return prefix.includes(' ') && hasScheme ? secret : prefix + secret;
}

export function writeToken(credential: Credential, secret: string, source: string): Field[] {
  const { type, prefix } = credential;
  if ('in' in credential && credential.in && credential.name) {
    const { in: location, name } = credential;
    // A server compares a cookie with the text that it issued, so that one is not percent-encoded.
    const style = location === 'cookie' ? 'cookie' : undefined;
    return [
      { in: location, name, style, value: addPrefix(secret, prefix ?? ''), source, pinned: true },
    ];
  }
  const value =
    type === 'basic' ? basic((prefix ?? '') + secret) : addPrefix(secret, prefix ?? 'Bearer ');
  return [{ in: 'header', name: 'Authorization', value, source, pinned: true }];
}

export const writeCredential = ({ credential, kind, source }: Chosen, secret: string): Field[] =>
  (kind?.write ?? writeToken)(credential, secret, source);
