// What `init` tells the user when it has finished.
import type { Credential } from '../../runtime/core/declarations.js';
import { capabilityIdToCliCommand, domainOf } from '../../runtime/core/names.js';
import { countOf } from '../commands/report.js';
import type { ImportedApi } from '../import/import-api.js';
import type { CapabilityModel } from '../model/model.js';
import { formatProblem } from '../problems.js';
import { destructiveOf, type NewApp, oneLine, SCAFFOLD_CREDENTIALS } from './app-yaml.js';
import { scaffoldDomain } from './scaffold.js';

const MAX_LISTED = 8;

const section = (heading: string, lines: string[]): string[] =>
  lines.length > 0 ? ['', heading, ...lines.map((line) => `  ${line}`)] : [];

function table(rows: [string, string][]): string[] {
  const width = Math.max(...rows.map(([first]) => first.length));
  return rows.map(([first, second]) => `${first.padEnd(width)}  ${second}`);
}

function listed(capabilities: CapabilityModel[]): string[] {
  const lines = table(
    capabilities.slice(0, MAX_LISTED).map(({ id, http }) => [id, `${http?.method} ${http?.path}`]),
  );
  return capabilities.length > MAX_LISTED
    ? [...lines, `and ${capabilities.length - MAX_LISTED} more`]
    : lines;
}

function credentialRows(credential: Credential): [string, string][] {
  if (credential.type === 'key')
    return [
      [credential.variable, `the key that is sent as "${credential.name}" in the ${credential.in}`],
    ];
  if (credential.type !== 'oauth2')
    return [
      [credential.variable, credential.type === 'basic' ? 'user:password' : 'the bearer token'],
    ];
  return [
    [credential.variable, 'an OAuth access token, or else these two:'],
    [credential.clientIdVariable, "the OAuth client's id"],
    [credential.clientSecretVariable, "the OAuth client's secret"],
  ];
}

function variableLines({ baseUrl, from }: NewApp): string[] {
  const { servers = [], credentials = SCAFFOLD_CREDENTIALS } = from?.imported.document ?? {};
  const address = `the API's address${servers.length > 0 ? `; the document names ${servers.slice(0, 3).join(', ')}` : ''}`;
  const rows = Object.values<Credential>(credentials)
    .flatMap(credentialRows)
    .filter(([variable], index, all) => all.findIndex(([other]) => other === variable) === index);
  return table(baseUrl ? rows : [['BASE_URL', address], ...rows]);
}

function importLines({ name, allowDestructive }: NewApp, imported: ImportedApi): string[] {
  const { capabilities, document } = imported;
  const destructive = destructiveOf(imported);
  const highRisk = capabilities.filter(({ risk }) => risk === 'high');
  const writingReads = capabilities.filter(
    ({ mutates, http }) => mutates && http?.method === 'GET',
  );
  const domains = new Set(capabilities.map(({ id }) => domainOf(id)));
  const manifest = `manifests/${name}/app.yaml`;
  return [
    `Imported ${countOf(capabilities.length, 'operation')} into ${countOf(domains.size, 'domain')}.`,
    ...(allowDestructive
      ? section(`Destructive, and approved one by one in ${manifest}:`, listed(destructive))
      : section(
          `Hidden because they are destructive. To expose one, approve it with a reason in ${manifest}:`,
          listed(destructive),
        )),
    ...section('High risk, so a person confirms each call:', listed(highRisk)),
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

/** `changes` says what was written. `warnings` come last, where they are seen. */
export function printNextSteps(app: NewApp, changes: string[], warnings: string[]): string {
  const { name, from } = app;
  const main = `node build/${name}/main.mjs`;
  const firstCall = from
    ? '--help'
    : capabilityIdToCliCommand(`${scaffoldDomain(name)}.greeting.get`);
  const lines = [
    ...changes,
    ...(from ? importLines(app, from.imported) : []),
    ...section(
      'Set these in the environment, or in a .env file that you do not commit:',
      variableLines(app),
    ),
    ...section('Then run:', [
      'npx capsmith generate',
      `npx capsmith build ${name}`,
      `${main} ${firstCall}`,
      `${main} mcp`,
    ]),
    ...warnings,
  ];
  return `${lines.map(oneLine).join('\n')}\n`;
}
