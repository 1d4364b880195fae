// The licences that must travel with a bundle.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolkitPath } from '../toolkit.js';

export const LICENCES_FILE = 'THIRD-PARTY-LICENSES.txt';
/** A file that is itself a bundle has its licences beside it, under its name and this. */
export const LICENCES_SUFFIX = '.LICENSES.txt';

type Package = Record<'name' | 'version', string> &
  Partial<Record<'dependencies' | 'optionalDependencies' | 'peerDependencies', object>>;

export const readPackage = (folder: string): Package =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

const readNotices = (folder: string): string[] =>
  readdirSync(folder)
    .filter((file) => /^(?:licen[cs]e|notice)(?:\.md|\.txt)?$/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8'))
    .map((text) => `===== ${readPackage(folder).name} =====\n\n${text}`);

/** `inputs` are the files that went into the bundle. */
export function printLicences(inputs: string[]): string {
  const packages = inputs.flatMap(
    (input) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(input)?.[0] ?? [],
  );
  const inherited = inputs
    .map((input) => input + LICENCES_SUFFIX)
    .filter((file) => existsSync(file))
    .flatMap((file) => readFileSync(file, 'utf8').split(/\n(?====== )/));
  const notices = [...new Set([toolkitPath('.'), ...packages])].flatMap(readNotices);
  return [...new Set([...notices, ...inherited])].sort().join('\n');
}
