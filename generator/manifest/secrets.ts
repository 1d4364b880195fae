// Manifests name secrets by variable and never hold them. No message here repeats what it found.
import type { Problem } from '../problems.js';
import {
  type ApiManifest,
  type AppManifest,
  type AuthEntry,
  type CapabilityManifest,
  type FixedEntry,
  type Locate,
  within,
} from './format.js';

const SECRET_NAME =
  /(?:authorization|^cookie|secret|passw(?:or)?d|(?:api|access|app|auth|private|secret|subscription|licen[cs]e)key|(?<!page|next|sync|continuation)token)$/;
const SECRET_VALUE =
  /^(?:Bearer|Basic) +[\w+/=.~-]{8,}$|^eyJ[\w-]+\.[\w-]+\.|-----BEGIN [A-Z ]*PRIVATE KEY/;
/**
 * Longer than any scheme's word, such as `DeepL-Auth-Key`, and with the digits that a word lacks.
 */
const SECRET_IN_PREFIX = /(?=[\w+/-]*\d)[\w+/-]{20,}/;
const NEVER = 'A manifest never holds a secret';

export const isSecretName = (name: string): boolean =>
  SECRET_NAME.test(name.toLowerCase().replace(/[^a-z]/g, ''));

function inAddress(
  address: string | undefined,
  locate: Locate,
  advice = 'declare the credential under "auth"',
): Problem[] {
  const query = new URLSearchParams(/\?([^#]*)/.exec(address ?? '')?.[1]);
  const parameter = [...query].find(
    ([name, value]) => isSecretName(name) && value !== '' && !/^\{\w+\}$/.test(value),
  )?.[0];
  const found = /^\w+:\/\/[^/?#]*@/.test(address ?? '')
    ? 'a user name or password'
    : parameter && `a value for "${parameter}"`;
  return found
    ? [
        {
          place: locate(),
          message: `This address holds ${found}. ${NEVER}: ${advice}.`,
        },
      ]
    : [];
}

function inFixedValues(entries: Record<string, FixedEntry> | undefined, locate: Locate): Problem[] {
  const faultIn = (name: string, entry: FixedEntry): string | undefined => {
    if (typeof entry === 'object' && 'variable' in entry)
      return entry.secret === false && isSecretName(name)
        ? `"${name}" is a credential, so it must be masked. Remove "secret: false".`
        : undefined;
    const value = typeof entry === 'object' ? entry.value : entry;
    if (typeof value === 'boolean' || value === '') return undefined;
    if (typeof entry === 'string' && /\$\{\w+\}|^\$[A-Z_]{2,}$/.test(entry))
      return `"${name}" would be sent exactly as it is written. To read a variable, write {variable: NAME}.`;
    return isSecretName(name) || SECRET_VALUE.test(`${value}`)
      ? `"${name}" holds a credential. ${NEVER}: write {variable: NAME}.`
      : undefined;
  };
  return Object.entries(entries ?? {}).flatMap(([name, entry]) => {
    const message = faultIn(name, entry);
    return message ? [{ place: locate(name), message }] : [];
  });
}

/** A login's fields, at any depth. Its password often has a name that is too short to tell by. */
function inLogin(fields: object, locate: Locate): Problem[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (value === null) return [];
    if (typeof value === 'object' && !('variable' in value || 'value' in value))
      return inLogin(value, within(locate, name));
    if (typeof value !== 'object' && /^(?:pass|pwd?|clave|senha)$/i.test(name))
      return [
        {
          place: locate(name),
          message: `"${name}" holds a credential. ${NEVER}: write {variable: NAME}.`,
        },
      ];
    return inFixedValues({ [name]: value }, locate);
  });
}

function inAuth(entry: AuthEntry, locate: Locate): Problem[] {
  const addresses = [
    'tokenUrl',
    'discoveryUrl',
    'authorizationUrl',
    'deviceAuthorizationUrl',
    'revocationUrl',
    'endpoint',
  ] as const;
  return [
    ...addresses.flatMap((key) => inAddress(entry[key], within(locate, key))),
    ...inFixedValues(entry.params, within(locate, 'params')),
    ...(['form', 'json'] as const).flatMap((key) => inLogin(entry[key] ?? {}, within(locate, key))),
  ];
}

export function findSecretsInApi(api: ApiManifest, locate: Locate): Problem[] {
  return [
    ...inAddress(api.baseUrl, within(locate, 'baseUrl')),
    ...inAddress(api.openapi, within(locate, 'openapi')),
    ...inAddress(
      api.source,
      within(locate, 'source'),
      'name a variable for it in "sourceVariable"',
    ),
    ...Object.entries(api.servers ?? {}).flatMap(([server, address]) =>
      inAddress(address, within(locate, 'servers', server)),
    ),
    ...inFixedValues(api.headers, within(locate, 'headers')),
    ...inFixedValues(api.fixed, within(locate, 'fixed')),
    ...(api.rules ?? []).flatMap(({ fixed }, index) =>
      inFixedValues(fixed, within(locate, 'rules', index, 'fixed')),
    ),
    ...Object.entries(api.operations ?? {}).flatMap(([key, { fixed }]) =>
      inFixedValues(fixed, within(locate, 'operations', key, 'fixed')),
    ),
    ...Object.entries(api.auth ?? {}).flatMap(([name, { prefix = '', ...entry }]) => [
      ...inAuth(entry, within(locate, 'auth', name)),
      ...(SECRET_IN_PREFIX.test(prefix)
        ? [
            {
              place: locate('auth', name, 'prefix'),
              message: `"prefix" holds a credential. ${NEVER}: keep only the text that goes before it.`,
            },
          ]
        : []),
    ]),
  ];
}

export const findSecretsInGate = ({ gate }: AppManifest, locate: Locate): Problem[] =>
  inAddress(gate?.defaultUrl, within(locate, 'gate', 'defaultUrl'));

export function findSecretsInCapability(
  { endpoint, fixed, input = {} }: CapabilityManifest,
  locate: Locate,
): Problem[] {
  const defaults = Object.entries(input).filter(
    ([name, entry]) =>
      typeof entry === 'object' &&
      isSecretName(`${entry.wire ?? name}`) &&
      typeof entry.default === 'string' &&
      entry.default,
  );
  return [
    ...inAddress(endpoint, within(locate, 'endpoint')),
    ...inFixedValues(fixed, within(locate, 'fixed')),
    ...defaults.map(([name]) => ({
      place: locate('input', name, 'default'),
      message: `The default of "${name}" is a credential. ${NEVER}: remove it, and bind the parameter under "fixed" with {variable: NAME}.`,
    })),
  ];
}
