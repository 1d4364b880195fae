// The runtime's variables, each read once and as its type.
import type { Environment } from '../call.js';
import { once } from '../once.js';
import { type VARIABLES, type Variable, type VariableName, variableEntries } from './variables.js';

export type Config = {
  readonly [Name in VariableName]: ReturnType<(typeof VARIABLES)[Name]['read']>;
};

/** What the user set, or an empty string. */
export const textOfVariable = (env: Environment, name: string, { anyCase }: Variable): string =>
  ((anyCase && env[name.toLowerCase()]) || env[name] || '').trim();

/** Throws for a value that its variable does not allow. A server's own wait for `checkConfig`. */
export function readConfig(env: Environment): Config {
  const config = {};
  for (const [name, variable] of variableEntries()) {
    const read = (): unknown =>
      variable.read(textOfVariable(env, name, variable) || (variable.default ?? ''), name);
    const descriptor = variable.serverOnly ? { get: once(read) } : { value: read() };
    Object.defineProperty(config, name, { ...descriptor, enumerable: true });
  }
  return config as Config;
}

/** Reads the variables that only a server needs, so that it does not start with a wrong one. */
export function checkConfig(config: Config): void {
  Object.values(config);
}
