// An imported operation's arguments, endpoint and paging, under the lock's names and the manifest's
// changes.
import { readEssence } from '../../runtime/client/media-type.js';
import type { Paging } from '../../runtime/core/declarations.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { FixedEntry, Locate, OperationOverride } from '../manifest/format.js';
import { bindArguments, hasWireName } from '../model/arguments.js';
import type { Signature } from '../model/model.js';
import { withReply } from '../model/reply.js';
import { withMultiSegment, withSegments } from '../model/segments.js';
import { checkArgumentSettings } from '../model/signature-check.js';
import { argumentNameFault, inputKey, nameArguments } from '../naming/argument-names.js';
import { listPlaceholders } from '../naming/route.js';
import type { ApiDocument, Operation, WireInput } from '../openapi/document.js';
import { readTemplate } from '../openapi/path-template.js';
import { describePageable } from '../paging/pageable.js';
import { applyRules } from '../paging/rules.js';
import { suggestRule } from '../paging/suggest.js';
import type { Problem } from '../problems.js';

export interface SignatureSources {
  api: string;
  id: string;
  document: ApiDocument;
  operation: Operation;
  settings: OperationOverride;
  /** Finds a key of `settings`. */
  locate?: Locate;
  /** The argument names in the lock, if it has any for this operation. */
  pinned?: Record<string, string>;
  apiFixed?: Record<string, FixedEntry>;
  /** The API's paging rules. Without any, the document's own suggestion holds. */
  rules?: Paging[];
  /** Whether a reply may be one page of many. */
  isRead: boolean;
  /** A rule's `contentType` holds only for the operations that offer it. */
  isTypeByRule?: boolean;
}

export interface ImportedSignature {
  signature: Signature;
  /**
   * What the lock should hold: each input's name before the manifest's renames, and the names that
   * those give out.
   */
  pinned: Record<string, string>;
  suggestedRule?: Paging;
  problems: Problem[];
}

/** A lock may hold a placeholder as the document spells it, such as `+slug` for `slug`. */
function underPlainNames(
  pinned: Record<string, string>,
  inputs: WireInput[],
): Record<string, string> {
  const keys = inputs.map(inputKey);
  const plainKey = (key: string): string => {
    if (!key.startsWith('path ') || keys.includes(key)) return key;
    const plain = `path ${listPlaceholders(readTemplate(`{${key.slice('path '.length)}}`).path)[0]}`;
    return keys.includes(plain) && !Object.hasOwn(pinned, plain) ? plain : key;
  };
  return Object.fromEntries(Object.entries(pinned).map(([key, name]) => [plainKey(key), name]));
}

/**
 * The names that the manifest gives out are pinned too, so that no parameter takes one later, even
 * once the manifest has dropped it.
 */
function pinNames(
  inputs: WireInput[],
  { pinned, settings }: SignatureSources,
): Record<string, string> {
  const settled = pinned ? underPlainNames(pinned, inputs) : nameArguments(inputs);
  const given = Object.values(settings.arguments ?? {}).filter(
    (name) => !Object.values(settled).includes(name),
  );
  return nameArguments(inputs, {
    ...settled,
    ...Object.fromEntries(given.map((name) => [`renamed ${name}`, name])),
  });
}

