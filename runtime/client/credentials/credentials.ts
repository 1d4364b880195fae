// Which credentials a request carries, and how each is written.
import { toBase64, utf8Bytes } from '../../core/bytes.js';
import type { Environment } from '../../core/call.js';
import type { SuppliedCredential } from '../../core/credential-source.js';
import type { Api, Credential, Endpoint, Location } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { MASK } from '../../core/secrets/secrets.js';
import { obtainingVariablesOf } from '../../core/secrets/variables.js';
import type { Field } from '../request/field.js';

export interface Chosen {
  credential: Credential;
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
  advice: string;
}

/** No ready text can stand for these: their variable is a key that never leaves the machine. */
const isComputed = ({ type }: Credential): boolean => type === 'aws' || type === 'certificate';

const isIn = (credential: Credential, location: string): boolean =>
  credential.type === 'key' && credential.in === location;

/** The names of the API's keys that travel in `location`. */
export const keyNamesIn = ({ credentials }: Api, location: Location): string[] =>
  Object.values(credentials).flatMap(
    (each) => ('in' in each && each.in === location && each.name) || [],
  );

/** Reads the variables that hold credentials and fixed values. */
export interface Variables {
  read(name: string): string | undefined;
  /** What an error calls it. */
  sourceOf(name: string): string;
  /** The one that the caller's own credential stands in for. */
  replaced: string | undefined;
  own: SuppliedCredential | undefined;
}

