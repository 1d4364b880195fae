// The installed packages that handlers import, with all that they depend on, for a bundle that is
// run without `npm install`.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { throwProblem } from '../problems.js';
import { readPackage } from './licences.js';

function findPackage(name: string, from: string): string | undefined {
  // With the slash, a package that is named like one of Node's modules is looked for too.
  const folders = createRequire(join(from, 'package.json')).resolve.paths(`${name}/`) ?? [];
  return folders.map((each) => join(each, name)).find((each) => existsSync(each));
}

function addFiles(folder: string, path: string, files: Map<string, Uint8Array>): void {
  for (const name of readdirSync(folder).sort()) {
    const file = join(folder, name);
    const stats = statSync(file, { throwIfNoEntry: false });
    // A package that is linked from a working folder may have its secrets and history beside it.
    if (!stats || /^(?:node_modules|\.git|\.npmrc|\.env(?:\..*)?)$/.test(name)) continue;
    if (stats.isDirectory()) addFiles(file, `${path}${name}/`, files);
    else files.set(path + name, readFileSync(file));
  }
}

/**
 * `external` has each package's folder by name. Gives the files by their path, as Node finds them.
 */
export function installedFiles(external: Map<string, string>): Map<string, Uint8Array> {
  // The folder of each package, by its path in the bundle.
  const placed = new Map<string, string>();
  const place = (name: string, installed: string, user = ''): void => {
    const folder = realpathSync(installed);
    const path = `node_modules/${name}/`;
    let holder = user;
    while (holder && !placed.has(holder + path))
      holder = holder.slice(0, holder.lastIndexOf('node_modules/'));
    const nearest = placed.get(holder + path);
    // A second version goes below the package that needs it.
    if (nearest !== folder) placed.set(nearest ? user + path : path, folder);
  };
  for (const name of [...external.keys()].sort()) place(name, external.get(name) ?? '');

  const files = new Map<string, Uint8Array>();
  for (const [path, folder] of placed) {
    addFiles(folder, path, files);
    const { dependencies = {}, optionalDependencies = {}, peerDependencies } = readPackage(folder);
    const needed = { ...dependencies, ...optionalDependencies, ...peerDependencies };
    for (const name of Object.keys(needed)) {
      const installed = findPackage(name, folder);
      if (installed) place(name, installed, path);
      else if (name in dependencies && !(name in optionalDependencies))
        throwProblem(`${path} needs "${name}", which is not installed. Run "npm install".`);
    }
  }
  return files;
}
