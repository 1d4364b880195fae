// One walk over a parsed file, which holds it to the limits and finds the files that it refers to.
import { type Place, throwProblem } from '../problems.js';

export const MAX_DEPTH = 200;
export const MAX_ALIASED_VALUES = 2_000_000;
export const TOO_DEEP = `The document is nested more than ${MAX_DEPTH} levels deep. Move the deep or circular part behind a $ref.`;
export const TOO_ALIASED = `YAML aliases add more than ${MAX_ALIASED_VALUES} values to the document. Share the repeated parts by $ref.`;

/** Gives the part before the `#` of each reference that has one. */
export function survey(data: unknown, file: string, mayAlias = false): Set<string> {
  const place: Place = { file, line: 1, column: 1 };
  const addresses = new Set<string>();
  const seen = mayAlias ? new Set<object>() : undefined;
  let aliased = 0;
  const add = (reference: unknown): void => {
    if (typeof reference === 'string' && reference[0] !== '#')
      addresses.add(reference.replace(/#.*/s, ''));
  };
  const visit = (value: unknown, depth: number, isAliased: boolean): void => {
    if (isAliased && ++aliased > MAX_ALIASED_VALUES) throwProblem(TOO_ALIASED, place);
    if (typeof value !== 'object' || value === null) return;
    if (depth > MAX_DEPTH) throwProblem(TOO_DEEP, place);
    const repeats = isAliased || seen?.has(value) === true;
    seen?.add(value);
    const record = value as Record<string, unknown>;
    if (Array.isArray(value)) for (const item of value) visit(item, depth + 1, repeats);
    else
      for (const key in record) {
        if (key === '$ref') add(record[key]);
        // A discriminator refers to its subtypes without a $ref.
        else if (key === 'propertyName')
          [...Object.values(record.mapping ?? {}), record.defaultMapping].forEach(add);
        visit(record[key], depth + 1, repeats);
      }
  };
  visit(data, 1, false);
  return addresses;
}