export function mainVariableOf({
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
export function variablesFor(api: Api, env: Environment, own?: SuppliedCredential): Variables {
  const named = own?.name === undefined ? undefined : api.credentials[own.name];
  if (own?.name !== undefined && !named)
    throw new CapsmithError(
      'misconfigured',
      `Nothing was sent: ${own.label ?? 'a credential'} is for "${own.name}", which the manifest does not have under auth.`,
    );
  const replaced = own && (named?.variable ?? mainVariableOf(api));
  return {
    read: (name) => (name === replaced ? own?.secret : env[name]?.trim() || undefined),
    sourceOf: (name) => (name === replaced ? (own?.label ?? 'your credential') : name),
    replaced,
    own,
  };
}

/** The alternatives that this endpoint has a place for. */
function alternativesOf(api: Api, endpoint: Endpoint): Credential[][] {
  const fits = (credential: Credential): boolean => {
    if (credential.type === 'key' && credential.in === 'path')
      return endpoint.path.includes(`{${credential.name}}`);
    return (
      !isIn(credential, 'body') ||
      ['json', 'form', 'multipart'].includes(endpoint.body?.encoding ?? '')
    );
  };
  // A placeholder must be filled, whatever the security says.
  const isParameter = (name: string): boolean =>
    endpoint.parameters.some((each) => each.in === 'path' && each.name === name);
  const inPath = Object.values(api.credentials).filter(
    (each) => each.type === 'key' && each.in === 'path' && fits(each) && !isParameter(each.name),
  );
  const listed = (endpoint.security ?? api.security).map((names) =>
    names.flatMap((name) => api.credentials[name] ?? []).filter(fits),
  );
  const alternatives = listed.filter((credentials) => credentials.length > 0);
  return (alternatives.length > 0 ? alternatives : [[]]).map((credentials) => [
    ...new Set([...inPath, ...credentials]),
  ]);
}

function whatToSet(credential: Credential): string {
  const obtaining = obtainingVariablesOf(credential);
  if (isComputed(credential) || credential.type === 'session') return obtaining.join(' and ');
  if (obtaining.length > 0) return `${obtaining.join(' and ')} (or ${credential.variable})`;
  return credential.type === 'basic'
    ? `${credential.variable} (as user:password)`
    : credential.variable;
}

const describe = (credentials: Credential[]): string =>
  [...new Set(credentials.map(whatToSet))].join(' and ');

function adviceFor(alternatives: Credential[][], chosen: Chosen[], missing: Credential[]): string {
  const sent = [...new Set(chosen.map(({ source }) => source))].join(' and ');
  if (chosen.some(({ secret, credential }) => secret === undefined && credential.type === 'oauth2'))
    return `The next call gets a new token. If that fails too, check ${sent} and the scopes.`;
  if (sent)
    return missing.length > 0
      ? `The API wants ${describe(missing)} as well as ${sent}.`
      : `Check ${sent}.`;
  const wanted = [...new Set(alternatives.map(describe))].filter(Boolean).join(', or ');
  return wanted
    ? `No credential was sent. Set ${wanted}.`
    : 'No credential was sent, because none is declared for this operation.';
}

/**
 * The first alternative that is whole, or else the fullest. One that uses the caller's own
 * credential comes before any other.
 */
export function chooseCredentials(
  api: Api,
  endpoint: Endpoint,
  { read, sourceOf, replaced, own }: Variables,
): Choice {
  const available = (credential: Credential): Chosen[] => {
    const secret = read(credential.variable);
    if (isComputed(credential) && credential.variable === replaced)
      throw new CapsmithError(
        'misconfigured',
        `Nothing was sent: a caller's own credential cannot stand for one of the type ${credential.type}.`,
      );
    if (secret && !isComputed(credential))
      return [{ credential, secret, source: sourceOf(credential.variable) }];
    const obtaining = obtainingVariablesOf(credential);
    if (obtaining.length === 0 || !obtaining.every(read)) return [];
    return [{ credential, secret: undefined, source: obtaining.join(' and ') }];
  };

  const alternatives = alternativesOf(api, endpoint);
  const callersOwn = alternatives.filter((credentials) =>
    credentials.some(({ variable }) => variable === replaced),
  );
  const candidates = (callersOwn.length > 0 ? callersOwn : alternatives).map((credentials) => ({
    chosen: credentials.flatMap(available),
    missing: credentials.filter((credential) => available(credential).length === 0),
  }));
  const { chosen, missing } =
    candidates.find((each) => each.missing.length === 0) ??
    candidates.reduce((best, each) => (each.chosen.length > best.chosen.length ? each : best));
  const unfilled = missing.find((credential) => isIn(credential, 'path'));
  if (unfilled) {
    throw new CapsmithError(
      'misconfigured',
      `${unfilled.variable} is not set, and this path needs it. Set it in the environment or in .env.`,
    );
  }
  const carried = callersOwn.length > 0 ? own : undefined;
  const advice =
    (missing.length === 0 && carried?.advice) || adviceFor(alternatives, chosen, missing);
  return { chosen, own: carried, advice };
}

/** Whether the secret was set with its scheme, as in `token abc`. */
const hasScheme = (secret: string, prefix: string): boolean =>
  prefix.includes(' ') &&
  (secret.toLowerCase().startsWith(prefix.toLowerCase()) || /^(?:bearer|basic) /i.test(secret));

/** What a dry run shows of a credential. */
export function maskedFields(chosen: Chosen): Field[] {
  const { credential, source } = chosen;
  if (credential.type === 'certificate') return [];
  if (credential.type !== 'aws') return [credentialField(chosen, MASK)];
  const value = `AWS4-HMAC-SHA256 ${MASK}`;
  return [{ in: 'header', name: 'Authorization', value, source, pinned: true }];
}

export function credentialField({ credential, source }: Chosen, secret: string): Field {
  if (credential.type === 'session' && !credential.token)
    return { in: 'header', name: 'Cookie', value: secret, source, pinned: true };
  if ('in' in credential && credential.in && credential.name) {
    const { in: location, name, prefix = '' } = credential;
    // A server compares a cookie with the text that it issued, so that one is not percent-encoded.
    const style = location === 'cookie' ? 'cookie' : undefined;
    const value = hasScheme(secret, prefix) ? secret : prefix + secret;
    return { in: location, name, style, value, source, pinned: true };
  }
  const value =
    credential.type === 'basic'
      ? basic((credential.prefix ?? '') + secret)
      : (credential.prefix ?? 'Bearer ') + secret;
  return { in: 'header', name: 'Authorization', value, source, pinned: true };
}

/** RFC 7617 needs the colon even where a key is the user name and there is no password. */
export function basic(userAndPassword: string): string {
  if (userAndPassword.endsWith(MASK)) return `Basic ${MASK}`;
  return `Basic ${toBase64(utf8Bytes(userAndPassword.includes(':') ? userAndPassword : `${userAndPassword}:`))}`;
}
