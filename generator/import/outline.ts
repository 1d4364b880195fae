// The first half of an import: each operation's id, texts and flags, which need none of its schemas.
import type { Api } from '../../runtime/core/declarations.js';
import { CAPABILITY_ACTIONS } from '../../runtime/core/names.js';
import type { ApiManifest, Locate, Rule } from '../manifest/format.js';
import { declareApi } from '../model/api.js';
import { secretVariablesIn } from '../model/arguments.js';
import type { CapabilityModel, Route, Signature } from '../model/model.js';
import { type Settled, settle } from '../model/rules.js';
import { withMultiSegment } from '../model/segments.js';
import { matches, type Selectable } from '../model/selector.js';
import { readTag } from '../naming/domains.js';
import { getAction, idFault } from '../naming/id-rules.js';
import { headline, writeDescription, writeTitle } from '../naming/texts.js';
import { singularPhrase } from '../naming/words.js';
import type { ApiDocument, Operation } from '../openapi/document.js';
import type { Problem } from '../problems.js';
import type { ApiLock } from './lock.js';
import { type NamedOperation, nameOperations } from './pins.js';
import { select } from './selectors.js';
import { suggestRules } from './suggested-rules.js';

export interface ImportOptions {
  /** The API's key in the app. */
  key: string;
  /** The app's name, which leaves new ids less room the longer it is. */
  app?: string;
  manifest: ApiManifest;
  /** Finds a key of `manifest`. */
  locate?: Locate;
  document: ApiDocument;
  /** The document's path in the project. */
  source: string;
  lock?: ApiLock;
  /** The app's other ids, retired ones included. */
  takenIds?: string[];
  /** Exposes every destructive operation, for a server that has no manifest. */
  approveAll?: boolean;
  /** Applies the rules that `init` would write, for a document that has no manifest yet. */
  suggest?: boolean;
}

export interface OutlinedOperation {
  named: NamedOperation;
  settled: Settled;
  /** Its signature is still empty. */
  capability: CapabilityModel;
}

export interface ApiOutline {
  document: ApiDocument;
  api: Api;
  operations: OutlinedOperation[];
  capabilities: CapabilityModel[];
  excluded: Route[];
  /** The lock, with the new ids in it. */
  pins: ApiLock;
  /** Every operation that a rule may name, excluded ones and those that only the lock remembers. */
  selectable(): Selectable[];
  domainDescriptions: Record<string, string>;
  /** The API's own verbs. */
  actions: string[];
  secretVariables: string[];
  /** Rules for the operations that are milder than they look, such as a search by POST. */
  suggestedRules(): Rule[];
  problems: Problem[];
}

const MAX_DOMAIN_DESCRIPTION_LENGTH = 160;
const EMPTY_SIGNATURE: Signature = { input: {}, positional: [], aliases: {} };

const declareRoute = (api: string, operation: Operation, multiSegment?: string[]): Route => ({
  api,
  method: operation.method,
  path: operation.path,
  template: () => withMultiSegment(operation.template(), multiSegment),
});

/** The rules still say which of its values span segments, and so which paths lead to it. */
function excludedRoute(named: NamedOperation, { key, manifest }: ImportOptions): Route {
  const rules = (manifest.rules ?? []).filter(({ match }) => matches(match, named));
  const names = [...rules, named.own?.settings].flatMap((each) => each?.multiSegment ?? []);
  return declareRoute(key, named.operation, names);
}

function outlineOperation(
  named: NamedOperation,
  { key, manifest, locate, source, approveAll, suggest }: ImportOptions,
  problems: Problem[],
): OutlinedOperation {
  const { operation, own, pinned, effect } = named;
  const id = own?.settings.id ?? pinned.id;
  const subject = { id, method: operation.method, causes: effect.causes, approveAll };
  const rules =
    suggest && effect.suggestion ? [{ match: {}, ...effect.suggestion }] : manifest.rules;
  const settled = settle({ subject, rules, locate, item: named, own }, problems);
  const { settings } = settled;
  const fault = settings.id && idFault(id);
  if (fault) settled.report(['id'], fault);
  const title =
    settings.title ??
    (settings.description ? headline(settings.description) : writeTitle(named.wording, id));
  const capability: CapabilityModel = {
    id,
    title,
    description: settings.description ?? writeDescription(named.wording, title),
    origin: 'document',
    source,
    place: () => (settings.id && own?.locate ? own.locate('id') : operation.place()),
    deprecated: operation.deprecated || undefined,
    keywords: [operation.operationId ?? [], operation.tags, settings.keywords ?? []].flat(),
    http: declareRoute(key, operation, settings.multiSegment),
    signature: EMPTY_SIGNATURE,
    ...settled.restrictions,
  };
  return { named, settled, capability };
}

/** A domain takes the description of the tag that it is named after. */
function describeDomains({ tags }: ApiDocument): Record<string, string> {
  return Object.fromEntries(
    tags.toReversed().flatMap(({ name, description }) => {
      const text = headline(description, MAX_DOMAIN_DESCRIPTION_LENGTH);
      return text
        ? [[singularPhrase(readTag(name)).join('_'), text.replace(/[^.!?…]$/u, '$&.')]]
        : [];
    }),
  );
}

export function outlineApi(options: ImportOptions): ApiOutline {
  const { manifest, document } = options;
  const problems: Problem[] = [];
  const { operations: all, pins } = nameOperations(options, problems);
  const selected = new Set(select(all, options, problems));
  const operations = [...selected].map((named) => outlineOperation(named, options, problems));
  const capabilities = operations.map(({ capability }) => capability);
  const actions = new Set(capabilities.map(({ id }) => getAction(id)));
  for (const action of CAPABILITY_ACTIONS) actions.delete(action);
  const layers = [manifest, ...(manifest.rules ?? []), ...Object.values(manifest.operations ?? {})];
  return {
    document,
    api: declareApi(options.key, manifest, document),
    operations,
    capabilities,
    excluded: all.flatMap((named) => (selected.has(named) ? [] : excludedRoute(named, options))),
    pins,
    selectable: () => [
      ...all,
      ...Object.entries(pins).map(([key, { id }]) => {
        const [, method, path] = /^(\S+) (.*)/s.exec(key) ?? [];
        return { operation: { method, path, tags: [] }, ids: [id] };
      }),
    ],
    domainDescriptions: describeDomains(document),
    actions: [...actions].sort(),
    secretVariables: [...new Set(secretVariablesIn(layers))].sort(),
    suggestedRules: () => suggestRules([...selected], all),
    problems,
  };
}
