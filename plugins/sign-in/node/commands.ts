// `APP mcp sign-ins`, `revoke` and `revoke-all`: the operator's view of a shared server's sign-ins.

import type { OwnValues } from '../../../runtime/cli/flags.js';
import { Output } from '../../../runtime/cli/output.js';
import { usageError } from '../../../runtime/cli/usage.js';
import type { Runtime } from '../../../runtime/runtime.js';
import { listSignIns, revokeEveryone, revokeSignIns } from '../shared/operator.js';

export async function manageSignIns(
  runtime: Runtime,
  [command, who]: string[],
  own: OwnValues,
): Promise<number> {
  if (command === 'revoke' && !who)
    throw usageError('Name a sign-in\'s id, a caller, a user or an email from "mcp sign-ins".');
  const accounts = await runtime.accounts();
  const data =
    command === 'revoke-all'
      ? { revoked: await revokeEveryone(runtime, accounts) }
      : await (who ? revokeSignIns(accounts, who) : listSignIns(accounts));
  await new Output(runtime, own).result({ kind: 'json', data });
  return 0;
}
