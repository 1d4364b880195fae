// A quick way to accept simple arguments, since loading ajv takes a third of a command's time. It never refuses: ajv does.
import type { JsonSchema } from '../declarations.js';

const ANNOTATION = /^(?:title|description|default|examples?|deprecated|x-.*)$/;

function isPlainScalar(value: unknown, schema: JsonSchema | undefined): boolean {
  const { type, ...others } = schema ?? {};
  const types = [type].flat();
  // Numbers past 2^53, and text that stands for something else, are left to the full check.
  const fits = Number.isSafeInteger(value)
    ? types.includes('integer')
    : ['string', 'boolean'].includes(typeof value) && types.includes(typeof value);
  return fits && Object.keys(others).every((keyword) => ANNOTATION.test(keyword));
}

/** True only if each given argument is a scalar whose schema asks for nothing but its type, and none is missing. */
export function fitsPlainly(given: Record<string, unknown>, input: JsonSchema): boolean {
  const { type, properties = {}, required = [], additionalProperties, ...others } = input;
  return (
    type === 'object' &&
    Object.keys(others).every((keyword) => ANNOTATION.test(keyword)) &&
    required.every((name) => Object.hasOwn(given, name)) &&
    Object.entries(given).every(([name, value]) => isPlainScalar(value, properties[name]))
  );
}
