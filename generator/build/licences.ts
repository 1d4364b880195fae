// The licences that must travel with a bundle.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const LICENCES_FILE = 'THIRD-PARTY-LICENSES.txt';

export const readPackage = (folder: string): { name: string; version: string } =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** The folders of the packages that esbuild's `inputs`, which are relative to `root`, come from. */
export const listPackages = (root: string, inputs: string[]): string[] =>
  inputs
    .flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [])
    .map((folder) => resolve(root, folder));

export function printLicences(packageFolders: string[]): string {
  const notices = [...new Set(packageFolders)].flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => /^(?:licen[cs]e|notice)(?:\.md|\.txt)?$/i.test(file))
      .map(
        (file) =>
          `===== ${readPackage(folder).name} =====\n\n${readFileSync(join(folder, file), 'utf8')}`,
      ),
  );
  return notices.sort().join('\n');
}
