// An OpenAPI document, the manifest's changes to it and the name lock become capabilities.
import type { Paging } from '../../runtime/core/declarations.js';
import { CAPABILITY_ACTIONS } from '../../runtime/core/names.js';

import { didYouMean } from '../../runtime/core/suggestion.js';
import { type Effect, judgeEffects } from '../effects/effect.js';
import type { ApiManifest, Locate, Rule } from '../manifest/format.js';
import { hasWireName, secretVariablesIn } from '../model/arguments.js';
import { resolveFlags } from '../model/flags.js';
import type { CapabilityModel, Route } from '../model/model.js';
import { applyRules, type LayeredSettings } from '../model/rules.js';
import { multiSegmentFault, withMultiSegment } from '../model/segments.js';
import { matches, type Selectable } from '../model/selector.js';
import { readTag } from '../naming/domains.js';
import { getAction, idFault } from '../naming/id-rules.js';
import { headline, writeDescription, writeTitle } from '../naming/texts.js';
import { singularPhrase } from '../naming/words.js';
import type { ApiDocument, Operation } from '../openapi/document.js';
import { checkRules, mergeRules } from '../paging/rules.js';
import type { Problem } from '../problems.js';
import type { ApiLock } from './lock.js';
import { type NamedOperation, nameOperations } from './pins.js';
import { select } from './selectors.js';
import { type ImportedSignature, importSignature } from './signature.js';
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
  takenIds?: Iterable<string>;
  /** Exposes every destructive operation, for a server that has no manifest. */
  approveAll?: boolean;
  /** Applies the rules that `init` would write, for a document that has no manifest yet. */
  suggest?: boolean;
}

export interface ImportedApi {
  document: ApiDocument;
  capabilities: CapabilityModel[];
  excluded: Route[];
  /** Every operation that a rule may name, excluded ones and those that only the lock remembers. */
  selectable(): Selectable[];
  domainDescriptions: Record<string, string>;
  /** The API's own verbs. */
  actions: string[];
  secretVariables: string[];
  /** The API's part of the lock as it should now be. */
  lock(): ApiLock;
  /** The paging rules that the document suggests. */
  suggestedPaging(): Paging[];
  /** Rules for the operations that are milder than they look, such as a search by POST. */
  suggestedRules(): Rule[];
  problems: Problem[];
}

interface ImportedOperation {
  named: NamedOperation;
  capability: CapabilityModel;
  effect: Effect;
  details: ImportedSignature;
}

export const APPROVED_BY_FLAG = 'Approved with --allow-destructive.';
const MAX_DOMAIN_DESCRIPTION_LENGTH = 160;

const declareRoute = (api: string, operation: Operation, multiSegment?: string[]): Route => ({
  api,
  method: operation.method,
  path: operation.path,
  template: () => withMultiSegment(operation.template(), multiSegment),
});

/** The rules still say which of its values span segments, and so which paths lead to it. */
function excludedRoute(named: NamedOperation, { key, manifest }: ImportOptions): Route {
  const rules = (manifest.rules ?? []).filter(({ match }) => matches(match, named));
  const names = [...rules, named.override?.settings].flatMap((each) => each?.multiSegment ?? []);
  return declareRoute(key, named.operation, names);
}

