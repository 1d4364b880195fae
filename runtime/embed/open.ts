// The options that every way of embedding an app takes, and the runtime that they give.
import { ACCESS_LEVELS, type Access, type Environment, lowerAccess } from '../core/call.js';
import { readConfig } from '../core/config/config.js';
import type { App } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { host } from '../current-host.js';
import { Runtime, type RuntimeOptions } from '../runtime.js';

export interface ServiceOptions extends RuntimeOptions {
  /** Used in place of the process's variables and any env file. */
  env?: Environment;
  /** The folder whose `.env` is read if ENV_FILE is unset. In `build/APP/` it is the project's. */
  project?: string;
  /** `write` by default. If MCP_ACCESS is set, it is the default and the ceiling. */
  access?: Access;
  /** Cancels every call. */
  signal?: AbortSignal;
}

function withAccess(env: Environment, access: Access | undefined): Environment {
  if (access === undefined) return env;
  if (!ACCESS_LEVELS.includes(access))
    throw new CapsmithError(
      'misconfigured',
      `The access option is "${access}". Set it to one of: ${ACCESS_LEVELS.join(', ')}.`,
    );
  const ceiling = env.MCP_ACCESS?.trim() ? readConfig(env).MCP_ACCESS : access;
  return { ...env, MCP_ACCESS: lowerAccess(access, ceiling) };
}

export async function openRuntime(app: App, options: ServiceOptions): Promise<Runtime> {
  const env = options.env ?? (await host.readEnvironment(options.project, app));
  return new Runtime(app, withAccess(env, options.access), options);
}
