// Which fields each capability withholds: those that the manifest names, and credentials.

import { splitPath } from '../../plugins/withholding/fields.js';
import { groupBy } from '../../runtime/core/collections.js';
import type { Capability, JsonSchema } from '../../runtime/core/declarations.js';
import type { WithholdingSettings } from '../manifest/format.js';
import { perObject } from '../memo.js';
import { pathPattern } from '../naming/route.js';
import { findCredentialFields } from './credential-fields.js';
import type { AppModel, CapabilityModel } from './model.js';

type Withheld = Pick<Capability, 'withhold' | 'credentialFields'>;

const listOrNothing = (names: string[]): string[] | undefined =>
  names.length > 0 ? [...new Set(names)].sort() : undefined;

const getAddress = ({ http }: CapabilityModel): string =>
  `${http?.api} ${pathPattern(http?.path ?? '')}`;

/**
 * Adds each API's settings to its capabilities. A handler may pass on any API's reply, and a write
 * answers with the object that the read at its address gives, so they withhold the same.
 */
export function withApiWithholding(
  capabilities: CapabilityModel[],
  apis: Map<string, WithholdingSettings>,
): CapabilityModel[] {
  const reads = groupBy(
    capabilities.filter(({ http }) => http?.method === 'GET'),
    getAddress,
  );
  return capabilities.map((capability) => {
    const { http } = capability;
    const sources = [capability, ...(http ? [apis.get(http.api) ?? {}] : apis.values())];
    const withholders = [...sources, ...(reads.get(getAddress(capability)) ?? [])];
    const withhold = listOrNothing(withholders.flatMap((source) => source.withhold ?? []));
    const reveal = listOrNothing(sources.flatMap((source) => source.reveal ?? []));
    return withhold || reveal ? { ...capability, withhold, reveal } : capability;
  });
}

/** A write's body as one schema. What it accepts, the API may send back. */
function getBodySchema(capability: CapabilityModel): JsonSchema {
  const { input, endpoint } = capability.signature;
  const parts = (endpoint?.parameters ?? []).flatMap(({ argument, name, in: location }) => {
    const schema = location === 'body' && argument && input.properties?.[argument];
    return schema ? [[name, schema] as const] : [];
  });
  return {
    properties: Object.fromEntries(parts.filter(([name]) => name !== '')),
    allOf: parts.filter(([name]) => name === '').map(([, schema]) => schema),
  };
}

/** Whether `name` in the manifest is `field`, or the end of its path. */
export function covers(name: string, field: string): boolean {
  const [named, found] = [splitPath(name), splitPath(field)];
  return named.every((step, index) => step === found.at(index - named.length));
}

/** A hand-written capability's author has chosen its fields. */
function findWithheld(capability: CapabilityModel, model: AppModel): Withheld {
  const { withhold, reveal = [], origin, mutates, id } = capability;
  if (origin !== 'document') return { withhold };
  const { output, paging, endpoint } = capability.signature;
  const cursor = paging && 'next' in paging ? paging.next?.split('.').at(-1) : undefined;
  const resource = id.split('.')[1] ?? '';
  const headers = Object.fromEntries((endpoint?.reply?.headers ?? []).map((name) => [name, {}]));
  const found = [
    ...findCredentialFields({ properties: headers }, '', model.outputDefinitions),
    ...(output ? findCredentialFields(output, resource, model.outputDefinitions) : []),
    ...(mutates
      ? findCredentialFields(getBodySchema(capability), resource, model.inputDefinitions)
      : []),
  ];
  const settled = [...reveal, ...(withhold ?? []), ...(cursor ? [cursor] : [])];
  const isOpen = (field: string): boolean =>
    !settled.some((name) => covers(name, field)) &&
    !(field.includes('.') && found.includes(field.split('.').at(-1) ?? ''));
  return { withhold, credentialFields: listOrNothing(found.filter(isOpen)) };
}

const withheld = perObject<Withheld>();

/** What a capability withholds. */
export const withheldBy = (capability: CapabilityModel, model: AppModel): Withheld =>
  withheld(capability, () => findWithheld(capability, model));
