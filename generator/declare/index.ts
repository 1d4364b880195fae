// What `capsmith/declare` exports. With it, generated code works out its tools and commands from
// each capability's one declaration. A build does the same ahead of time, and holds none of this.
import type { AppDeclarations } from '../../runtime/core/app.js';
import type { Command, JsonSchema, Route, Tool } from '../../runtime/core/declarations.js';
import { type CommandSettings, declareCommand } from './command.js';
import {
  type CapabilityDeclaration,
  type DescribedCapability,
  expandCapability,
} from './declaration.js';
import { declareTool } from './tool.js';

type SchemasByName = Record<string, JsonSchema>;

export function defineCapabilities<Id extends string>(
  declarations: Record<Id, CapabilityDeclaration>,
): Record<Id, DescribedCapability> {
  const entries = Object.entries<CapabilityDeclaration>(declarations).map(([id, declaration]) => [
    id,
    expandCapability(id, declaration),
  ]);
  return Object.fromEntries(entries);
}

export function defineTools(
  definitions: SchemasByName,
  byName: Record<string, DescribedCapability>,
): Tool[] {
  return Object.entries(byName).map(([name, capability]) => ({
    ...declareTool(capability, (key) => definitions[key]),
    name,
  }));
}

export function defineCommands(
  definitions: SchemasByName,
  byPath: Record<string, { capability: DescribedCapability } & CommandSettings>,
): Command[] {
  return Object.entries(byPath).map(([path, { capability, ...settings }]) => ({
    ...declareCommand(capability, settings, (key) => definitions[key]),
    path,
  }));
}

/** `others` are the routes of hidden operations, and those that differ from their endpoint's path. */
export async function listRoutes(app: AppDeclarations, others: Route[]): Promise<Route[]> {
  const listed = new Set(others.map(({ id }) => id));
  const domains = await Promise.all(Object.values(app.domains).map((each) => each.capabilities()));
  const own = domains.flat().flatMap(({ id, endpoint }) => {
    if (!endpoint || listed.has(id)) return [];
    return { api: endpoint.api, method: endpoint.method, path: endpoint.path, id };
  });
  return [...own, ...others];
}
