// What a request carries beside a call's arguments: its address, fixed values and credentials.
import type { Context } from '../../core/context.js';
import type { SuppliedCredential } from '../../core/credential-source.js';
import type { Api, Endpoint, Parameter } from '../../core/declarations.js';
import { MASK } from '../../core/secrets/secrets.js';
import {
  type Choice,
  chooseCredentials,
  createUnsetError,
  listKeyNames,
  openVariables,
  type Variables,
  writeCredential,
} from '../credentials/credentials.js';
import { CREDENTIAL_KINDS, TRANSCODERS, type Transcoder } from '../hooks.js';
import { type Address, createUntrustedError } from './address.js';
import type { Field } from './field.js';
import { parseTemplate, type Template } from './target.js';

export interface Plan extends Choice {
  api: Api;
  endpoint: Endpoint;
  address: Address;
  /** The fixed values, and the credentials that need not be obtained. */
  pinned: Field[];
  /** The same for all credentials, with masks for secrets. */
  masked: Field[];
  /** The names of the API's credentials that travel in the query. */
  queryKeys: string[];
  /** Some of its credentials are obtained or computed for each request. */
  isLive: boolean;
  template: Template;
  transcoder: Transcoder | undefined;
}

function readFixed(
  { fixed, ...parameter }: Parameter,
  api: Api,
  { read, describe }: Variables,
): (Field & { secret?: boolean })[] {
  if (!fixed) return [];
  const pinned = { ...parameter, pinned: true };
  if ('value' in fixed)
    return [{ ...pinned, value: fixed.value, source: `The fixed value of ${parameter.name}` }];
  const value = read(fixed.variable);
  if (value)
    return [{ ...pinned, value, source: describe(fixed.variable), secret: fixed.secret !== false }];
  // A call goes out without a credential, but not without its tenant.
  const isCredential = Object.values(api.credentials).some(
    (each) => each.variable === fixed.variable,
  );
  if (isCredential && parameter.in !== 'path') return [];
  throw createUnsetError(fixed.variable, parameter.name);
}

/** `own` is a caller's own credential. */
export async function createPlan(
  context: Context,
  { api, endpoint, address }: Pick<Plan, 'api' | 'endpoint' | 'address'>,
  own?: SuppliedCredential,
): Promise<Plan> {
  const variables = openVariables(api, context.env, own);
  const headers = Object.entries(api.headers ?? {}).map(
    ([name, fixed]): Parameter => ({ in: 'header', name, fixed }),
  );
  const fixed = [...headers, ...endpoint.parameters].flatMap((each) =>
    readFixed(each, api, variables),
  );
  const choice = chooseCredentials(api, endpoint, variables, context.provided(CREDENTIAL_KINDS));
  const { chosen } = choice;
  const secrets = [...chosen, ...fixed.filter(({ secret }) => secret)].map(({ source }) => source);
  if (secrets.length > 0 && !address.trusted)
    throw createUntrustedError(api, address, secrets, endpoint.server);
  return {
    ...choice,
    api,
    endpoint,
    address,
    pinned: [
      ...fixed,
      ...chosen.flatMap((each) => (each.secret ? writeCredential(each, each.secret) : [])),
    ],
    masked: [
      ...fixed.map((field) => (field.secret ? { ...field, value: MASK } : field)),
      ...chosen.flatMap((each) => writeCredential(each, MASK)),
    ],
    queryKeys: listKeyNames(api, 'query'),
    isLive: chosen.some(({ secret }) => secret === undefined),
    template: parseTemplate(endpoint.path, address.query),
    transcoder: await context.provided(TRANSCODERS)[0]?.(api, endpoint),
  };
}