function renamed(
  inputs: WireInput[],
  pinned: Record<string, string>,
  sources: SignatureSources,
  problems: Problem[],
): Record<string, string> {
  const { id, settings, locate } = sources;
  const names = Object.fromEntries(inputs.map(inputKey).map((key) => [key, pinned[key] as string]));
  const report = (from: string, message: string): void =>
    void problems.push({ place: locate?.('arguments', from), message });
  const changes = new Map<string, { from: string; to: string }>();
  for (const [from, to] of Object.entries(settings.arguments ?? {})) {
    const byName = inputs.filter((input) => names[inputKey(input)] === from);
    const keys = (
      byName.length > 0 ? byName : inputs.filter((input) => hasWireName(input, from))
    ).map(inputKey);
    if (keys.length === 1) changes.set(keys[0] as string, { from, to });
    else if (keys.length > 1)
      report(
        from,
        `${id} has several parameters "${from}". Write ${keys.map((key) => `"${names[key]}"`).join(' or ')}.`,
      );
    else report(from, `${id} has no argument "${from}".${didYouMean(from, Object.values(names))}`);
  }
  const result = {
    ...names,
    ...Object.fromEntries([...changes].map(([key, { to }]) => [key, to])),
  };
  const count = problems.length;
  for (const [key, { from, to }] of changes) {
    const fault = argumentNameFault(
      to,
      Object.keys(result).flatMap((other) => (other === key ? [] : (result[other] as string))),
    );
    if (fault) report(from, fault);
  }
  return problems.length > count ? names : result;
}

export function importSignature(sources: SignatureSources): ImportedSignature {
  const { api, id, document, operation, settings, locate } = sources;
  const problems: Problem[] = [];
  const shape = operation.shape(settings.contentType);
  const { inputs, body, accept, server, security, output } = shape;
  const [wanted, chosen] = [settings.contentType, body?.contentType];
  if (wanted && chosen && readEssence(wanted) !== readEssence(chosen) && !sources.isTypeByRule)
    problems.push({
      place: locate?.('contentType'),
      message: `${id} takes no ${wanted}, but ${(body?.patchTypes ?? [chosen]).join(' or ')}. To add a type, use an overlay.`,
    });
  const pinned = pinNames(inputs, sources);
  const names = renamed(inputs, pinned, sources, problems);
  for (const name of Object.keys(settings.fixed ?? {})) {
    if (inputs.some((input) => hasWireName(input, name))) continue;
    const hint = didYouMean(
      name,
      inputs.map((input) => input.name),
    );
    problems.push({
      place: locate?.('fixed', name),
      message: `${id} has no parameter with the wire name "${name}".${hint}`,
    });
  }
  const fixed = { ...sources.apiFixed, ...settings.fixed };
  const { input, parameters, sharedParameters } = bindArguments(inputs, {
    bodyRequired: body?.required,
    names,
    fixed,
  });
  problems.push(...checkArgumentSettings(id, settings, { input }, locate));

  // Rules speak of pinned names, so that a rename does not lose an operation's paging.
  const open = inputs.filter((_, index) => !parameters[index]?.fixed);
  const pageable = sources.isRead
    ? describePageable(
        operation,
        open.map((input) => [pinned[inputKey(input)] as string, input]),
        document,
      )
    : undefined;
  const suggestedRule = pageable && suggestRule(pageable);
  let ruled = pageable && applyRules(sources.rules, pageable);
  if (ruled && 'argument' in ruled) {
    const [name, ...inner] = ruled.argument.split('.');
    const key = open.map(inputKey).find((each) => pinned[each] === name) as string;
    ruled = { ...ruled, argument: [names[key], ...inner].join('.') };
  }

  const template = withMultiSegment(operation.template(), settings.multiSegment);
  const pathArguments = listPlaceholders(template.path).flatMap(
    (name) =>
      parameters.find((parameter) => parameter.in === 'path' && parameter.name === name)
        ?.argument ?? [],
  );
  const signature: Signature = {
    input,
    output,
    item: shape.item,
    endpoint: {
      api,
      method: operation.method,
      path: template.path,
      server,
      parameters: withSegments(parameters, template),
      body,
      accept,
      security,
    },
    failure: settings.failure,
    paging: (settings.paging ?? ruled) || undefined,
    positional: settings.positional ?? [...new Set(pathArguments)],
    aliases: settings.aliases ?? {},
    sharedParameters,
  };
  const reply = { settings: settings.reply, headers: shape.responseHeaders };
  return { signature: withReply(signature, reply), pinned, suggestedRule, problems };
}
