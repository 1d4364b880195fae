// From the model to a whole App: the facts that start-up needs, and loaders for the rest.

import type { Domain } from '../../runtime/core/app.js';
import { isWithinAccess } from '../../runtime/core/catalog.js';
import type { Surface } from '../../runtime/core/declarations.js';
import { once } from '../../runtime/core/once.js';
import type { App } from '../../runtime/core/plugin.js';
import { type AppModel, type DomainModel, exposedDomains, exposedOf } from '../model/model.js';
import { declareCapability, declareDefinitions } from './capability.js';
import { PLUGINS } from './plugins.js';

export function appFacts(
  model: AppModel,
): Pick<App, 'name' | 'version' | 'description' | 'apis' | 'gate' | 'secretVariables'> {
  const { name, version, description, apis, gate, secretVariables } = model;
  return { name, version, description, apis, gate, secretVariables };
}

export function domainFacts({
  description,
  capabilities,
}: DomainModel): Pick<Domain, 'description' | 'toolCounts' | 'commandCounts'> {
  const countOn = (surface: Surface): Domain['toolCounts'] => {
    const shown = exposedOf(capabilities, surface);
    return {
      // A write's risk is not asked for, since it is judged on first use.
      read: shown.filter((each) => !each.mutates && isWithinAccess(each, 'read')).length,
      write: shown.length,
    };
  };
  return { description, toolCounts: countOn('mcp'), commandCounts: countOn('cli') };
}

/**
 * The App that generated code would declare, worked out in memory and only as far as it is used.
 */
export function declareApp(model: AppModel): App {
  const { policy } = model;
  const declareDomain = (domain: DomainModel): Domain => ({
    ...domainFacts(domain),
    capabilities: once(async () =>
      exposedOf(domain.capabilities).map((capability) => declareCapability(capability, model)),
    ),
    tools: once(async () => {
      const { declareTool } = await import('./tool.js');
      return exposedOf(domain.capabilities, 'mcp').map((capability) =>
        declareTool(capability, model),
      );
    }),
    commands: once(async () => {
      const { declareCommand } = await import('./command.js');
      return exposedOf(domain.capabilities, 'cli').map((capability) =>
        declareCommand(capability, model),
      );
    }),
  });
  return {
    ...appFacts(model),
    plugins: PLUGINS,
    domains: Object.fromEntries(
      exposedDomains(model).map((domain) => [domain.name, declareDomain(domain)]),
    ),
    policy: policy && (async () => policy),
    definitions: once(async () => declareDefinitions(model)),
    restrictedRoutes: once(async () =>
      (await import('./restricted.js')).declareRestrictedRoutes(model),
    ),
    searchEntries: once(async () =>
      (await import('../search/entries.js')).declareSearchEntries(model),
    ),
    outlines: once(async () => (await import('../search/outline.js')).declareOutlines(model)),
  };
}
