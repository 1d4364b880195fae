// The rules that widely used MCP clients put on a tool's input schema.
import { Ajv2020 } from 'ajv/dist/2020.js';
import { listChildren } from '../../runtime/core/schema/walk.js';

const ajv = new Ajv2020({ strict: false });

function faultsWithin(schema) {
  const refused = Object.keys(schema).filter((key) =>
    /^(?:\$|x-|const$|nullable$|discriminator$)/.test(key),
  );
  if ([schema.type].flat().includes('array') && !schema.items)
    refused.push('an array without items');
  if (schema.required?.some((name) => !Object.hasOwn(schema.properties ?? {}, name)))
    refused.push('a required name that is no property');
  return [...refused, ...listChildren(schema).flatMap(faultsWithin)];
}

/** Every reason for which some client would refuse `schema`. */
export function portabilityFaults(schema) {
  const faults = faultsWithin(schema);
  if (schema.type !== 'object' || schema.anyOf || schema.oneOf || schema.allOf)
    faults.push('a root that is no plain object');
  if (Buffer.byteLength(JSON.stringify(schema)) > 65_536) faults.push('over 64 KB');
  if (!ajv.validateSchema(schema)) faults.push(ajv.errorsText());
  return faults;
}
