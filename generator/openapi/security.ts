// Security Requirement Objects: which credentials each operation sends, and the variable that each
// one reads.

import { distinctBy, groupBy, tally } from '../../runtime/core/collections.js';
import type { Credential, Security } from '../../runtime/core/declarations.js';
import { findCredentialParameters, isOtherValue } from './credential-parameter.js';
import type { OperationShape, WireInput } from './document.js';
import type { DocumentNode } from './document-node.js';
import type { FoundOperation } from './paths.js';
import { BEARER, nameSlot, readScheme, type Scheme } from './security-scheme.js';

const AUTHORIZATION = nameSlot(BEARER);
const HABIT_SHARE = 0.2;
const UNDECLARED = 'A security scheme is used but not declared, so it is taken as a bearer token.';

/** A single one may stand bare. */
function listRequirements(holder: DocumentNode): DocumentNode[] | undefined {
  const list = holder.get('security');
  return Array.isArray(list.value) ? list.children() : list.exists ? [list] : undefined;
}

const isBearer = (scheme: Scheme): boolean =>
  scheme.type === 'oauth2' || (scheme.type === 'bearer' && !scheme.prefix);

/** A header keeps a secret out of addresses and logs. */
const rankScheme = (scheme: Scheme): number =>
  scheme.type === 'key' ? ['header', 'query', 'cookie', 'path', 'body'].indexOf(scheme.in) : 0;

/** `apiKey` becomes `API_KEY`. */
const constantCase = (name: string): string =>
  name
    .replace(/([a-z0-9])([A-Z][a-z])/g, '$1_$2')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .replace(/^_|_$/g, '')
    .toUpperCase();

export class SecurityReader {
  readonly credentials: Record<string, Credential>;
  /** What an operation sends unless its shape says otherwise. */
  readonly shared: Security;
  /** False where the main credential is only a guess. */
  readonly isDeclared: boolean;
  readonly #schemes = new Map<string, Scheme>();
  readonly #unsupported = new Set<string>();
  /** The schemes that were found among the parameters. */
  readonly #inferred = new Set<string>();
  /** The schemes of type `http`. */
  readonly #plain = new Set<string>();
  readonly #scopes = new Map<string, Set<string>>();
  readonly #required = new Map<FoundOperation, Security>();
  readonly #main: string;
  /** The schemes' names, by their place in a request. */
  readonly #bySlot: Map<string, string[]>;

