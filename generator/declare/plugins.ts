// The toolkit loads a plug-in only for an app that holds it, and so works without any of the others.
import type { Plugin } from '../../runtime/core/plugin.js';
import type { AppModel } from '../model/model.js';
import { listPlugins, pluginExport } from '../model/plugins.js';

export const loadPlugins = (model: AppModel): Promise<Plugin[]> =>
  Promise.all(
    listPlugins(model).map(
      async (name) => (await import(`../../plugins/${name}/index.js`))[pluginExport(name)],
    ),
  );
