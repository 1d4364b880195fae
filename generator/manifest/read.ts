// Finds and reads the manifest files of an app.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../../runtime/core/json.js';
import { POLICY_FILE } from '../policy/format.js';
import { type Problem, ProblemsError, placeFile, throwProblem } from '../problems.js';
import { decodeFile } from '../text-file.js';
import { type AppManifest, type DomainManifest, type Located, reportTo } from './format.js';
import { type ManifestKind, validateManifest } from './validate.js';
import { parseYaml } from './yaml.js';

const MAX_BYTES = 4 * 1024 * 1024;
const TOO_LARGE = `A manifest may be up to ${MAX_BYTES / 1024 ** 2} MB. Split this one by domain.`;
const NO_MAPPING = 'This manifest must be a mapping. Write each setting as "key: value".';
const OPENAPI_KEY = /^["']?(?:openapi|swagger|overlay)["']?\s*:/m;
const DOMAIN_KEY = /^["']?(?:domain|capabilities)["']?\s*:/m;
const POLICY_NAME = /^app\.policy\.ya?ml$/i;

export interface Manifests {
  app: Located<AppManifest>;
  domains: Located<DomainManifest>[];
}

function listFolder(...path: string[]): string[] {
  const isFolder = statSync(join(...path), { throwIfNoEntry: false })?.isDirectory();
  const names = isFolder ? readdirSync(join(...path)) : [];
  return names.filter((name) => !name.startsWith('.')).sort();
}

/**
 * The folders under `manifests/` that hold an app. `app.yml` counts, so that it is reported and not
 * passed over.
 */
export const listApps = (root: string): string[] =>
  listFolder(root, 'manifests').filter((app) =>
    listFolder(root, 'manifests', app).some((name) => /^app\.ya?ml$/.test(name)),
  );

export function readText(root: string, file: string): string {
  try {
    return decodeFile(readFileSync(join(root, file)), file);
  } catch (error) {
    if (error instanceof ProblemsError) throw error;
    const message = `This file cannot be read (${(error as NodeJS.ErrnoException).code}).`;
    throwProblem(message, placeFile(file));
  }
}

/**
 * Throws a ProblemsError if nothing can be made of the file. Lesser mistakes are added to
 * `problems`.
 */
export function readManifest<Manifest>(
  kind: ManifestKind,
  root: string,
  file: string,
  problems: Problem[],
  text = readText(root, file),
): Located<Manifest> {
  if (Buffer.byteLength(text) > MAX_BYTES) throwProblem(TOO_LARGE, placeFile(file));
  const parsed = parseYaml(text, file, problems);
  // A policy of comments alone decides nothing.
  if (kind === 'policy') parsed.data ??= {};
  if (!isRecord(parsed.data)) throwProblem(NO_MAPPING, placeFile(file));
  validateManifest(kind, parsed, reportTo(problems, parsed.locate));
  return { manifest: parsed.data as Manifest, file, locate: parsed.locate };
}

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
export const listDomainFiles = (root: string, app: string): string[] =>
  listFolder(root, 'manifests', app)
    .filter((name) => /\.ya?ml$/i.test(name) && name !== 'app.yaml' && !POLICY_NAME.test(name))
    .map((name) => `manifests/${app}/${name}`);

/** A policy under a near name is reported, since passing it over would drop its denials. */
export function findPolicyFile(root: string, app: string, problems: Problem[]): string | undefined {
  const names = listFolder(root, 'manifests', app);
  const message = `A policy must be named ${POLICY_FILE}. Rename this file.`;
  for (const name of names)
    if (POLICY_NAME.test(name) && name !== POLICY_FILE)
      problems.push({ place: placeFile(`manifests/${app}/${name}`), message });
  return names.includes(POLICY_FILE) ? `manifests/${app}/${POLICY_FILE}` : undefined;
}

/** Gives nothing for an OpenAPI document or an overlay. */
export function readDomainManifest(
  root: string,
  file: string,
  problems: Problem[],
): Located<DomainManifest> | undefined {
  const text = readText(root, file);
  const isDocument = OPENAPI_KEY.test(text) && !DOMAIN_KEY.test(text);
  return isDocument ? undefined : readManifest('domain', root, file, problems, text);
}
