// The text of a new app.yaml.
import { Document, stringify } from 'yaml';
import type { Api, FailureRule, Paging } from '../../runtime/core/declarations.js';
import { suggestFailure } from '../import/failure.js';
import type { ImportedApi } from '../import/import-api.js';
import type { OwnVariables } from '../load/shared-credentials.js';
import type { ApiManifest, Rule } from '../manifest/format.js';
import { declareApi } from '../model/api.js';
import { APPROVED_BY_FLAG } from '../model/flags.js';
import { printTarget } from '../model/model.js';
import { headline } from '../naming/texts.js';
import type { SourceKeys } from '../update/source.js';

export interface NewApp {
  name: string;
  baseUrl?: string;
  allowDestructive?: boolean;
  /** Set where another app of the project reads the default variables. */
  own?: OwnVariables;
  /** `openapi` is the document's path from the manifest's folder. */
  from?: {
    openapi: string;
    source?: SourceKeys;
    imported: ImportedApi;
    auth?: ApiManifest['auth'];
  };
}

const MAX_DESCRIPTION_LENGTH = 200;
/** The credential of an app that has no document. */
const SCAFFOLD_CREDENTIAL = { type: 'bearer', variable: 'TOKEN' } as const;

function chooseAuth({ from, own }: NewApp): ApiManifest['auth'] {
  const declared = from ? from.auth : { main: SCAFFOLD_CREDENTIAL };
  if (!declared) return own?.auth;
  const entries = Object.entries(declared).map(([name, entry]) => [
    name,
    { ...entry, ...own?.auth?.[name] },
  ]);
  return Object.fromEntries(entries);
}

/** The API as the new manifest declares it. */
export const toApi = (app: NewApp): Api =>
  declareApi('main', { ...app.own, auth: chooseAuth(app) }, app.from?.imported.document);

export const schemaLine = (kind: 'app' | 'domain'): string =>
  `# yaml-language-server: $schema=../../node_modules/capsmith/schema/${kind}.schema.json`;

/** Keeps a document's text on the line where it is put, in a comment or on a terminal. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');

export const scalar = (text: string): string =>
  stringify(oneLine(text), { lineWidth: 0, blockQuote: false }).trimEnd();
const inline = (value: object): string =>
  new Document(value, { flow: true }).toString({ lineWidth: 0 }).trimEnd();

function addressLines(app: NewApp): string[] {
  const { baseUrl, from, own } = app;
  const auth = Object.entries(chooseAuth(app) ?? {});
  const example =
    from?.imported.document.servers.find((server) => /^https?:/.test(server)) ??
    'https://api.example.com';
  return [
    `  # Where calls and credentials go. The variable ${own?.baseUrlVariable ?? 'BASE_URL'} wins over it.`,
    baseUrl ? `  baseUrl: ${scalar(baseUrl)}` : `  # baseUrl: ${scalar(example)}`,
    ...(own
      ? [
          "  # A project's apps share one .env, so this one has variables of its own.",
          `  baseUrlVariable: ${own.baseUrlVariable}`,
        ]
      : []),
    ...(auth.length > 0 ? ['  auth:'] : []),
    ...auth.map(([name, entry]) => `    ${scalar(name)}: ${inline(entry)}`),
  ];
}

function failureLines(rule: FailureRule | undefined): string[] {
  if (!rule) return [];
  return ['', '  # A 2xx reply of which "when" is true is an error.', `  failure: ${inline(rule)}`];
}

function pagingLines(rules: Paging[]): string[] {
  if (rules.length === 0) return [];
  return [
    '',
    '  # How lists go on, for --all and iterators. A read takes the first rule that fits it.',
    '  paging:',
    ...rules.map((rule) => `    - ${inline(rule)}`),
  ];
}

function ruleLines(name: string, rules: Rule[]): string[] {
  const heading = [
    '',
    '  # Settings for every operation that fits "match". Later rules win.',
    `  # An agent's writes wait for a person until app.policy.yaml allows them. See "capsmith policy review ${name}".`,
  ];
  if (rules.length === 0) return [...heading, '  # rules:'];
  const lines = stringify(rules, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd();
  return [
    ...heading,
    "  # These were judged from the document's words, and they allow more. Remove any that is wrong.",
    '  rules:',
    ...lines.split('\n').map((line) => `    ${line}`),
  ];
}

function operationLines(imported: ImportedApi, allowDestructive = false): string[] {
  const [mark, reason] = allowDestructive ? ['', APPROVED_BY_FLAG] : ['# ', '""'];
  const entries = imported.capabilities
    .filter(({ destructive }) => destructive)
    .sort((one, other) => (one.id < other.id ? -1 : 1))
    .map(
      (each) => `    ${mark}${each.id}: { approved: ${reason} } # ${oneLine(printTarget(each))}`,
    );
  const advice = allowDestructive
    ? '  # A destructive operation is hidden unless it is approved here, so one that is added later starts hidden.'
    : '  # These are destructive, and hidden. To expose one, uncomment "operations:" and its line, and give the reason.';
  return [
    '',
    '  # Changes to single operations, by id or by "METHOD /path": id, description, arguments, fixed, mutates, risk, exposed.',
    ...(entries.length > 0 ? [advice, `  ${mark}operations:`, ...entries] : ['  # operations:']),
  ];
}

function sourceLines({ name, from }: NewApp): string[] {
  if (!from?.source) return [];
  const { source, sourceVariable, fetchRefs } = from.source;
  const lines = source
    ? [
        `  # "capsmith update ${name}" fetches the document again from here.`,
        `  source: ${scalar(source)}`,
      ]
    : [
        `  # The document's address may hold a secret, so "capsmith update ${name}" reads it from here.`,
        `  sourceVariable: ${sourceVariable}`,
      ];
  return fetchRefs ? [...lines, '  fetchRefs: true'] : lines;
}

function documentLines(app: NewApp, { openapi, imported }: NonNullable<NewApp['from']>): string[] {
  return [
    `  openapi: ${scalar(openapi)}`,
    ...sourceLines(app),
    ...addressLines(app),
    '',
    '  # Choose operations by tag, path, method or id. "*" matches any text.',
    '  # include: [{ method: GET }]',
    '  # exclude: [{ path: /admin/* }]',
    '',
    '  # Fix a parameter wherever it occurs, and hide it from callers.',
    '  # fixed: { X-Tenant-Id: { variable: TENANT_ID } }',
    ...failureLines(suggestFailure(imported.document)),
    ...pagingLines(imported.suggestedPaging()),
    ...ruleLines(app.name, imported.suggestedRules()),
    ...operationLines(imported, app.allowDestructive),
  ];
}

export function printAppYaml(app: NewApp): string {
  const { name, from } = app;
  const description =
    headline(from?.imported.document.title, MAX_DESCRIPTION_LENGTH) || `The ${name} app.`;
  const api = from ? documentLines(app, from) : addressLines(app);
  return [
    schemaLine('app'),
    `name: ${scalar(name)}`,
    'version: 0.1.0',
    `description: ${scalar(description)}`,
    '',
    'api:',
    ...api,
    '',
  ].join('\n');
}
