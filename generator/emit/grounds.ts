// The sentences by which the matrix and the docs page say why a capability is restricted.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { asksForDeletion, watchesArguments } from '../../runtime/core/router/risk.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import type { AppModel, CapabilityModel } from '../model/model.js';
import { withheldBy } from '../model/withholding.js';

/** Deep enough for a list of records in an envelope. A call is checked at any depth. */
const MAX_DEPTH = 2;

/** A declared value that asks for deletion, such as `status: DELETED`. */
function deletingValue(schema: JsonSchema, model: AppModel, depth = 0): string | undefined {
  const flat = (each: JsonSchema): JsonSchema => flatten(each, model.inputDefinitions);
  for (const [name, written] of Object.entries(schema.properties ?? {})) {
    const property = flat(written);
    const values = property.enum ?? (property.type === 'boolean' ? [true] : []);
    const value = values.find((each) => asksForDeletion(name, each));
    if (value !== undefined) return `${name}: ${value}`;
    const inner = property.items ? flat(property.items) : property;
    const nested = depth + 1 < MAX_DEPTH && deletingValue(inner, model, depth + 1);
    if (nested) return nested;
  }
  return undefined;
}

export function explainFlags(capability: CapabilityModel, model: AppModel): string[] {
  const texts = capability.grounds.map(({ text }) => text);
  const { input, endpoint } = capability.signature;
  const value = watchesArguments({ ...capability, endpoint }) && deletingValue(input, model);
  return value ? [...texts, `A call with "${value}" asks for deletion, and is high risk.`] : texts;
}

export function explainWithholding(capability: CapabilityModel, model: AppModel): string[] {
  if (!capability.exposed) return [];
  const { withhold, credentialFields } = withheldBy(capability, model);
  return [
    ...(withhold ? [`Withholds ${withhold.join(', ')}.`] : []),
    ...(credentialFields ? [`Withholds from agents ${credentialFields.join(', ')}.`] : []),
    ...(capability.reveal ? [`Reveals ${capability.reveal.join(', ')}.`] : []),
  ];
}
