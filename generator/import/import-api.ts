// An OpenAPI document, the manifest's changes to it and the name lock become capabilities.
import type { Paging } from '../../runtime/core/declarations.js';
import { CAPABILITY_ACTIONS } from '../../runtime/core/names.js';
import { once } from '../../runtime/core/once.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import { effectOf, type Suggestion } from '../effects/effect.js';
import type { Cause } from '../effects/kinds.js';
import type { ApiManifest, Locate, Rule } from '../manifest/format.js';
import { hasWireName, secretVariablesIn } from '../model/arguments.js';
import { resolveFlags } from '../model/flags.js';
import type { CapabilityModel, Route } from '../model/model.js';
import { applyRules, type LayeredSettings } from '../model/rules.js';
import { multiSegmentFault, withMultiSegment } from '../model/segments.js';
import { matches, type Selectable } from '../model/selector.js';
import { tagWords } from '../naming/domains.js';
import { actionOf, idFault } from '../naming/id-rules.js';
import { descriptionOf, headline, titleOf } from '../naming/texts.js';
import { singularPhrase } from '../naming/words.js';
import type { ApiDocument, Operation } from '../openapi/document.js';
import { checkRules, mergeRules } from '../paging/rules.js';
import type { Problem } from '../problems.js';
import type { ApiLock, LockEntry } from './lock.js';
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
  /** Leaves each signature until its first use, and so finds no mistake in one. */
  lazy?: boolean;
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
  suggestion(): Suggestion | undefined;
  details(): ImportedSignature;
}

export const APPROVED_BY_FLAG = 'Approved with --allow-destructive.';
const MAX_DOMAIN_DESCRIPTION_LENGTH = 160;

const routeOf = (api: string, operation: Operation, multiSegment?: string[]): Route => ({
  api,
  method: operation.method,
  path: operation.path,
  template: () => withMultiSegment(operation.template(), multiSegment),
});

/** The rules still say which of its values span segments, and so which paths lead to it. */
function excludedRoute(named: NamedOperation, { key, manifest }: ImportOptions): Route {
  const rules = (manifest.rules ?? []).filter(({ match }) => matches(match, named));
  const names = [...rules, named.override?.settings].flatMap((each) => each?.multiSegment ?? []);
  return routeOf(key, named.operation, names);
}

function importOperation(
  named: NamedOperation,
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

  // The pinned id counts beside the new one, so that no rename lowers a flag.
  const { causes, danger, suggestion } = effectOf(named.wording, actionOf(pinned.id));
  const approveAll = options.approveAll ? APPROVED_BY_FLAG : undefined;
  const resolve = (layered: LayeredSettings, more: Cause[] = []): ReturnType<typeof resolveFlags> =>
    resolveFlags({
      id,
      method: operation.method,
      causes: [...causes, ...more],
      ...layered,
      approveAll,
    });
  const suggested = options.suggest && suggestion();
  const layered = applyRules({
    rules: suggested ? [{ match: {}, ...suggested }] : manifest.rules,
    locate: options.locate,
    item: named,
    own,
    mutates: (each) => resolve(each).flags.mutates,
  });
  const { settings, locate } = layered;
  const resolved = resolve(layered);
  // Start-up needs no risk, which takes the longest to judge.
  const judged = once(() => resolve(layered, danger()));
  problems.push(...(options.lazy ? resolved : judged()).problems);
  const { risk, grounds, ...flags } = resolved.flags;

  const stray = multiSegmentFault(operation.template, own?.settings.multiSegment);
  if (stray) problems.push({ place: own?.locate?.('multiSegment'), message: stray });

  const isRead = !resolved.flags.mutates;
  const details = once(() =>
    importSignature({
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
      isRead,
      isTypeByRule: !own?.settings.contentType,
    }),
  );
  const title = once(
    () =>
      settings.title ??
      (settings.description ? headline(settings.description) : titleOf(operation, id)),
  );
  const description = once(() => settings.description ?? descriptionOf(operation, title()));
  const capability: CapabilityModel = {
    id,
    get title() {
      return title();
    },
    get description() {
      return description();
    },
    get risk() {
      return judged().flags.risk;
    },
    get grounds() {
      return judged().flags.grounds;
    },
    ...flags,
    withhold: settings.withhold,
    reveal: settings.reveal,
    origin: 'document',
    source,
    place: () => (settings.id && locate ? locate('id') : operation.place()),
    ...(operation.deprecated && { deprecated: true }),
    keywords: [operation.operationId ?? [], operation.tags, settings.keywords ?? []].flat(),
    http: routeOf(api, operation, settings.multiSegment),
    signature: () => details().signature,
  };
  return { named, capability, suggestion, details };
}

/** A domain takes the description of the tag that it is named after. */
function describeDomains({ tags }: ApiDocument): Record<string, string> {
  return Object.fromEntries(
    tags.toReversed().flatMap(({ name, description }) => {
      const text = headline(description, MAX_DOMAIN_DESCRIPTION_LENGTH);
      return text
        ? [[singularPhrase(tagWords(name)).join('_'), text.replace(/[^.!?…]$/u, '$&.')]]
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
  const imported = [...selected].map((named) => importOperation(named, options, problems));
  const capabilities = imported.map(({ capability }) => capability);
  const lock = once((): ApiLock => {
    const entries = imported.map(({ named, details }): [string, LockEntry] => [
      named.key,
      {
        id: named.pinned.id,
        renamed: named.override?.settings.id ?? named.pinned.renamed,
        arguments: details().pinned,
      },
    ]);
    return { ...pins, ...Object.fromEntries(entries) };
  });
  if (!options.lazy)
    problems.push(
      ...imported.flatMap(({ details }) => details().problems),
      ...checkApiSettings(options, lock),
    );

  const actions = new Set(capabilities.map(({ id }) => actionOf(id)));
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
    lock,
    suggestedRules: () =>
      suggestRules(
        imported.flatMap((each) => {
          const suggestion = each.suggestion();
          return suggestion ? { named: each.named, suggestion } : [];
        }),
        operations,
      ),
    suggestedPaging: () =>
      mergeRules(imported.flatMap(({ details }) => details().suggestedRule ?? [])),
    problems,
  };
}