  constructor(top: DocumentNode, operations: FoundOperation[], variablePrefix: string) {
    for (const written of [
      ...top.get('securityDefinitions').children(),
      ...top.get('components').get('securitySchemes').children(),
    ]) {
      const scheme = readScheme(written.resolved(), written.key);
      if (written.resolved().text('type') === 'http') this.#plain.add(written.key);
      if (scheme) this.#schemes.set(written.key, scheme);
      else {
        this.#unsupported.add(written.key);
        written.note('A security scheme is not supported, so nothing is sent for it.', written.key);
      }
    }
    const general = this.#readRequirements(top);
    const own = operations.map(({ node }) => this.#readRequirements(node));
    const named = own.flatMap((security) => (security ?? general ?? []).flat());
    const declared = named.length > 0 ? named : [...this.#schemes.keys()];
    this.#inferSchemes(operations);
    this.isDeclared = this.#schemes.size > 0;
    this.#main =
      this.#chooseMain(declared.length > 0 ? declared : [...this.#inferred]) ??
      this.#add('bearer', BEARER);

    // Silence means "public" only where a document is in the habit of naming its schemes, and the
    // operation cannot be refused for its credential.
    const isHabit = own.filter((each) => each?.length).length > operations.length * HABIT_SHARE;
    const fallback = this.#inferred.has(this.#main) ? [] : [[this.#main]];
    for (const [index, operation] of operations.entries()) {
      const isPublic = isHabit && !operation.node.get('responses').has('401');
      const unstated = general?.length ? general : isPublic ? [] : fallback;
      this.#required.set(operation, this.#orPassword(own[index], general) ?? unstated);
    }
    this.#bySlot = groupBy(this.#schemes.keys(), (name) => nameSlot(this.#schemes.get(name) ?? {}));
    this.credentials = this.#declare(variablePrefix);
    this.shared = general?.length ? this.#ordered(general) : [[this.#main]];
  }

  /** Takes the credentials out of `inputs`, and says what the operation sends. */
  secure(
    operation: FoundOperation,
    inputs: WireInput[],
  ): Pick<OperationShape, 'inputs' | 'security'> {
    let security = this.#required.get(operation) ?? [];
    const getVariable = (name: string): string | undefined => this.credentials[name]?.variable;
    const kept = inputs.filter((input) => {
      const filling = this.#bySlot.get(nameSlot(input));
      if (!filling) return true;
      const sent = security.flat();
      if (filling.some((name) => sent.includes(name))) return false;
      if (input.in !== 'header' && isOtherValue(input.schema.description)) return true;
      const name = filling.includes(this.#main) ? this.#main : (filling[0] as string);
      // An address ends up in logs, so a secret that is sent anyway stays out of it where it may.
      const isSent = sent.map(getVariable).includes(getVariable(name));
      if (input.in !== 'query' || input.required || !isSent)
        security = security.length > 0 ? security.map((names) => [...names, name]) : [[name]];
      return false;
    });
    const ordered = this.#ordered(security);
    return {
      inputs: kept,
      ...(JSON.stringify(ordered) !== JSON.stringify(this.shared) && { security: ordered }),
    };
  }

  /** The scopes of the first requirement that names the scheme. Any other is an alternative. */
  scopesOf({ node, top }: FoundOperation, scheme: string): string[] {
    const requirements = listRequirements(node) ?? listRequirements(top) ?? [];
    return requirements.find((each) => each.keys().includes(scheme))?.words(scheme) ?? [];
  }

  /**
   * Some documents name OAuth2 on an operation only to list its scopes, and take their general
   * password or personal token everywhere. That is then sent if it is set and no OAuth token is.
   */
  #orPassword(own: Security | undefined, general: Security = []): Security | undefined {
    const getType = (name: string): string | undefined => this.#schemes.get(name)?.type;
    if (!own?.length || own.flat().some((name) => getType(name) !== 'oauth2')) return own;
    const isPassword = (name: string): boolean => getType(name) === 'basic' && name !== this.#main;
    return [...own, ...general.filter((names) => names.every(isPassword))];
  }

  #add(wanted: string, scheme: Scheme): string {
    let name = wanted;
    while (this.#schemes.has(name)) name += '_';
    this.#schemes.set(name, scheme);
    return name;
  }

  #readRequirements(holder: DocumentNode): Security | undefined {
    const alternatives = listRequirements(holder)?.map((requirement) => {
      const names =
        typeof requirement.value === 'string' ? [requirement.value] : requirement.keys();
      for (const name of names) {
        const scopes = this.#scopes.get(name) ?? new Set();
        this.#scopes.set(name, scopes);
        for (const scope of requirement.words(name)) scopes.add(scope);
        if (this.#schemes.has(name) || this.#unsupported.has(name)) continue;
        requirement.note(UNDECLARED, name);
        this.#schemes.set(name, BEARER);
      }
      return names.filter((name) => this.#schemes.has(name));
    });
    // An empty alternative only says that a call may go without, as any call does when no variable
    // is set.
    return alternatives?.filter((names) => names.length > 0);
  }

  #inferSchemes(operations: FoundOperation[]): void {
    const slots = new Set([...this.#schemes.values()].map(nameSlot));
    for (const scheme of findCredentialParameters(operations, slots.size > 0)) {
      if (!slots.has(nameSlot(scheme)))
        this.#inferred.add(this.#add(`${scheme.in}_${scheme.name}`, scheme));
    }
    // With no scheme at all, the main credential is a bearer token already.
    if (this.#schemes.size === 0 || slots.has(AUTHORIZATION)) return;
    const slotsOfParameters = operations.flatMap(({ parameters }) => parameters().map(nameSlot));
    if (slotsOfParameters.includes(AUTHORIZATION)) this.#add('authorization', BEARER);
  }

  /** `uses` names a scheme once for each operation that takes it. */
  #chooseMain(uses: string[]): string | undefined {
    const candidates = [...tally(uses)].map(([name, count]) => {
      const scheme = this.#schemes.get(name) ?? BEARER;
      return { name, count, rank: rankScheme(scheme), isPassword: Number(scheme.type === 'basic') };
    });
    // People more often hold a token than a password.
    return candidates.sort(
      (one, other) =>
        one.rank - other.rank || other.count - one.count || one.isPassword - other.isPassword,
    )[0]?.name;
  }

  /** Those that hold the main credential come first. */
  #ordered(security: Security): Security {
    const distinct = distinctBy(security, (names) => names.join('\n'));
    return distinct.sort(
      (one, other) => Number(other.includes(this.#main)) - Number(one.includes(this.#main)),
    );
  }

  /** Whether the scheme is the main credential by another name or in another place. */
  #sharesMain(name: string, scheme: Scheme): boolean {
    const main = this.#schemes.get(this.#main) ?? BEARER;
    if (name === this.#main) return true;
    // OAuth2 is one way to come by a bearer token, but two plain bearer schemes are two tokens.
    if (!this.#inferred.has(name))
      return (
        isBearer(main) &&
        isBearer(scheme) &&
        !(this.#plain.has(name) && this.#plain.has(this.#main))
      );
    const letters = (key: Scheme): string =>
      key.type === 'key' ? key.name.toLowerCase().replace(/^x-|[-_]/g, '') : '';
    return isBearer(main)
      ? /^(?:access)?token$/.test(letters(scheme))
      : letters(main) === letters(scheme);
  }

  #declare(prefix: string): Record<string, Credential> {
    const suffixes = new Set<string>();
    const declare = ([name, scheme]: [string, Scheme], index: number): [string, Credential] => {
      // Every variable starts with a word of ours, so a document cannot name one that holds some
      // other secret.
      const own = `_${constantCase(name)}`;
      const suffix = this.#sharesMain(name, scheme)
        ? ''
        : own === '_' || suffixes.has(own)
          ? `${own}_${index + 1}`
          : own;
      suffixes.add(suffix);
      const variable = `${prefix}TOKEN${suffix}`;
      if (scheme.type !== 'oauth2') return [name, { ...scheme, variable }];
      const scopes = [...new Set([...(this.#scopes.get(name) ?? []), ...(scheme.scopes ?? [])])];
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
    const schemes = [...this.#schemes].sort(
      ([one], [other]) => Number(other === this.#main) - Number(one === this.#main),
    );
    return Object.fromEntries(schemes.map(declare));
  }
}
