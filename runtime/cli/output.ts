// Where a result goes, and in which format.
import type { ScalarTag } from 'yaml';
import { readEssence } from '../client/media-type.js';
import type { Context } from '../core/context.js';
import type { Download } from '../core/files.js';
import { stringifyJson } from '../core/json.js';
import { Decimal } from '../core/numbers.js';
import { type Result, toDownload, toJsonData } from '../core/result.js';
import { Destination } from './destination.js';
import type { Format, OwnValues } from './flags.js';
import { TABLES } from './hooks.js';
import { note } from './terminal.js';

const DECIMAL_TAG: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value) => value instanceof Decimal,
  resolve: (digits) => new Decimal(digits),
  stringify: ({ value }) => String(value),
};

async function toYaml(data: unknown): Promise<string> {
  const { Document, Scalar } = (await import('yaml')).default;
  // The library would unwrap a Decimal as it does any Number, so it is handed over as a node.
  const keepDigits = (_: unknown, value: unknown): unknown =>
    value instanceof Decimal ? new Scalar(value) : value;
  // Many readers still follow YAML 1.1, where a bare `no` is false.
  const options = { compat: 'yaml-1.1', customTags: [DECIMAL_TAG], aliasDuplicateObjects: false };
  return new Document(data, keepDigits, options).toString({ lineWidth: 0 });
}

/**
 * Writes one list in parts, each followed by `end`. If a part fails, JSON is left unclosed, so no
 * reader of a pipe takes it for the whole. Where a table is the default, the parts stand bare.
 */
async function* writeList(
  parts: AsyncIterable<unknown[]>,
  format: Format,
  end: string,
): AsyncGenerator<string> {
  let isEmpty = true;
  for await (const items of parts) {
    if (items.length === 0) continue;
    const before = format === 'json' ? (isEmpty ? '[' : ',') : '';
    yield format === 'yaml'
      ? await toYaml(items)
      : before + stringifyJson(items).slice(1, -1) + end;
    isEmpty = false;
  }
  if (isEmpty) yield '[]\n';
  else if (format === 'json') yield ']\n';
}

export class Output {
  readonly destination: Destination;
  readonly format: Format;
  /** Text and bytes stay as the API gave them, unless JSON or YAML is asked for. */
  readonly isRaw: boolean;
  readonly #context: Context;
  readonly #own: OwnValues;

  /** Made before the call, so that a file that cannot be written stops it. */
  constructor(context: Context, own: OwnValues) {
    this.#context = context;
    this.#own = own;
    this.destination = new Destination(own.outputFile);
    this.format = own.output ?? (this.destination.isTerminal ? 'table' : 'json');
    this.isRaw = (own.output ?? 'table') === 'table';
  }

  /** A write's reply may be the one chance to see a value, so only a read's is summarised. */
  async result(result: Result, { isRead = false } = {}): Promise<void> {
    const { destination } = this;
    const { isTerminal } = destination;
    const { output: asked, jmespath } = this.#own;
    const download = this.isRaw ? toDownload(result) : undefined;
    // What the API calls a file keeps its own encoding and layout, unless it is for reading here.
    const isKeptAsSent = download?.isDeclared && !isTerminal && !asked;
    if (download && (result.kind === 'bytes' || isKeptAsSent)) return this.#deliver(download);
    if (result.kind === 'text' && this.isRaw)
      return destination.write(isTerminal ? result.text.replace(/(?<!\n)$/, '\n') : result.text);

    const data = toJsonData(result);
    const [renderTable] = this.#context.provided(TABLES);
    if (this.format === 'yaml') return destination.write(await toYaml(data));
    if (this.format === 'json' || !renderTable)
      return destination.write(`${stringifyJson(data, isTerminal ? 2 : undefined)}\n`);
    const width = (isTerminal && process.stdout.columns) || Number.POSITIVE_INFINITY;
    const maySummarise = isRead && !asked && jmespath === undefined;
    const { text, omission } = await renderTable(data, width, maySummarise);
    await destination.write(text);
    if (omission) note(omission);
  }

  /** Prints a list as it arrives. A stream's items each end their line at once. */
  list(parts: AsyncIterable<unknown[]>, { isStream = false } = {}): Promise<void> {
    return this.destination.write(writeList(parts, this.format, isStream ? '\n' : ''));
  }

  /** Bytes would garble a terminal, and the call may not be repeatable, so they go to a file. */
  async #deliver({ bytes, size, contentType }: Download): Promise<void> {
    const { destination } = this;
    const saved = `Saved ${size} bytes of ${readEssence(contentType)} to`;
    if (destination.isTerminal) {
      if (bytes) await destination.stage(bytes);
      return note(`${saved} ${destination.keep()}\nTo choose the file, use --output-file PATH.`);
    }
    await destination.write(bytes);
    if (destination.file && process.stderr.isTTY) note(`${saved} ${destination.file}`);
  }
}
