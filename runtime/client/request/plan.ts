// What is the same for every call of an endpoint, worked out once.
import type { Environment } from '../../core/call.js';
import type { SuppliedCredential } from '../../core/credential-source.js';
import type { Api, Endpoint, Parameter } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import {
  type Choice,
  chooseCredentials,
  keyNamesIn,
  type Variables,
  variablesFor,
} from '../credentials/credentials.js';
import { type Address, addressOf, untrustedAddress } from './address.js';
import type { Charsets } from './charset.js';
import type { Field } from './field.js';
import type { Shape } from './restricted.js';
import { parseTemplate, type Template } from './target.js';

interface FixedField extends Field {
  secret: boolean;
}

export interface Plan {
  endpoint: Endpoint;
  address: Address;
  template: Template;
  accept: string;
  fixed: FixedField[];
  credentials: Choice;
  /** The names of the API's credentials that travel in the query. */
  queryKeys: string[];
  /** The paths that its values must not make. */
  barred: Shape[];
  /** Absent where all is UTF-8. */
  charsets?: Charsets | undefined;
}

export const DEFAULT_ACCEPT = 'application/json, */*;q=0.8';

function fixedField(
  { fixed, ...parameter }: Parameter,
  api: Api,
  { read, sourceOf }: Variables,
): FixedField[] {
  if (!fixed) return [];
  const pinned = { ...parameter, pinned: true };
  if (!('variable' in fixed))
    return [
      {
        ...pinned,
        value: fixed.value,
        source: `The fixed value of ${parameter.name}`,
        secret: false,
      },
    ];
  const value = read(fixed.variable);
  if (value)
    return [{ ...pinned, value, source: sourceOf(fixed.variable), secret: fixed.secret !== false }];
  // A call goes out without a credential, but not without its tenant.
  if (
    parameter.in !== 'path' &&
    Object.values(api.credentials).some(({ variable }) => variable === fixed.variable)
  )
    return [];
  throw new CapsmithError(
    'misconfigured',
    `${fixed.variable} is not set, and ${parameter.name} needs it. Set it in the environment or in .env.`,
  );
}

/** `own` is a caller's own credential, and a plan made with one is for that credential alone. */
export function planOf(
  api: Api,
  endpoint: Endpoint,
  env: Environment,
  own?: SuppliedCredential,
  barred: Shape[] = [],
): Plan {
  const address = addressOf(api, env, endpoint.server);
  const variables = variablesFor(api, env, own);
  const headers = Object.entries(api.headers ?? {}).map(
    ([name, fixed]): Parameter => ({ in: 'header', name, fixed }),
  );
  const fixed = [...headers, ...endpoint.parameters].flatMap((parameter) =>
    fixedField(parameter, api, variables),
  );
  const credentials = chooseCredentials(api, endpoint, variables);
  const secretSources = [...credentials.chosen, ...fixed.filter(({ secret }) => secret)].map(
    ({ source }) => source,
  );
  if (secretSources.length > 0 && !address.trusted)
    throw untrustedAddress(api, address, secretSources, endpoint.server);
  return {
    endpoint,
    address,
    template: parseTemplate(endpoint.path, address.query),
    accept: endpoint.accept ?? DEFAULT_ACCEPT,
    fixed,
    credentials,
    barred,
    queryKeys: keyNamesIn(api, 'query'),
  };
}
