// From the model to what the router acts on.
import type { Capability, JsonSchema } from '../../runtime/core/declarations.js';
import { reachableDefinitions } from '../../runtime/core/schema/walk.js';
import {
  type AppModel,
  type CapabilityModel,
  keepExposed,
  listCapabilities,
  type Reach,
  SURFACES,
} from '../model/model.js';
import { withheldBy } from '../model/withholding.js';
import type { DescribedCapability } from './declaration.js';

const declareSurfaces = (surfaces: Reach[]): Reach[] | undefined =>
  SURFACES.every((surface) => surfaces.includes(surface)) ? undefined : surfaces;

function chooseValidation({ validate, origin, http }: CapabilityModel): Capability['validation'] {
  // A handler has no API behind it to do the checking.
  if (validate === false && http) return 'off';
  return origin === 'manifest' ? 'strict' : undefined;
}

export function declareCapability(capability: CapabilityModel, model: AppModel): Capability {
  const { id, mutates, risk, destructive, idempotent, surfaces, timeoutMs, origin } = capability;
  const { input, endpoint, paging, failure, edit, patch, idempotencyKey } = capability.signature;
  return {
    id,
    mutates,
    risk,
    riskReason:
      risk === 'high' ? capability.grounds.find(({ flag }) => flag === 'risk')?.text : undefined,
    destructive,
    idempotent,
    imported: origin === 'document' || undefined,
    surfaces: declareSurfaces(surfaces),
    timeoutMs,
    trustsArguments: capability.trustsArguments,
    applyDefaults: origin === 'manifest' || undefined,
    validation: chooseValidation(capability),
    ...withheldBy(capability, model),
    reveal: capability.reveal,
    reader: capability.reader,
    isReadAbove: capability.isReadAbove,
    edit,
    patch,
    idempotencyKey,
    endpoint,
    paging,
    failure,
    input,
  };
}

export function describeCapability(
  capability: CapabilityModel,
  model: AppModel,
): DescribedCapability {
  const { title, description, deprecated, keywords } = capability;
  return {
    title,
    description,
    deprecated: deprecated || undefined,
    keywords: keywords?.length ? keywords : undefined,
    ...declareCapability(capability, model),
  };
}

export function declareDefinitions(model: AppModel): Record<string, JsonSchema> {
  const inputs = keepExposed(listCapabilities(model)).map(
    (capability) => capability.signature.input,
  );
  return reachableDefinitions(inputs, model.inputDefinitions);
}
