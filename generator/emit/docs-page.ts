// The matrix as one self-contained HTML page, for a reviewer.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import Handlebars from 'handlebars';
import { spellFlag } from '../../runtime/cli/flags.js';
import { shellWord } from '../../runtime/cli/shell-word.js';
import type { Command, CommandArgument, SearchEntry } from '../../runtime/core/declarations.js';
import { stringifyJson } from '../../runtime/core/json.js';
import { capabilityIdToMcpTool, capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { runEsbuild } from '../build/esbuild.js';
import { printLicences } from '../build/licences.js';
import { declareCapability, describeCapability } from '../declare/capability.js';
import { declareCommand } from '../declare/command.js';
import { exampleArguments } from '../declare/example.js';
import {
  type AppModel,
  type CapabilityModel,
  listCapabilities,
  type Reach,
} from '../model/model.js';
import { withheldBy } from '../model/withholding.js';
import { explainDefault, explainRuling, listGroups, ruleOn } from '../policy/verdicts.js';
import { toolkitPath } from '../toolkit.js';
import { explainFlags, explainWithholding } from './grounds.js';

interface PageRuling {
  verdict: string;
  reason: string;
}

const SURFACE_NAMES: Record<Reach, string> = {
  mcp: 'MCP tool',
  cli: 'CLI',
  http: 'HTTP action',
  service: 'Service method',
  handler: 'From a handler',
};
const VERDICTS = ['allow', 'conditional', 'ask', 'undecided', 'deny', 'hidden'];
const RANKER = './dist/plugins/search/ranker.js';

/** A browser reads CRLF as LF before it checks a hash, so a CRLF checkout must give the same. */
const readTemplate = (name: string): string =>
  readFileSync(toolkitPath(`templates/docs/${name}`), 'utf8').replaceAll('\r\n', '\n');
const hash = (text: string): string => createHash('sha256').update(text).digest('base64');

const nameType = ({ types, items }: CommandArgument): string =>
  types
    .map((type) => (type === 'array' && items?.length ? `list of ${items.join(' or ')}` : type))
    .join(' or ') || 'any';

function listCalls(capability: CapabilityModel, command: Command, model: AppModel): object[] {
  const { id, risk, surfaces } = capability;
  const declared = declareCapability(capability, model);
  const values = exampleArguments(declared, command.positional, model.inputDefinitions);
  const json = stringifyJson(values);
  const action = shellWord(stringifyJson({ action: id, ...values }));
  const confirmation = risk === 'high' ? ', { confirmed: true }' : '';
  const calls: Record<Reach, string> = {
    mcp: stringifyJson({ name: capabilityIdToMcpTool(id), arguments: values }),
    cli: `node build/${model.name}/main.mjs ${command.path} ${command.example}`.trimEnd(),
    http: `curl http://127.0.0.1:8000/api -H "Authorization: Bearer $MCP_BEARER_TOKEN" --json ${action}`,
    service: `await service.${capabilityIdToServiceMethod(id)}(${json}${confirmation});`,
    handler: `await domain.call('${id}', ${json}, caller);`,
  };
  return surfaces.map((surface) => ({ surface: SURFACE_NAMES[surface], text: calls[surface] }));
}

function createRuling(capability: CapabilityModel, model: AppModel, group?: string): PageRuling {
  const ruling = ruleOn(capability, model, group);
  return {
    verdict: capability.exposed ? ruling.verdict : 'hidden',
    reason: [...explainRuling(ruling), ...explainDefault(capability, ruling)].join('\n'),
  };
}

function createRow(capability: CapabilityModel, model: AppModel): object {
  const { id, title, description, mutates, destructive, risk, exposed, deprecated } = capability;
  const described = describeCapability(capability, model);
  const command = declareCommand(described, capability.signature, model.inputDefinitions);
  const { withhold, credentialFields } = withheldBy(capability, model);
  const access = [mutates ? 'write' : 'read', destructive && 'destructive'].filter(Boolean);
  const repeatsTitle = `${description}\n`.startsWith(`${title}\n`);
  return {
    ...capability,
    ...createRuling(capability, model),
    description: repeatsTitle ? description.slice(title.length).trim() : description,
    segments: capability.http?.path.split(/(?<=\/)/),
    grounds: explainFlags(capability, model),
    withheld: explainWithholding(capability, model),
    withholds: exposed && (withhold ?? credentialFields),
    access: [...access, exposed && 'exposed'].filter(Boolean).join(' '),
    badges: [...access, risk === 'high' && 'high risk', deprecated && 'deprecated'].filter(Boolean),
    words: [capabilityIdToMcpTool(id), command.path, capabilityIdToServiceMethod(id)].join(' '),
    arguments: command.arguments.map((each) => ({
      ...each,
      flag: spellFlag(each),
      type: nameType(each),
    })),
    calls: listCalls(capability, command, model),
  };
}

/** Each group's rulings in the order of the rows. They repeat a lot, so each is written once. */
function tabulateRulings(model: AppModel): object {
  const positions = new Map<string, number>();
  const byGroup = [undefined, ...listGroups(model).keys()].map((group) =>
    listCapabilities(model).map((capability) => {
      const key = JSON.stringify(createRuling(capability, model, group));
      if (!positions.has(key)) positions.set(key, positions.size);
      return positions.get(key);
    }),
  );
  return { rulings: [...positions.keys()].map((key) => JSON.parse(key)), byGroup };
}

/** A reviewer also looks for what no agent is shown. */
async function listSearchEntries(model: AppModel): Promise<SearchEntry[]> {
  const { declareSearchEntries } = await import('../search/entries.js');
  const show = (each: CapabilityModel): CapabilityModel => ({
    ...each,
    exposed: true,
    surfaces: ['mcp'],
  });
  const domains = model.domains.map((each) => ({
    ...each,
    capabilities: each.capabilities.map(show),
  }));
  return declareSearchEntries({ ...model, domains });
}

export async function renderDocsPage(model: AppModel): Promise<string> {
  // A toolkit without the search plug-in makes a page that matches words only as they are written.
  const canRank = existsSync(toolkitPath(RANKER));
  const contents = `import { start } from './templates/docs/page.js';
    ${canRank ? `import { Ranker } from '${RANKER}'; start(Ranker);` : 'start();'}`;
  const root = toolkitPath('.');
  const options = { stdin: { contents, resolveDir: root }, minify: true };
  const { files, inputs } = await runEsbuild(root, root, options);
  const [style, script] = [readTemplate('page.css'), files[0]?.text ?? ''];
  const data = { ...tabulateRulings(model), entries: canRank && (await listSearchEntries(model)) };
  const verdicts = listCapabilities(model).map((each) => createRuling(each, model).verdict);
  return Handlebars.compile(readTemplate('page.hbs'), { preventIndent: true })({
    ...model,
    total: verdicts.length,
    counts: Object.fromEntries(
      VERDICTS.map((verdict) => [verdict, verdicts.filter((each) => each === verdict).length]),
    ),
    groups: [...listGroups(model)].map(([name, members]) => ({
      name,
      members: members.join(', '),
    })),
    domains: model.domains.map((domain) => ({
      ...domain,
      rows: domain.capabilities.map((capability) => createRow(capability, model)),
    })),
    // With no "<" in it, no text can end the element that holds it.
    data: JSON.stringify(data).replaceAll('<', '\\u003c'),
    licences: printLicences(inputs),
    style,
    script,
    styleHash: hash(style),
    scriptHash: hash(script),
  });
}
