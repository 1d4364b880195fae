// One walk over a parsed file, which holds it to the limits and finds the files that it refers to.
import { placeFile, throwProblem } from '../problems.js';

export const MAX_DEPTH = 200;
export const MAX_ALIASED_VALUES = 2_000_000;
export const TOO_DEEP = `The document is nested more than ${MAX_DEPTH} levels deep. Move the deep or circular part behind a $ref.`;
export const TOO_ALIASED = `YAML aliases add more than ${MAX_ALIASED_VALUES} values to the document. Share the repeated parts by $ref.`;

/** A mapping or a list. */
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** Gives the part before the `#` of each reference that has one. */
export function survey(data: unknown, file: string, mayAlias = false): Set<string> {
  const place = placeFile(file);
  const addresses = new Set<string>();
  const seen = mayAlias ? new Set<object>() : undefined;
  let aliased = 0;
  const add = (reference: unknown): void => {
    if (typeof reference === 'string' && reference[0] !== '#')
      addresses.add(reference.replace(/#.*/s, ''));
  };
  const visit = (value: Record<string, unknown>, depth: number, isAliased: boolean): void => {
    if (depth > MAX_DEPTH) throwProblem(TOO_DEEP, place);
    const repeats = isAliased || seen?.has(value) === true;
    seen?.add(value);
    if (repeats) aliased += Object.keys(value).length;
    if (aliased > MAX_ALIASED_VALUES) throwProblem(TOO_ALIASED, place);
    for (const key in value) {
      const child = value[key];
      if (isObject(child)) visit(child, depth + 1, repeats);
      else if (key === '$ref') add(child);
      // A discriminator refers to its subtypes without a $ref.
      else if (key === 'propertyName')
        [...Object.values(value.mapping ?? {}), value.defaultMapping].forEach(add);
    }
  };
  visit({ data }, 0, false);
  return addresses;
}
