// The runtime that an embedding program's options give.

import { ACCESS_LEVELS, type Access, type Environment, lowerAccess } from '../core/call.js';
import { readConfig } from '../core/config/config.js';
import { clearPlaceholders } from '../core/config/placeholders.js';
import { CapsmithError } from '../core/error.js';
import type { App } from '../core/plugin.js';
import { readEnvironment } from '../current-host.js';
import { Runtime } from '../runtime.js';
import type { ServiceOptions } from './options.js';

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
  const env = options.env
    ? clearPlaceholders(options.env)
    : await readEnvironment(options.project, app);
  return Runtime.open(app, withAccess(env, options.access), options);
}

export function eitherSignal(one?: AbortSignal, other?: AbortSignal): AbortSignal | undefined {
  return one && other ? AbortSignal.any([one, other]) : (one ?? other);
}
