// A comparison for a terminal, a pull request or a program. Values from manifests and documents
// stay text in each.
import { styleText } from 'node:util';
import { takeWithin } from '../../runtime/core/collections.js';
import { joinSome, shorten } from '../../runtime/core/text.js';
import { plainLine } from '../emit/literal.js';
import { type Change, KINDS, type Kind, type Sentence } from './change.js';

export interface Report {
  /** Absent where an update is compared with what it replaced. */
  ref?: string;
  commit?: string;
  changes: Change[];
  /** Changed handler code, whose effect no manifest shows. */
  unreviewed: string[];
}

const MAX_VALUE_LENGTH = 400;
/** GitHub refuses a comment of over 65,536 characters. */
const MAX_MARKDOWN_LENGTH = 60_000;
const MAX_LISTED_FILES = 20;
const HEADINGS: Record<Kind, string> = {
  wider: 'Wider: callers can do more, or requests go elsewhere',
  breaking: 'Breaking: calls that worked may fail',
  harmless: 'Harmless: nothing to decide',
};
const COLOURS = { wider: 'red', breaking: 'yellow', harmless: 'green' } as const;

type Quote = (value: string) => string;

const oneLine = (value: string): string => shorten(plainLine(value), MAX_VALUE_LENGTH);

const plainQuote: Quote = (value) =>
  /^["[{]|^[\w.-]+$/.test(value) ? oneLine(value) : `"${oneLine(value)}"`;

/**
 * Nothing in a code span is markup, a link or a mention, so long as its fence is longer than any
 * run of backticks inside.
 */
const codeSpan: Quote = (value) => {
  const text = oneLine(value) || ' ';
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const [fence, space] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + space + text + space + fence;
};

const words = (sentence: Sentence, quote: Quote): string =>
  sentence.map((part, index) => (index % 2 ? quote(part) : part)).join('');
const ofKind = ({ changes }: Report, kind: Kind): Change[] =>
  changes.filter((change) => change.kind === kind);

const listLines = (report: Report, kind: Kind, mark: string, quote: Quote): string[] =>
  ofKind(report, kind).map(({ app, capability, sentence }) => {
    const subject = (capability ? [app, capability] : [app]).map(quote).join(' ');
    return `${mark} ${subject}: ${words(sentence, quote)}`;
  });

function summarise(report: Report, quote: Quote): string {
  const counts = KINDS.map((kind) => `${ofKind(report, kind).length} ${kind}`).join(', ');
  const { ref, commit, changes } = report;
  const since = ref ? ` since ${quote(ref)} (${commit?.slice(0, 7)})` : '';
  return `${changes.length > 0 ? counts : 'No change in what the manifests let callers do'}${since}.`;
}

function listUnreviewed({ unreviewed }: Report, quote: Quote): string[] {
  const files = joinSome(unreviewed.map(quote), MAX_LISTED_FILES);
  return files ? [`Handler code changed too, and is not compared. Read ${files}.`] : [];
}

function forTerminal(report: Report): string {
  const hasColours = process.stdout.isTTY && process.stdout.hasColors();
  const sections = KINDS.flatMap((kind) => {
    const lines = listLines(report, kind, ' ', plainQuote);
    const heading = hasColours
      ? styleText(['bold', COLOURS[kind]], HEADINGS[kind])
      : HEADINGS[kind];
    return lines.length > 0 ? [heading, ...lines, ''] : [];
  });
  const ending = [...listUnreviewed(report, plainQuote), summarise(report, plainQuote)];
  return [...sections, ...ending].join('\n');
}

function asMarkdown(report: Report): string {
  const blocks = [
    '## What callers can do',
    summarise(report, codeSpan),
    ...listUnreviewed(report, codeSpan),
  ];
  let room = MAX_MARKDOWN_LENGTH - blocks.join('').length;
  for (const kind of KINDS) {
    const items = listLines(report, kind, '-', codeSpan);
    const shown = takeWithin(items, room, 1);
    room -= items.join('\n').length + 1;
    if (shown.length < items.length)
      shown.push(
        `- … and ${items.length - shown.length} more. Run \`capsmith diff\` for all of them.`,
      );
    if (items.length > 0) blocks.push(`### ${HEADINGS[kind]}`, shown.join('\n'));
  }
  return blocks.join('\n\n');
}

function asJson(report: Report): string {
  const { ref, commit, unreviewed } = report;
  const lists = KINDS.map((kind) => [
    kind,
    ofKind(report, kind).map(({ app, capability, sentence }) => ({
      app,
      capability,
      message: words(sentence, plainQuote),
    })),
  ]);
  return JSON.stringify({ ref, commit, ...Object.fromEntries(lists), unreviewed }, null, 2);
}

export const PRINTERS = { terminal: forTerminal, markdown: asMarkdown, json: asJson };
