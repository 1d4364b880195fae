// The pages on which a person answers. A web server and a stdio server show the same ones.
import { type Caller, type Context, JUDGE } from '../../runtime/core/index.js';
import {
  html,
  type Markup,
  type PageHandler,
  type PageResponse,
  type Pages,
  renderMessage,
  renderPage,
} from '../pages/index.js';
import type { Approvals } from './approvals.js';
import {
  listFacts,
  printApprovers,
  printGroupTitle,
  printHeading,
  printHourOffer,
  spellOut,
} from './question.js';
import type { ApprovalRecord, Group } from './state.js';

/** Whoever is at the browser. */
export interface Viewer {
  name: string;
  /** The address of the list. */
  listUrl: string;
  mayAnswer(record: ApprovalRecord): Promise<boolean>;
  form(id: string, controls: Markup): Promise<Markup>;
}

const OUTCOMES: Record<Exclude<ApprovalRecord['status'], 'pending'>, [string, string]> = {
  approved: [
    'Approved',
    'It runs once, when the same call is made within the hour. If the agent is not going on by itself, tell it to try again.',
  ],
  declined: ['Declined', 'It will not run, and the agent is told so.'],
  running: ['Approved', 'The script has started.'],
  stopped: [
    'Stopped',
    'The script stopped before its end. If it is run again, you are asked about the rest.',
  ],
  used: ['Approved and used', 'The call has been made. Another one needs a new approval.'],
};

function renderGroup(group: Group, subject: string): Markup {
  const { varying, count } = group;
  const facts = listFacts(group).map(
    ([name, value]) => html`<tr><th scope="row"><bdi>${name}</bdi><td><bdi>${value}</bdi>`,
  );
  const rows = Array.from(
    { length: count },
    (_, row) => html`<tr>${varying.map(({ cells }) => html`<td><bdi>${cells[row]}</bdi>`)}`,
  );
  return html`${group.id !== subject && html`<h2>${printGroupTitle(group)}</h2>`}
<table class="facts">${facts}</table>
${
  varying.length > 0 &&
  html`<div class="rows" tabindex="0" role="region" aria-label="Each call of ${group.id}"><table>
<thead><tr>${varying.map(({ name }) => html`<th scope="col"><bdi>${name}</bdi>`)}<tbody>${rows}</table></div>`
}`;
}

export async function showList(approvals: Approvals, viewer: Viewer): Promise<PageResponse> {
  const items: Markup[] = [];
  for (const record of await approvals.listPending()) {
    const { id, caller, question } = record;
    const [first] = question.groups;
    const hint =
      question.groups.length > 1
        ? question.groups.map(printGroupTitle)
        : first?.shared.map((cell) => cell.join(': '));
    if (await viewer.mayAnswer(record))
      items.push(html`<li><a href="${viewer.listUrl}/${id}">${question.subject}</a>${caller !== viewer.name && html`, for <bdi>${spellOut(caller)}</bdi>`}
<small><bdi>${hint?.join('; ').slice(0, 160)}</bdi></small>`);
  }
  const title = `Approvals for ${approvals.context.app.name}`;
  const list = items.length > 0 ? html`<ul>${items}</ul>` : html`<p>Nothing waits for you.</p>`;
  return renderPage(200, title, html`<h1>${title}</h1>${list}`);
}

/** With a form's `fields`, it first takes the answer. Opening the page changes nothing. */
export async function showApproval(
  approvals: Approvals,
  viewer: Viewer,
  id: string,
  fields?: URLSearchParams,
): Promise<PageResponse> {
  const others = html`<p><a href="${viewer.listUrl}">All that waits for you</a></p>`;
  const found = await approvals.findById(id);
  if (!found)
    return renderMessage(
      404,
      'This approval is gone',
      'It has lapsed, or a newer question has replaced it. Ask the agent to try again.',
      others,
    );
  const mayAnswer = await viewer.mayAnswer(found);
  const decision = fields?.get('decision') ?? '';
  const answer = {
    isYes: decision === 'approve',
    forAnHour: fields?.has('forAnHour'),
    by: viewer.name,
  };
  const answered =
    mayAnswer && ['approve', 'decline'].includes(decision) && (await approvals.answer(id, answer));
  const { status, question, caller, expiresAt } =
    answered || ((fields && (await approvals.findById(id))) ?? found);
  if (status !== 'pending')
    return renderMessage(fields && !answered ? 409 : 200, ...OUTCOMES[status], others);
  const controls = html`${question.undecided.length > 0 && html`<p><label><input type="checkbox" name="forAnHour"> ${printHourOffer(question)}</label></p>`}
<button class="main" name="decision" value="approve">Approve</button>
<button name="decision" value="decline">Decline</button>`;

  return renderPage(
    fields && !mayAnswer ? 403 : 200,
    `Approve ${question.subject}?`,
    html`<h1>Approve ${question.subject}?</h1>
<p>${printHeading(approvals.context.app.name, question)}
<small>Asked by the agent of <bdi>${spellOut(caller)}</bdi>. It lapses in ${Math.ceil((expiresAt - Date.now()) / 60_000)} minutes. Quoted text comes from the API or the agent.</small></p>
${question.notes.map((note) => html`<p class="warning">${note}</p>`)}
${question.groups.map((group) => renderGroup(group, question.subject))}
${mayAnswer ? await viewer.form(id, controls) : html`<p class="warning">${printApprovers(question)} Send them this page's address.</p>`}
${others}`,
  );
}

async function mayAnswer(
  context: Context,
  person: Caller,
  { caller, question, isForReader }: ApprovalRecord,
): Promise<boolean> {
  const { approvers } = question;
  if (approvers)
    return (
      person.name !== caller && (context.provided(JUDGE)[0]?.mayApprove(person, approvers) ?? false)
    );
  // Tokens of one name may differ in access.
  return person.name === caller && (person.access !== 'read' || isForReader);
}

/** The link is no secret, so nothing is shown until the person has proved who they are. */
export function createPages(context: Context, load: () => Promise<Approvals>): Pages {
  const title = `Approvals for ${context.app.name}`;
  const handle: PageHandler = async (visit) => {
    const person = await visit.findPerson();
    if (!person) return visit.askForProof({ title });
    const viewer: Viewer = {
      name: person.name,
      listUrl: `${visit.baseUrl}/approvals`,
      mayAnswer: (record) => mayAnswer(context, person, record),
      form: (id, controls) => visit.form(`/approvals/${id}`, controls),
    };
    const [approvals, id] = [await load(), visit.path.split('/')[2]];
    if (!id) return showList(approvals, viewer);
    const record = await approvals.findById(id);
    const isWatching = record?.caller === person.name && record.question.approvers;
    if (record && !isWatching && !(await viewer.mayAnswer(record)))
      return visit.askForProof({
        title,
        problem: `This approval is not for ${spellOut(person.name)}.`,
      });
    const fields = visit.request.method === 'POST' ? visit.fields : undefined;
    return showApproval(approvals, viewer, id, fields);
  };
  return { '/approvals': { GET: handle }, '/approvals/*': { GET: handle, POST: handle } };
}
