// Which plug-ins an app holds: those that its manifest needs, and the features that it keeps.
import { mayNeedCharset } from '../../runtime/client/media-type.js';
import type { Credential } from '../../runtime/core/declarations.js';
import type { App } from '../../runtime/core/plugin.js';
import { holdsFile } from '../../runtime/core/schema/walk.js';
import {
  type AppModel,
  type CapabilityModel,
  keepExposed,
  listCapabilities,
  type Signature,
} from './model.js';

/** The features that variables switch on, each with the settings that need it. */
export const FEATURES = {
  search: ['MCP_TOOLS=search', 'MCP_PINNED'],
  scripts: ['MCP_SCRIPTS=on'],
  files: ['MCP_FILES_DIR'],
  'sign-in': ['MCP_SIGN_IN'],
  redis: ['STORE_URL=redis'],
  sse: ['TRANSPORT=sse'],
};

const NODE_FEATURES = ['scripts', 'files', 'redis', 'sse'];

type Need = (model: AppModel) => boolean;

const always: Need = () => true;

const hasCredential =
  (type: Credential['type']): Need =>
  ({ apis }) =>
    Object.values(apis).some(({ credentials }) =>
      Object.values(credentials).some((credential) => credential.type === type),
    );

const hasApi: Need = ({ apis }) => Object.keys(apis).length > 0;

const hasCapability =
  (test: (capability: CapabilityModel) => unknown): Need =>
  (model) =>
    keepExposed(listCapabilities(model)).some(test);

/** An outline cannot tell yet, so it holds the plug-in in case. */
const hasSignature =
  (test: (signature: Signature, model: AppModel) => unknown): Need =>
  (model) =>
    model.isOutline || hasCapability(({ signature }) => test(signature, model))(model);

/** A handler's request may name any encoding. */
const hasCharset = hasSignature(({ endpoint }, model) => {
  const api = model.apis[endpoint?.api ?? 'main'];
  return endpoint && api ? mayNeedCharset(api, endpoint) : hasApi(model);
});

const hasPatch = hasSignature(({ patch }) => patch);
const hasEdit = hasCapability(
  (each) => each.mutates && (each.reader || each.isEdit || each.withhold),
);

/** In the order in which they are set up. Within a hook, an earlier one stands further out. */
const PLUGINS: Record<string, Need | 'feature'> = {
  // It is first, so that a domain's `stop` can still use the others.
  handlers: hasCapability((each) => !each.http),
  filters: always,
  // A question shows the arguments as they were given, so it stands outside edits.
  approvals: always,
  // It puts withheld values back into a write, so it stands outside withholding.
  edits: (model) => hasEdit(model) || hasPatch(model),
  idempotency: hasSignature(({ idempotencyKey }) => idempotencyKey),
  withholding: always,
  uploads: hasSignature(({ input }, model) => holdsFile(input, model.inputDefinitions)),
  paging: always,
  search: 'feature',
  scripts: 'feature',
  files: 'feature',
  pages: always,
  issuer: always,
  'sign-in': 'feature',
  // It comes after edits, so that an edit which is stopped uses up no limit.
  policy: ({ policy }) => policy !== undefined,
  routes: (model) => hasApi(model) || keepsFeature(model, 'files'),
  'follow-ups': hasApi,
  failures: hasApi,
  streams: hasApi,
  formats: hasSignature(({ endpoint }) => /csv|xml/.test(endpoint?.reply?.format ?? '')),
  downloads: hasApi,
  charsets: hasCharset,
  // A login needs the certificate, and a signature covers what the others have added.
  certificates: hasCredential('certificate'),
  oauth: (model) => hasCredential('oauth2')(model) || keepsFeature(model, 'sign-in'),
  sessions: hasCredential('session'),
  aws: hasCredential('aws'),
  redis: 'feature',
  sse: 'feature',
  streamable: always,
  tables: always,
  'client-config': always,
  doctor: always,
  completion: always,
  skill: always,
};

export const PLUGIN_NAMES = Object.keys(PLUGINS);

export function keepsFeature({ features, isWorker }: AppModel, name: string): boolean {
  return !(isWorker && NODE_FEATURES.includes(name)) && (features?.includes(name) ?? true);
}

export const listPlugins = (model: AppModel): string[] =>
  Object.entries(PLUGINS)
    .filter(([name, need]) => (need === 'feature' ? keepsFeature(model, name) : need(model)))
    .map(([name]) => name);

export function describeOmissions(model: AppModel): Pick<App, 'omittedFeatures' | 'nodeFeatures'> {
  const omitted = Object.entries(FEATURES).filter(
    ([name]) => !keepsFeature(model, name) && !(model.isWorker && NODE_FEATURES.includes(name)),
  );
  return {
    omittedFeatures: omitted.length > 0 ? Object.fromEntries(omitted) : undefined,
    // The other three do no harm when they are asked for: no script tool is listed, a store is
    // refused on first use, and a Worker has one transport.
    nodeFeatures: model.isWorker && { files: FEATURES.files },
  };
}

/** The name under which a plug-in's `index.ts` exports it. */
export const pluginExport = (name: string): string =>
  name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
