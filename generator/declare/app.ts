// A whole App, declared in memory.
import type { App } from '../../runtime/core/plugin.js';
import type { AppModel } from '../model/model.js';
import { declareCatalog } from './catalog.js';
import { PLUGINS } from './plugins.js';

export const declareApp = (model: AppModel): App => ({
  ...declareCatalog(model),
  plugins: PLUGINS,
});
