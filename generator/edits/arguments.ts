// Arguments that the app reads itself, and never sends.
import type { JsonSchema } from '../../runtime/core/declarations.js';

/** It steps aside for a capability's own argument of that name. */
export function addArgument(
  input: JsonSchema,
  wanted: string,
  schema: JsonSchema,
): { input: JsonSchema; name: string } {
  const name = input.properties?.[wanted] ? `${wanted}Option` : wanted;
  return { input: { ...input, properties: { ...input.properties, [name]: schema } }, name };
}

export function withoutRequired(input: JsonSchema, names: string[]): JsonSchema {
  const { required = [], ...rest } = input;
  const kept = required.filter((name) => !names.includes(name));
  return kept.length > 0 ? { ...input, required: kept } : rest;
}
