// One part of a capability's arguments, for `describe` to expand.
import {
  CapsmithError,
  type Definitions,
  didYouMean,
  isRecord,
  type JsonSchema,
  listBranches,
} from '../../runtime/core/index.js';

/** The schemas that a dotted path leads to. Lists, maps and unions are passed through. */
export function findPart(input: JsonSchema, path: string, definitions: Definitions): JsonSchema {
  let schemas = [input];
  for (const step of path.split(/[./[\]]+/).filter((each) => each && !/^\d+$/.test(each))) {
    const holders = new Set(schemas.flatMap((schema) => listBranches(schema, definitions)));
    for (const { items, additionalProperties } of holders) {
      for (const inner of [items, additionalProperties])
        if (isRecord(inner))
          for (const branch of listBranches(inner, definitions)) holders.add(branch);
    }
    const properties = [...holders].flatMap((holder) => Object.entries(holder.properties ?? {}));
    schemas = [
      ...new Set(properties.filter(([name]) => name === step).map(([, schema]) => schema)),
    ];
    if (schemas.length === 0) {
      throw new CapsmithError(
        'invalid_arguments',
        `path: there is no ${JSON.stringify(step)} there.${didYouMean(
          step,
          properties.map(([name]) => name),
        )}`,
      );
    }
  }
  return schemas.length === 1 && schemas[0] ? schemas[0] : { anyOf: schemas };
}
