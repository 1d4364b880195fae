// What `init` tells the user when it has finished.

import { groupBy } from '../../runtime/core/collections.js';
import { isReadMethod } from '../../runtime/core/http-syntax.js';
import { capabilityIdToCliCommand, getDomain } from '../../runtime/core/names.js';
import { printCount } from '../../runtime/core/text.js';
import { KINDS, type Kind } from '../effects/kinds.js';
import type { ImportedApi } from '../import/import-api.js';
import { listCredentialVariables } from '../model/credential-variables.js';
import { type CapabilityModel, printTarget } from '../model/model.js';
import { formatProblem } from '../problems.js';
import { type NewApp, oneLine, toApi } from './app-yaml.js';
import { scaffoldDomain } from './scaffold.js';

const MAX_LISTED = 8;
const MAX_EXAMPLES = 2;

const section = (heading: string, lines: string[]): string[] =>
  lines.length > 0 ? ['', heading, ...lines.map((line) => `  ${line}`)] : [];

function table(rows: [string, string][]): string[] {
  const width = Math.max(...rows.map(([first]) => first.length));
  return rows.map(([first, second]) => `${first.padEnd(width)}  ${second}`);
}

function listed(capabilities: CapabilityModel[]): string[] {
  const shown = capabilities.slice(0, MAX_LISTED);
  const more = capabilities.length - shown.length;
  return [
    ...table(shown.map((each) => [each.id, printTarget(each)])),
    ...(more ? [`and ${more} more`] : []),
  ];
}

/** One line a kind, the commonest first, with a few of its capabilities. */
function byKind(capabilities: CapabilityModel[]): string[] {
  const getKind = ({ grounds }: CapabilityModel): Kind =>
    grounds.find(({ kind }) => kind && KINDS[kind].flag === 'risk')?.kind ?? 'unrecognised';
  const groups = [...groupBy(capabilities, getKind)].sort(([, a], [, b]) => b.length - a.length);
  const rows = groups.map(([kind, group]): [string, string] => {
    const examples = group.slice(0, MAX_EXAMPLES).map(({ id }) => id);
    const more = group.length > MAX_EXAMPLES ? ', …' : '';
    return [`${KINDS[kind].says} (${group.length})`, examples.join(', ') + more];
  });
  return rows.length > 0 ? [...table(rows), 'CAPABILITIES.md will say why, for each one.'] : [];
}

function variableLines(app: NewApp): string[] {
  const { servers = [], credentials, baseUrlVariable } = toApi(app);
  const address = `the API's address${servers.length > 0 ? `; the document names ${servers.slice(0, 3).join(', ')}` : ''}`;
  const rows = Object.values(credentials)
    .flatMap(listCredentialVariables)
    .map(({ name, purpose }): [string, string] => [name, purpose])
    .filter(([variable], index, all) => all.findIndex(([other]) => other === variable) === index);
  return table(app.baseUrl ? rows : [[baseUrlVariable, address], ...rows]);
}

function importLines({ name, allowDestructive }: NewApp, imported: ImportedApi): string[] {
  const { capabilities, document } = imported;
  const destructive = capabilities.filter((each) => each.destructive);
  const highRisk = capabilities.filter(({ risk, destructive }) => risk === 'high' && !destructive);
  const undecided = capabilities.filter(
    ({ exposed, mutates, risk }) => exposed && mutates && risk !== 'high',
  );
  const writingReads = capabilities.filter(
    ({ mutates, http }) => mutates && http?.method === 'GET',
  );
  const readingPosts = capabilities.filter(
    ({ mutates, http }) => !mutates && !isReadMethod(http?.method ?? 'GET'),
  );
  const domains = new Set(capabilities.map(({ id }) => getDomain(id)));
  const manifest = `manifests/${name}/app.yaml`;
  return [
    `Imported ${printCount(capabilities.length, 'operation')} into ${printCount(domains.size, 'domain')}.`,
    ...section(
      allowDestructive
        ? `Destructive, and approved one by one in ${manifest}:`
        : `Hidden because they are destructive. To expose one, approve it with a reason in ${manifest}:`,
      listed(destructive),
    ),
    ...section(
      `${printCount(undecided.length, 'write is', 'writes are')} undecided, so an agent must ask before each. To decide, run:`,
      undecided.length > 0 ? [`npx capsmith policy review ${name}`] : [],
    ),
    ...section('High risk, so a person confirms each call:', byKind(highRisk)),
    ...section(
      `Made reads by the rules in ${manifest}, which you should review:`,
      listed(readingPosts),
    ),
    ...section(
      'Treated as writes, because their names say that these GETs change something:',
      listed(writingReads),
    ),
    ...section(
      'Mended while reading the document, which is unchanged:',
      document.notes().map(formatProblem),
    ),
  ];
}

/** `changes` says what was written. */
export function printNextSteps(app: NewApp, changes: string[]): string {
  const { name, from } = app;
  const main = `node build/${name}/main.mjs`;
  const firstCall = from
    ? '--help'
    : capabilityIdToCliCommand(`${scaffoldDomain(name)}.greeting.get`);
  const canSignIn = Object.values(toApi(app).credentials).some(
    (each) => each.type === 'oauth2' && each.grant?.endsWith('_code'),
  );
  const lines = [
    ...changes,
    ...(from ? importLines(app, from.imported) : []),
    ...section(
      `${app.own ? 'Another app reads the usual variables, so this one has its own. ' : ''}Set these in the environment, or in a .env file that you do not commit:`,
      variableLines(app),
    ),
    ...section('Then run:', [
      'npx capsmith generate',
      `npx capsmith build ${name}`,
      ...(canSignIn ? [`${main} login`] : []),
      `${main} ${firstCall}`,
      `${main} mcp`,
    ]),
  ];
  return `${lines.map(oneLine).join('\n')}\n`;
}
