// Every plug-in, for an app that a test declares in memory. One that it does not need stays idle.
import { declareCatalog } from '../../generator/declare/catalog.js';
import { PLUGIN_NAMES, pluginExport } from '../../generator/model/plugins.js';

export const PLUGINS = await Promise.all(
  PLUGIN_NAMES.map(
    async (name) => (await import(`../../plugins/${name}/index.ts`))[pluginExport(name)],
  ),
);

export const declareApp = (model) => ({ ...declareCatalog(model), plugins: PLUGINS });
