// Finds and reads the manifest files of an app.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../../runtime/core/json.js';
import { POLICY_FILE } from '../policy/format.js';
import { type Problem, ProblemsError, throwProblem } from '../problems.js';
import { decodeFile } from '../text-file.js';
import type { AppManifest, DomainManifest, Located } from './format.js';
import { type ManifestKind, validateManifest } from './validate.js';
import { parseYaml } from './yaml.js';

const MAX_BYTES = 4 * 1024 * 1024;
const OPENAPI_KEY = /^["']?(?:openapi|swagger|overlay)["']?\s*:/m;
const DOMAIN_KEY = /^["']?(?:domain|capabilities)["']?\s*:/m;

const FIRST_KEYS = {
  app: '"name:" and "version:"',
  domain: '"domain:"',
  policy: '"allow:", "ask:" or "deny:"',
};
const POLICY_NAME = /^app\.policy\.ya?ml$/i;

export interface Manifests {
  app: Located<AppManifest>;
  domains: Located<DomainManifest>[];
}

const listFolder = (folder: string): string[] =>
  existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => !name.startsWith('.'))
        .sort()
    : [];

/**
 * The folders under `manifests/` that hold an app. `app.yml` counts, so that it is reported and not
 * passed over.
 */
export function listApps(root: string): string[] {
  const isApp = (folder: string): boolean =>
    statSync(folder, { throwIfNoEntry: false })?.isDirectory() === true &&
    listFolder(folder).some((name) => /^app\.ya?ml$/.test(name));
  return listFolder(join(root, 'manifests')).filter((name) => isApp(join(root, 'manifests', name)));
}

export function readText(root: string, file: string): string {
  try {
    return decodeFile(readFileSync(join(root, file)), file);
  } catch (error) {
    if (error instanceof ProblemsError) throw error;
    const message = `This file cannot be read (${(error as NodeJS.ErrnoException).code}).`;
    throwProblem(message, { file, line: 1, column: 1 });
  }
}

function parseManifest<Manifest>(
  kind: ManifestKind,
  text: string,
  file: string,
  problems: Problem[],
): Located<Manifest> {
  const refuse = (message: string): never => throwProblem(message, { file, line: 1, column: 1 });
  if (Buffer.byteLength(text) > MAX_BYTES)
    refuse(`A manifest may be up to ${MAX_BYTES / 1024 ** 2} MB. Split this one by domain.`);
  const parsed = parseYaml(text, file);
  // A policy of comments alone decides nothing.
  if (kind === 'policy') parsed.data ??= {};
  if (!isRecord(parsed.data))
    refuse(`This manifest must be a mapping that begins with ${FIRST_KEYS[kind]}.`);
  for (const problem of [...parsed.problems, ...validateManifest(kind, parsed)])
    problems.push(problem);
  return { manifest: parsed.data as Manifest, file, locate: parsed.locate };
}

export const readManifest = <Manifest>(
  kind: ManifestKind,
  root: string,
  file: string,
  problems: Problem[],
): Located<Manifest> => parseManifest(kind, readText(root, file), file, problems);

/**
 * Throws a ProblemsError if nothing can be made of the file. Lesser mistakes are added to
 * `problems`.
 */
export function readAppManifest(
  root: string,
  name: string,
  problems: Problem[],
): Located<AppManifest> {
  const file = `manifests/${name}/app.yaml`;
  if (!existsSync(join(root, file)))
    throwProblem(`There is no ${file}. Create it, or rename app.yml to that.`);
  const app = readManifest<AppManifest>('app', root, file, problems);
  if (app.manifest.name && app.manifest.name !== name)
    problems.push({
      place: app.locate('name'),
      message: `The app is named "${app.manifest.name}" but its folder "${name}". Make them the same.`,
    });
  return app;
}

/** The YAML files beside `app.yaml`, as paths in the project. */
export function listDomainFiles(root: string, name: string): string[] {
  const files = listFolder(join(root, 'manifests', name)).filter(
    (file) => /\.ya?ml$/i.test(file) && file !== 'app.yaml' && !POLICY_NAME.test(file),
  );
  return files.map((file) => `manifests/${name}/${file}`);
}

/** A policy under a near name is reported, since passing it over would drop its denials. */
export function findPolicyFile(
  root: string,
  name: string,
  problems: Problem[],
): string | undefined {
  const wanted = `manifests/${name}/${POLICY_FILE}`;
  const files = listFolder(join(root, 'manifests', name))
    .filter((file) => POLICY_NAME.test(file))
    .map((file) => `manifests/${name}/${file}`);
  for (const file of files.filter((each) => each !== wanted))
    problems.push({
      place: { file, line: 1, column: 1 },
      message: `A policy must be named ${POLICY_FILE}. Rename this file.`,
    });
  return files.includes(wanted) ? wanted : undefined;
}

/** Gives nothing for an OpenAPI document or an overlay. */
export function readDomainManifest(
  root: string,
  file: string,
  problems: Problem[],
): Located<DomainManifest> | undefined {
  const text = readText(root, file);
  return OPENAPI_KEY.test(text) && !DOMAIN_KEY.test(text)
    ? undefined
    : parseManifest('domain', text, file, problems);
}
