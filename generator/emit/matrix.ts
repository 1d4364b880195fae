// The capability matrix: CAPABILITIES.md for people and capabilities.json for programs. Only here
// do hidden capabilities show.

import { readFileSync } from 'node:fs';
import Handlebars from 'handlebars';
import type { Surface } from '../../runtime/core/declarations.js';
import {
  capabilityIdToCliCommand,
  capabilityIdToMcpTool,
  capabilityIdToServiceMethod,
} from '../../runtime/core/names.js';
import { type AppModel, type CapabilityModel, printTarget } from '../model/model.js';
import { withheldBy } from '../model/withholding.js';
import { withBraces } from '../openapi/path-template.js';
import { explainRuling, ruleOn } from '../policy/verdicts.js';
import { toolkitPath } from '../toolkit.js';
import { type GeneratedFile, generatedFile, printNotice } from './file.js';
import { explainFlags, explainWithholding } from './grounds.js';
import { escapeInvisible, plainLine } from './literal.js';

/**
 * One line of Markdown that renders as the text itself. An underscore inside a word is no emphasis.
 */
const markdownText = (text: string): string =>
  plainLine(text).replace(
    /[\\`*[\]<>|&~$#]|(?<![a-z\d])_|_(?![a-z\d])|^[-+=]|(?<=^\d+)[.)](?= )/gi,
    '\\$&',
  );

/** A capability as a row of the table, and as an entry of the list. */
function describe(capability: CapabilityModel, model: AppModel): { row: object; entry: object } {
  const { id, title, mutates, destructive, risk, exposed, exposureReason } = capability;
  const { surfaces, http, reveal } = capability;
  const ruling = ruleOn(capability, model);
  const entry = {
    id,
    tool: capabilityIdToMcpTool(id),
    cli: capabilityIdToCliCommand(id),
    service: capabilityIdToServiceMethod(id),
    mutates,
    risk,
    exposed,
    policy: ruling.verdict,
    http: http && { method: http.method, path: withBraces(http.path) },
    destructive,
    surfaces,
    ...(exposed && { ...withheldBy(capability, model), reveal }),
  };
  const on = (surface: Surface, name: string): string =>
    surfaces.includes(surface) ? `\`${name}\`` : 'none';
  const shown = surfaces.join() === 'handler' ? 'to handlers only' : 'yes';
  const why = [
    ...explainFlags(capability, model),
    ...explainRuling(ruling),
    ...explainWithholding(capability, model),
  ];
  const row = {
    id,
    title: markdownText(title),
    tool: on('mcp', entry.tool),
    command: on('cli', entry.cli),
    action: on('http', id),
    method: on('service', entry.service),
    endpoint: markdownText(printTarget(capability)),
    mutates: destructive ? 'yes, destructive' : mutates ? 'yes' : 'no',
    risk,
    policy: ruling.verdict,
    why: markdownText(why.join(' ')),
    exposed: `${exposed ? shown : '**no**'}${exposureReason ? `: ${markdownText(exposureReason)}` : ''}`,
  };
  return { row, entry };
}

export function emitMatrix(model: AppModel): GeneratedFile[] {
  const domains = model.domains.map(({ name, description, capabilities }) => ({
    name,
    description: markdownText(description),
    capabilities: capabilities.map((capability) => describe(capability, model)),
  }));
  const template = readFileSync(toolkitPath('templates/CAPABILITIES.md.hbs'), 'utf8');
  const text = Handlebars.compile(template, { noEscape: true, strict: true })({
    notice: printNotice(model),
    name: markdownText(model.name),
    version: markdownText(model.version),
    domains,
  });
  // A line for each capability, like the table, so that a change to one shows as one line.
  const entries = domains.flatMap(({ capabilities }) =>
    capabilities.map(({ entry }) => `\n    ${JSON.stringify(entry)}`),
  );
  const notice = JSON.stringify(printNotice(model));
  const listing = `{\n  "$comment": ${notice},\n  "capabilities": [${entries.join(',')}\n  ]\n}\n`;
  return [
    generatedFile(model, 'CAPABILITIES.md', text),
    generatedFile(model, 'capabilities.json', escapeInvisible(listing)),
  ];
}
