// `capsmith policy review`: a person settles the undecided writes, a domain at a time.
import { createInterface } from 'node:readline';
import { groupBy } from '../../runtime/core/collections.js';
import type { PolicyEntry } from '../../runtime/core/declarations.js';
import { getDomain } from '../../runtime/core/names.js';
import { printCount } from '../../runtime/core/text.js';
import { chooseApps } from '../commands/apps.js';
import { generateCommand } from '../commands/generate.js';
import { say } from '../commands/report.js';
import { type SuggestedVerdict, suggestVerdicts } from '../effects/suggest.js';
import { escapeInvisible, plainLine } from '../emit/literal.js';
import { loadApp } from '../load/load.js';
import { listCapabilities, printTarget } from '../model/model.js';
import { matches } from '../model/selector.js';
import { throwProblem } from '../problems.js';
import { type Decisions, recordDecisions } from './record.js';
import { listUndecided } from './verdicts.js';

export interface ReviewOptions {
  json?: boolean;
  allow?: string[];
  ask?: string[];
}

type Effect = PolicyEntry['effect'];
type Item = SuggestedVerdict & { id: string; title: string; endpoint: string };

const KEYS =
  'Enter accepts these. Numbers (2 5-7) switch between allow and ask, and d before them denies.\na allows all, k asks for all, s skips this domain, and q stops.';

const print = (text: string): void => void process.stdout.write(`${text}\n`);

function printItem(item: Item, effect: Effect, number: string): string {
  const { id, title, endpoint, suggestion, reason, riskyFields, siblings } = item;
  const remarks = [
    `${title} (${endpoint})`,
    `Suggested: ${suggestion}. ${reason}`,
    ...riskyFields
      .filter(({ path }) => !reason.includes(path))
      .map(({ path, why }) => `The field ${path} ${why}.`),
    ...siblings
      .filter(({ id }) => !reason.includes(id))
      .map((sibling) => `${sibling.id} ${sibling.difference}.`),
  ];
  const indent = ' '.repeat(number.length + 8);
  return [
    `${number} ${effect.padEnd(5)}  ${id}`,
    ...remarks.map((line) => indent + plainLine(line)),
  ].join('\n');
}

/** The indexes that an answer such as `2 5-7` names, or nothing if one is not in the list. */
function readNumbers(answer: string, count: number): number[] | undefined {
  const indexes = new Set<number>();
  for (const word of answer.match(/[^\s,]+/g) ?? ['']) {
    const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
    const [first, last] = [Number(from), Number(to)];
    if (!(first >= 1 && first <= last && last <= count)) return undefined;
    for (let number = first; number <= last; number++) indexes.add(number - 1);
  }
  return [...indexes];
}

async function reviewDomain(
  heading: string,
  items: Item[],
  readLine: () => Promise<string | undefined>,
): Promise<{ decisions: Decisions; stops?: true }> {
  const switched: Decisions = new Map();
  const effects: Effect[] = items.map(({ suggestion }) => suggestion);
  const show = (index: number): string =>
    printItem(items[index] as Item, effects[index] as Effect, `${index + 1}`.padStart(3));
  print(`\n${heading}\n${items.map((_, index) => show(index)).join('\n')}\n${KEYS}`);
  for (;;) {
    const answer = (await readLine())?.trim().toLowerCase() ?? 'q';
    if (answer === 'q') return { decisions: switched, stops: true };
    if (answer === 's') return { decisions: new Map() };
    if (answer === 'a' || answer === 'k') effects.fill(answer === 'a' ? 'allow' : 'ask');
    if (['', 'a', 'k'].includes(answer))
      return { decisions: new Map(items.map(({ id }, index) => [id, effects[index] as Effect])) };
    const indexes = readNumbers(answer.replace(/^d/, ''), items.length);
    if (!indexes) print(`Give numbers from 1 to ${items.length}. ${KEYS}`);
    for (const index of indexes ?? []) {
      effects[index] = answer.startsWith('d') ? 'deny' : effects[index] === 'ask' ? 'allow' : 'ask';
      switched.set((items[index] as Item).id, effects[index]);
      print(show(index).split('\n', 1)[0] ?? '');
    }
  }
}

/** Each domain is saved as it is settled, and stopping saves the writes that were switched. */
async function reviewOnTerminal(
  items: Item[],
  save: (decisions: Decisions) => void,
): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const lines = terminal[Symbol.asyncIterator]();
  const readLine = async (): Promise<string | undefined> => {
    terminal.prompt();
    const { value, done } = await lines.next();
    if (done) print('');
    return value;
  };
  const domains = [...groupBy(items, ({ id }) => getDomain(id))];
  for (const [index, [name, own]] of domains.entries()) {
    const heading = `${name}: ${printCount(own.length, 'write')} (domain ${index + 1} of ${domains.length})`;
    const { decisions, stops } = await reviewDomain(heading, own, readLine);
    save(decisions);
    if (stops) break;
  }
  terminal.close();
}

function decideByPatterns(items: Item[], options: ReviewOptions): Decisions {
  const decisions: Decisions = new Map();
  // Where both match, the stricter one comes last and wins.
  for (const effect of ['allow', 'ask'] as const)
    for (const id of options[effect] ?? []) {
      const fitting = items.filter((item) =>
        matches({ id }, { operation: { tags: [] }, ids: [item.id] }),
      );
      if (fitting.length === 0)
        throwProblem(`No undecided write matches --${effect} ${id}, so nothing was recorded.`);
      for (const item of fitting) decisions.set(item.id, effect);
    }
  return decisions;
}

export async function reviewCommand(
  root: string,
  app: string,
  options: ReviewOptions,
): Promise<void> {
  chooseApps(root, app);
  const model = await loadApp(root, app);
  const suggestions = suggestVerdicts(model);
  const items = listUndecided(model).map((capability): Item => {
    const { id, title } = capability;
    const suggested = suggestions.get(id) as SuggestedVerdict;
    return { id, title, endpoint: printTarget(capability), ...suggested };
  });
  let left = items;
  const save = (decisions: Decisions): void => {
    if (decisions.size === 0) return;
    const file = recordDecisions(root, app, decisions);
    left = left.filter(({ id }) => !decisions.has(id));
    say(`Recorded ${printCount(decisions.size, 'decision')} in ${file}.`);
  };

  if (options.allow || options.ask) save(decideByPatterns(items, options));
  else if (options.json)
    return print(escapeInvisible(JSON.stringify({ undecided: items }, null, 2)));
  else if (process.stdin.isTTY && process.stdout.isTTY) await reviewOnTerminal(items, save);
  else for (const item of items) print(printItem(item, item.suggestion, '-'));

  const risky = listCapabilities(model).filter(({ exposed, risk }) => exposed && risk === 'high');
  say(
    `${app} has ${printCount(left.length, 'undecided write')}, and ${risky.length} of high risk that ask unless an entry names them.`,
  );
  if (left.length === items.length) {
    if (left.length > 0)
      say('To decide, run this on a terminal, or add --allow PATTERN or --ask PATTERN.');
    return;
  }
  await generateCommand(root);
  say(`Run "capsmith build ${app}" to bring the built app up to date.`);
}