function importOperation(
  named: NamedOperation,
  effect: Effect,
  options: ImportOptions,
  problems: Problem[],
): ImportedOperation {
  const { key: api, manifest, document, source } = options;
  const { operation, override, pinned } = named;
  const own = override && {
    settings: override.settings,
    locate: options.locate?.bind(undefined, 'operations', override.key),
  };
  const id = own?.settings.id ?? pinned.id;
  const fault = own?.settings.id && idFault(id);
  if (fault) problems.push({ place: own?.locate?.('id'), message: fault });

  const approveAll = options.approveAll ? APPROVED_BY_FLAG : undefined;
  const resolve = (layered: LayeredSettings): ReturnType<typeof resolveFlags> =>
    resolveFlags({ id, method: operation.method, causes: effect.causes, ...layered, approveAll });
  const suggested = options.suggest && effect.suggestion;
  const layered = applyRules({
    rules: suggested ? [{ match: {}, ...suggested }] : manifest.rules,
    locate: options.locate,
    item: named,
    own,
    mutates: (each) => resolve(each).flags.mutates,
  });
  const { settings, locate } = layered;
  const { flags, problems: mistakes } = resolve(layered);
  problems.push(...mistakes);

  const stray = multiSegmentFault(operation.template, own?.settings.multiSegment);
  if (stray) problems.push({ place: own?.locate?.('multiSegment'), message: stray });

  const details = importSignature({
    api,
    id,
    document,
    operation,
    // Like the API, a rule fixes a parameter only in the operations that have it.
    settings: { ...settings, fixed: own?.settings.fixed },
    locate,
    pinned: pinned.arguments,
    apiFixed: { ...manifest.fixed, ...settings.fixed },
    rules: manifest.paging,
    isRead: !flags.mutates,
    isTypeByRule: !own?.settings.contentType,
  });
  problems.push(...details.problems);
  const title =
    settings.title ??
    (settings.description ? headline(settings.description) : writeTitle(named.wording, id));
  const capability: CapabilityModel = {
    id,
    title,
    description: settings.description ?? writeDescription(named.wording, title),
    ...flags,
    withhold: settings.withhold,
    reveal: settings.reveal,
    origin: 'document',
    source,
    place: () => (settings.id && locate ? locate('id') : operation.place()),
    ...(operation.deprecated && { deprecated: true }),
    keywords: [operation.operationId ?? [], operation.tags, settings.keywords ?? []].flat(),
    http: declareRoute(api, operation, settings.multiSegment),
    signature: details.signature,
  };
  return { named, capability, effect, details };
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

/** What the manifest says of the whole API must apply to some operation of it. */
function checkApiSettings(
  { manifest, document, locate }: ImportOptions,
  lock: () => ApiLock,
): Problem[] {
  const problems: Problem[] = [];
  const fixed = [
    ...Object.keys(manifest.fixed ?? {}).map((name) => ({ name, at: [] })),
    ...(manifest.rules ?? []).flatMap((rule, index) =>
      Object.keys(rule.fixed ?? {}).map((name) => ({ name, at: ['rules', index] })),
    ),
  ];
  for (const { name, at } of fixed) {
    if (
      document.operations.some((operation) =>
        operation.shape().inputs.some((input) => hasWireName(input, name)),
      )
    )
      continue;
    const known = document.operations.flatMap((operation) =>
      operation.shape().inputs.map((input) => input.name),
    );
    const hint = didYouMean(name, known) || ' To add a header to every request, use "headers".';
    problems.push({
      place: locate?.(...at, 'fixed', name),
      message: `No operation has a parameter with the wire name "${name}".${hint}`,
    });
  }
  problems.push(...checkRules(manifest.paging ?? [], document, lock, locate));
  return problems;
}

export function importApi(options: ImportOptions): ImportedApi {
  const { manifest, document } = options;
  const problems: Problem[] = [];
  const { operations, pins } = nameOperations(options, problems);
  const selected = new Set(select(operations, manifest, options.locate, problems));
  // Excluded operations are judged too, since a twin shares their flags. The pinned id counts
  // beside a new one, so that no rename lowers a flag.
  const effects = judgeEffects(
    operations.map(({ wording, pinned }) => ({ wording, action: getAction(pinned.id) })),
  );
  const imported = operations.flatMap((named, index) =>
    selected.has(named) ? importOperation(named, effects[index] as Effect, options, problems) : [],
  );
  const capabilities = imported.map(({ capability }) => capability);
  const lock = { ...pins };
  for (const { named, details } of imported) {
    const { id, renamed } = named.pinned;
    lock[named.key] = {
      id,
      renamed: named.override?.settings.id ?? renamed,
      arguments: details.pinned,
    };
  }
  problems.push(...checkApiSettings(options, () => lock));

  const actions = new Set(capabilities.map(({ id }) => getAction(id)));
  for (const action of CAPABILITY_ACTIONS) actions.delete(action);
  const secrets = secretVariablesIn([
    manifest,
    ...(manifest.rules ?? []),
    ...Object.values(manifest.operations ?? {}),
  ]);
  return {
    document,
    capabilities,
    excluded: operations
      .filter((named) => !selected.has(named))
      .map((named) => excludedRoute(named, options)),
    selectable: () => [
      ...operations,
      ...Object.entries(pins).map(([key, { id }]) => {
        const [, method, path] = /^(\S+) (.*)/s.exec(key) ?? [];
        return { operation: { method, path, tags: [] }, ids: [id] };
      }),
    ],
    domainDescriptions: describeDomains(document),
    actions: [...actions].sort(),
    secretVariables: [...new Set(secrets)].sort(),
    lock: () => lock,
    suggestedRules: () =>
      suggestRules(
        imported.flatMap(({ named, effect: { suggestion } }) =>
          suggestion ? { named, suggestion } : [],
        ),
        operations,
      ),
    suggestedPaging: () =>
      mergeRules(imported.flatMap(({ details }) => details.suggestedRule ?? [])),
    problems,
  };
}
