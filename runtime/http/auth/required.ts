// No web server runs open to everyone.
import type { Environment } from '../../core/call.js';
import { textOfVariable } from '../../core/config/config.js';
import type { VariableTable } from '../../core/config/variables.js';
import { CapsmithError } from '../../core/error.js';

export function assertCallersAreChecked(
  { env, variables }: { env: Environment; variables: VariableTable },
  { authenticate, listensOn }: { authenticate?: unknown; listensOn?: string },
): void {
  if (authenticate) return;
  const ways: string[] = [];
  for (const [name, variable] of Object.entries(variables)) {
    const { checksCallers } = variable;
    if (!checksCallers) continue;
    const text = textOfVariable(env, name, variable).toLowerCase();
    if (checksCallers === true ? /[^\s,]/.test(text) : text === checksCallers) return;
    ways.push(checksCallers === true ? name : `${name}=${checksCallers}`);
  }
  const [first, ...others] = [...ways, ...(listensOn ? [] : ['give the option authenticate'])];
  throw new CapsmithError(
    'misconfigured',
    `A web transport does not start without a way to check callers. Set ${[`${first} to a long random value`, ...others].join(', or ')}.`,
  );
}
