// The matrix as one self-contained HTML page.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import Handlebars from 'handlebars';
import { spellFlag } from '../../runtime/cli/flags.js';
import { shellWord } from '../../runtime/cli/shell-word.js';
import type { Command, CommandArgument } from '../../runtime/core/declarations.js';
import { stringifyJson } from '../../runtime/core/json.js';
import { capabilityIdToMcpTool, capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { declareCapability, describeCapability } from '../declare/capability.js';
import { declareCommand } from '../declare/command.js';
import { exampleArguments } from '../declare/example.js';
import { type AppModel, type CapabilityModel, capabilitiesOf, type Reach } from '../model/model.js';
import { toolkitPath } from '../toolkit.js';
import { explainFlags } from './grounds.js';

const SURFACE_NAMES: Record<Reach, string> = {
  mcp: 'MCP tool',
  cli: 'CLI',
  http: 'HTTP action',
  service: 'Service method',
  handler: 'From a handler',
};

/**
 * A browser reads CRLF as LF before it checks a hash, so a CRLF checkout must give the same text.
 */
const template = (name: string): string =>
  readFileSync(toolkitPath(`templates/docs/${name}`), 'utf8').replaceAll('\r\n', '\n');
const hashOf = (text: string): string => createHash('sha256').update(text).digest('base64');

function typeOf({ types, items }: CommandArgument): string {
  return (
    types
      .map((type) => (type === 'array' && items?.length ? `list of ${items.join(' or ')}` : type))
      .join(' or ') || 'any'
  );
}

function callsOf(
  capability: CapabilityModel,
  command: Command,
  model: AppModel,
): Record<Reach, string> {
  const { id, risk } = capability;
  const values = exampleArguments(
    declareCapability(capability, model),
    command.positional,
    model.inputDefinitions,
  );
  const action = shellWord(stringifyJson({ action: id, ...values }));
  const confirmation = risk === 'high' ? ', { confirmed: true }' : '';
  return {
    mcp: stringifyJson({ name: capabilityIdToMcpTool(id), arguments: values }),
    cli: `${model.name} ${command.path} ${command.example}`.trimEnd(),
    http: `curl http://127.0.0.1:8000/api -H "Authorization: Bearer $MCP_BEARER_TOKEN" --json ${action}`,
    service: `await service.${capabilityIdToServiceMethod(id)}(${stringifyJson(values)}${confirmation});`,
    handler: `await domain.call('${id}', ${stringifyJson(values)}, caller);`,
  };
}

function rowOf(capability: CapabilityModel, model: AppModel): object {
  const {
    id,
    title,
    description,
    mutates,
    destructive,
    risk,
    exposed,
    exposureReason,
    surfaces,
    http,
    deprecated,
    source,
  } = capability;
  const command = declareCommand(
    describeCapability(capability, model),
    capability.signature,
    model.inputDefinitions,
  );
  const calls = callsOf(capability, command, model);
  const access = mutates ? 'write' : 'read';
  const endpoint = http && `${http.method} ${http.path}`;
  const marks = [
    destructive && 'destructive',
    !exposed && 'hidden',
    deprecated && 'deprecated',
  ].filter(Boolean);
  return {
    id,
    title,
    description:
      description.startsWith(`${title}\n`) || description === title
        ? description.slice(title.length).trim()
        : description,
    endpoint,
    source,
    exposed,
    exposureReason,
    grounds: explainFlags(capability, model),
    risk,
    access: [access, exposed && 'exposed', ...marks].filter(Boolean).join(' '),
    badges: [access, ...(risk === 'high' ? ['high risk'] : []), ...marks],
    words: [capabilityIdToMcpTool(id), command.path, capabilityIdToServiceMethod(id)].join(' '),
    arguments: command.arguments.map((argument) => ({
      ...argument,
      flag: spellFlag(argument),
      type: typeOf(argument),
    })),
    calls: surfaces.map((surface) => ({ surface: SURFACE_NAMES[surface], text: calls[surface] })),
  };
}

export function renderDocsPage(model: AppModel): string {
  const [style, script] = [template('page.css'), template('page.js')];
  const capabilities = capabilitiesOf(model);
  return Handlebars.compile(template('page.hbs'), { preventIndent: true })({
    name: model.name,
    version: model.version,
    description: model.description,
    total: capabilities.length,
    exposed: capabilities.filter(({ exposed }) => exposed).length,
    domains: model.domains.map((domain) => ({
      ...domain,
      rows: domain.capabilities.map((capability) => rowOf(capability, model)),
    })),
    style,
    script,
    styleHash: hashOf(style),
    scriptHash: hashOf(script),
  });
}
