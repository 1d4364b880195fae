// The table from ids to types that makes `call(id, input)` typed.
import type { CapabilityModel } from '../model/model.js';
import { nameType } from './identifiers.js';
import { printStatement, StructureKind } from './statements.js';

export const isIterable = ({ signature }: CapabilityModel): boolean =>
  Boolean(signature.paging || signature.item);

export function printCalls(name: string, capabilities: CapabilityModel[]): string {
  const properties = capabilities.map((capability) => {
    const parts = (['Input', 'Output', 'Item'] as const).slice(0, isIterable(capability) ? 3 : 2);
    const members = parts.map(
      (part) => `${part.toLowerCase()}: types.${nameType(capability.id, part)}`,
    );
    return { name: `"${capability.id}"`, type: `{ ${members.join('; ')} }` };
  });
  return printStatement({ kind: StructureKind.Interface, isExported: true, name, properties });
}
