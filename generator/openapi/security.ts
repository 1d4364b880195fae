// Security Requirement Objects: which credentials each operation sends, and the variable that each
// one reads.
import { distinctBy, groupBy, tally } from '../../runtime/core/collections.js';
import type { Credential, Security } from '../../runtime/core/declarations.js';
import { findCredentialParameters, isOtherValue } from './credential-parameter.js';
import type { ApiDocument, OperationShape, WireInput } from './document.js';
import type { DocumentNode } from './document-node.js';
import type { FoundOperation } from './paths.js';
import { BEARER, nameSlot, readScheme, type Scheme } from './security-scheme.js';

const HABIT_SHARE = 0.2;
const UNDECLARED = 'A security scheme is used but not declared, so it is taken as a bearer token.';
/** Best first: a header keeps a secret out of addresses and logs. */
const LOCATIONS = ['header', 'query', 'cookie', 'path', 'body'];

/** `isHttp` is true for the type `http`, and `isInferred` for a scheme found among parameters. */
type FoundScheme = Scheme & { isHttp?: boolean; isInferred?: boolean };
type Schemes = Map<string, FoundScheme>;

export interface DocumentSecurity
  extends Pick<ApiDocument, 'credentials' | 'security' | 'declaresSecurity'> {
  /** Takes the credentials out of `inputs`, and says what the operation sends. */
  secure(node: DocumentNode, inputs: WireInput[]): Pick<OperationShape, 'inputs' | 'security'>;
}

/** A single one may stand bare. */
function listRequirements(holder: DocumentNode): DocumentNode[] | undefined {
  const list = holder.get('security');
  return Array.isArray(list.value) ? list.children() : list.exists ? [list] : undefined;
}

const listNames = (requirement: DocumentNode): string[] =>
  typeof requirement.value === 'string' ? [requirement.value] : requirement.keys();

/** The scopes of the first requirement that names the scheme. Any other is an alternative. */
export function listScopes(operation: DocumentNode, scheme: string): string[] {
  const requirements = listRequirements(operation) ?? listRequirements(operation.top) ?? [];
  return requirements.find((each) => each.keys().includes(scheme))?.words(scheme) ?? [];
}

function readSchemes(top: DocumentNode, requirements: DocumentNode[]): Schemes {
  const schemes: Schemes = new Map();
  const holders = [top.get('securityDefinitions'), top.get('components').get('securitySchemes')];
  for (const written of holders.flatMap((holder) => holder.children())) {
    const scheme = readScheme(written.resolved(), written.key);
    const isHttp = written.resolved().text('type') === 'http';
    if (scheme) schemes.set(written.key, { ...scheme, isHttp });
    else
      written.note('A security scheme is not supported, so nothing is sent for it.', written.key);
  }
  for (const requirement of requirements)
    for (const name of listNames(requirement)) {
      if (schemes.has(name) || holders.some((holder) => holder.keys().includes(name))) continue;
      requirement.note(UNDECLARED, name);
      schemes.set(name, BEARER);
    }
  return schemes;
}

/** Gives the name that the scheme got, which is one that was free. */
function addScheme(schemes: Schemes, name: string, scheme: FoundScheme): string {
  if (schemes.has(name)) return addScheme(schemes, `${name}_`, scheme);
  schemes.set(name, scheme);
  return name;
}

/** Adds the credentials that stand as parameters, and gives the names of the keys among them. */
function inferSchemes(schemes: Schemes, operations: FoundOperation[]): string[] {
  const slots = [...schemes.values()].map(nameSlot);
  const names = findCredentialParameters(operations, slots.length > 0)
    .filter((key) => !slots.includes(nameSlot(key)))
    .map((key) => addScheme(schemes, `${key.in}_${key.name}`, { ...key, isInferred: true }));
  const takesBearer = ({ parameters }: FoundOperation): boolean =>
    parameters().map(nameSlot).includes(nameSlot(BEARER));
  // With no scheme at all, the main credential is a bearer token already.
  if (schemes.size > 0 && !slots.includes(nameSlot(BEARER)) && operations.some(takesBearer))
    addScheme(schemes, 'authorization', BEARER);
  return names;
}

/** `uses` names a scheme once for each operation that takes it. */
function chooseMain(schemes: Schemes, uses: string[]): string | undefined {
  const candidates = [...tally(uses)].map(([name, count]) => {
    const scheme = schemes.get(name) ?? BEARER;
    const rank = scheme.type === 'key' ? LOCATIONS.indexOf(scheme.in) : 0;
    return { name, count, rank, isPassword: Number(scheme.type === 'basic') };
  });
  // People more often hold a token than a password.
  return candidates.sort(
    (one, other) =>
      one.rank - other.rank || other.count - one.count || one.isPassword - other.isPassword,
  )[0]?.name;
}

/** Whether `scheme` is the main credential by another name or in another place. */
function isSameSecret(scheme: FoundScheme, main: FoundScheme): boolean {
  const isBearer = (each: Scheme): boolean =>
    each.type === 'oauth2' || (each.type === 'bearer' && !each.prefix);
  // OAuth2 is one way to come by a bearer token, but two plain bearer schemes are two tokens.
  if (!scheme.isInferred)
    return isBearer(main) && isBearer(scheme) && !(scheme.isHttp && main.isHttp);
  const [own, other] = [scheme, main].map((each) =>
    each.type === 'key' ? each.name.toLowerCase().replace(/^x-|[-_]/g, '') : '',
  );
  return isBearer(main) ? own === 'token' || own === 'accesstoken' : own === other;
}

