// From the model to an app's declarations: the facts that start-up needs, and loaders for the rest.

import type { AppDeclarations, Domain } from '../../runtime/core/app.js';
import { isWithinAccess } from '../../runtime/core/catalog.js';
import type { Surface } from '../../runtime/core/declarations.js';
import { once } from '../../runtime/core/once.js';
import { declareApis } from '../model/credential-variables.js';
import {
  type AppModel,
  type DomainModel,
  exposedDomains,
  keepExposed,
  listCapabilities,
} from '../model/model.js';
import { keepsFeature } from '../model/plugins.js';
import { declareCapability, declareDefinitions, describeCapability } from './capability.js';
import { declareCommand } from './command.js';
import { detectLanguage } from './language.js';
import { declareRoutes } from './routes.js';
import { declareTool } from './tool.js';

function declareDomain({ description, capabilities }: DomainModel, model: AppModel): Domain {
  const definitions = model.inputDefinitions;
  const count = (surface: Surface): Domain['toolCounts'] => {
    const shown = keepExposed(capabilities, surface);
    return {
      read: shown.filter((each) => isWithinAccess(each, 'read')).length,
      write: shown.length,
    };
  };
  return {
    description,
    toolCounts: count('mcp'),
    commandCounts: count('cli'),
    capabilities: once(async () =>
      keepExposed(capabilities).map((each) => declareCapability(each, model)),
    ),
    tools: once(async () =>
      keepExposed(capabilities, 'mcp').map((each) =>
        declareTool(describeCapability(each, model), definitions),
      ),
    ),
    commands: once(async () =>
      keepExposed(capabilities, 'cli').map((each) =>
        declareCommand(describeCapability(each, model), each.signature, definitions),
      ),
    ),
  };
}

/** Each part is worked out on first use. `serve` runs on this, and a build stores every part. */
export function declareCatalog(model: AppModel): AppDeclarations {
  const { name, version, description, apis, gate, secretVariables, policy } = model;
  const hasSearch = keepsFeature(model, 'search');
  const all = listCapabilities(model);
  const offered = keepExposed(all, 'mcp');
  return {
    name,
    version,
    description,
    instructions: model.instructions,
    language: detectLanguage(offered),
    hasSwitchedOff: offered.length < all.length || model.excluded.length > 0 || undefined,
    apis: declareApis(apis),
    gate,
    secretVariables,
    hasEdits: offered.some((each) => each.isEdit && each.reader) || undefined,
    domains: Object.fromEntries(
      exposedDomains(model).map((domain) => [domain.name, declareDomain(domain, model)]),
    ),
    definitions: once(async () => declareDefinitions(model)),
    routes: once(async () => declareRoutes(model)),
    policy: policy && (async () => policy),
    // These two use the search plug-in's code, so they are loaded only for an app that holds it.
    searchEntries: once(async () =>
      hasSearch ? (await import('../search/entries.js')).declareSearchEntries(model) : [],
    ),
    outlines: once(async () =>
      hasSearch ? (await import('../search/outline.js')).declareOutlines(model) : {},
    ),
  };
}
