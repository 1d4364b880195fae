// What a person reads. Whatever came from the API, the model or a client is shown as JSON on one
// line, so it cannot pass for our own words.
import type { Call, Capability, Context, RoutedCall } from '../../runtime/core/index.js';
import {
  canonicalJson,
  copyJson,
  distinctBy,
  getDomain,
  isWaiting,
  PREVIEWS,
  sha256,
  shorten,
  stringifyJson,
  withoutHalfPair,
} from '../../runtime/core/index.js';
import { loadWithholding } from '../withholding/index.js';
import { GIVEN, type Group, type Question, type Step } from './state.js';
import { type Cell, tabulate } from './table.js';

const MAX_VALUE_LENGTH = 10_000;
const MAX_PURPOSE_LENGTH = 300;
/** The values in a list share this much, and each has at least the minimum. */
const LIST_ROOM = 100_000;
const MIN_VALUE_LENGTH = 200;
/** Characters that take no room or reorder the text, and so could hide part of a value. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
/** Our own labels have a space, so no bare name can be one. */
const BARE_NAME = /^[\w$.@[\]-]+$/;

export const spellOut = (text: string): string =>
  text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** A change has its old and its new value on two lines. A long old one must not hide the new. */
const fitCell = (cell: string, room = Infinity): string =>
  cell
    .split('\n')
    .map((value) => shorten(value, room, ' … WARNING: the rest is not shown.'))
    .join(' → ');

function show({ secrets }: Context, { caller }: Call, value: unknown): string {
  if (value === undefined) return '(none)';
  const text = stringifyJson(secrets.of(caller).maskData(copyJson(value)));
  if (text.length <= MAX_VALUE_LENGTH) return spellOut(text);
  // A mere slice would keep the whole text in memory.
  const kept = structuredClone(withoutHalfPair(text.slice(0, MAX_VALUE_LENGTH)));
  return `${spellOut(kept)} … WARNING: ${text.length - kept.length} more characters are not shown.`;
}

const showName = (context: Context, call: Call, name: string): string =>
  BARE_NAME.test(name) ? context.secrets.mask(name) : show(context, call, name);

export async function listArguments(
  context: Context,
  call: Call,
  capability: Capability,
): Promise<Cell[]> {
  const given = copyJson(GIVEN.get(call) ?? call.arguments);
  const { withholdData } = await loadWithholding();
  const values = withholdData(given, capability) as object;
  return Object.entries(values).map(([name, value]) => [
    showName(context, call, name),
    show(context, call, value),
  ]);
}

function findAddress({
  capability: { endpoint },
  arguments: values,
}: RoutedCall): string | undefined {
  const inPath = endpoint?.parameters.filter((each) => each.in === 'path') ?? [];
  return (
    endpoint && stringifyJson([endpoint.path, inPath.map(({ argument = '' }) => values[argument])])
  );
}

export async function describeStep(context: Context, call: RoutedCall): Promise<Step> {
  const { title, warning, changes = [] } = (await context.provided(PREVIEWS)[0]?.(call)) ?? {};
  const cells = new Map(await listArguments(context, call, call.capability));
  for (const change of changes) {
    const name = showName(context, call, change.path);
    const [old, wanted] = [change.old, change.new].map((value) => show(context, call, value));
    const isSaidTwice = cells.get(name) === wanted && cells.delete(name);
    cells.set(isSaidTwice || !cells.has(name) ? name : `${name} (stored)`, `${old}\n${wanted}`);
  }
  if (warning) cells.set('Take care', warning);
  const seen = [[title], ...changes.map(({ path, old }) => [path, old])];
  return {
    ...(isWaiting({ ...call, dryRun: false }) && call.record.verdict),
    id: call.id,
    cells:
      title === undefined ? [...cells] : [['The record', show(context, call, title)], ...cells],
    before: await Promise.all(seen.map((each) => sha256(canonicalJson(each)))),
    address: findAddress(call),
  };
}

async function findPurpose({ catalog }: Context, id: string): Promise<string | undefined> {
  const tools = await catalog.domains.get(getDomain(id))?.tools();
  const { title = '', description = '' } = tools?.find((tool) => tool.id === id) ?? {};
  const words = description.toLowerCase().includes(title.toLowerCase())
    ? description
    : `${title}: ${description}`;
  const cut = shorten(words, MAX_PURPOSE_LENGTH);
  return cut && cut !== id ? spellOut(JSON.stringify(cut.replace(/\s+/g, ' '))) : undefined;
}

