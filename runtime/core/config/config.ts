// The runtime's variables, each read once and as its type.
import type { Environment } from '../call.js';
import { CapsmithError } from '../error.js';
import { once } from '../once.js';
import { VARIABLES, type Variable, type VariableTable } from './variables.js';

export type Values<Table extends VariableTable> = {
  readonly [Name in keyof Table]: ReturnType<Table[Name]['read']>;
};

export type Config = Values<typeof VARIABLES>;

/** The runtime's variables, and those of `plugins`. */
export const listVariables = (plugins: readonly { variables?: VariableTable }[]): VariableTable =>
  Object.assign({}, VARIABLES, ...plugins.map(({ variables }) => variables));

/** What the user set, or an empty string. */
export const textOfVariable = (env: Environment, name: string, { anyCase }: Variable): string =>
  ((anyCase && env[name.toLowerCase()]) || env[name] || '').trim();

/** Throws for a value that its variable does not allow. A server's own wait for `checkConfig`. */
export function readConfig(env: Environment, variables: VariableTable = VARIABLES): Config {
  const config = {};
  for (const [name, variable] of Object.entries(variables)) {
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

/** Throws for a variable that needs one of the `omitted` features. */
export function checkFeatures(
  env: Environment,
  omitted: Record<string, string[]> = {},
  reason = 'this app was built without. Add it to "features" in app.yaml and build again',
): void {
  for (const [feature, settings] of Object.entries(omitted)) {
    for (const setting of settings) {
      const [name = '', start = ''] = setting.split('=');
      const value = env[name]?.trim().toLowerCase() ?? '';
      if (value !== '' && value.startsWith(start))
        throw new CapsmithError(
          'misconfigured',
          `${name} needs the feature "${feature}", which ${reason}, or change ${name}.`,
        );
    }
  }
}
