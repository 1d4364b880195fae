// An imported operation's arguments, endpoint and paging, under the lock's names and the manifest's
// changes.
import { readEssence } from '../../runtime/client/media-type.js';
import type { Api, Paging } from '../../runtime/core/declarations.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import { withManifestAuth } from '../model/api.js';
import { checkFixed, hasWireName } from '../model/arguments.js';
import type { Signature } from '../model/model.js';
import { declareSignature } from '../model/signature.js';
import { argumentNameFault, inputKey, nameArguments } from '../naming/argument-names.js';
import { listPlaceholders } from '../naming/route.js';
import type { WireInput } from '../openapi/document.js';
import { readTemplate } from '../openapi/path-template.js';
import { describePageable } from '../paging/pageable.js';
import { applyRules } from '../paging/rules.js';
import { suggestRule } from '../paging/suggest.js';
import type { ImportOptions, OutlinedOperation } from './outline.js';

/** By input key. */
type Names = Record<string, string>;

interface ImportedSignature {
  signature: Signature;
  /** For the lock: each input's name before the manifest's renames, and those that they give out. */
  pinned: Names;
  suggestedRule?: Paging;
}

/** A lock may hold a placeholder as the document spells it, such as `+slug` for `slug`. */
function underPlainNames(pinned: Names, inputs: WireInput[]): Names {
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
function pinNames(inputs: WireInput[], { named, settled }: OutlinedOperation): Names {
  const locked = named.pinned.arguments;
  const names = locked ? underPlainNames(locked, inputs) : nameArguments(inputs);
  for (const name of Object.values(settled.settings.arguments ?? {}))
    if (!Object.values(names).includes(name)) names[`renamed ${name}`] = name;
  return nameArguments(inputs, names);
}

function rename(inputs: WireInput[], pinned: Names, outlined: OutlinedOperation): Names {
  const { settings, report } = outlined.settled;
  if (!settings.arguments) return pinned;
  const { id } = outlined.capability;
  const getPinned = (input: WireInput): string => pinned[inputKey(input)] as string;
  const changes = new Map<WireInput, { from: string; to: string }>();
  for (const [from, to] of Object.entries(settings.arguments)) {
    const byName = inputs.filter((input) => getPinned(input) === from);
    const found = byName[0] ? byName : inputs.filter((input) => hasWireName(input, from));
    const choices = found.map((input) => `"${getPinned(input)}"`).join(' or ');
    const fault = found[0]
      ? found[1] && `has several parameters "${from}". Write ${choices}.`
      : `has no argument "${from}".${didYouMean(from, inputs.map(getPinned))}`;
    if (fault) report(['arguments', from], `${id} ${fault}`);
    else changes.set(found[0] as WireInput, { from, to });
  }
  const getName = (input: WireInput): string => changes.get(input)?.to ?? getPinned(input);
  let isSound = true;
  for (const [input, { from, to }] of changes) {
    const fault = argumentNameFault(to, inputs.filter((other) => other !== input).map(getName));
    if (fault) report(['arguments', from], fault);
    isSound &&= !fault;
  }
  return isSound
    ? Object.fromEntries(inputs.map((each) => [inputKey(each), getName(each)]))
    : pinned;
}

export function importSignature(
  outlined: OutlinedOperation,
  { manifest, document }: ImportOptions,
  credentials: Api['credentials'],
): ImportedSignature {
  const { named, settled, capability } = outlined;
  const { settings, report } = settled;
  const whole = named.operation.shape(settings.contentType);
  const { body } = whole;
  // A rule's `contentType` and `fixed` hold only for the operations that they suit.
  const { contentType, fixed: ownFixed } = named.own?.settings ?? {};
  if (contentType && body && readEssence(contentType) !== readEssence(body.contentType))
    report(
      ['contentType'],
      `${capability.id} takes no ${contentType}, but ${(body.patchTypes ?? [body.contentType]).join(' or ')}. To add a type, use an overlay.`,
    );
  checkFixed(ownFixed, whole.inputs, report);
  const pinned = pinNames(whole.inputs, outlined);
  const names = rename(whole.inputs, pinned, outlined);
  const shape = withManifestAuth(whole, credentials, manifest, document);
  const request = { shape, names, fixed: { ...manifest.fixed, ...settings.fixed } };
  const signature = declareSignature(capability.id, capability.http, request, settled);
  if (capability.mutates) return { signature, pinned };

  // Rules speak of pinned names, so that a rename does not lose an operation's paging.
  const open = shape.inputs
    .filter((_, index) => signature.endpoint?.parameters[index]?.argument)
    .map((input): [string, WireInput] => [pinned[inputKey(input)] as string, input]);
  const pageable = describePageable(named.operation, open, document);
  let paging = applyRules(manifest.paging, pageable);
  if (paging && 'argument' in paging) {
    const [name, ...inner] = paging.argument.split('.');
    const [, input] = open.find(([each]) => each === name) as [string, WireInput];
    paging = { ...paging, argument: [names[inputKey(input)], ...inner].join('.') };
  }
  if (settings.paging === undefined) signature.paging = paging;
  return { signature, pinned, suggestedRule: manifest.paging ? undefined : suggestRule(pageable) };
}
