// The installed packages that handlers import, with all that they depend on, for a bundle that is
// run without `npm install`.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { throwProblem } from '../problems.js';

interface Placed {
  folder: string;
  /** The packages in its own node_modules, or at the top for the root. */
  children: Map<string, Placed>;
  parent?: Placed;
  path: string;
}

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
  const top: Placed = { folder: '', children: new Map(), path: '' };
  const placed: Placed[] = [];
  const place = (name: string, installed: string, user: Placed): void => {
    const folder = realpathSync(installed);
    let nearest: Placed | undefined = user;
    while (nearest && !nearest.children.has(name)) nearest = nearest.parent;
    if (nearest?.children.get(name)?.folder === folder) return;
    // A second version goes below the package that needs it.
    const parent = nearest ? user : top;
    const child = {
      folder,
      children: new Map(),
      parent,
      path: `${parent.path}node_modules/${name}/`,
    };
    parent.children.set(name, child);
    placed.push(child);
  };
  for (const name of [...external.keys()].sort()) place(name, external.get(name) ?? '', top);

  const files = new Map<string, Uint8Array>();
  for (const user of placed) {
    addFiles(user.folder, user.path, files);
    const {
      dependencies = {},
      optionalDependencies = {},
      peerDependencies = {},
    } = JSON.parse(readFileSync(join(user.folder, 'package.json'), 'utf8'));
    const needed = { ...dependencies, ...optionalDependencies, ...peerDependencies };
    for (const name of Object.keys(needed)) {
      const folder = findPackage(name, user.folder);
      if (folder) place(name, folder, user);
      else if (name in dependencies && !(name in optionalDependencies))
        throwProblem(`${user.path} needs "${name}", which is not installed. Run "npm install".`);
    }
  }
  return files;
}
