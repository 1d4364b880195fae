// The parameters that a document declares once, by name, and that generated code says once too.
import { isDeepStrictEqual } from 'node:util';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import type { CapabilityModel } from './model.js';

export interface SharedParameter {
  name: string;
  argument: string;
  isRequired: boolean;
  schema: JsonSchema;
}

export interface SharedParameters {
  /** Sorted by name. */
  all: SharedParameter[];
  /** By capability id. */
  uses: Map<string, SharedParameter[]>;
}

const letters = (name: string): string => name.replace(/[^a-z\d]/gi, '').toLowerCase();

/** A renamed argument is the capability's own, so that renaming it changes no other. */
function listCandidates({ signature }: CapabilityModel): SharedParameter[] {
  const { input, endpoint, sharedParameters } = signature;
  return (endpoint?.parameters ?? []).flatMap(({ argument = '', name: wireName }) => {
    const name = sharedParameters?.get(argument);
    const schema = input.properties?.[argument];
    if (!endpoint || !name || !schema || letters(argument) !== letters(wireName)) return [];
    const isRequired = input.required?.includes(argument) ?? false;
    const prefix = endpoint.api === 'main' ? '' : `${endpoint.api}-`;
    return { name: prefix + name, argument, isRequired, schema };
  });
}

export function findSharedParameters(capabilities: CapabilityModel[]): SharedParameters {
  const byName = new Map<string, SharedParameter>();
  const uses = new Map<string, SharedParameter[]>();
  for (const capability of capabilities) {
    const used = listCandidates(capability).filter((candidate) => {
      if (!byName.has(candidate.name)) byName.set(candidate.name, candidate);
      // Two files of a document may give one name to different parameters.
      return isDeepStrictEqual(byName.get(candidate.name), candidate);
    });
    uses.set(capability.id, used);
  }
  return { all: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), uses };
}
