// `APP mcp approvals`: goes through the pending approvals, on a machine with no browser.
import { LOCAL_CALLER } from '../../../runtime/core/index.js';
import { askLine, canAsk, note, print } from '../../../runtime/node/index.js';
import type { Approvals } from '../approvals.js';
import { printHourOffer, printQuestion, spellOut } from '../question.js';

export async function reviewApprovals(approvals: Approvals): Promise<void> {
  // A store that cannot be read must not pass for an empty one.
  await (await approvals.context.secretStore()).keys('approval:');
  const pending = await approvals.listPending();
  if (pending.length === 0) return print('No approval is pending.\n');
  for (const { id, caller, question } of pending) {
    await print(
      `Approval ${id}, for ${spellOut(caller)}\n${printQuestion(approvals.context.app.name, question)}\n\n`,
    );
    if (question.approvers) note('Only an approver can answer it, on its page.\n');
    if (question.approvers || !canAsk()) continue;
    const hour = question.undecided.length > 0 ? `\n  h  Approve. ${printHourOffer(question)}` : '';
    const reply = await askLine(
      `  y  Approve${hour}\n  n  Decline\nEnter leaves it pending. Run it? [y/${hour && 'h/'}n]`,
    );
    const forAnHour = Boolean(hour) && /^h(?:our)?$/i.test(reply);
    const isYes = forAnHour || /^y(?:es)?$/i.test(reply);
    if (!isYes && !/^no?$/i.test(reply)) note('It stays pending.\n');
    else if (!(await approvals.answer(id, { isYes, forAnHour, by: LOCAL_CALLER })))
      note('It no longer waits.\n');
    else note(isYes ? 'Approved. It runs when the same call is made again.\n' : 'Declined.\n');
  }
  if (!canAsk()) note('A person can answer them by running this command on a terminal.');
}
