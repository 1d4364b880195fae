// `build --target mcpb`: the app as an MCP Bundle, which a desktop client installs from one file.
// It is made from the bundler's output and not from build/APP/, so no stray file can get into it.
import { join } from 'node:path';
import { type Zippable, zipSync } from 'fflate';
import { type AppVariable, listAppVariables } from '../../runtime/cli/variables.js';
import { listVariables } from '../../runtime/core/config/config.js';
import { say } from '../commands/report.js';
import { loadPlugins } from '../declare/plugins.js';
import { declareApis } from '../model/credential-variables.js';
import { type AppModel, keepExposed, listCapabilities } from '../model/model.js';
import { applyChanges } from '../output/apply.js';
import { bundleApp } from './bundle.js';
import { installedFiles } from './installed.js';
import { LICENCES_FILE, printLicences } from './licences.js';

const SERVER_FOLDER = 'server';
const ENTRY = `${SERVER_FOLDER}/main.mjs`;
/** A zip file holds local time, so this is given in local time too: the bytes are then the same. */
const MODIFIED = new Date(2000, 0, 1);

interface Setting {
  type: 'string' | 'directory';
  title: string;
  description: string;
  required?: boolean;
  sensitive?: boolean;
  default?: string;
}

/**
 * A client leaves the reference in place of a setting that has no value, unless it has a default.
 */
function createSetting(
  { name, purpose, secret, hasDefault }: AppVariable,
  model: AppModel,
): Setting {
  const api = Object.values(model.apis).find(({ baseUrlVariable }) => baseUrlVariable === name);
  const required = api ? !hasDefault : name === model.gate?.tokenVariable;
  return {
    type: 'string',
    title: name,
    description: `${purpose.charAt(0).toUpperCase()}${purpose.slice(1)}.`,
    sensitive: secret,
    ...(required ? { required } : { default: api?.baseUrl ?? '' }),
  };
}

async function listSettings(model: AppModel): Promise<Setting[]> {
  const endpoints = keepExposed(listCapabilities(model)).flatMap(
    (capability) => capability.signature.endpoint ?? [],
  );
  const own = listAppVariables({ ...model, apis: declareApis(model.apis) }, endpoints).sort(
    (one, other) => Number(one.isAlternative ?? false) - Number(other.isAlternative ?? false),
  );
  return [
    ...own.map((variable) => createSetting(variable, model)),
    ...Object.entries(listVariables(await loadPlugins(model)))
      .filter(([, { desktop }]) => desktop)
      .map(
        ([name, variable]): Setting => ({
          type: variable.desktop ?? 'string',
          title: name,
          description: variable.about.replaceAll('`', ''),
          sensitive: variable.secret,
          default: variable.default ?? '',
        }),
      ),
  ];
}

async function createManifest(model: AppModel, isNative: boolean): Promise<object> {
  const { name, version, description } = model;
  const settings = await listSettings(model);
  const env = settings.map(({ title }) => [title, `\${user_config.${title}}`]);
  return {
    manifest_version: '0.3',
    name,
    version,
    description: description || name,
    // The format needs one, and the manifest names no person.
    author: { name },
    server: {
      type: 'node',
      entry_point: ENTRY,
      mcp_config: {
        command: 'node',
        args: [`\${__dirname}/${ENTRY}`, 'mcp'],
        env: { TRANSPORT: 'stdio', ...Object.fromEntries(env) },
      },
    },
    // Which tools there are depends on the access that the user chooses.
    tools_generated: true,
    compatibility: {
      platforms: isNative ? [process.platform] : undefined,
      runtimes: { node: '>=20.19' },
    },
    user_config: Object.fromEntries(settings.map((setting) => [setting.title, setting])),
  };
}

export async function buildMcpb(root: string, model: AppModel): Promise<string> {
  const folder = join(root, 'build', model.name);
  const bundle = await bundleApp(root, model, folder);
  const packages = installedFiles(bundle.external);
  const isNative = [...packages.keys()].some((path) => path.endsWith('.node'));
  const files: Zippable = {
    'manifest.json': Buffer.from(
      `${JSON.stringify(await createManifest(model, isNative), null, 2)}\n`,
    ),
  };
  const licences = { path: LICENCES_FILE, text: printLicences(bundle.inputs) };
  for (const { path, text } of [...bundle.files, licences])
    files[`${SERVER_FOLDER}/${path}`] = Buffer.from(text);
  for (const [path, bytes] of packages) files[`${SERVER_FOLDER}/${path}`] = bytes;
  const path = `${model.name}.mcpb`;
  applyChanges(folder, [{ path, wanted: Buffer.from(zipSync(files, { mtime: MODIFIED })) }]);
  if (isNative)
    say(
      `A handler's package holds native code, so this bundle may need ${process.platform} on ${process.arch} and Node ${Number.parseInt(process.versions.node, 10)}.`,
    );
  return path;
}
