// The rules that an app's ids must keep together.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  CAPABILITY_ACTIONS,
  capabilityIdToMcpTool,
  capabilityIdToServiceMethod,
  getDomain,
} from '../../runtime/core/names.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { DomainManifest, Located } from '../manifest/format.js';
import type { CapabilityModel } from '../model/model.js';
import { getAction, idFault } from '../naming/id-rules.js';
import { formatProblem, type Problem } from '../problems.js';

const PUBLIC_NAMES = { tool: capabilityIdToMcpTool, 'service method': capabilityIdToServiceMethod };

/** An imported id was checked when it was given out. */
export function checkWrittenIds(written: CapabilityModel[], addedActions: string[]): Problem[] {
  const actions = [...CAPABILITY_ACTIONS, ...addedActions];
  const actionFault = (action: string): string | undefined =>
    actions.includes(action)
      ? undefined
      : `"${action}" is not an action.${didYouMean(action, actions)} Use one of ${CAPABILITY_ACTIONS.join(', ')}, or add it to "actions" in app.yaml.`;
  return written.flatMap(({ id, place }) => {
    const message = idFault(id) ?? actionFault(getAction(id));
    return message ? [{ place: place(), message }] : [];
  });
}

/**
 * Hidden capabilities count, so that approving one can never break the app. The later of two is
 * reported.
 */
export function checkCollisions(capabilities: CapabilityModel[]): Problem[] {
  const owners = new Map<string, CapabilityModel>();
  return capabilities.flatMap((capability) => {
    const names = Object.entries(PUBLIC_NAMES).map(
      ([kind, derive]) => `${kind} ${derive(capability.id)}`,
    );
    const shared = names.find((name) => owners.has(name));
    const owner = shared && owners.get(shared);
    for (const name of names) if (!owners.has(name)) owners.set(name, capability);
    if (!owner) return [];
    const where = formatProblem({ place: owner.place(), message: '' }).slice(0, -2);
    const clash =
      owner.id === capability.id
        ? `${owner.id} is also declared at ${where}`
        : `${capability.id} and ${owner.id} (${where}) would both be the ${shared}`;
    return [{ place: capability.place(), message: `${clash}. Rename one.` }];
  });
}

export function checkDomainFiles(root: string, domains: Located<DomainManifest>[]): Problem[] {
  return domains.flatMap(({ manifest, file, locate }) => {
    const problems: Problem[] = [];
    const first = domains.find((other) => other.manifest.domain === manifest.domain)?.file;
    if (manifest.domain && first !== file)
      problems.push({
        place: locate('domain'),
        message: `The domain "${manifest.domain}" already has the file ${first}. Merge the two.`,
      });
    const [id] =
      Object.entries(manifest.capabilities ?? {}).find(
        ([, entry]) => entry.handler && entry.exposed !== false,
      ) ?? [];
    const code = `domains/${manifest.domain}/index.ts`;
    if (id && getDomain(id) === manifest.domain && !existsSync(join(root, code))) {
      const example = `export default () => ({ handlers: { ${capabilityIdToServiceMethod(id)}: () => ({}) } });`;
      problems.push({
        place: locate('capabilities', id, 'handler'),
        message: `${id} is a handler, but there is no ${code}. Create it with: ${example}`,
        missingFile: join(root, code),
      });
    }
    return problems;
  });
}
