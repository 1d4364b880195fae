// An OpenAPI document, the manifest's changes to it and the name lock become capabilities.
import type { Paging } from '../../runtime/core/declarations.js';
import { reportTo, within } from '../manifest/format.js';
import { checkFixed } from '../model/arguments.js';
import { checkRules, mergeRules } from '../paging/rules.js';
import type { Problem } from '../problems.js';
import type { ApiLock } from './lock.js';
import { type ApiOutline, type ImportOptions, outlineApi } from './outline.js';
import { importSignature } from './signature.js';

export interface ImportedApi extends ApiOutline {
  /** The API's part of the lock as it should now be. */
  lock(): ApiLock;
  /** The paging rules that the document suggests, if the manifest has none. */
  suggestedPaging(): Paging[];
}

/** What the API or a rule fixes must be a parameter of some operation. */
function checkSharedFixed(
  { manifest, document, locate }: ImportOptions,
  problems: Problem[],
): void {
  const inputs = document.operations.flatMap((operation) => operation.shape().inputs);
  const advice = ' To add a header to every request, use "headers".';
  checkFixed(manifest.fixed, inputs, reportTo(problems, locate), advice);
  for (const [index, { fixed }] of (manifest.rules ?? []).entries())
    checkFixed(fixed, inputs, reportTo(problems, locate && within(locate, 'rules', index)), advice);
}

/** Gives each capability of the outline its signature, which is most of the work. */
export function importApi(options: ImportOptions, outline = outlineApi(options)): ImportedApi {
  const { manifest, document, locate } = options;
  const { credentials } = outline.api;
  const lock = { ...outline.pins };
  const suggested: Paging[] = [];
  const capabilities = outline.operations.map((outlined) => {
    const { named, settled, capability } = outlined;
    const { signature, pinned, suggestedRule } = importSignature(outlined, options, credentials);
    const { id, renamed } = named.pinned;
    lock[named.key] = { id, renamed: settled.settings.id ?? renamed, arguments: pinned };
    if (suggestedRule) suggested.push(suggestedRule);
    return { ...capability, signature };
  });
  if ([manifest, ...(manifest.rules ?? [])].some(({ fixed }) => fixed))
    checkSharedFixed(options, outline.problems);
  outline.problems.push(...checkRules(manifest.paging ?? [], document, () => lock, locate));
  return {
    ...outline,
    capabilities,
    lock: () => lock,
    suggestedPaging: () => mergeRules(suggested),
  };
}