export const listBaseUrls = ({ app, env }: Context): string[] =>
  Object.values(app.apis).flatMap((api) => env[api.baseUrlVariable] || api.baseUrl || []);

export async function composeQuestion(
  context: Context,
  steps: Step[],
  notes: string[],
): Promise<Question> {
  const ids = [...new Set(steps.map(({ id }) => id))];
  const tables = ids.map((id) => {
    const own = steps.filter((step) => step.id === id);
    return { id, own, ...tabulate(own.map(({ cells }) => cells)) };
  });
  const cellCount = tables.reduce((sum, { own, varying }) => sum + own.length * varying.length, 0);
  const room = Math.max(LIST_ROOM / cellCount, MIN_VALUE_LENGTH);
  const groups = tables.map(
    async ({ id, own, shared, varying }): Promise<Group> => ({
      id,
      count: own.length,
      purpose: await findPurpose(context, id),
      reasons: [...new Set(own.flatMap(({ reason }) => (reason ? spellOut(reason) : [])))],
      shared: shared.map(([name, value]) => [name, fitCell(value)]),
      varying: varying.map(({ name, cells }) => ({
        name,
        cells: cells.map((cell) => fitCell(cell, room)),
      })),
    }),
  );
  const waiting = steps.filter(({ waits }) => waits);
  const isUndecided = waiting.every(({ waits }) => waits === 'undecided');
  const lists = waiting.flatMap((step) => step.approvers ?? []);
  const hosts = listBaseUrls(context)
    .filter((url) => URL.canParse(url))
    .map((url) => new URL(url).host);
  return {
    subject: steps.length === 1 ? `${ids[0]}` : `${steps.length} calls`,
    hosts: [...new Set(hosts)].map((host) => context.secrets.mask(host)),
    groups: await Promise.all(groups),
    notes,
    undecided: isUndecided ? [...new Set(waiting.map(({ id }) => id))] : [],
    isByPolicy: waiting.some(({ waits }) => waits === 'policy'),
    approvers: lists.length > 0 ? distinctBy(lists, canonicalJson) : undefined,
  };
}

export const printHeading = (appName: string, { subject, hosts }: Question): string =>
  `${appName} is about to run ${subject}${hosts.length > 0 ? `, at ${hosts.join(' and ')}` : ''}.`;

export const printHourOffer = ({ undecided }: Question): string =>
  `Also allow ${undecided.join(', ')} for an hour, with any arguments`;

export const printApprovers = ({ approvers = [] }: Question): string =>
  `Only someone else who is ${approvers.map((list) => list.join(' or ')).join(', and also ')} can answer.`;

export const printGroupTitle = ({ id, count }: Group): string =>
  count > 1 ? `${id}, ${count} times` : id;

export function listFacts({ purpose, reasons, shared }: Group): Cell[] {
  const facts: Cell[] = [
    ['What it does', purpose ?? ''],
    ['Why it waits', reasons.join(' ')],
  ];
  return [...facts.filter(([, text]) => text), ...shared];
}

function printGroup(group: Group): string[] {
  const { varying, count } = group;
  const facts = listFacts(group).map(([name, value]) => `${name}: ${value}`);
  if (varying.length === 0) return facts;
  const rows = Array.from({ length: count }, (_, row) =>
    varying.map(({ cells }) => cells[row]).join(' | '),
  );
  const head = `For each (${varying.map(({ name }) => name).join(' | ')}):`;
  const isBrief = varying.length === 1 && rows.every((row) => /^-?\d+$/.test(row));
  return [
    ...facts,
    ...(isBrief ? [`${head} ${rows.join(', ')}`] : [head, ...rows.map((row) => `  ${row}`)]),
  ];
}

/** For a client's dialog, and for a terminal. */
export function printQuestion(appName: string, question: Question): string {
  const { subject, groups, notes } = question;
  const lines = groups.flatMap((group) =>
    group.id === subject ? printGroup(group) : ['', printGroupTitle(group), ...printGroup(group)],
  );
  return [printHeading(appName, question), ...notes, ...lines].join('\n');
}
