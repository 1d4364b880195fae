// The settings that name a capability's arguments must name ones that it has.
import { argumentToFlag } from '../../runtime/core/names.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { CapabilitySettings, Locate } from '../manifest/format.js';
import type { Problem } from '../problems.js';
import type { Signature } from './model.js';

/** Checks `positional`, `aliases` and `paging`. `locate` finds a key of `settings`. */
export function checkArgumentSettings(
  id: string,
  settings: CapabilitySettings,
  { input }: Pick<Signature, 'input'>,
  locate?: Locate,
): Problem[] {
  const names = Object.keys(input.properties ?? {});
  const problems: Problem[] = [];
  const report = (path: (string | number)[], message: string): void => {
    problems.push({ place: locate?.(...path), message });
  };
  const requireArgument = (name: string, ...path: (string | number)[]): void => {
    if (names.includes(name)) return;
    const advice =
      didYouMean(name, names) ||
      (names.length > 0 ? ` It takes: ${names.join(', ')}.` : ' It takes none.');
    report(path, `"${path[0]}" names "${name}", which is not an argument of ${id}.${advice}`);
  };

  for (const [index, name] of (settings.positional ?? []).entries())
    requireArgument(name, 'positional', index);
  if (settings.paging && 'argument' in settings.paging)
    requireArgument(settings.paging.argument.replace(/\..*/, ''), 'paging', 'argument');
  const owners = new Map(names.map((name) => [argumentToFlag(name), name]));
  for (const [name, alias] of Object.entries(settings.aliases ?? {})) {
    requireArgument(name, 'aliases', name);
    const owner = owners.get(alias);
    if (owner)
      report(
        ['aliases', name],
        `--${alias} is already the flag of "${owner}" in ${id}. Choose another alias.`,
      );
    owners.set(alias, name);
  }
  return problems;
}