/** `apiKey` becomes `API_KEY`. */
const toConstantCase = (name: string): string =>
  name
    .replace(/([a-z0-9])([A-Z][a-z])/g, '$1_$2')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .replace(/^_|_$/g, '')
    .toUpperCase();

/** Every variable starts with a word of ours, so a document cannot name one with another secret. */
function declareCredentials(
  schemes: Schemes,
  main: string,
  requirements: DocumentNode[],
  prefix: string,
): Record<string, Credential> {
  const suffixes = new Set(['_']);
  const declare = (name: string, index: number): [string, Credential] => {
    const found: FoundScheme = schemes.get(name) ?? BEARER;
    const { isHttp, isInferred, ...scheme } = found;
    let suffix = `_${toConstantCase(name)}`;
    if (name === main || isSameSecret(found, schemes.get(main) ?? BEARER)) suffix = '';
    else if (suffixes.has(suffix)) suffix += `_${index + 1}`;
    suffixes.add(suffix);
    const variable = `${prefix}TOKEN${suffix}`;
    if (scheme.type !== 'oauth2') return [name, { ...scheme, variable }];
    const asked = requirements.flatMap((requirement) => requirement.words(name));
    const scopes = [...new Set([...asked, ...(scheme.scopes ?? [])])];
    const client = {
      clientIdVariable: `${prefix}CLIENT_ID${suffix}`,
      clientSecretVariable: `${prefix}CLIENT_SECRET${suffix}`,
      ...(scheme.grant === 'password' && {
        usernameVariable: `${prefix || 'API_'}USERNAME${suffix}`,
        passwordVariable: `${prefix || 'API_'}PASSWORD${suffix}`,
      }),
    };
    return [name, { ...scheme, variable, ...(scopes.length > 0 && { scopes }), ...client }];
  };
  return Object.fromEntries([...new Set([main, ...schemes.keys()])].map(declare));
}

export function readSecurity(
  top: DocumentNode,
  operations: FoundOperation[],
  variablePrefix: string,
): DocumentSecurity {
  const nodes = operations.map(({ node }) => node);
  const requirements = [top, ...nodes].flatMap((node) => listRequirements(node) ?? []);
  const schemes = readSchemes(top, requirements);
  const declared = [...schemes.keys()];
  // An empty alternative only says that a call may go without, as any does when no variable is set.
  const readStated = (holder: DocumentNode): Security | undefined =>
    listRequirements(holder)
      ?.map((requirement) => listNames(requirement).filter((name) => declared.includes(name)))
      .filter((names) => names.length > 0);
  const general = readStated(top) ?? [];
  const named = nodes.flatMap((node) => (readStated(node) ?? general).flat());
  const inferred = inferSchemes(schemes, operations);
  const declaresSecurity = schemes.size > 0;
  const uses = [named, declared].find((names) => names.length > 0) ?? inferred;
  const main = chooseMain(schemes, uses) ?? addScheme(schemes, 'bearer', BEARER);
  const credentials = declareCredentials(schemes, main, requirements, variablePrefix);
  const bySlot = groupBy(schemes.keys(), (name) => nameSlot(schemes.get(name) ?? {}));
  const stating = nodes.filter((node) => readStated(node)?.length).length;

  function listRequired(node: DocumentNode): Security {
    const own = readStated(node);
    // Some documents name OAuth2 on an operation only to list its scopes, and take their general
    // password or personal token everywhere. That is then sent if it is set and no OAuth token is.
    const isOAuth = own?.length && own.flat().every((name) => schemes.get(name)?.type === 'oauth2');
    const isPassword = (name: string): boolean =>
      schemes.get(name)?.type === 'basic' && name !== main;
    if (own) return isOAuth ? [...own, ...general.filter((names) => names.every(isPassword))] : own;
    if (general.length > 0) return general;
    // Silence means "public" only where a document is in the habit of naming its schemes, and the
    // operation cannot be refused for its credential.
    const isPublic = stating > nodes.length * HABIT_SHARE && !node.get('responses').has('401');
    return isPublic || inferred.includes(main) ? [] : [[main]];
  }

  const putMainFirst = (security: Security): Security =>
    distinctBy(security, (names) => names.join('\n')).sort(
      (one, other) => Number(other.includes(main)) - Number(one.includes(main)),
    );
  const shared = general.length > 0 ? putMainFirst(general) : [[main]];

  const secure: DocumentSecurity['secure'] = (node, all) => {
    let security = listRequired(node);
    const inputs = all.filter((input) => {
      const filling = bySlot.get(nameSlot(input));
      if (!filling) return true;
      const sent = security.flat();
      if (filling.some((name) => sent.includes(name))) return false;
      if (input.in !== 'header' && isOtherValue(input.schema.description)) return true;
      const name = filling.includes(main) ? main : (filling[0] as string);
      // An address ends up in logs, so a secret that is sent anyway stays out of it where it may.
      const isSent = sent.some(
        (each) => credentials[each]?.variable === credentials[name]?.variable,
      );
      if (input.in !== 'query' || input.required || !isSent)
        security = security.length > 0 ? security.map((names) => [...names, name]) : [[name]];
      return false;
    });
    security = putMainFirst(security);
    return JSON.stringify(security) === JSON.stringify(shared) ? { inputs } : { inputs, security };
  };
  return { credentials, security: shared, declaresSecurity, secure };
}
