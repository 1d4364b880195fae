// Imported operations, once the credentials that the manifest declares have joined the document's
// own.
import type { Api, JsonSchema } from '../../runtime/core/declarations.js';
import type { ImportedApi } from '../import/import-api.js';
import type { ApiManifest } from '../manifest/format.js';
import { securityWith } from '../model/api.js';
import type { CapabilityModel, Signature } from '../model/model.js';
import { nameSlot } from '../openapi/security-scheme.js';

function withoutArguments(input: JsonSchema, names: (string | undefined)[]): JsonSchema {
  const stays = (name: string): boolean => !names.includes(name);
  const kept = <T>(record: Record<string, T>): [string, T][] =>
    Object.entries(record).filter(([name]) => stays(name));
  const dependencies = input.dependentRequired as Record<string, string[]> | undefined;
  return {
    ...input,
    properties: Object.fromEntries(kept(input.properties ?? {})),
    ...(input.required && { required: input.required.filter(stays) }),
    ...(dependencies && {
      dependentRequired: Object.fromEntries(
        kept(dependencies).map(([name, others]) => [name, others.filter(stays)]),
      ),
    }),
  };
}

/**
 * Each operation sends those credentials, and a parameter that is really one of them is no longer
 * an argument.
 */
export function withManifestAuth(
  { capabilities, document }: ImportedApi,
  api: Api,
  manifest: ApiManifest,
): CapabilityModel[] {
  if (!manifest.auth) return capabilities;
  const slots = Object.keys(manifest.auth).map((name) => nameSlot(api.credentials[name] ?? {}));
  const change = (signature: Signature): Signature => {
    const { endpoint, input, positional } = signature;
    if (!endpoint) return signature;
    const bound = endpoint.parameters.filter((parameter) => slots.includes(nameSlot(parameter)));
    const names = bound.map(({ argument }) => argument);
    return {
      ...signature,
      input: withoutArguments(input, names),
      positional: positional.filter((name) => !names.includes(name)),
      endpoint: {
        ...endpoint,
        parameters: endpoint.parameters.filter((parameter) => !bound.includes(parameter)),
        security:
          endpoint.security && securityWith(endpoint.security, api.credentials, manifest, document),
      },
    };
  };
  return capabilities.map((capability) => ({
    ...capability,
    signature: change(capability.signature),
  }));
}
