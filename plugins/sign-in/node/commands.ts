// `APP mcp sign-ins`, `revoke` and `revoke-all`: the operator's view of a shared server's sign-ins.
import type { Invocation } from '../../../runtime/cli/index.js';
import { jsonResult } from '../../../runtime/core/index.js';
import { Output, usageError } from '../../../runtime/node/index.js';
import type { Settings } from '../settings.js';
import { Accounts } from '../shared/accounts.js';
import { listSignIns, revokeEveryone, revokeSignIns } from '../shared/operator.js';

export async function manageSignIns(
  { context, operands: [who], own }: Invocation,
  settings: Settings,
  command: string,
): Promise<void> {
  if (command === 'revoke' && !who)
    throw usageError('Name a sign-in\'s id, a caller, a user or an email from "mcp sign-ins".');
  const accounts = new Accounts(context, settings);
  const data =
    command === 'revoke-all'
      ? { revoked: await revokeEveryone(accounts) }
      : await (who ? revokeSignIns(accounts, who) : listSignIns(accounts));
  await new Output(context, own).result(jsonResult(JSON.parse(JSON.stringify(data))));
}
