// The fields of a request, as the dotted paths that a condition would name.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { listBranches } from '../../runtime/core/schema/walk.js';
import type { AppModel, CapabilityModel } from '../model/model.js';

/** Each shared definition is entered once, where it is nearest, so a recursive one has an end. */
export function listFields(capability: CapabilityModel, model: AppModel): string[] {
  const pending: [path: string, schema: JsonSchema][] = [['', capability.signature.input]];
  const entered = new Set<JsonSchema>();
  const paths = new Set<string>();
  for (const [path, schema] of pending)
    for (const branch of listBranches(schema, model.inputDefinitions)) {
      if (entered.has(branch)) continue;
      entered.add(branch);
      if (branch.items) pending.push([path, branch.items]);
      for (const [name, part] of Object.entries(branch.properties ?? {})) {
        paths.add(path + name);
        pending.push([`${path + name}.`, part]);
      }
    }
  return [...paths];
}
