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
import { once } from '../../runtime/core/once.js';
import {
  type AppModel,
  type CapabilityModel,
  listCapabilities,
  printTarget,
} from '../model/model.js';
import { withheldBy } from '../model/withholding.js';
import { withBraces } from '../openapi/path-template.js';
import { explainRuling, ruleOn } from '../policy/verdicts.js';
import { toolkitPath } from '../toolkit.js';
import { type GeneratedFile, generatedFile, printNotice } from './file.js';
import { explainFlags, explainWithholding } from './grounds.js';
import { escapeInvisible, plainLine } from './literal.js';

const template = once(() =>
  Handlebars.compile(readFileSync(toolkitPath('templates/CAPABILITIES.md.hbs'), 'utf8'), {
    noEscape: true,
    strict: true,
  }),
);

/**
 * One line of Markdown that renders as the text itself. An underscore inside a word is no emphasis.
 */
const markdownText = (text: string): string =>
  plainLine(text).replace(
    /[\\`*[\]<>|&~$#]|(?<![a-z\d])_|_(?![a-z\d])|^[-+=]|(?<=^\d+)[.)](?= )/gi,
    '\\$&',
  );

function createRow(capability: CapabilityModel, model: AppModel): Record<string, string> {
  const { id, title, mutates, destructive, risk, exposed, exposureReason, surfaces } = capability;
  const on = (surface: Surface, name: string): string =>
    surfaces.includes(surface) ? `\`${name}\`` : 'none';
  const ruling = ruleOn(capability, model);
  const shown = surfaces.join() === 'handler' ? 'to handlers only' : 'yes';
  return {
    id,
    title: markdownText(title),
    tool: on('mcp', capabilityIdToMcpTool(id)),
    command: on('cli', capabilityIdToCliCommand(id)),
    action: on('http', id),
    method: on('service', capabilityIdToServiceMethod(id)),
    endpoint: markdownText(printTarget(capability)),
    mutates: destructive ? 'yes, destructive' : mutates ? 'yes' : 'no',
    risk,
    policy: ruling.verdict,
    why: markdownText(
      [
        ...explainFlags(capability, model),
        ...explainRuling(ruling),
        ...explainWithholding(capability, model),
      ].join(' '),
    ),
    exposed: `${exposed ? shown : '**no**'}${exposureReason ? `: ${markdownText(exposureReason)}` : ''}`,
  };
}

function createEntry(capability: CapabilityModel, model: AppModel): object {
  const { id, mutates, risk, exposed, http, destructive, surfaces, reveal } = capability;
  const names = {
    tool: capabilityIdToMcpTool(id),
    cli: capabilityIdToCliCommand(id),
    service: capabilityIdToServiceMethod(id),
  };
  return {
    id,
    ...names,
    mutates,
    risk,
    exposed,
    policy: ruleOn(capability, model).verdict,
    http: http && { method: http.method, path: withBraces(http.path) },
    destructive,
    surfaces,
    ...(exposed && { ...withheldBy(capability, model), reveal }),
  };
}

export function emitMatrix(model: AppModel): GeneratedFile[] {
  const domains = model.domains.map(({ name, description, capabilities }) => ({
    name,
    description: markdownText(description),
    rows: capabilities.map((capability) => createRow(capability, model)),
  }));
  const text = template()({
    notice: printNotice(model),
    name: markdownText(model.name),
    version: markdownText(model.version),
    domains,
  });
  // A line for each capability, like the table, so that a change to one shows as one line.
  const entries = listCapabilities(model).map(
    (each) => `\n    ${JSON.stringify(createEntry(each, model))}`,
  );
  const notice = JSON.stringify(printNotice(model));
  const listing = `{\n  "$comment": ${notice},\n  "capabilities": [${entries.join(',')}\n  ]\n}\n`;
  return [
    generatedFile(model, 'CAPABILITIES.md', text),
    generatedFile(model, 'capabilities.json', escapeInvisible(listing)),
  ];
}
