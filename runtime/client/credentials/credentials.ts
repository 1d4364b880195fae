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

/** A credential that an endpoint accepts. */
export interface Candidate {
  credential: Credential;
  kind: CredentialKind | undefined;
  /** Absent where the app obtains it as it runs. */
  secret: string | undefined;
  /** What an error calls it. It is empty if its variables are not set. */
  source: string;
}

export interface Choice {
  alternatives: Candidate[][];
  /** What is set of the best alternative, and what is not. */
  chosen: Candidate[];
  missing: Candidate[];
  /** The caller's own credential, if the request carries it. */
  own: SuppliedCredential | undefined;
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
  const toCandidate = (credential: Credential): Candidate => {
    const kind = kinds.find(({ type }) => type === credential.type);
    if (kind?.isComputed && credential.variable === replaced)
      throw new CapsmithError(
        'misconfigured',
        `Nothing was sent: a caller's own credential cannot stand for one of the type ${credential.type}.`,
      );
    const secret = kind?.isComputed ? undefined : read(credential.variable);
    const names = secret ? [credential.variable] : listObtainingVariables(credential);
    const source = names.every(read) ? names.map(describe).join(' and ') : '';
    return { credential, kind, secret, source };
  };
  const alternatives = listAlternatives(api, endpoint).map((each) => each.map(toCandidate));
  const callersOwn = alternatives.filter((each) =>
    each.some(({ credential }) => credential.variable === replaced),
  );
  const offered = callersOwn.length > 0 ? callersOwn : alternatives;
  const keepSet = (all: Candidate[]): Candidate[] => all.filter(({ source }) => source);
  const best =
    offered.find((each) => keepSet(each).length === each.length) ??
    offered.reduce((most, each) => (keepSet(each).length > keepSet(most).length ? each : most));
  const missing = best.filter(({ source }) => !source);
  const unfilled = missing.find(({ credential }) => isKeyIn(credential, 'path'));
  if (unfilled) throw createUnsetError(unfilled.credential.variable, 'this path');
  return { alternatives, chosen: keepSet(best), missing, own: callersOwn[0] && own };
}

export const createUnsetError = (variable: string, user: string): CapsmithError =>
  new CapsmithError(
    'misconfigured',
    `${variable} is not set, and ${user} needs it. Set it in the environment or in .env.`,
  );

/** RFC 7617 needs the colon even where a key is the user name and there is no password. */
export function basic(userAndPassword: string): string {
  if (userAndPassword.endsWith(MASK)) return `Basic ${MASK}`;
  return `Basic ${toBase64(utf8Bytes(userAndPassword.includes(':') ? userAndPassword : `${userAndPassword}:`))}`;
}

/** A secret that was set with its scheme, as in `Bearer abc` or `token abc`, gets no second one. */
function addPrefix(secret: string, { type, prefix }: Credential, usual: string): string {
  if (type === 'basic')
    return /^basic [\w+/]+=*$/i.test(secret) ? secret : basic((prefix ?? '') + secret);
  const wanted = prefix ?? usual;
  const hasScheme =
    secret.toLowerCase().startsWith(wanted.toLowerCase()) || /^(?:bearer|basic) /i.test(secret);
  return wanted.includes(' ') && hasScheme ? secret : wanted + secret;
}

export function writeToken(credential: Credential, secret: string, source: string): Field[] {
  const place = 'in' in credential && credential.in && credential.name ? credential : undefined;
  const { in: location = 'header', name = 'Authorization' } = place ?? {};
  // A secret that was set as a whole header, with its name, is sent as it was written.
  const isWhole =
    location === 'header' && secret.toLowerCase().startsWith(`${name.toLowerCase()}: `);
  const value = isWhole
    ? secret.slice(name.length + 1).trim()
    : addPrefix(secret, credential, place ? '' : 'Bearer ');
  // A server compares a cookie with the text that it issued, so that one is not percent-encoded.
  const style = location === 'cookie' ? 'cookie' : undefined;
  return [{ in: location, name, style, value, source, pinned: true }];
}

export const writeCredential = ({ credential, kind, source }: Candidate, secret: string): Field[] =>
  (kind?.write ?? writeToken)(credential, secret, source);
