// Puts an app's model together from its parts. It parses and checks nothing, so that `serve` starts
// fast.

import { groupBy } from '../../runtime/core/collections.js';
import type { Api, Gate } from '../../runtime/core/declarations.js';
import { getDomain } from '../../runtime/core/names.js';
import type { Definitions } from '../../runtime/core/schema/walk.js';
import { withPartialForms } from '../edits/patches.js';
import { withWriteFacts } from '../edits/writes.js';
import type { ApiOutline } from '../import/outline.js';
import { type AppManifest, type GateManifest, listApis } from '../manifest/format.js';
import type { AppModel, CapabilityModel, DomainModel } from '../model/model.js';
import { withApiWithholding } from '../model/withholding.js';
import { withNeededScopes } from './scopes.js';

/** What an app's domain files declare. */
export interface WrittenParts {
  capabilities: CapabilityModel[];
  /** The APIs that the endpoints use, with the credentials that their paths add. */
  apis: Record<string, Api>;
  domainDescriptions: Record<string, string>;
  secretVariables: string[];
  inputDefinitions: Definitions;
  outputDefinitions: Definitions;
}

const compareApis = (one: string, other: string): number =>
  one === 'main' || (other !== 'main' && one < other) ? -1 : 1;

function declareGate(gate: GateManifest): Gate {
  return {
    urlVariable: gate.urlVariable ?? 'SUBSCRIPTION_URL',
    ...(gate.defaultUrl && { defaultUrl: gate.defaultUrl }),
    tokenVariable: gate.tokenVariable ?? 'SUBSCRIPTION_TOKEN',
    expect: gate.expect,
    cacheSeconds: gate.cacheSeconds ?? 60,
    timeoutMs: Math.ceil((gate.timeoutSeconds ?? 10) * 1000),
  };
}

function groupByDomain(
  capabilities: CapabilityModel[],
  descriptions: Map<string, string>,
): DomainModel[] {
  const sorted = capabilities.toSorted((one, other) => (one.id < other.id ? -1 : 1));
  return [...groupBy(sorted, ({ id }) => getDomain(id))].map(([name, own]) => ({
    name,
    description: descriptions.get(name) ?? '',
    capabilities: own,
  }));
}

/**
 * `imported` is by the API's key. The model has no locks and no input files: those belong to a
 * project.
 */
export function assembleApp(
  manifest: AppManifest,
  imported: Record<string, ApiOutline>,
  written?: WrittenParts,
): AppModel {
  const imports = Object.values(imported);
  const parts = written ? [...imports, written] : imports;
  const capabilities = [written ?? [], imports].flat().flatMap((part) => part.capabilities);
  const manifests = new Map(listApis(manifest).map(({ key, api }) => [key, api]));
  const apis = new Map(Object.entries(written?.apis ?? {}));
  for (const [key, { api, document }] of Object.entries(imported)) {
    const users = capabilities.filter(({ http }) => http?.api === key);
    // A hand-written path may have added a credential.
    apis.set(
      key,
      withNeededScopes(apis.get(key) ?? api, manifests.get(key) ?? {}, document, users),
    );
  }

  const documents = imports.map(({ document }) => document);
  const listDefinitions =
    (direction: 'inputDefinitions' | 'outputDefinitions'): Definitions =>
    (name) =>
      documents.reduce(
        (found, document) => found ?? document[direction](name),
        written?.[direction](name),
      );
  return {
    name: manifest.name,
    version: manifest.version,
    description: manifest.description ?? documents[0]?.title ?? '',
    apis: Object.fromEntries([...apis].sort(([one], [other]) => compareApis(one, other))),
    ...(manifest.gate && { gate: declareGate(manifest.gate) }),
    instructions: manifest.instructions?.trim(),
    features: manifest.features,
    secretVariables: [
      ...new Set([...(manifest.secrets ?? []), ...parts.flatMap((part) => part.secretVariables)]),
    ].sort(),
    domains: groupByDomain(
      withWriteFacts(
        withApiWithholding(capabilities, manifests),
        listDefinitions('outputDefinitions'),
      ),
      new Map(parts.flatMap((part) => Object.entries(part.domainDescriptions))),
    ),
    excluded: imports.flatMap(({ excluded }) => excluded),
    inputDefinitions: withPartialForms(listDefinitions('inputDefinitions')),
    outputDefinitions: listDefinitions('outputDefinitions'),
    locks: [],
    inputFiles: [],
    get notes() {
      return documents.flatMap((document) => document.notes());
    },
  };
}
