// A feature, as one value. The generator lists those that an app holds.
import type { AppDeclarations } from './app.js';
import type { Dispatch, Interceptor } from './call.js';
import type { Values } from './config/config.js';
import type { VariableTable } from './config/variables.js';
import type { Context } from './context.js';
import { Hook } from './keys.js';
import type { UserInterceptor } from './router/interceptors.js';

export interface Plugin<Variables extends VariableTable = VariableTable> {
  /** Its folder in plugins/. */
  name: string;
  variables?: Variables;
  /** Adds its parts to hooks. Every start runs this, so the work itself loads on first use. */
  setUp(context: Context, config: Values<Variables>): void;
}

export interface App extends AppDeclarations {
  plugins: readonly Plugin[];
  /** For each feature that `features` leaves out, the settings that need it: NAME or NAME=START. */
  omittedFeatures?: Record<string, string[]>;
  /** The same for those that a Worker's build leaves out. */
  nodeFeatures?: Record<string, string[]>;
  /** Those that the manifest names. */
  interceptors?: () => Promise<UserInterceptor[]>;
}

/** Gives `setUp` the types of the plug-in's own variables. */
export const definePlugin = <Variables extends VariableTable>(plugin: Plugin<Variables>): Plugin =>
  plugin as Plugin;

/** Carries out a capability that has no endpoint. An app that has such a one has exactly one. */
export const HANDLERS = new Hook<Dispatch>();

/** Where a plug-in's router step may stand. All lie inside the masking and the access check. */
export const STAGES = {
  /** Outside the user's interceptors, so it sees the arguments as given and the final result. */
  shield: new Hook<Interceptor>(),
  /** The arguments are valid, and the call has its verdict. Nobody has been asked yet. */
  prepare: new Hook<Interceptor>(),
  /** Finds a person's answer for a call whose verdict is to wait. */
  approve: new Hook<Interceptor>(),
  /** The call will be carried out. */
  send: new Hook<Interceptor>(),
};
